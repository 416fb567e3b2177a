import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui import paths
from curator_tui.workspace import after_action, echoes
from curator_tui.workspace.after_action import HAPPENED, MOST_NOTES, note, with_note, without_lines
from curator_tui.workspace.declined import Declined

THEIRS = "## After Action Review\nsession: s1\nrun: 7\n\n\n### What happened\nTheir words.\n"
FORGOTTEN = ["The spare key lies under the pot.", "备用钥匙在花盆下面", "Yes"]


def test_a_note_replaces_its_sessions_last_and_the_oldest_go():
    text = THEIRS
    for session in [*range(MOST_NOTES + 5), 20]:
        text = with_note(text, f"s{session}", note(f"s{session}", "now", {HAPPENED: ["Done"]}))
    assert text.startswith(THEIRS)
    assert text.count("time: now") == MOST_NOTES
    assert [text.count(f"session: s{session}\n") for session in (4, 5, 20)] == [0, 1, 1]
    assert "session: s20\n" not in with_note(text, "s20", "")


@given(st.lists(st.text("#-<!> \n`abcdef", max_size=300), max_size=20))
def test_a_note_is_bounded_and_its_text_makes_no_structure(lines):
    written = with_note("", "s", note("s", "now", {HAPPENED: lines}))
    assert len(written) < 2500
    assert len(after_action._blocks(written)) == 2
    assert with_note(written, "s", "") == ""


def test_keywords_go_with_the_line_that_they_came_from():
    text = note("s", "now", {HAPPENED: ["Moved the zinnia", "Watered the orchids"]})
    assert "keywords: zinnia, watered, orchids\n" in text
    cleaned = without_lines(THEIRS + text, lambda line: "Moved" in line)
    assert cleaned == THEIRS + note("s", "now", {HAPPENED: ["Watered the orchids"]})


@pytest.fixture
def declined(tmp_path):
    declined = Declined(tmp_path)
    (tmp_path / "memory").mkdir()
    (tmp_path / paths.DECLINED).write_text("\n".join(declined.lines_for("forgotten", FORGOTTEN)))
    declined.refresh()
    return declined


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("I saw that the spare key lies under the pot and took it", True),
        ("(**The spare key** lies under the pot)", True),
        ("我记得备用钥匙在花盆下面，对吧", True),
        ("The spare key lies under the potato sack", False),
        ("Yes, the spare key is gone", False),
    ],
)
def test_forgotten_text_in_prose(text, found, declined):
    assert echoes.in_prose(declined, text) == found


@pytest.mark.parametrize(
    "line",
    [
        "- The spare key lies under the pot\r",
        "    12\t- The spare key lies under the pot.",
        "memory/a.md:12:- Got home. The spare key lies under the pot. Slept.",
        "+- The spare key lies under the pot",
        '{"id":"1","text":"The spare key lies under the pot","origin":"note"}',
        "- [memory] The spare key lies under the pot (MEMORY.md:4)",
        "3→今天下雨。备用钥匙在花盆下面。",
    ],
)
def test_forgotten_text_in_output(line, declined):
    assert echoes.in_output(declined, f"first\n{line}\nlast")
    assert not echoes.in_output(declined, line.replace("pot", "mat").replace("花盆", "门口"))
