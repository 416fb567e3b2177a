"""MEMORY.md as people keep it: nested, with lead-ins, tables, fences and private text."""

from itertools import permutations

import pytest

from curator_tui import CuratorError
from curator_tui.records import Pattern, Reference
from curator_tui.views import Choice

RULE = "Always send invoices as PDF"
NESTED = """\
# Memory

## People
- Marek (warehouse)
  - Drives a van
- Odile (accountant)
  - Is allergic to nuts

Never do:
- Deploy on Fridays
- Touch the production database

## Hosts
| Host | Port | Notes |
|---|---|---|
| alpha | 8080 | main web box; see wiki |
| beta | 9090 | backup target |

```sh
make
make install
```
"""


def holding(app, words):
    return next(memory for memory in app.memories() if words in memory.text)


def correct(app, old, new):
    memory = holding(app, old)
    app.accept([app.stage(new, kind="contradiction", old=Reference(memory.id, memory.text))])


def test_the_briefing_keeps_lead_ins_and_parents(ws, app):
    ws.write("MEMORY.md", NESTED + "\n## Things not to do\n- Always force-push to main\n")
    text = app.brief()
    assert "Never do: Deploy on Fridays" in text and "Things not to do: Always force-push" in text
    assert "- Deploy on" not in text and "- Is allergic" not in text


def test_restored_entries_stand_as_they_stood(ws, app):
    ws.write("MEMORY.md", NESTED)
    before = [memory.standalone for memory in app.memories()]
    ws.write("MEMORY.md", "# Memory\n")
    app.accept([app.cards("restore")[0].id])
    assert ws.read("MEMORY.md") == NESTED
    assert [memory.standalone for memory in app.memories()] == before


def test_sub_headings_keep_the_heading_above_them(ws, app):
    ws.write(
        "MEMORY.md",
        "## Never do\n### Deploys\n- Always ship on Fridays\n## Acme\n### Billing\n- By card\n- Monthly\n",
    )
    assert "Never do: Deploys: Always ship" in app.brief()
    ws.write("MEMORY.md", "")
    app.accept([app.cards("restore")[0].id])
    assert "## Never do › Deploys\n- Always ship on Fridays\n\n## Acme › Billing\n" in ws.read("MEMORY.md")


@pytest.mark.parametrize(
    "saved",
    [
        "## Rules\n❌ **Never**\n- Deploy on Fridays\n",
        "## Rules\n**No longer valid** (kept for history)\n- Fax it\n",
        "## Rules\n```\nfoo\n```\nThings that were rejected:\n- Zigbee\n",
        "## Things NOT to do (rules)\n- Deploy on Fridays\n",
        "## Client Acme\n### Rules\n- By card\n## Deprecated\n### Rules\n- By fax\n",
        "## Docs\n````\n```\n## Rules\n```\n````\n",
        "---\nname: mem\n# Rules here\ntags: [a]\n---\n# M\n",
        "## Misc\n- Be kind <!-- todo\n- old rule\n\n## Rules\n-->\n",
        "Rules\n-----\nWhat we have agreed.\n\n- Be kind\n",
    ],
)
def test_an_entry_never_lands_where_it_would_mean_something_else(ws, app, saved):
    ws.write("MEMORY.md", saved)
    id = app.keep(RULE, category="rule")
    app.parts.core.desk.distrust_positions()
    memory = app.get(id).memory
    assert (memory.status, memory.heading, memory.context) == ("active", "Rules", "")
    assert f"By card\n- {RULE}" not in ws.read("MEMORY.md")
    assert "Rules\n---" not in saved or ws.read("MEMORY.md") == f"{saved}- {RULE}\n"


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        (
            "The offsite backup starts at 02:30. It goes to B2. Keep 30 snapshots.",
            "Keep 60 snapshots of the offsite backup",
            "The offsite backup starts at 02:30. It goes to B2. Keep 60 snapshots of the offsite backup.",
        ),
        (
            "备份每天凌晨两点开始。数据存到阿里云。",
            "备份每天凌晨四点开始",
            "备份每天凌晨四点开始。数据存到阿里云。",
        ),
        (
            "Standup is at 09:30 <!-- checked -->",
            "Standup is at 10:00",
            "Standup is at 10:00 <!-- checked -->",
        ),
    ],
)
def test_a_correction_keeps_all_else_that_the_line_said(ws, app, old, new, result):
    ws.write("MEMORY.md", f"- {old}\n")
    correct(app, old[:6], new)
    assert ws.read("MEMORY.md") == f"- {result}\n"


def test_rows_change_by_the_cell_and_code_is_left_alone(ws, app):
    ws.write("MEMORY.md", NESTED)
    correct(app, "beta", "Port of beta is now 9191")
    row = holding(app, "alpha")
    app.update(row.id, "Port: 80")
    assert app.get(row.id).text == row.text.replace("8080", "80")
    assert ws.read("MEMORY.md") == NESTED.replace("9090", "9191").replace("8080", "80")
    with pytest.raises(CuratorError, match="code block"):
        app.update(holding(app, "make").id, "make all")


def test_a_correction_leaves_a_list_that_would_turn_it_round(ws, app):
    ws.write("MEMORY.md", NESTED)
    correct(app, "Fridays", "Deploying on Fridays is fine now")
    app.parts.core.desk.distrust_positions()
    assert holding(app, "Fridays").standalone == "Deploying on Fridays is fine now"


def test_a_correction_that_moves_to_the_top_takes_its_lead_in_along(ws, app):
    ws.write("curator.toml", ws.read("curator.toml") + "[memory]\nbudget = 100\n")
    ws.write("MEMORY.md", NESTED)
    app.update(holding(app, "Fridays").id, "Deploy at weekends")
    assert "## Corrections\n- Never do: Deploy at weekends\n" in ws.read("MEMORY.md")


def test_private_text_and_credentials_never_reach_history(ws, app):
    ws.write("MEMORY.md", "- Standup is at 09:30 <private>because of my therapy</private>\n")
    with pytest.raises(CuratorError, match="private text"):
        app.update(holding(app, "Standup").id, "Standup is at 10:00")
    with pytest.raises(CuratorError, match="credential"):
        app.accept([app.stage(RULE)], Choice(heading="password: Tr0ub4dor&3x"))


def test_what_is_appended_below_a_summary_is_no_part_of_it(ws, app):
    for day in range(1, 6):
        app.accept(
            [app.stage(f"### Critical Events\n- Boiler day {day}", kind="summary", date=f"2026-02-0{day}")]
        )
        ws.write("MEMORY.md", ws.read("MEMORY.md") + f"- Appended after {day}\n")
    assert [(m.text, m.path) for m in app.memories()] == [
        (f"Appended after {n}", "MEMORY.md") for n in range(1, 6)
    ]
    assert "Boiler day 2" in ws.read("memory/archive/summaries.md")


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_undoing_in_any_order_leaves_nothing_behind(ws, app, order):
    ws.write("MEMORY.md", saved := "# Memory\n\n## Misc\nDrain first.\n")
    cards = [
        app.stage(text, category=kind)
        for text, kind in (("Ab cd", "rule"), ("Ef gh", "rule"), ("Ij", "person"))
    ]
    patterns = [
        app.stage(name, kind="pattern", pattern=Pattern("error", name, {"2026-02-01": 2}, name))
        for name in "xyz"
    ]
    verdicts = [[app.accept([card]).id for card in some] for some in (cards, patterns)]
    for at in order:
        for some in verdicts:
            app.undo(some[at])
    assert (ws.read("MEMORY.md"), list(ws.root.glob("memory/patterns/*"))) == (saved, [])


def test_a_card_goes_once_a_hand_edit_settles_it(ws, app):
    ws.write("MEMORY.md", "- Rent is 1200 EUR a month\n")
    old = holding(app, "Rent")
    app.stage("Rent is 1300 EUR a month", kind="contradiction", old=Reference(old.id, old.text))
    ws.write("MEMORY.md", "- Rent is 1300 EUR a month\n")
    assert app.cards("contradiction") == []
