import json
import os

import pytest
from msgspec.structs import replace

from benchmarks import workspaces
from curator_tui import CuratorError
from curator_tui.records import Evidence, Reference
from curator_tui.views import Choice, Filters

MEMORY = "# Memory\n\n## Backups\n- Offsite backup starts at 02:30\n\n## Rules\n- Never deploy on Fridays\n"
RULE = "Never restart the router during calls"


def correction(app, text, old="Offsite backup starts at 02:30", **fields):
    memory = next(memory for memory in app.memories() if memory.text == old)
    return app.stage(text, kind="contradiction", old=Reference(memory.id, memory.text), **fields)


def test_accepting_makes_the_previewed_change_and_the_derived_files(ws, app):
    ws.write("MEMORY.md", MEMORY)
    card = app.stage(RULE, category="rule")
    preview = app.preview(card)
    decision = app.accept([card])
    assert decision.edits == preview.edits
    assert ws.read("MEMORY.md") == MEMORY + f"- {RULE}\n"
    app.sync()
    (line,) = map(json.loads, ws.read("memory/extracted.jsonl").splitlines())
    assert (line["id"], line["content"], line["type"]) == (decision.memories[0], RULE, "preference")
    assert json.loads(ws.read("memory/knowledge-graph.json"))["nodes"][0]["content"] == RULE
    assert RULE in ws.read("memory/knowledge-summary.md")
    assert RULE in ws.read("BRIEFING.md")


@pytest.mark.parametrize(
    "saved",
    [
        MEMORY.replace("\n", "\r\n").encode(),
        b"\xef\xbb\xbf" + MEMORY.encode(),
        MEMORY.rstrip().encode(),
        MEMORY.replace("- ", "*\t").encode(),
        b"",
    ],
)
def test_undo_restores_every_byte_after_a_restart(ws, app, saved):
    file = ws.write("MEMORY.md", saved)
    file.chmod(0o640)
    app.keep(RULE, category="rule")
    assert RULE in app.texts()
    assert b"\r\n" not in saved or b"\n" not in file.read_bytes().replace(b"\r\n", b"")
    app.close()
    app.undo()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (saved, 0o640)
    assert [card.text for card in app.inbox()] == [RULE]


def test_undo_keeps_what_others_wrote_since(ws, app):
    ws.write("MEMORY.md", MEMORY)
    app.keep(RULE, category="rule")
    ws.write("MEMORY.md", "Title on top\n" + ws.read("MEMORY.md") + "- Added by the agent\n")
    app.undo()
    assert ws.read("MEMORY.md") == "Title on top\n" + MEMORY + "- Added by the agent\n"


def test_any_verdict_can_be_undone_not_only_the_last(ws, app):
    ws.write("MEMORY.md", MEMORY)
    first = app.accept([app.stage(RULE, category="rule")])
    app.keep("Never push to main without review", category="rule")
    app.undo(first.id)
    assert ws.read("MEMORY.md") == MEMORY + "- Never push to main without review\n"
    assert [verdict.undone for verdict in app.history()] == [False, True]


def test_a_symlink_and_a_lower_case_name_are_kept(ws, app, tmp_path):
    real = tmp_path / "mémoire vive.md"
    real.write_text(MEMORY)
    (ws.root / "memory.md").symlink_to(real)
    app.keep(RULE, category="rule")
    assert (ws.root / "memory.md").is_symlink()
    assert RULE in real.read_text()
    assert "MEMORY.md" not in os.listdir(ws.root)


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ("- Café opens at 9\n".encode("latin-1"), "UTF-8"),
        (MEMORY.encode("utf-16"), "UTF-8"),
        (b"<<<<<<< HEAD\n- one\n=======\n- two\n>>>>>>> other\n", "conflict markers"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left_alone(ws, app, saved, cause):
    file = ws.write("MEMORY.md", saved)
    card = app.stage(RULE)
    assert cause in app.preview(card).problem
    with pytest.raises(CuratorError, match=cause):
        app.accept([card])
    assert file.read_bytes() == saved
    assert [card.id for card in app.cards("fact")] == [card]
    assert any(cause in found.detail for found in app.doctor() if found.state == "error")


def test_editing_choosing_a_place_and_dropping_a_link(ws, app):
    ws.write("MEMORY.md", MEMORY)
    backup, fridays = sorted(app.memories(), key=lambda memory: memory.start)
    card = app.stage("Restores are tested", links=tuple(Reference(m.id, m.text) for m in (backup, fridays)))
    choice = Choice("Restores are tested monthly", "memory/topics/ops.md", "Drills", links=(backup.id,))
    node = app.get(app.accept([card], choice).memories[0])
    assert "## Drills\n- Restores are tested monthly\n" in ws.read("memory/topics/ops.md")
    assert "memory/topics/ops.md" in ws.read("MEMORY.md")
    assert [edge.id for edge in node.edges if edge.relation == "related"] == [backup.id]


@pytest.mark.parametrize(
    "path", ["../outside.md", "/etc/passwd.md", "memory/../../x.md", "SOUL.md", "memory/2026-01-05.md"]
)
def test_an_entry_goes_only_into_a_memory_file(app, path):
    with pytest.raises(CuratorError, match="Entries go in"):
        app.accept([app.stage(RULE)], Choice(path=path))


def test_a_correction_rewrites_the_line_and_the_old_value_leaves_recall(ws, app):
    ws.write("MEMORY.md", MEMORY)
    (new,) = app.accept([correction(app, "Offsite backup now starts at 04:15", date="2026-02-15")]).memories
    assert ws.read("MEMORY.md") == MEMORY.replace("starts at 02:30", "now starts at 04:15")
    assert [(hit.id, hit.start) for hit in app.recall("offsite backup")] == [(new, 4)]
    assert "02:30" in app.recall("offsite backup", filters=Filters(as_of="2026-01-01"))[0].text
    assert [edge.relation for edge in app.get(new).edges if "02:30" in edge.text] == ["replaced"]
    app.sync()
    nodes = json.loads(ws.read("memory/knowledge-graph.json"))["nodes"]
    assert [node["valid_to"] for node in nodes if "02:30" in node["content"]] == ["2026-02-15"]
    assert "02:30" not in ws.read("BRIEFING.md") + ws.read("memory/knowledge-summary.md")
    app.undo()
    assert ws.read("MEMORY.md") == MEMORY


def test_both_can_be_true(ws, app):
    ws.write("MEMORY.md", MEMORY)
    app.accept([correction(app, "Onsite backup starts at 01:00")], Choice(both=True))
    assert "- Offsite backup starts at 02:30\n- Onsite backup starts at 01:00\n" in ws.read("MEMORY.md")


def test_two_cards_for_one_line_are_planned_again_or_refused(ws, app):
    ws.write("MEMORY.md", MEMORY)
    older, middle, newer = (
        correction(app, f"Offsite backup starts at 0{n}:00", date=f"2026-02-0{n}") for n in (4, 5, 6)
    )
    app.accept([middle])
    assert next(card for card in app.inbox() if card.id == newer).old.text.endswith("05:00")
    with pytest.raises(CuratorError, match="later note"):
        app.accept([older])
    app.accept([newer])
    assert ws.read("MEMORY.md") == MEMORY.replace("02:30", "06:00")


def test_a_value_that_comes_back_is_shown_again(ws, app):
    first = app.remember("The staging server listens on port 8123", accept=True)
    second = app.remember("The staging server now listens on port 9000", accept=True)
    app.accept([second.id])
    third = app.remember("The staging server listens on port 8123", accept=True)
    assert (first.status, second.status, third.status) == ("accepted", "contradiction", "contradiction")
    app.accept([third.id])
    assert app.texts() == ["The staging server listens on port 8123"]


def test_an_overwritten_memory_file_is_offered_back(ws, app):
    ws.write("MEMORY.md", MEMORY)
    app.keep(RULE, category="rule")
    for _ in range(2):
        ws.write("MEMORY.md", "# Memory\n\n- All that the agent kept\n")
        (card,) = app.cards("restore")
        assert app.inbox()[0].id == card.id
        app.accept([card.id])
        assert {RULE, "Never deploy on Fridays", "All that the agent kept"} < set(app.texts())


def test_hand_edits_are_followed(ws, app):
    ws.write("MEMORY.md", MEMORY)
    id = app.keep(RULE, category="rule")
    ws.write(
        "MEMORY.md", "- New on top\n" + ws.read("MEMORY.md").replace("during calls", "during video calls")
    )
    memory = app.get(id).memory
    assert (memory.text, memory.start) == ("Never restart the router during video calls", 9)
    assert not app.cards("restore")


def test_a_long_file_is_followed_line_by_line(ws, app):
    workspaces.build(ws.root, 0, 400)
    ws.write("curator.toml", ws.read("curator.toml") + "[memory]\nbudget = 100000\n")
    kept = app.keep(RULE, category="rule")
    for at, text in ((20, "- Put in by hand"), (300, "- Also by hand")):
        lines = ws.read("MEMORY.md").splitlines()
        lines[at : at + 1] = [text, lines[at] + " these days"]
        ws.write("MEMORY.md", "\n".join(lines) + "\n")
        assert all(lines[memory.start - 1] == f"- {memory.text}" for memory in app.memories())
    assert (len(app.memories()), app.get(kept).memory.approved, app.cards("restore")) == (403, True, [])


def test_counts_and_lists_agree_and_the_batch_is_capped(ws, app):
    ws.write("curator.toml", ws.read("curator.toml") + "[review]\ndaily_cap = 3\n")
    ids = [app.stage(f"Shelf {n} holds the {n}th crate", score=n / 10) for n in range(1, 7)]
    assert [card.id for card in app.inbox()] == ids[:2:-1]
    app.reject([ids[5]])
    app.later([ids[4]])
    status = app.status()
    assert (status.batch, status.pending) == (len(app.inbox()), {"fact": len(app.inbox(True))})
    assert ids[4] == app.inbox(True)[-1].id


def test_remember(ws, app):
    assert app.remember(RULE).status == "pending"
    assert app.remember(RULE.lower() + ".").status == "duplicate"
    told = app.remember(RULE, "rule", 5, ["#net"], accept=True)
    memory = app.get(told.id).memory
    assert (told.status, memory.importance, memory.tags, app.inbox()) == ("accepted", 5, ("net",), [])
    assert app.remember(RULE, accept=True) == replace(told, status="duplicate")
    with pytest.raises(CuratorError, match="credential"):
        app.remember("The NAS password is Tr0ub4dor&3x")


def test_without_models_a_correction_in_an_entrys_own_words_is_not_taken_for_a_repeat(ws, app):
    ws.write(
        "MEMORY.md", "- We keep 3 replicas in 5 regions\n- Backups run on Monday. Reports go out on Friday.\n"
    )
    assert "duplicate" not in {
        app.remember(text).status for text in ("We keep 5 replicas", "Backups run on Friday")
    }


def test_the_owner_can_overrule_a_rejection(app):
    app.reject([app.remember(RULE).id])
    assert app.remember(RULE).status == "duplicate"
    assert app.remember(RULE, accept=True).status == "accepted"
    assert app.texts() == [RULE]


def test_links_are_added_removed_and_undone(app):
    first, second = app.keep(RULE), app.keep("The router sits in the hall cupboard")

    def linked():
        return [edge.id for edge in app.get(first).edges if edge.relation == "related"]

    app.link(first, second)
    assert linked() == [second]
    app.unlink(second, first)
    assert linked() == []
    app.undo()
    assert linked() == [second]


def test_an_agents_request_changes_nothing_until_it_is_accepted(ws, app):
    id = app.keep(RULE)
    app.stage("Something else that waits", score=0.99)
    asked = app.request("update", id, "Never restart the router at all")
    assert (app.inbox()[0].id, app.texts()) == (asked.id, [RULE])
    app.accept([asked.id])
    assert app.texts() == ["Never restart the router at all"]
    app.accept([app.request("forget", id).id])
    assert app.texts() == []


def test_a_branchs_memory_is_never_briefed_and_does_not_stand_for_the_rest(ws, app):
    app.remember(RULE, "rule", accept=True, branch="功能/checkout")
    assert RULE in ws.read("memory/topics/branch-功能-checkout.md") and RULE not in app.brief()
    app.remember(f"{RULE} <private>or Snorvel shouts</private>", "rule", accept=True)
    assert f"- {RULE}\n" in ws.read("MEMORY.md") and RULE in app.brief()


def test_a_replaced_values_note_is_recalled_only_as_of_its_time(ws, app):
    ws.write("memory/2026-03-01.md", line := "- Offsite backup starts at 02:30 sharp")
    app.keep(
        "Offsite backup starts at 02:30",
        date="2026-03-01",
        evidence=(Evidence("memory/2026-03-01.md", 1, 1, line),),
    )
    app.accept([correction(app, "Offsite backup starts at 04:15", date="2026-03-10")])
    app.curate()
    for day, time in (("", "04:15"), ("2026-06-01", "04:15"), ("2026-03-05", "02:30")):
        assert [hit.text[-5:] for hit in app.recall("offsite backup", filters=Filters(as_of=day))] == [time]
