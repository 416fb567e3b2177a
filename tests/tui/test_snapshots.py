"""After a change to the look: `pytest tests/tui/test_snapshots.py --snapshot-update`, then view the files."""

from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.tui.shop import SETTINGS


class Picture(SingleFileSnapshotExtension):
    file_extension = "svg"
    _write_mode = WriteMode.TEXT


async def test_screens(shop, screen, snapshot, monkeypatch):
    changed = []

    async def look(name, keys, *texts):
        await you.type(keys)
        await you.sees(*texts)
        await you.until(lambda: not you.app.status.work)
        you.app.tell()
        await you.settle()
        if you.app.export_screenshot() != snapshot(name=name, extension_class=Picture):
            changed.append(f"{name} now shows\n{you.text}")

    async with screen((80, 24)) as you:
        await look("contradiction", "", "Change")
        await look("links", "jj", "Links")
        await look("edit", "je", "Edit, then accept")
        await you.press("escape")
        await look("help", "?", "Help: Inbox")
        await you.press("escape")
        await look("palette", ":", "Curate now")

    with monkeypatch.context() as patch:
        patch.setenv("NO_COLOR", "1")
        async with screen((80, 24)) as you:
            await look("no-colour", "j ", "1 selected")

    shop.write("curator.toml", SETTINGS + "[tui]\ntheme = 'curator-light'\n")
    async with screen((120, 30)) as you:
        await look("patterns", "2", "Recommendation")
        await you.press("3")
        await look("skills", "j", "Compared with")
        await look("search", "4/tins\n", "1 hit for", "written in the file")
        await look("forget", "x", "Forget 1 entry?")
        await you.press("escape", "1", "a")
        await look("history", "5", "Memory 3", "Change")
        shop.api.brief()
        await look("status", "6", "# Briefing")
    assert not changed, "\n".join(changed)
