"""The budget, clean-ups, summaries, reports, skills, the briefing and the schedule."""

import shutil
from datetime import timedelta

import pytest
from msgspec.structs import replace

from benchmarks import workspaces
from curator_tui import CuratorError, paths
from curator_tui.records import Pattern, Reference, SkillDraft

RULE = "Never restart the router during calls"
SKILL = (
    "---\nname: rotate-logs\ndescription: Rotate the logs when the disk fills.\n---\n\n# Steps\n1. Rotate.\n"
)


def setting(ws, text):
    ws.write("curator.toml", ws.read("curator.toml") + text)


def test_a_full_memory_file_says_so_and_a_topic_file_takes_the_entry(ws, app):
    workspaces.build(ws.root, 0, 40)
    setting(ws, f"[memory]\nbudget = {len(ws.read('MEMORY.md')) + 60}\n")
    card = app.stage(RULE + ", whatever anybody says", category="rule")
    assert "is full" in app.preview(card).notice
    app.accept([card])
    assert RULE in ws.read("memory/topics/rules.md")
    assert app.status().gauge.used <= app.status().gauge.limit
    assert app.recall("restart the router during calls")[0].path == "memory/topics/rules.md"


def test_a_crowded_file_offers_to_archive_and_archived_entries_are_still_found(ws, app):
    ws.write(
        "MEMORY.md",
        "## Misc\n" + "".join(f"- Crate {word} stands in the cellar\n" for word in workspaces.THINGS),
    )
    setting(ws, f"[memory]\nbudget = {len(ws.read('MEMORY.md'))}\n")
    app.accept([app.cards("archive")[0].id])
    assert app.status().gauge.used < 0.85 * app.status().gauge.limit
    assert app.recall("crate invoice")[0].path == "memory/archive/entries.md"


def test_a_correction_is_never_in_the_part_that_the_host_cuts(ws, app):
    ws.write(
        "MEMORY.md", "# Memory\n\n## Misc\n" + "".join(f"- Line {n}\n" for n in range(250)) + "- Port is 80\n"
    )
    setting(ws, '[memory]\nhost = "claude-code"\n')
    old = next(memory for memory in app.memories() if "Port" in memory.text)
    app.accept([app.stage("Port is 443", kind="contradiction", old=Reference(old.id, old.text))])
    assert ws.read("MEMORY.md").splitlines().index("- Port is 443") < 10
    assert "Port is 80" not in ws.read("MEMORY.md")
    assert (app.status().gauge.unit, app.status().gauge.limit) == ("lines", 200)
    assert [found.state for found in app.doctor() if found.check == "budget"] == ["warning"]


def test_an_index_of_topic_files_stays_an_index(ws, app):
    index = (
        "# Memory index\n\n- [Network](memory/network.md): router and wifi\n- [Billing](memory/billing.md)\n"
    )
    ws.write("MEMORY.md", index)
    ws.write("memory/network.md", "# Network\n\n- The wifi is called Attic\n")
    app.keep(RULE)
    assert ws.read("MEMORY.md") == index
    assert ws.read("memory/network.md").endswith(f"- The wifi is called Attic\n- {RULE}\n")


def test_what_dreaming_promoted_is_searchable_never_injected_and_offered_for_removal(ws, app):
    shutil.copy(f"{paths.bundled('fixtures/demo')}/MEMORY.md", ws.root)
    (promoted,) = (memory for memory in app.memories() if memory.promoted)
    assert promoted.id in [hit.id for hit in app.recall(promoted.text)]
    assert promoted.text[:20] not in app.prompt(promoted.text[:30]) + app.brief()
    assert any("dreaming.enabled false" in found.remedy for found in app.doctor())
    app.accept([app.cards("remove")[0].id])
    assert "openclaw-memory-promotion" not in ws.read("MEMORY.md")


def test_repeats_are_merged(ws, app):
    ws.write("MEMORY.md", f"## Rules\n- {RULE}\n\n## Network\n- {RULE}\n")
    app.curate()
    app.accept([app.cards("merge")[0].id])
    assert ws.read("MEMORY.md").count(RULE) == 1


def test_the_last_three_summaries_stay_and_the_same_change_archives_the_rest(ws, app):
    ws.write("MEMORY.md", "# Memory\n")
    for day in range(1, 5):
        before = ws.read("MEMORY.md")
        card = app.stage(f"### Critical Events\n- Boiler day {day}", kind="summary", date=f"2026-02-0{day}")
        edited = {edit.path for edit in app.accept([card]).edits}
    assert edited == {"MEMORY.md", "memory/archive/summaries.md"}
    assert [line[3:13] for line in ws.read("MEMORY.md").splitlines() if "— Summary" in line] == [
        f"2026-02-0{day}" for day in (2, 3, 4)
    ]
    assert "memory/archive/summaries.md" in {hit.path for hit in app.recall("boiler day 1")}
    app.undo()
    assert ws.read("MEMORY.md") == before


def test_a_small_day_gets_no_summary(ws, app):
    workspaces.build(ws.root, 2, 0)
    small, large = sorted((ws.root / "memory").iterdir())
    small.write_text(f"- {RULE}, because it drops every meeting\n")
    large.write_text(large.read_text() * 3 + "- Decided to move the ledger to Porto, because it costs less\n")
    app.curate()
    assert [card.date for card in app.cards("summary")] == [large.stem]
    assert any(RULE in card.text for card in app.cards("fact"))


def test_accepted_patterns_make_the_days_report(ws, app):
    ws.write("memory/patterns/2025-12-01.md", "# An older report\n")
    for name in ("Sync timed out", "Disk filled up"):
        pattern = Pattern("error", name, {"2026-02-01": 2}, "Find the cause.")
        app.accept([app.stage(name, kind="pattern", pattern=pattern)])
    today, older = app.reports()
    assert (len(today.cards), older.text) == (2, "# An older report\n")
    assert today.text == ws.read(f"memory/patterns/{today.date}.md")
    assert "Sync timed out" in today.text and "Disk filled up" in today.text


def test_a_skill_is_approved_installed_and_archived_in_separate_undoable_steps(ws, app, home):
    app.accept([app.stage("New skill", kind="skill", skill=SkillDraft("rotate-logs", SKILL))])
    assert [file.name for file in (ws.root / "skills").rglob("*.md")] == ["rotate-logs.md"]
    app.install_skill("rotate-logs", shared=True)
    assert (home / ".agents/skills/rotate-logs/SKILL.md").read_text() == SKILL
    app.undo()
    assert not (home / ".agents/skills/rotate-logs").exists()
    ws.write("skills/rotate-logs/SKILL.md", theirs := SKILL.replace("Rotate.", "Theirs."))
    with pytest.raises(CuratorError, match="exists already"):
        app.install_skill("rotate-logs")
    app.install_skill("rotate-logs", overwrite=True)
    app.archive_skill("skills/rotate-logs/SKILL.md")
    assert [skill.draft for skill in app.skills()] == [True]
    app.undo()
    app.undo()
    assert ws.read("skills/rotate-logs/SKILL.md") == theirs


def test_the_briefing_is_short_and_holds_nothing_unapproved(ws, app):
    workspaces.build(ws.root, 0, 400)
    ws.write("SOUL.md", "# Soul\n\nI am brief and careful.\n\n" + "More about me. " * 500)
    ws.write("USER.md", "- **Time zone:** Europe/Dublin\n- **Pronouns:**\n")
    ws.write("memory/todos.md", "- [ ] Order tins\n- [x] Pay rent\n")
    app.curate()
    app.stage("Never feed the gremlin", category="rule", importance=5)
    text = app.brief()
    assert text == ws.read("BRIEFING.md") and len(text) < 2000
    assert all(
        part in text for part in ("brief and careful", "Europe/Dublin", "Order tins", "Critical rules")
    )
    assert not any(part in text for part in ("gremlin", "Pay rent", "Pronouns"))
    assert f"{len(app.inbox(True))} card" in text


def test_cards_that_no_longer_apply_retire(ws, app):
    app.stage("The plumber comes on Thursday", category="commitment", date="2026-01-05")
    app.stage(RULE, category="rule", date="2026-01-05")
    store = app.parts.core.store
    store.write(cards={id: replace(card, created=card.date) for id, card in store.cards.items()})
    ws.write("memory/2026-01-20.md", "# Quiet\n")
    app.curate()
    assert len(app.inbox(True)) == 2
    ws.write("memory/2026-03-20.md", "# Quiet\n")
    app.curate()
    assert [card.text for card in app.inbox(True)] == [RULE]
    ws.write("MEMORY.md", f"- {RULE}\n")
    assert app.cards("fact") == []


def test_missed_days_are_caught_up_and_growth_starts_a_run(ws, app):
    setting(ws, "[schedule]\nsize_kb = 2\n")
    ws.write("memory/2026-01-20.md", "# Quiet\n")

    def runs():
        app.parts.lookout.rescan_soon()
        app.parts.worker.drain("watching", "the daily curation")
        return app.stats().runs

    (first,) = runs()
    assert runs() == (first,)
    earlier = replace(first, id=(app.parts.core.desk.settings.now() - timedelta(days=3)).isoformat())
    app.parts.core.store.write(runs={first.id: None, earlier.id: earlier})
    assert (runs()[0].trigger, len(runs()[0].no_data)) == ("schedule", 3)
    workspaces.build(ws.root, 3, 0)
    assert [run.trigger for run in runs()] == ["size", "schedule", "schedule"]
