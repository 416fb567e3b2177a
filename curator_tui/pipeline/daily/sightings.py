"""Which lines tell of something that happened, and how many separate occasions they stand for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Literal

from msgspec import Struct

from curator_tui.pipeline.facts.wording import heading_topics, plain
from curator_tui.records import Evidence, Passage, ToolCall
from curator_tui.text import normalise

CLOCK = re.compile(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?!\d)")
# Lines closer in time than this are taken to tell of one occasion.
MINUTES_APART = 120
_AHEAD = re.compile(
    r"^\W*(?:tomorrow|to-?dos?|next (?:steps?|week|up|actions?)|next\W*$|plans?\b(?: for|\W*$)|open\W*$"
    r"|open (?:items|questions|loops|tasks)|follow[- ]?ups?|action items|upcoming|明[天日]|待[办辦]|下一步|下周|后续|後續|计划)",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(r"\b(?:headlines|news|digest|reading)\b|早[报報]|新[闻聞]|资讯|資訊", re.IGNORECASE)


class Sighting(Struct, frozen=True):
    """A line of a note or a tool call."""

    text: str
    evidence: Evidence
    passage: Passage | None = None
    call: ToolCall | None = None

    @property
    def day(self) -> str:
        return self.evidence.date

    @property
    def minute(self) -> int | None:
        """When in the day the note says that it happened."""
        clock = CLOCK.search(self.passage.text[:12] if self.passage else "")
        clock = clock or CLOCK.search(self.evidence.heading)
        return int(clock[1]) * 60 + int(clock[2]) if clock else None


class Recurrence(Struct, frozen=True):
    """Something that keeps coming back, before it becomes a card."""

    kind: Literal["event", "error", "tool"]
    name: str
    occasions: list[Sighting]
    """One sighting for each, oldest first."""
    confidence: float


def from_passage(passage: Passage) -> Sighting:
    return Sighting(plain(passage.text), passage.evidence(), passage)


def written_notes(passages: Iterable[Passage]) -> list[Passage]:
    """In order, without noise, dialogue, quotations or what a later flush of the same day repeats."""
    first: dict[tuple[str, str, str], Passage] = {}
    for passage in sorted(passages, key=lambda passage: (passage.date, passage.path, passage.start)):
        if passage.date and not (passage.noise or passage.speaker) and passage.kind not in ("turn", "quote"):
            clock = CLOCK.search(passage.headings[-1]) if passage.headings else None
            first.setdefault((passage.date, clock[0] if clock else "", normalise(passage.text)), passage)
    return list(first.values())


class Neighbours:
    """A line with those that go on with its story: the next few under the same heading."""

    def __init__(self, notes: Sequence[Passage]) -> None:
        self._notes = notes
        self._position = {(passage.path, passage.start): n for n, passage in enumerate(notes)}

    def of(self, evidence: Evidence, limit: int = 5) -> list[Passage]:
        position = self._position.get((evidence.path, evidence.start))
        if position is None:
            return []
        line = self._notes[position]
        # With no heading of their own, neighbouring bullets have nothing to do with each other.
        if not heading_topics(line):
            limit = 1
        following = self._notes[position : position + 1 + limit]
        return list(takewhile(lambda one: (one.path, one.headings) == (line.path, line.headings), following))


def happened(passage: Passage) -> bool:
    """Not a plan, and not news of the outside world."""
    above = (*passage.headings[-1:], passage.lead_in, *passage.parents)
    if passage.checked is False or any(_AHEAD.match(part) for part in (*above, passage.text)):
        return False
    return not any(len(part) < 60 and _ELSEWHERE.search(part) for part in above[:2])


def _hours_apart(seen: Sequence[Sighting]) -> list[Sighting]:
    kept: list[Sighting] = []
    last = -MINUTES_APART
    for minute, position in sorted((at, n) for n, one in enumerate(seen) if (at := one.minute) is not None):
        if minute - last >= MINUTES_APART:
            kept.append(seen[position])
        last = minute
    return kept if len(kept) > 1 else list(seen[:1])


def occasions(
    sightings: Iterable[Sighting], separate: Callable[[Sequence[Sighting]], list[Sighting]] = _hours_apart
) -> list[Sighting]:
    """The first sighting of each occasion, oldest first. A day's note and its transcripts tell of the same
    work, so a day counts by whichever shows more: sessions, or `separate` lines."""
    days: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        days[sighting.day].append(sighting)
    found: list[Sighting] = []
    for _, seen in sorted(days.items()):
        sessions = {one.call.session: one for one in reversed(seen) if one.call}
        noted = separate([one for one in seen if not one.call])
        found += max(noted, list(sessions.values())[::-1], key=len)
    return found
