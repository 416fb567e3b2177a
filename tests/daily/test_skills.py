import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.pipeline.daily import with_usage
from curator_tui.pipeline.daily.markup import inline
from curator_tui.pipeline.daily.skill_text import Method, new_skill, slug
from curator_tui.records import Card, Memory, Skill
from curator_tui.sources.skills import check_skill, read_inventory

RELEASE = "To cut a release, first run the tests, then bump the version, then push the tag."
SHEETS = "---\nname: sheets\ndescription: Work with the shared sheets.\n---\n\nUse `sheetctl pull NAME`.\n"


def lesson(text):
    return Memory(id="a1", text=text, category="lesson")


def skill(name="sheets", body=SHEETS, description="", **fields):
    return Skill(name, description, fields.pop("path", f"skills/{name}/SKILL.md"), body, **fields)


@pytest.fixture
def sheets(days):
    days.each(
        *(f"## Budget\n- Fetched it with `sheetctl pull q{n}`\n" for n in range(1, 5)),
        "## Payroll\n- Sent the totals back with `sheetctl push pay --dry-run`\n",
        "- Never run `sheetctl wipe --all` while Ines is editing\n",
    )
    return days


def test_a_tools_draft_holds_what_was_really_done_and_validates(sheets, tmp_path):
    [card] = sheets.skills()
    commands, pitfalls = card.skill.body.split("## Commands")[1].split("## Pitfalls")
    assert commands.strip().splitlines() == [
        "- Budget: Fetched it with `sheetctl pull q1`",
        "- Payroll: Sent the totals back with `sheetctl push pay --dry-run`",
    ]
    assert "Never run `sheetctl wipe --all`" in pitfalls and "`memory/2026-03-05.md:2`" in pitfalls
    (tmp_path / "sheetctl").mkdir()
    (tmp_path / "sheetctl/SKILL.md").write_text(card.skill.body, encoding="utf-8")
    subprocess.run(
        [Path(sys.executable).with_name("agentskills"), "validate", tmp_path / "sheetctl"], check=True
    )


def test_a_skill_that_teaches_the_tool_gets_only_what_it_lacks(sheets):
    [card] = sheets.skills(inventory=[skill()])
    assert card.skill.updates == "skills/sheets/SKILL.md"
    assert card.skill.body.startswith(SHEETS) and "sheetctl push" in card.skill.body
    check_skill("sheets", card.skill.body)
    assert sheets.skills(inventory=[skill(body=card.skill.body)]) == []


def test_an_update_keeps_an_approved_one_that_is_not_yet_installed(sheets):
    waiting = skill(body=SHEETS + "\nAsk Ines first.\n", draft=True, path="skills/candidates/sheets.md")
    [card] = sheets.skills(inventory=[waiting, skill()])
    assert card.skill.body.startswith(waiting.body) and card.skill.updates == "skills/sheets/SKILL.md"
    assert sheets.skills(inventory=[waiting])[0].skill.updates == ""


def test_an_update_is_safe_for_the_owners_file(sheets):
    assert sheets.skills(inventory=[skill(body=SHEETS + "token: [redacted]\n")]) == []
    assert sheets.skills(inventory=[skill(name="../My Sheets")])[0].skill.name == "my-sheets"


def test_only_a_verdict_on_the_skill_holds_it_back(sheets):
    [card] = sheets.skills()
    fact = Card(id="f1", text="We use sheetctl", tags=card.tags)
    assert sheets.skills(known=[fact]) == [card]
    assert sheets.skills(known=[replace(card, status="rejected")]) == []


def test_what_helped_against_an_error_becomes_a_skill(days):
    failed = "## Ledger\n- Ledger sync failed with a timeout\n"
    days.each(failed + "- Lunch moved because of rain\n", failed + "- Fixed with `vpnup --renew`\n")
    [card] = days.skills()
    assert card.skill.name == "fix-ledger-sync"
    assert "1. Fixed with `vpnup --renew`" in card.skill.body and "Lunch" not in card.skill.body


@pytest.mark.parametrize("between", [[], ["vaultctl renew"]])
def test_a_recovery_in_a_transcript_is_a_method_and_a_mere_retry_is_not(days, between):
    for day in (1, 2):
        days.call(day, "fleetctl push", "Error: token expired")
        for command in [*between, "fleetctl push"]:
            days.call(day, command)
    bodies = [card.skill.body for card in days.skills()]
    assert len(bodies) == len(between)
    assert all(
        "1. `vaultctl renew`\n2. `fleetctl push`" in body and "/sessions" not in body for body in bodies
    )


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (RELEASE, ["Run the tests", "Bump the version", "Push the tag"]),
        ("Release steps: run `a; b` → tag it → publish", ["Run `a; b`", "Tag it", "Publish"]),
        ("To add a user: make the account, then send the link", ["Make the account", "Send the link"]),
        ("上新商品时，先拍主图，再写详情，最后核对库存。", ["拍主图", "写详情", "核对库存"]),
        ("The exporter drops empty rows.", None),
        ("First the disk filled up, then the backup stopped.", None),
        ("On this machine, first mount /mnt/nas, then start the indexer.", None),
    ],
)
def test_only_a_reusable_method_becomes_a_skill(days, text, steps):
    cards = days.skills([lesson(text)])
    assert len(cards) == bool(steps)
    for card in cards:
        check_skill(card.skill.name, card.skill.body)
        assert "".join(f"{n}. {step}\n" for n, step in enumerate(steps, 1)) in card.skill.body


def test_a_method_goes_to_the_skill_with_its_purpose(days):
    days.use("english")
    inventory = [skill("groceries", description="Order the weekly food shop"), skill("release")]
    assert days.skills([lesson(RELEASE)], inventory)[0].skill.updates == "skills/release/SKILL.md"
    assert days.skills([lesson(RELEASE)], inventory[:1])[0].skill.updates == ""


def test_what_dreaming_promoted_is_no_method(days):
    assert days.skills([replace(lesson(RELEASE), promoted=True)]) == []


AWKWARD = st.lists(
    st.sampled_from([*"`<>[]()!#\\\"':\n-*_ 1.", "---", "<b>", "[a](b)", "null", "表"]) | st.text(max_size=3)
).map("".join)


@given(AWKWARD)
def test_any_text_makes_a_valid_skill(text):
    name = slug(text) or "tool"
    check_skill(name, new_skill(Method(name, text, f"Use {text}", (text,), (text,), (text,), (), 1.0, "")))


@given(AWKWARD)
def test_text_stays_text_in_markdown(text):
    tokens = MarkdownIt().parse(inline(text))
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    inside = {child.type for token in tokens for child in token.children or ()}
    assert inside.isdisjoint({"html_inline", "link_open", "image"})


@pytest.mark.parametrize(("name", "body"), [("other", SHEETS), ("../sheets", SHEETS), ("sheets", "# Hi")])
def test_an_invalid_skill_is_refused(name, body):
    with pytest.raises(CuratorError):
        check_skill(name, body)


def test_the_inventory_is_read_as_people_save_it(ws, home):
    ws.write("skills/a/b/sheets/SKILL.md", "\ufeff" + SHEETS.replace("\n", "\r\n"))
    ws.write("skills/folded/SKILL.md", "---\nName: folded\ndescription: >\n  Two\n  lines\nmeta: {a:\n---\n")
    ws.write("skills/colon/SKILL.md", "---\ndescription: Use when: it rains\n---\n")
    ws.write("skills/binary/SKILL.md", b"\0\1")
    ws.write("skills/candidates/draft.md", "# No front matter\n")
    (home / ".agents/skills/mine").mkdir(parents=True)
    (home / ".agents/skills/mine/SKILL.md").write_text("password: Wobbly-Turnip-4471\n")
    (ws.root / "skills/loop").symlink_to(ws.root / "skills")
    found = read_inventory(ws.root)
    assert [(one.name, one.description, one.draft) for one in found] == [
        ("draft", "", True),
        ("sheets", "Work with the shared sheets.", False),
        ("colon", "Use when: it rains", False),
        ("folded", "Two lines", False),
        ("mine", "", False),
    ]
    assert found[1].body == SHEETS and "Turnip" not in found[-1].body


def test_a_skill_is_unused_after_a_month_without_its_name_or_commands(days):
    days.each("Ran `sheetctl pull q1`", "Did the Stack Update", "Installed pdfium")
    inventory = [
        skill(),
        skill("stack-update", ""),
        skill("pdf", ""),
        skill("new", "", last_used="2026-03-01"),
    ]
    used = with_usage(inventory, days.passages, [], "2026-03-20")
    assert [(one.last_used, one.unused) for one in used] == [
        ("2026-03-01", False),
        ("2026-03-02", False),
        ("", True),
        ("2026-03-01", False),
    ]
