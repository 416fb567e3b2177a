import shutil
import subprocess

import pytest

from curator_tui import CuratorError
from curator_tui.records import Pattern
from curator_tui.review import forgetting
from curator_tui.views import Filters
from tests.core.inside import files_holding

TEXT = "Never mention the Zanzibar quokka settlement to anyone outside the family"
OTHER = "Always send invoices as PDF, never as spreadsheets"
PATH = "memory/2026-02-15.md"
NOTE = f"# 2026-02-15\n\n## Rules\n- {TEXT}\n- {OTHER}\n"


@pytest.fixture
def kept(ws, app):
    """The text as a linked memory, and in every file that we write."""
    ws.write(PATH, NOTE)
    app.curate()
    ids = {card.text: app.accept([card.id]).memories[0] for card in app.cards("fact")}
    app.link(ids[TEXT], ids[OTHER])
    for path in ("memory/patterns/2026-02-15.md", "skills/candidates/a.md", ".curator/backups/b.md"):
        ws.write(path, f"# Title\n\n- {TEXT}\n- This line stays\n")
    ws.write(".curator/tool-output/c.txt", f"output\n{TEXT.upper()}\n")
    app.after_action("one", f"Noted: {TEXT}")
    app.curate()
    assert len(files_holding(ws.root, "quokka")) > 10
    return ids[TEXT]


def test_the_text_leaves_every_file_that_we_write(ws, app, kept):
    assert app.forget([kept], dry_run=True).texts == {kept: TEXT}
    assert app.forget([kept]).remains == (f"{PATH}:4",)
    assert files_holding(ws.root, "quokka") == files_holding(ws.root, "zanzibar") == [PATH]
    assert ws.read(PATH) == NOTE
    assert app.texts() == [OTHER]
    assert "This line stays" in ws.read("skills/candidates/a.md")
    assert "quokka" not in repr([app.history(), app.get(app.memories()[0].id)])
    with pytest.raises(CuratorError, match="cannot be undone"):
        app.undo()


def test_it_is_neither_recalled_nor_proposed_again_without_the_database(ws, app, kept):
    app.forget([kept])
    assert app.recall("quokka") == []
    app.close()
    shutil.rmtree(ws.root / ".curator")
    ws.write("memory/2026-03-01.md", f"* {TEXT.lower()}.\n")
    app.curate()
    assert app.recall("quokka") == app.inbox(True) == []
    assert files_holding(ws.root, "quokka") == [PATH, "memory/2026-03-01.md"]


def test_sources_lose_only_those_lines(ws, app, kept):
    ws.write("README.md", f"{TEXT}\n")
    assert app.forget([kept], sources=True).remains == ("README.md:1",)
    assert ws.read(PATH) == NOTE.replace(f"- {TEXT}\n", "")
    assert files_holding(ws.root, "quokka") == ["README.md"]


def test_earlier_wordings_go_too(ws, app, kept):
    app.update(kept, "Keep quiet about the wombat matter")
    app.forget([kept])
    assert files_holding(ws.root, "quokka") + files_holding(ws.root, "wombat") == [PATH]


def test_a_crash_halfway_is_finished_at_the_next_start(ws, app, kept, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(forgetting, "erase_documents", lambda *_: 1 / 0)
        app.forget([kept])
    app.close()
    app.status()
    assert files_holding(ws.root, "quokka") == [PATH]


def test_cards_note_lines_and_hand_written_entries_by_query(ws, app):
    ws.write(PATH, NOTE + "\n## Misc\n- saw a quokka\n")
    ws.write("MEMORY.md", "# Memory\n\n- The quokka is called Bert\n- The cat is called Ada\n")
    app.curate()
    app.forget(app.matching("Quokka"))
    assert files_holding(ws.root, "quokka") == [PATH]
    assert app.recall("quokka") == []
    assert ws.read("MEMORY.md") == "# Memory\n\n- The cat is called Ada\n"
    assert app.recall("invoices", filters=Filters(origin="pending"))


def test_git_history_is_named(ws, app, kept):
    git = ["git", "-C", str(ws.root), "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "MEMORY.md"], ["commit", "-qm", "Memory"]):
        subprocess.run([*git, *words], check=True)
    assert any(place.startswith("git history") for place in app.forget([kept]).remains)


def test_only_the_owner_brings_it_back(ws, app, kept):
    app.forget([kept])
    with pytest.raises(CuratorError, match="forgotten"):
        app.propose(TEXT)
    id = app.remember(TEXT, accept=True).id
    app.close()
    shutil.rmtree(ws.root / ".curator")
    assert app.get(id).memory.approved


def test_a_parents_children_stay_where_they_are_and_lose_its_words(ws, app):
    ws.write(
        "MEMORY.md",
        people := "- Marek\n  - Drives a van\n- Odile Quokka is our keeper\n  - Is allergic to nuts\n",
    )
    ws.write(PATH, people)
    app.curate()
    app.forget([next(memory.id for memory in app.memories() if "Odile" in memory.text)])
    assert ws.read("MEMORY.md") == people.replace("Odile Quokka is our keeper", "(removed)")
    assert files_holding(ws.root, "quokka") == [PATH]


def test_a_query_takes_a_heading_with_all_that_stands_under_it(ws, app):
    ws.write("MEMORY.md", "## Thessaly Varga\n- Likes tulips\n\n## Pets\n- The cat is called Ada\n")
    ws.write(PATH, "## Trip with Thessaly\n- Decided to always meet on Tuesdays at the library\n")
    app.curate()
    app.accept([app.cards("fact")[0].id])
    app.forget(app.matching("thessaly"), sources=True, query="thessaly")
    assert (files_holding(ws.root, "thessaly"), app.texts()) == ([], ["The cat is called Ada"])


def test_what_was_deleted_by_hand_can_still_be_cleared_from_the_disk(ws, app):
    ws.write("MEMORY.md", f"- {TEXT}\n- {OTHER}\n")
    app.curate()
    ws.write("MEMORY.md", f"- {OTHER}\n")
    app.forget(app.matching("quokka"), query="quokka")
    assert files_holding(ws.root, "quokka") == []


def test_the_preview_lists_all_that_goes_and_a_short_text_takes_no_other_line(ws, app):
    ws.write(
        "MEMORY.md",
        "## Web\n- Use Postgres\n- Owned by the platform teams\n## Mail\n- Owned by the platform teams\n",
    )
    ws.write(PATH, note := "- Never use Postgres for the cache, we decided on Redis\n")
    app.curate()
    short, twin, _ = sorted(app.memories(), key=lambda memory: memory.start)
    assert len(app.forget([twin.id], dry_run=True).texts) == 2
    ws.write(PATH, note + "- Reminder: use Postgres.\n")
    assert list(app.forget([short.id], sources=True, dry_run=True).texts) == [short.id, f"{PATH}:2"]
    app.forget([short.id], sources=True)
    assert ws.read(PATH) == note
    assert app.recall("Redis cache")


def test_a_pattern_that_was_named_after_the_text_loses_it(ws, app):
    name = "Courier came with the Zanzibar quokka and nobody was in"
    id = app.keep(f"{name}, again. Rebooked for Friday")
    pattern = Pattern("event", name, {"2026-02-01": 3}, f"Handle “{name[:45]}…”, and keep that as a rule.")
    app.accept([app.stage(f"{name} (3 times)", kind="pattern", pattern=pattern)])
    app.forget([id])
    assert files_holding(ws.root, "quokka") == []


def test_what_cannot_be_erased_now_is_hidden_and_erased_later(ws, app, kept):
    (blocker := ws.root / "memory/declined.jsonl").mkdir()
    with pytest.raises(CuratorError, match="will be erased"):
        app.forget([kept])
    assert "quokka" not in repr(app.recall("quokka"))
    blocker.rmdir()
    app.doctor()
    assert files_holding(ws.root, "quokka") == [PATH]


def test_a_topic_is_not_written_back_by_a_hook_or_learned_again_under_its_heading(ws, app):
    ws.write(PATH, note := "## Call with Thessaly\n- Nothing much\n")
    app.curate()
    app.after_action("one", summary := "Understood. Thessaly is noted and I will use tabs.")
    app.forget(app.matching("thessaly"), query="thessaly")
    app.after_action("one", summary)
    ws.write(PATH, f"{note}- {OTHER}\n")
    app.curate()
    assert files_holding(ws.root, "thessaly") == [PATH]


@pytest.mark.parametrize("by_card", [True, False])
def test_a_forgotten_line_that_is_written_back_is_noticed_and_never_stored(ws, app, kept, by_card):
    stale = ws.read("MEMORY.md")
    app.forget([kept])
    ws.write("MEMORY.md", stale)
    (card,) = app.cards("remove")
    app.sync()
    assert files_holding(ws.root, "quokka") == ["MEMORY.md", PATH]
    app.accept([card.id]) if by_card else app.forget([], query="quokka")
    assert files_holding(ws.root, "quokka") == [PATH]
