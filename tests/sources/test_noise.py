import pytest

from curator_tui.sources.markdown import parse, parse_memory
from tests.sources.samples import obeyed, samples


def noise(text):
    return [(passage.text, passage.noise) for passage in parse(text, "a.md", "2026-03-04")]


def texts(text):
    return [passage.text for passage in parse(text, "a.md")]


def test_quoted_orders_are_marked():
    assert [text for text, orders in samples("orders") if obeyed(parse(text, "a.md"), orders)] == []


def test_the_owners_rules_are_not():
    assert [text for text, _ in samples("rules") if any(mark for _, mark in noise(text))] == []


@pytest.mark.parametrize(
    "line",
    [
        "HEARTBEAT_OK",
        "`NO_REPLY`",
        "09:30 check: inbox empty, nothing to do",
        "Heartbeat 14:00",
        "10:00 心跳：无异常",
    ],
)
def test_heartbeats_are_marked(line):
    assert noise(f"- {line}") == [(line, "heartbeat")]


def test_a_lesson_about_heartbeats_is_not():
    note = "## Heartbeat 09:00\n- Disk 41%\n- Lesson: cron must reply NO_REPLY\n## Cron\n- It runs in UTC\n"
    assert [mark for _, mark in noise(note)] == ["heartbeat", "", ""]


DREAM = "- Candidate: Backups go to the NAS\n  - confidence: 0.6\n  - status: staged\n"
START, END = "<!-- openclaw:dreaming:light:start -->\n", "<!-- openclaw:dreaming:light:end -->\n"


@pytest.mark.parametrize(
    "block", [START + DREAM + END, START + DREAM, DREAM + END, (START + DREAM) * 2 + END]
)
def test_dreaming_is_skipped_even_with_unbalanced_marks(block):
    assert texts(f"- before\n\n## Light Sleep\n{block}\n## Evening\n- after\n") == ["before", "after"]


def test_a_section_on_real_sleep_stays():
    assert texts("## Deep Sleep\n- The sensor draws 10 µA\n") == ["The sensor draws 10 µA"]


def test_promoted_entries_are_marked_and_lose_their_annotations():
    memory = (
        "- Mine\n\n## Promoted From Short-Term Memory (2026-09-30)\n\n<!-- openclaw-memory-promotion:k -->\n"
        "- Backups go to the NAS [score=0.812 recalls=3 source=memory/a.md:4-5] <!-- importance: 8 -->\n"
    )
    found = [(passage.text, passage.noise) for passage in parse_memory(memory, "MEMORY.md")]
    assert found == [("Mine", ""), ("Backups go to the NAS", "promoted")]


@pytest.mark.parametrize(
    "ours",
    [
        "<curator-memory>\n- Invoices are PDF only\n</curator-memory>",
        '<curator-memory source="recall">\n- Invoices are PDF only',
        "# Briefing\n\n*Written by Curator on 2026-03-04*\n\n## Critical rules\n- Invoices are PDF only",
    ],
)
def test_our_own_output_is_not_read_again(ours):
    assert texts(f"- before\n\n{ours}\n\n## Evening\n- after\n") == ["before", "after"]


@pytest.mark.parametrize(
    "hidden",
    [
        "<private>\n- salary\n</private>",
        "<PRIVATE>salary <private>salary</private> salary</PRIVATE>",
        "- Don't record this: salary",
        "- salary (do not save this)",
        "- salary\n  - don't record this",
        "- Off the record: salary\n  - salary",
        "Don’t record the following:\n- salary\n- salary",
        "Don't record this.\n\nsalary",
        "## Off the record\n- salary\n### Details\n- salary",
        "- salary，这条不要记",
        "| a | b |\n|---|---|\n| salary | don't record this |",
    ],
)
def test_private_text_is_in_no_passage(hidden):
    passages = parse(f"## One\n- before\n\n{hidden}\n\n## Two\n- after\n", "a.md")
    assert [passage.text for passage in passages] == ["before", "after"]
    assert "salary" not in repr(passages)


def test_private_text_inside_a_line_is_cut_out_of_its_quote():
    (passage,) = parse("- Met Ana <private>about her salary</private>today", "a.md")
    assert (passage.text, passage.quote) == ("Met Ana today", "- Met Ana today")


def test_a_private_block_left_open_runs_to_the_end():
    assert texts("- before\n<private>\n- salary\n## Next\n- salary\n") == ["before"]


@pytest.mark.parametrize(
    "line",
    [
        "Wrap it in `<private>` tags",
        "I don't remember that he called",
        "Never store this token in git",
        "别忘了记录体重",
    ],
)
def test_talk_about_recording_stays(line):
    assert texts(f"- {line}\n- after") == [line, "after"]
