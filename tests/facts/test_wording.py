import re

import pytest
from hypothesis import given
from hypothesis import strategies as st


def spans(card):
    return [(piece.start, piece.end) for piece in card.evidence]


def test_problem_cause_and_fix_are_one_lesson(cards):
    (card,) = cards(
        "## Invoice export\n"
        "- **Problem:** totals were too low\n"
        "- **Root cause:** the exporter drops empty rows\n"
        "- **Fix:** count the rows afterwards\n"
    )
    assert card.text.startswith("Invoice export")
    assert all(part in card.text for part in ("too low", "drops empty rows", "Fix: count the rows"))
    assert (card.category, card.subject, spans(card)) == ("lesson", "Invoice export", [(2, 4)])


def test_a_story_told_in_subheadings_cites_only_its_own_lines(cards):
    note = (
        "## 备份\n### 问题\n- 夜间备份总是中途失败\n### 排查\n- 看了日志\n"
        "### 原因\n- 磁盘休眠导致连接断开\n### 解决\n- 备份前先唤醒磁盘\n"
    )
    (card,) = [card for card in cards(note) if card.category == "lesson"]
    assert spans(card) == [(3, 3), (7, 7), (9, 9)]
    assert "看了日志" not in card.text


def test_two_stories_in_one_section_stay_apart(texts):
    first, second = texts(
        "## Sync\n- Problem: uploads hang\n- Fix: always send 50 rows at most\n"
        "- Problem: dates are off by one\n- Fix: always convert to UTC\n"
    )
    assert "50 rows" in first and "UTC" not in first
    assert "off by one" in second


def test_a_rule_is_cut_out_of_a_long_bullet(cards):
    rule = "Invoices must always go out as PDF, never as a spreadsheet."
    (card,) = cards(
        "- Odile asked me to resend the March invoice to the bakery. I found it in the archive, checked the"
        f" total against the ledger and sent it again at noon. {rule}\n"
    )
    assert card.text == card.evidence[0].quote == rule


def test_a_cut_keeps_whose_words_they_are(texts):
    (text,) = texts(
        "- Supplier: We looked at the order this morning and checked the stock in both of our warehouses."
        " I sent the pallets out and updated the tracking page. Returns must always be agreed in writing.\n"
    )
    assert text == "Supplier: Returns must always be agreed in writing."


def test_a_terse_child_carries_its_subject(texts):
    (text,) = texts("## [14:20] Greenhouse sensor ✅\n- **Port:** 8123, always\n")
    assert text == "Greenhouse sensor — Port: 8123, always"


def test_a_version_in_a_heading_is_not_taken_for_a_date(texts):
    (text,) = texts("## Gateway v2026.5.27\n- Never run it as root\n")
    assert text == "Gateway v2026.5.27: Never run it as root"


@pytest.mark.parametrize(
    ("note", "frame"),
    [
        ("### Greenhouse sensor\n**Rejected options:**\n- Zigbee, always on\n  - Port: 8123\n", "Rejected"),
        ("## Never do these\n- Restart the router on weekdays while Odile is in a call\n", "Never"),
        ("## Ideas\n- Invoices always go out on Mondays, signed by Odile\n", "Ideas"),
        ("## 传感器\n否决的方案：\n- 一律走蓝牙连接\n", "否决"),
    ],
)
def test_a_line_never_claims_more_than_its_heading_allows(texts, note, frame):
    found = texts(note)
    assert found and all(frame in text for text in found)


def test_each_rule_in_a_list_is_its_own_card(cards):
    found = cards("## Shop rules\n- Never change a price unasked\n- Always work on a separate branch\n")
    assert [(card.category, spans(card)) for card in found] == [("rule", [(2, 2)]), ("rule", [(3, 3)])]


def test_a_reason_stays_with_its_decision(texts):
    (text,) = texts("- **Decision:** the shop stays on SQLite for good\n- **Why:** nobody can run a server\n")
    assert text == "The shop stays on SQLite for good. Why: nobody can run a server"


def test_a_statement_that_introduces_code_is_kept(texts):
    found = texts("The `ship` tool must never be given a decimal weight. Working call:\n```\nship 5\n```\n")
    assert found == ["The `ship` tool must never be given a decimal weight."]


def test_a_table_row_carries_its_header(texts):
    (text,) = texts("## Rules\n| Channel | Policy |\n|---|---|\n| Email | never after 20:00 |\n")
    assert text == "Channel: Email; Policy: never after 20:00"


def test_each_table_row_is_its_own_card(texts):
    found = texts("## Team rules\n| Name | Role |\n|---|---|\n| Odile | owner |\n| Bertil | baker |\n")
    assert [("Odile" in text, "Bertil" in text) for text in found] == [(True, False), (False, True)]


def test_a_sign_that_is_the_whole_value_stays(texts):
    (text,) = texts("## Rules\n| Request | Allowed | When |\n|---|---|---|\n| Refunds | ✅ | always |\n")
    assert text == "Request: Refunds; Allowed: ✅; When: always"


def test_a_cross_never_covers_the_next_line(texts):
    found = texts("## Deploy rules\n- ❌ Force-push\n- ✅ Squash merges\n")
    assert found == ["Deploy rules: ❌ Force-push", "Deploy rules: Squash merges"]


def test_a_cut_says_who_is_meant(texts):
    (text,) = texts(
        "- Bertil asked why the flyer went out twice. I went through the jobs, found two that were enabled"
        " and removed the older one this morning, then sent an apology."
        " Flyers must always be shown to him first.\n"
    )
    assert text == "Bertil: Flyers must always be shown to him first."


def test_a_range_of_dates_is_no_subject(texts):
    assert texts("## 2026-03-01 to 2026-03-04 (oven)\n- Never above 250\n") == ["oven: Never above 250"]


PIECES = [
    *(
        "## ",
        "### ",
        "- ",
        "  - ",
        "1. ",
        "> ",
        "| a | b |\n|-|-|\n| ",
        "\n",
        "\n",
        "\n\n",
        "**",
        "`",
        ": ",
        ":",
    ),
    *(
        ". ",
        "。",
        '"',
        "(",
        ")",
        "✅",
        "❌",
        "09:30 ",
        "Problem",
        "Fix",
        "Why",
        "Lesson",
        "Rejected",
        "never ",
    ),
    *("This ", "She ", "Odile wants receipts as PDF ", "以后周报用表格", "Ran the export and sent it. " * 4),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_cards_hold_only_the_notes_words_and_cite_its_lines(cards, note):
    lines = note.split("\n")
    for card in cards(note, floor=0):
        assert card.text.strip() and "\n" not in card.text
        known = re.sub(r"\W", "", note).casefold()
        assert all(word in known for word in re.findall(r"[a-z]+", card.text.casefold()))
        assert 1 <= card.importance <= 5 and 0 <= card.prior <= 1
        for piece in card.evidence:
            assert piece.quote in "\n".join(lines[piece.start - 1 : piece.end])
