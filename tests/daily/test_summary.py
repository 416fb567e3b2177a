import re

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from curator_tui.pipeline.daily import summarise
from curator_tui.pipeline.daily.summary import SECTIONS
from curator_tui.records import Card, SkillDraft
from curator_tui.sources.markdown import parse

DAY = "2026-03-01"
NOTE = """\
- We are moving the shop to the corner unit in May
- The exporter drops empty rows, so count them afterwards
- Ines keeps the books and works on Tuesdays
- Blocked on the landlord's signature for the lease
- Wrote the plan in `docs/move.md`
- Ate a sandwich
"""
PASSAGES = parse(NOTE, f"memory/{DAY}.md", DAY)
FACTS = [
    Card(id=str(n), text=PASSAGES[n].text, category=category, prior=prior, evidence=(PASSAGES[n].evidence(),))
    for n, category, prior in [(0, "decision", 0.9), (1, "lesson", 0.8), (2, "person", 0.8), (5, "fact", 0.2)]
]
SKILLS = [Card(id="s", text="", skill=SkillDraft("exporter", ""), evidence=FACTS[1].evidence)]


def test_each_line_goes_to_its_section():
    card = summarise(DAY, PASSAGES, FACTS, SKILLS, 8000)
    assert tuple(re.findall(r"### (.+)", card.text)) == SECTIONS
    lines = NOTE.splitlines()
    assert re.findall(r"(?m)^- .+", card.text) == [
        *lines[:3],
        "- [ ] `exporter`",
        lines[3],
        "- `docs/move.md`",
    ]


@given(st.integers(1024, 5000))
def test_a_summary_is_at_most_a_tenth_and_keeps_the_best_line(size):
    text = summarise(DAY, PASSAGES, FACTS, SKILLS, size).text
    assert len(text.encode()) <= size / 10
    assert FACTS[0].text in text


def test_a_short_or_empty_day_has_none():
    assert summarise(DAY, PASSAGES, FACTS, SKILLS, 1023) is None
    assert summarise(DAY, PASSAGES[5:], [], [], 5000) is None


def test_a_day_of_plain_work_is_summed_up_by_its_topics():
    passages = parse("## Garden\n- Raked\n## Notes\n- Sat\n## Tax return\n- Read\n", f"memory/{DAY}.md", DAY)
    assert summarise(DAY, passages, [], [], 2000).text == "### Critical Events\n- Topics: Garden; Tax return"


def test_noise_is_left_out():
    noisy = [replace(one, noise="order") if one.start in (1, 4) else one for one in PASSAGES]
    card = summarise(DAY, noisy, FACTS, [], 8000)
    assert {seen.start for seen in card.evidence} == {2, 3, 5}
