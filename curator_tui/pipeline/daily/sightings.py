"""Which lines tell of something that happened, and how many separate occasions they stand for."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from msgspec import Struct

from curator_tui.pipeline.facts.wording import plain
from curator_tui.records import Evidence, Passage, ToolCall
from curator_tui.text import normalise

CLOCK = re.compile(r"(?<![\d:])([01]?\d|2[0-3]):([0-5]\d)(?!\d)")
# Lines closer in time than this are taken to tell of one occasion.
MINUTES_APART = 120
_AHEAD = re.compile(
    r"(?i)\W*(?:tomorrow|to-?dos?|next (?:steps?|week|up|actions?)|(?:next|open|plans?)\W*$|plans? for"
    r"|open (?:items|questions|loops|tasks)|follow[- ]?ups?|action items|upcoming"
    r"|明[天日]|待[办辦]|下一步|下周|后续|後續|计划)"
)
# "Dawn digest fixes" is work on a digest, and no digest.
_ELSEWHERE = re.compile(
    r"(?i)\b(?:headlines|news)\b|\b(?:digest|reading)\W*(?:$|[(,])|早[报報]|新[闻聞]|[资資][讯訊]"
)
_ROUTINE = re.compile(
    r"(?i)heartbeat|\bcron\b|\d:\d\d.{0,20}\b(?:check|poll|report)\b|daily report|巡[检查檢]|心跳"
    r"|[日简簡][报報]"
)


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


class Noise:
    """The lines that must never be cited: heartbeats, what dreaming promoted, and quoted orders."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self._lines = {(one.path, n) for one in passages if one.noise for n in range(one.start, one.end + 1)}

    def is_in(self, places: Iterable[Evidence | Passage]) -> bool:
        return any((one.path, n) in self._lines for one in places for n in range(one.start, one.end + 1))


def happenings_in(passages: Sequence[Passage]) -> list[Passage]:
    """In order, without noise, dialogue, quotations, plans, news, or what a later flush of a day repeats."""
    noise = Noise(passages)
    first: dict[tuple[str, str, str], Passage] = {}
    for one in sorted(passages, key=lambda one: (one.date, one.path, one.start)):
        written = one.date and not one.speaker and one.kind not in ("turn", "quote")
        if written and not noise.is_in([one]) and _happened(one):
            clock = CLOCK.search("".join(one.headings[-1:]))
            first.setdefault((one.date, clock[0] if clock else "", normalise(one.text)), one)
    return list(first.values())


def _happened(passage: Passage) -> bool:
    above = ("".join(passage.headings[-1:]), passage.lead_in, *passage.parents)
    if passage.checked is False or any(_AHEAD.match(part) for part in (*above, passage.text)):
        return False
    return not any(_ELSEWHERE.search(part) for part in above[:2] if len(part) < 60)


def is_routine(passage: Passage) -> bool:
    """Part of a scheduled check or report."""
    return bool(_ROUTINE.search(f"{passage.context} {passage.text[:40]}"))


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
        found += noted if len(noted) >= len(sessions) else reversed(sessions.values())
    return found
