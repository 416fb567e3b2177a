"""Errors and events in the notes that come back, however they are worded.

Each promising line gathers its nearest lines from other occasions into a core of the least size that
makes a pattern. The strongest cores are kept and then take in their other recurrences."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from curator_tui.inference.contract import Models, Vectors
from curator_tui.pipeline.daily.lines import Line, Lines
from curator_tui.pipeline.daily.markup import clip
from curator_tui.pipeline.daily.sightings import Recurrence, occasions
from curator_tui.pipeline.facts.wording import LABEL, capitalised, heading_topics, mentions, prefixed, width
from curator_tui.records import Passage
from curator_tui.settings import PatternSettings
from curator_tui.text import has_cjk, sentences

_SEEDS = 150
_TRIES = 2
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
        if len(seen) >= (settings.errors if error else settings.events) and not _is_routine(lines, members):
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
    apart = lines.apart_from(seed)
    for second in _best(lines, [seed], apart):
        pair = [seed, second]
        if _same_error(*(lines.lines[n] for n in pair)) if _is_error(lines, pair) else settings.events == 2:
            yield tuple(sorted(pair))
        for third in _best(lines, pair, apart & lines.apart_from(second)):
            yield tuple(sorted([*pair, third]))


def _best(lines: Lines, members: Sequence[int], free: NDArray[np.bool_]) -> list[int]:
    fit = np.where(free, _fit(lines, members, 0.5), -np.inf)
    return [int(n) for n in np.argsort(-fit, kind="stable")[:_TRIES] if free[n]]


def _is_error(lines: Lines, members: Sequence[int]) -> bool:
    return 2 * sum(lines.lines[n].error for n in members) > len(members)


def _same_error(first: Line, second: Line) -> bool:
    """Any two failures sound alike, so a mere pair must name the same component and no two different faults."""
    if first.faults and second.faults and first.faults.isdisjoint(second.faults):
        return False
    return not first.component.isdisjoint(second.component)


def _pairs(matrix: Vectors, members: Sequence[int]) -> Vectors:
    values: Vectors = matrix[np.ix_(members, members)][np.triu_indices(len(members), 1)]
    return values


def _strength(lines: Lines, core: Sequence[int]) -> float:
    """Roughly the log odds that the lines tell of one thing that is worth a card."""
    rows, told = list(core), [lines.lines[n] for n in core]
    likeness = np.minimum(_pairs(lines.alike, core), 0.7)
    incident = np.minimum(lines.incident[rows], 1.0)
    if likeness.mean() < _LEAST_LIKENESS:
        return -math.inf
    if all(LABEL.match(line.sighting.text) and not line.troubled for line in told):
        return -math.inf
    # Lines on one subject are alike too. Where nothing went wrong, it takes the same words to show the same event.
    only_a_subject = incident.mean() < 0.3 and set.intersection(*(line.terms for line in told)) <= lines.actors
    pairs = list(combinations(told, 2))
    only_a_name = mean(set() < a.terms & b.terms <= lines.actors for a, b in pairs)
    one_day = any(a.passage.date == b.passage.date for a, b in pairs)
    return float(
        12 * likeness.mean()
        + 5 * likeness.min()
        - 30 * lines.crowding[rows].mean()
        + 3 * incident.mean()
        + 3 * incident.min()
        + 3 * mean(line.opens for line in told)
        + 1.5 * mean(line.troubled for line in told)
        - 3 * only_a_name
        - 2 * only_a_subject
        - 4 * one_day
        - 2.5
    )


def _grow(lines: Lines, core: Sequence[int], taken: NDArray[np.bool_]) -> tuple[list[int], list[int]]:
    """The core with its other recurrences, and the lines too near to them to start a pattern of their own."""
    members = list(core)
    usual = min(float(lines.incident[members].mean()), 0.5)
    enough = np.full(len(taken), np.clip(0.5 * _pairs(lines.affinity, core).mean(), 0.0, 0.3))
    if _is_error(lines, core):
        # A line about the same component that reports no failure is no recurrence of one.
        enough += [0 if line.error else 0.1 if line.troubled else np.inf for line in lines.lines]
        enough[lines.same_failure[members].any(axis=0)] = 0
    for _ in range(2):
        fit = np.where(taken, -np.inf, _fit(lines, members, usual))
        joining = [int(n) for n in np.argsort(-fit, kind="stable") if fit[n] >= enough[n]]
        members = list(dict.fromkeys([*core, *joining]))
    return members, [int(n) for n in np.flatnonzero(fit >= np.minimum(enough - 0.05, 0.2))]


def _is_routine(lines: Lines, members: Sequence[int]) -> bool:
    """What is done nearly every day, with nothing going wrong, is a heartbeat by another name."""
    told = [lines.lines[n] for n in members]
    days = {line.passage.date for line in lines.lines}
    shared = set.intersection(*(line.terms for line in told[:3]))
    done = {line.passage.date for line in lines.lines if shared and shared <= line.terms}
    return len(days) >= 8 and len(done) > 0.7 * len(days) and mean(line.troubled for line in told) < 0.5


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
