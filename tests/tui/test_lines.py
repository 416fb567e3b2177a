import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui import CuratorError
from curator_tui.records import Card, Evidence
from curator_tui.tui import cards, editor
from curator_tui.tui.keys import ACTIONS, Keymap
from curator_tui.tui.lines import Line, Span, cells, compared, highlighted, inline, lay_out

TEXT = st.text("ab c[]/\\\n备份，。é🙂", max_size=80)


def rows(line, width):
    return ["".join(span.text for span in row).rstrip() for row in lay_out(line, width)]


@given(TEXT, TEXT, st.integers(8, 60))
def test_wrapping_fills_the_width_and_loses_nothing(first, second, width):
    line = Line([Span(first), Span(second, "bold")], [Span("> ")])
    assert all(cells(row) == width for row in lay_out(line, width))
    assert "".join("".join(rows(line, width)).split()) == "".join(f">{first}{second}".split())


@given(TEXT, st.integers(12, 60))
def test_a_cut_line_is_one_row_that_keeps_its_right_edge(text, width):
    (row,) = lay_out(Line([Span(text)], right=[Span("×3")]), width)
    assert (cells(row), row[-1].text) == (width, "×3")


def test_chinese_breaks_anywhere_but_before_punctuation():
    assert rows(Line([Span("ok 备份改到，四点")]), 12) == ["ok 备份改", "到，四点"]


def test_escapes_never_reach_the_terminal():
    assert rows(Line([Span("a\x1b[31mb\x1b]0;title\x07c\x08\td")]), 20) == ["abc  d"]


def test_a_match_far_along_the_row_is_brought_into_view():
    line = Line(highlighted("word " * 30 + "Needle (a+b)", ["needle", "(a+b)"]), wrap=False)
    assert rows(line, 30)[0].endswith("Needle (a+b)")


def test_remapped_keys_replace_the_old_and_win_over_other_actions():
    keymap = Keymap({"accept": "r, Ctrl+Y", "search": "semicolon"})
    assert keymap.find("inbox", "r", "r") == keymap.find("inbox", "ctrl+y", None) == "accept"
    assert keymap.find("inbox", "a", "a") is None
    assert (keymap.first("reject"), keymap.find("inbox", "semicolon", ";")) == ("", "search")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"acept": "y"}, "no id 'acept'"),
        ({"undo": "yes"}, "not a key"),
        ({"undo": "y", "quit": "y"}, "gives y"),
    ],
)
def test_a_bad_keymap_names_the_cause(keys, cause):
    with pytest.raises(CuratorError, match=cause):
        Keymap(keys)


def test_every_default_key_works_and_is_in_the_manual():
    keymap = Keymap({})
    manual = (Path(__file__).parents[2] / "docs/review.md").read_text()
    documented = dict(re.findall(r"^\| `(\w+)` \| (.+?) \|", manual, re.MULTILINE))
    assert documented == {id: " ".join(f"`{key}`" for key in a.keys.split(",")) for id, a in ACTIONS.items()}
    for action in ACTIONS.values():
        assert {keymap.find(tab, key, None) for tab in action.tabs for key in action.keys.split(",")} == {
            action.id
        }


@pytest.mark.parametrize(
    ("name", "expected"),
    [("nvim -p", "nvim -p +7 {}"), ("code -w", "code -w --goto {}:7"), ("hx", "hx {}:7")],
)
def test_each_editor_gets_the_line_its_own_way(tmp_path, monkeypatch, name, expected):
    file = tmp_path / "a $(note).md"
    file.touch()
    monkeypatch.setenv("VISUAL", name)
    assert editor.command(file, 7) == [part.format(file) for part in expected.split()]


@given(TEXT, TEXT)
def test_setting_words_off_changes_no_character(old, new):
    sides = (*compared(old, old + new, ("", "")), inline(f"`{old}` **{new}**"))
    assert ["".join(span.text for span in side) for side in sides] == [old, old + new, f"`{old}` **{new}**"]


def test_only_the_words_that_differ_are_set_off():
    was, now = compared("备份 starts at 02:30", "备份 now starts at 04:15", ("", ""))
    assert [span.text for span in (*was, *now) if span.role and span.text] == ["02:30", "now", "04:15"]


@pytest.mark.parametrize(
    ("text", "quote", "shown"),
    [
        (
            "The long planning meeting — Tea: ship on Tuesdays",
            "- **Tea:** ship on Tuesdays",
            "The long… Tea: ship on Tuesdays",
        ),
        ("Tea — not coffee", "- Tea — not coffee", "Tea — not coffee"),
        ("Tea: in other words", "- Reworded by a provider", "Tea: in other words"),
    ],
)
def test_a_row_shortens_only_the_lead_that_the_note_did_not_have(text, quote, shown):
    card = Card(id="1", text=text, evidence=(Evidence("memory/a.md", 1, 1, quote),))
    assert rows(cards.row(card, [], False, 40), 60) == [f"• {shown}"]
