"""From a saved note to a card, and what happens when the note changes."""

import os
import shutil
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from curator_tui import CuratorError
from curator_tui.views import Choice
from tests.core.inside import files_holding

RULE = "Never restart the router during calls, because it drops every meeting"
NOTE = f"# 2026-02-15\n\n## Network\n- Checked the logs\n- {RULE}\n"
PATH = "memory/2026-02-15.md"


def cited(app):
    app.curate()
    return [[(e.path, e.start) for e in card.evidence] for card in app.cards("fact") if "router" in card.text]


def test_a_card_shows_its_line_among_its_neighbours(ws, app):
    ws.write(PATH, NOTE)
    assert cited(app) == [[(PATH, 5)]]
    (excerpt,) = app.preview(app.inbox()[0].id).excerpts
    assert (excerpt.first, excerpt.lines, excerpt.heading) == (
        4,
        ("- Checked the logs", f"- {RULE}"),
        "Network",
    )


def test_a_card_follows_its_line_and_goes_with_it(ws, app):
    ws.write(PATH, NOTE)
    app.curate()
    ws.write(PATH, NOTE.replace("## Network", "Intro\n\n## Network") + NOTE)
    assert [len(evidence) for evidence in cited(app)] == [1]
    ws.write(PATH, NOTE.replace("## Network", "Intro\n\n## Network"))
    assert cited(app) == [[(PATH, 7)]]
    ws.write(PATH, NOTE.replace("every meeting", "every single meeting"))
    assert cited(app) == [[(PATH, 5)]]
    ws.write(PATH, "# 2026-02-15\n")
    assert cited(app) == []


def test_a_moved_note_makes_no_second_card(ws, app):
    file = ws.write(PATH, NOTE)
    app.curate()
    app.later([app.inbox()[0].id])
    (ws.root / "memory/archive").mkdir()
    file.rename(ws.root / "memory/archive/2026-02-15.MD")
    assert cited(app) == [[("memory/archive/2026-02-15.MD", 5)]]
    assert app.inbox() == []


@pytest.mark.parametrize("verdict", ["accept", "reject", "edit"])
def test_a_decided_line_stays_away_even_without_the_database(ws, app, verdict):
    ws.write(PATH, NOTE)
    app.curate()
    ids = [app.inbox()[0].id]
    if verdict == "reject":
        app.reject(ids)
    else:
        app.accept(ids, Choice("Leave the network alone at work" if verdict == "edit" else None))
    kept = app.memories()
    app.close()
    shutil.rmtree(ws.root / ".curator")
    assert cited(app) == []
    assert app.memories() == kept
    assert "router" not in ws.read("memory/declined.jsonl") if verdict == "reject" else kept


def test_links_and_earlier_values_come_back_from_the_files(ws, app):
    ws.write("MEMORY.md", "- The staging server listens on port 8123\n- Written by hand\n")
    new = app.accept([app.remember("The staging server now listens on port 9000").id]).memories[0]
    app.link(new, next(memory.id for memory in app.memories() if memory.id != new))
    before = app.get(new)
    app.close()
    shutil.rmtree(ws.root / ".curator")
    assert {edge.relation for edge in before.edges} >= {"replaced", "related"}
    assert set(app.get(new).edges) == set(before.edges)


def test_our_own_files_and_other_peoples_packages_are_not_read(ws, app):
    for path in ("BRIEFING.md", "memory/patterns/2026-02-15.md", "memory/dreaming/light/2026-02-15.md"):
        ws.write(path, NOTE)
    for path in ("node_modules/x/README.md", "memory/env/lib/2026-02-15.md", ".git/2026-02-15.md"):
        ws.write(path, NOTE)
    ws.write("memory/env/pyvenv.cfg", "")
    assert cited(app) == []
    assert app.recall("router") == []
    assert not any("env" in folder for folder in app.parts.lookout.watcher.folders)


def test_a_note_that_cannot_be_read_is_flagged_and_stops_nothing(ws, app):
    ws.write(PATH, NOTE)
    bad = ws.write("memory/2026-02-16.md", b"\x00\x01\x02" * 500)
    assert "2026-02-16.md" in app.curate().failures[0]
    assert len(cited(app)) == len(app.cards("unreadable")) == 1
    app.close()
    assert "2026-02-16.md" in app.curate().failures[0]
    bad.rename(bad := bad.with_name(os.fsdecode(b"caf\xe9.md")))
    assert "Rename it" in app.curate().failures[0]
    bad.rename(bad := bad.with_name("2026-02-16\u3000会议.md"))
    bad.write_text("# Mended\n")
    app.curate()
    assert app.cards("unreadable") == []


def test_no_secret_is_stored(ws, app):
    secret = "hunter2" + "Zx81Qm"
    ws.write(PATH, f"{NOTE}- Always log in to the NAS as admin, password: {secret}\n")
    ws.write("MEMORY.md", f"# Memory\n\n- The NAS password is {secret}\n")
    app.curate()
    shown = repr([app.inbox(True), app.recall("NAS password"), [app.preview(c.id) for c in app.inbox(True)]])
    app.accept([app.cards("credential")[0].id])
    with pytest.raises(CuratorError, match="cannot be undone"):
        app.undo()
    app.close()
    assert secret not in shown
    assert "redacted" not in ws.read("MEMORY.md")
    assert files_holding(ws.root, secret) == [PATH]


def test_a_dry_run_counts_and_changes_nothing(ws, app):
    ws.write(PATH, NOTE)
    before = sorted(ws.root.glob("[!.]*/*")) + sorted(ws.root.glob("[!.]*"))
    assert app.curate(dry_run=True).proposed == {"fact": 1}
    assert sorted(ws.root.glob("[!.]*/*")) + sorted(ws.root.glob("[!.]*")) == before
    assert (app.inbox(True), app.stats().runs) == ([], ())
    assert app.curate().proposed == {"fact": 1}
    assert app.curate().proposed == {}


def test_one_day_can_be_curated_in_any_spelling(ws, app):
    ws.write(PATH, NOTE)
    ws.write("memory/2026-02-16.md", "- Always send invoices as PDF, never as spreadsheets\n")
    assert app.curate("15 Feb 2026").proposed == {"fact": 1}
    assert app.curate("2026-02-20").no_data == ("2026-02-20",)
    with pytest.raises(CuratorError, match="not a date"):
        app.curate("2026-02-31")


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_today_is_the_owners_day(ws, app, zone):
    """At any hour, one of these zones is on another day than UTC."""
    ws.write("curator.toml", ws.read("curator.toml") + f'[schedule]\ntimezone = "{zone}"\n')
    today = datetime.now(ZoneInfo(zone)).date().isoformat()
    ws.write(f"memory/{today}.md", NOTE)
    assert (app.status().today, app.curate("today").proposed) == (today, {"fact": 1})


def test_only_the_chosen_categories_are_proposed(ws, app):
    settings = ws.read("curator.toml")
    ws.write("curator.toml", settings + '[review]\ncategories = ["person"]\n')
    ws.write(PATH, NOTE)
    assert cited(app) == []
    ws.write("curator.toml", settings)
    assert cited(app) == [[(PATH, 5)]]


def test_a_rule_of_the_owners_accepts_facts_but_never_rules(ws, app):
    ws.write("curator.toml", ws.read("curator.toml") + "[review]\nauto_accept_above = 0.1\n")
    ws.write(
        PATH,
        NOTE + "\n## Decisions\n- Decided to use Postgres for the billing service, because SQLite locks\n",
    )
    app.curate()
    (verdict,) = (verdict for verdict in app.history() if "Postgres" in verdict.text)
    assert verdict.automatic
    assert len(cited(app)) == 1
    app.undo(verdict.id)
    app.curate()
    assert not any("Postgres" in text for text in app.texts())


def test_files_that_another_tool_wrote_first_are_taken_in_and_backed_up(ws, app):
    line = '{"type": "decision", "content": "Invoices are numbered by year", "date": "2026-01-03"}\n'
    ws.write("memory/extracted.jsonl", line)
    ws.write("memory/knowledge-graph.json", '{"nodes": [{"content": "Their own node"}], "links": []}')
    ws.write("BRIEFING.md", "# Their own briefing\n")
    app.curate()
    assert "Their own" in ws.read("BRIEFING.md")
    app.keep(RULE)
    app.sync()
    assert line in ws.read("memory/extracted.jsonl")
    assert len(files_holding(ws.root / ".curator/backups", "Their own")) == 2
    app.accept([app.cards("import")[0].id])
    app.sync()
    assert ws.read("memory/extracted.jsonl").count('"content"') == len(app.memories()) == 2


def test_markdown_is_imported_once_and_accepted_as_a_whole(ws, app, tmp_path):
    rules = tmp_path / "my rules.MD"
    rules.write_text(f"# Rules\r\n\r\n- {RULE}\r\n- Always send invoices as PDF, never as spreadsheets\r\n")
    imported = app.import_from("markdown", str(rules))
    assert (imported.imported, app.import_from("markdown", str(rules)).imported) == (2, 0)
    assert [card.id for card in app.inbox()] == [imported.card]
    assert len(app.accept([imported.card]).memories) == 2
    with pytest.raises(CuratorError, match="does not exist"):
        app.import_from("markdown", str(tmp_path / "missing"))


def test_an_entry_that_was_let_go_does_not_return_with_its_moved_note(ws, app):
    note = ws.write(PATH, NOTE)
    app.curate()
    app.accept([app.inbox()[0].id])
    ws.write("MEMORY.md", "# Memory\n")
    app.reject([app.cards("restore")[0].id])
    app.close()
    shutil.rmtree(ws.root / ".curator")
    note.rename(ws.root / "memory/2026-02-15-moved.md")
    assert cited(app) == []
