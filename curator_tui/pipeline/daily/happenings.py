"""Errors and events in the notes that come back, however they are worded.

Each promising line gathers its nearest lines from other occasions into a core of the least size that
makes a pattern. The strongest cores are kept and then take in their other recurrences."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from curator_tui.inference.contract import Models, Vectors
from curator_tui.pipeline.daily import trouble
from curator_tui.pipeline.daily.lines import Line, Lines
from curator_tui.pipeline.daily.markup import clip
from curator_tui.pipeline.daily.sightings import Recurrence, occasions
from curator_tui.pipeline.facts.wording import capitalised, heading_topics, mentions, prefixed, width
from curator_tui.records import Passage
from curator_tui.settings import PatternSettings
from curator_tui.text import has_cjk, sentences

_SEEDS = 200
_LEAST_STRENGTH = -2.0
_LEAST_LIKENESS = 0.25


def recurring_happenings(
    notes: Sequence[Passage], models: Models, settings: PatternSettings
) -> list[Recurrence]:
    lines = Lines(notes, models)
    if len(lines.lines) < 2:
        return []
    cores = {core for seed in _seeds(lines) for core in _cores(lines, seed, settings)}
    taken = np.zeros(len(lines.lines), bool)
    found = []
    for strength, core in sorted(((_strength(lines, core), core) for core in cores), reverse=True):
        if strength < _LEAST_STRENGTH or taken[list(core)].any():
            continue
        members, near = _grow(lines, core, taken)
        taken[[*members, *near]] = True
        seen = occasions(lines.lines[n].sighting for n in members)
        error = _is_error(lines, members)
        if len(seen) >= (settings.errors if error else settings.events):
            odds = math.exp(0.3 * (strength + 2 * math.log(len(seen) / 3)) + 0.4)
            name = _name(lines, members)
            found.append(Recurrence("error" if error else "event", name, seen, min(0.95, odds / (1 + odds))))
    return found


def _seeds(lines: Lines) -> list[int]:
    nearest = np.partition(lines.affinity, -2, axis=1)[:, -2]
    return [int(n) for n in np.argsort(-(lines.incident + np.minimum(nearest, 0.6)), kind="stable")[:_SEEDS]]


def _fit(lines: Lines, members: Sequence[int], usual: float) -> Vectors:
    """How well each line would join, less what it lacks of being as much of an incident as is usual."""
    fit: Vectors = lines.affinity[list(members)].mean(axis=0) + 0.3 * np.minimum(lines.incident - usual, 0)
    return fit


def _cores(lines: Lines, seed: int, settings: PatternSettings) -> Iterator[tuple[int, ...]]:
    members, free = [seed], lines.apart_from(seed)
    while len(members) < 3 and free.any():
        members.append(int(np.where(free, _fit(lines, members, 0.5), -np.inf).argmax()))
        free &= lines.apart_from(members[-1])
        pair = [lines.lines[n] for n in members]
        if len(members) == 3 or (_same_error(*pair) if _is_error(lines, members) else settings.events == 2):
            yield tuple(sorted(members))


def _is_error(lines: Lines, members: Sequence[int]) -> bool:
    return 2 * sum(lines.lines[n].error for n in members) > len(members)


def _same_error(first: Line, second: Line) -> bool:
    """Any two failures sound alike, so a mere pair must name the same component and no two different faults."""
    if first.faults and second.faults and first.faults.isdisjoint(second.faults):
        return False
    return bool((first.terms & second.terms) - trouble.words_of(first.passage.text))


def _cohesion(matrix: Vectors, members: Sequence[int]) -> float:
    return float(matrix[np.ix_(members, members)][np.triu_indices(len(members), 1)].mean())


def _strength(lines: Lines, core: Sequence[int]) -> float:
    """Roughly the log odds that the lines tell of one thing that is worth a card."""
    likeness, rows = _cohesion(lines.alike, core), list(core)
    if likeness < _LEAST_LIKENESS:
        return -math.inf
    opening = sum(lines.lines[n].opens for n in core) / len(core)
    incident = np.minimum(lines.incident[rows], 1.0).mean()
    return float(
        20 * min(likeness, 0.7) - 30 * lines.crowding[rows].mean() + 6 * incident + 3 * opening - 3.5
    )


def _grow(lines: Lines, core: Sequence[int], taken: Vectors) -> tuple[list[int], list[int]]:
    """The core with its other recurrences, and the lines too near to them to start a pattern of their own."""
    members = list(core)
    usual = min(float(lines.incident[members].mean()), 0.5)
    enough = float(np.clip(0.5 * _cohesion(lines.affinity, core), 0.0, 0.3))
    kin = np.array([line.error or not _is_error(lines, core) for line in lines.lines])
    for _ in range(2):
        fit = np.where(taken, -np.inf, _fit(lines, members, usual))
        joining = [int(n) for n in np.argsort(-fit, kind="stable") if fit[n] >= enough + 0.1 * (not kin[n])]
        members = list(dict.fromkeys([*core, *joining]))
    return members, [int(n) for n in np.flatnonzero(fit >= enough - 0.05)]


def _name(lines: Lines, members: Sequence[int]) -> str:
    """The most typical line, a short one for choice."""
    typical = lines.alike[np.ix_(members, members)].mean(axis=0) + 0.1 * lines.incident[list(members)]
    lengths = np.array([max(width(lines.lines[n].sighting.text), 70) for n in members])
    line = lines.lines[members[int((typical - lengths / 500).argmax())]]
    text = sentences(line.sighting.text)[0].rstrip(".。")
    topics = [
        name for name in heading_topics(line.passage)[-1:] if width(text) < 40 and not mentions(text, name)
    ]
    return clip(prefixed(topics, capitalised(text)), 45 if has_cjk(text) else 100)
