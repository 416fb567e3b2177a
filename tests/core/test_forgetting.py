import shutil
import subprocess

import pytest

from curator_tui import CuratorError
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
