"""A day in a tenth of its size."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from curator_tui.pipeline.daily.markup import CODE_SPAN, code, inline
from curator_tui.pipeline.daily.sightings import Noise, happenings_in, is_routine
from curator_tui.pipeline.daily.terms import overlap, terms
from curator_tui.pipeline.daily.trouble import trouble
from curator_tui.pipeline.facts.wording import capitalised, heading_topics, mentions, plain, prefixed, width
from curator_tui.records import Card, Evidence, Passage
from curator_tui.text import REDACTED, fingerprint, sentences

SMALLEST_DAY = 1024
COMPRESSION = 10
# Three summaries stand in MEMORY.md at a time, and hosts load only so much of it.
MOST_BYTES = 1200
SECTIONS = (
    "Critical Events",
    "Key Insights",
    "Relationships",
    "Skill Candidates",
    "Blockers",
    "Resources Created",
)
EVENTS, INSIGHTS, RELATIONSHIPS, SKILLS, BLOCKERS, RESOURCES = SECTIONS
_SECTION_OF = {
    "event": EVENTS,
    "decision": EVENTS,
    "commitment": EVENTS,
    "project": EVENTS,
    "person": RELATIONSHIPS,
}
_LONGEST_LINE = 220
_WORTH_ROOM = 0.4
_BLOCKERS = re.compile(r"(?i)\bblockers?\b|阻塞")
_BLOCKED = re.compile(
    r"(?i)\b(?:blocked (?:on|by|until)|waiting (?:on|for)|stuck on|on hold)|^block(?:ed|er)\b|卡在|受阻"
    r"|还在等"
)
_CREATED = re.compile(
    r"\b(?:created|wrote|written|saved|drafted|generated|built|new files?)\b|创建|新建|生成|写[了好入]|保存",
    re.IGNORECASE,
)
_FILE = re.compile(r"[\w~./-]*\w\.[a-z][a-z0-9]{1,4}")


class _Line(Struct, frozen=True):
    section: str
    text: str
    worth: float
    evidence: tuple[Evidence, ...]


def summarise(
    day: str, passages: Sequence[Passage], facts: Sequence[Card], skills: Sequence[Card], raw_bytes: int
) -> Card | None:
    """None for a day that is too short, or that holds nothing worth a line."""
    if raw_bytes < SMALLEST_DAY:
        return None
    notes, noise = [one for one in happenings_in(passages) if one.kind != "code"], Noise(passages)
    budget = min(raw_bytes // COMPRESSION, MOST_BYTES)
    lines = [*_from_facts(day, facts), *_from_notes(notes), *_from_skills(day, skills), *_topics(notes)]
    usable = [line for line in lines if REDACTED not in line.text and not noise.is_in(line.evidence)]
    # Weak lines do not fill spare room, but they are better than nothing.
    chosen = (
        _choose([line for line in usable if line.worth >= _WORTH_ROOM], budget) or _choose(usable, budget)[:1]
    )
    if not chosen:
        return None
    text = _render(chosen)
    return Card(
        id=fingerprint(f"summary of {day}"),
        kind="summary",
        text=text,
        subject=f"Summary of {day}",
        category="event",
        importance=2,
        confidence=0.6,
        evidence=tuple(dict.fromkeys(seen for line in chosen for seen in line.evidence)),
        date=day,
        source="curator",
        reason=f"{raw_bytes / 1024:.1f} KB of notes in {len(text.encode())} bytes",
        prior=0.4,
        score=0.4,
    )


def _from_facts(day: str, facts: Sequence[Card]) -> Iterator[_Line]:
    for card in facts:
        seen = tuple(one for one in card.evidence if one.date == day)[:3]
        if seen:
            yield _Line(_SECTION_OF.get(card.category, INSIGHTS), inline(card.text), card.prior, seen)


def _from_notes(notes: Sequence[Passage]) -> Iterator[_Line]:
    """What belongs in a day's story though it is no lasting fact."""
    for passage in notes:
        evidence = (passage.evidence(),)
        listed = _BLOCKERS.search(" ".join([*passage.headings[-1:], passage.lead_in]))
        for sentence in () if is_routine(passage) else sentences(plain(passage.text)):
            topics = [name for name in heading_topics(passage)[-1:] if not mentions(sentence, name)]
            text, found = inline(prefixed(topics, capitalised(sentence))), trouble(sentence)
            if width(sentence) >= 20 and (listed or _BLOCKED.search(sentence)):
                yield _Line(BLOCKERS, text, 0.7, evidence)
            elif width(sentence) >= 30 and found.error and found.faults:
                yield _Line(EVENTS, text, 0.7, evidence)
            if _CREATED.search(f"{passage.context} {sentence}"):
                files = (span[2] for span in CODE_SPAN.finditer(sentence) if _FILE.fullmatch(span[2]))
                yield from (_Line(RESOURCES, code(file), 0.5, evidence) for file in files)


def _topics(notes: Sequence[Passage]) -> Iterator[_Line]:
    """What the day was about, in its headings' words: as many of the first three as fit."""
    first: dict[str, Evidence] = {}
    for passage in notes:
        for name in () if is_routine(passage) else heading_topics(passage)[:1]:
            first.setdefault(name, passage.evidence())
    for count in range(1, min(3, len(first)) + 1):
        text = inline(f"Topics: {'; '.join(list(first)[:count])}")
        yield _Line(EVENTS, text, 0.3 + count / 100, tuple(first.values())[:count])


def _from_skills(day: str, skills: Sequence[Card]) -> Iterator[_Line]:
    for card in skills:
        seen = tuple(one for one in card.evidence if one.date == day)
        if card.skill and seen:
            yield _Line(SKILLS, f"[ ] {code(card.skill.name)}", 0.5, seen[:1])


def _choose(lines: Sequence[_Line], budget: int) -> list[_Line]:
    """The best lines that fit whole: half a rule can say the opposite of the rule."""
    chosen: list[_Line] = []
    waiting = sorted(
        (line for line in lines if width(line.text) <= _LONGEST_LINE), key=lambda line: -line.worth
    )[:200]
    while waiting:
        # Each line makes its section's next one worth less, so that one section cannot take all the room.
        line = max(
            waiting, key=lambda line: line.worth * 0.8 ** sum(one.section == line.section for one in chosen)
        )
        waiting.remove(line)
        if len(_render([*chosen, line]).encode()) <= budget and not any(
            _repeats(line, one) for one in chosen
        ):
            chosen.append(line)
    return sorted(chosen, key=lambda line: [(seen.path, seen.start) for seen in line.evidence])


def _repeats(line: _Line, other: _Line) -> bool:
    if line.section in (SKILLS, RESOURCES) or other.section in (SKILLS, RESOURCES):
        return line.text == other.text
    places = {(seen.path, seen.start) for seen in line.evidence}
    same_place = any((seen.path, seen.start) in places for seen in other.evidence)
    return same_place or overlap(terms(line.text), terms(other.text)) >= 0.7


def _render(lines: Sequence[_Line]) -> str:
    blocks = ([f"- {line.text}" for line in lines if line.section == name] for name in SECTIONS)
    return "\n\n".join(
        "\n".join([f"### {name}", *block]) for name, block in zip(SECTIONS, blocks, strict=True) if block
    )
