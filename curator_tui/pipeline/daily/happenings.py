"""Errors and events in the notes that come back, however they are worded.

Two small regressions, fitted by training/patterns.py, judge a line and a pair of lines. A pattern starts
from a core of two or three lines that pair well, and then takes in its other recurrences."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from curator_tui.inference.contract import Models, Vectors
from curator_tui.pipeline.daily.likeness import Comparison
from curator_tui.pipeline.daily.lines import Line, line_features, meanings, read_lines
from curator_tui.pipeline.daily.markup import clip
from curator_tui.pipeline.daily.sightings import Recurrence, occasions
from curator_tui.pipeline.facts.wording import (
    capitalised,
    heading_topics,
    mentions,
    prefixed,
    width,
    without_generic_label,
)
from curator_tui.records import Passage
from curator_tui.settings import PatternSettings
from curator_tui.text import has_cjk, sentences

WEIGHTS = Path(__file__).with_name("weights.json")
# Log odds that two lines tell of one thing. Most pairs are far below all of these.
_LEAST_ODDS = -3.2
_LEAST_FOR_TWO = -2.0
_LEAST_UNTROUBLED = -1.5
_REPEATED = -1.4
_JOINS = -1.5
Core = tuple[int, ...]


class Weights(msgspec.Struct, frozen=True):
    """Each list ends with its bias."""

    line: list[float]
    pair: list[float]


@cache
def _shipped() -> dict[str, Weights]:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=dict[str, Weights])


def log_odds(features: Vectors, weights: Sequence[float]) -> Vectors:
    odds: Vectors = features @ np.array(weights[:-1], np.float32) + weights[-1]
    return odds


def recurring_happenings(
    notes: Sequence[Passage], models: Models, settings: PatternSettings
) -> list[Recurrence]:
    lines = read_lines(notes)
    if len(lines) < 2:
        return []
    weights, vectors = _shipped()[models.encoder or "words"], meanings(lines, models)
    compared = Comparison(lines, vectors, log_odds(line_features(lines, vectors), weights.line))
    return list(recurrences(compared, weights, settings))


def recurrences(compared: Comparison, weights: Weights, settings: PatternSettings) -> Iterator[Recurrence]:
    # Lines of one day mostly go on with one story, even hours later.
    pairs = np.minimum(log_odds(compared.features, weights.pair), 3) - np.float32(2) * compared.same_day
    pairs = np.where(compared.repeated & ~compared.same_day, np.maximum(pairs, _REPEATED), pairs)
    taken = np.zeros(len(pairs), bool)
    days = len({line.passage.date for line in compared.lines})
    stories: list[set[tuple[str, ...]]] = []
    for strength, core in sorted(set(_cores(compared, pairs, settings)), reverse=True):
        told = [compared.lines[n] for n in core]
        sections = {line.section for line in told}
        # What came of an incident is told under the same heading, and recurs with it.
        retold = any(sections <= earlier for earlier in stories)
        if retold or taken[list(core)].any() or not _is_telling(told, strength):
            continue
        members = _grown(compared, pairs, core, taken)
        taken[members] = True
        stories.append({compared.lines[n].section for n in members if compared.lines[n].topic})
        seen = occasions(compared.lines[n].sighting for n in members)
        error = compared.errors[members].mean() >= 0.5
        # What is done nearly every day, with nothing going wrong, is a heartbeat by another name.
        daily = len({one.day for one in seen}) >= max(5, 0.7 * days) and not any(one.trouble for one in told)
        if len(seen) >= (settings.errors if error else settings.events) and not daily:
            confidence = min(0.95, 1 / (1 + math.exp(-1.5 * strength - 3) * len(core) / len(seen)))
            yield Recurrence("error" if error else "event", _name(compared, members), seen, confidence)


def _cores(compared: Comparison, pairs: Vectors, settings: PatternSettings) -> Iterator[tuple[float, Core]]:
    """Each line with its best partners from other occasions, and how well they pair."""
    # Any two failures sound alike, so a mere pair must name one component and no two different faults.
    enough = (compared.component > 0) & ~compared.other_fault & (pairs > _LEAST_FOR_TWO)
    enough &= np.outer(compared.errors, compared.errors) | (settings.events == 2)
    pairs = np.where(compared.apart, pairs, -np.inf)
    for first, partners in enumerate(np.argsort(-pairs, axis=1, kind="stable")[:, :2].tolist()):
        for second in partners:
            third = int((pairs[first] + pairs[second]).argmax())
            for core in [(first, second, third), (first, second)][: 1 + enough[first, second]]:
                odds = [float(pairs[pair]) for pair in combinations(core, 2)]
                strength = 0.7 * sum(odds) / len(odds) + 0.3 * min(odds)
                if strength >= _LEAST_ODDS:
                    yield strength, tuple(sorted(core))


def _is_telling(core: Sequence[Line], strength: float) -> bool:
    """A rule that is said again is no event, and a scheduled report counts only for a clear failure."""
    if 2 * sum(line.routine for line in core) > len(core):
        return strength > 0 and all(line.trouble.error for line in core)
    if all(line.trouble.supposed for line in core):
        return False
    # Lines on one subject are alike too.
    return strength > _LEAST_UNTROUBLED or any(line.trouble for line in core)


def _grown(compared: Comparison, pairs: Vectors, core: Core, taken: NDArray[np.bool_]) -> list[int]:
    members = list(core)
    usual = min(float(np.mean([compared.alike[pair] for pair in combinations(core, 2)])), 0.5)
    for _ in range(3):
        odds, alike = pairs[members].mean(axis=0), compared.alike[members].mean(axis=0)
        joins = (
            (odds > 0)
            | compared.same_failure[members].any(axis=0)
            | ((odds > _JOINS) & (alike > 0.7 * usual))
        )
        members = list({*core, *np.flatnonzero(joins & ~taken).tolist()})
    # In the order of the notes, so that an occasion is shown by its first line.
    return sorted(members, key=lambda n: (compared.lines[n].passage.path, compared.lines[n].passage.start))


def _name(compared: Comparison, members: Sequence[int]) -> str:
    """The most typical line, a short but whole one for choice."""

    def fitness(member: int) -> float:
        line = compared.lines[member]
        typical = float(compared.alike[member, list(members)].mean() + 0.03 * compared.incident[member])
        return typical - abs(width(line.text) - 65) / 400 - (0.1 if line.trouble.again else 0)

    return _title(compared.lines[max(members, key=fitness)])


def _title(line: Line) -> str:
    text = without_generic_label(sentences(line.text)[0].rstrip(".。"))
    topics = heading_topics(line.passage)[-1:] if width(re.sub(r"[\d\W]", "", text)) < 24 else []
    title = prefixed([name for name in topics if not mentions(text, name)], capitalised(text))
    return clip(title, 45 if has_cjk(text) else 100)
