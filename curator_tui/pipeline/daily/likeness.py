"""What speaks for and against two lines telling of the same thing."""

import math
import re
from collections import Counter
from collections.abc import Sequence, Set

import numpy as np
from numpy.typing import NDArray

from curator_tui.inference.contract import Vectors
from curator_tui.pipeline.daily.lines import Line
from curator_tui.pipeline.daily.sightings import MINUTES_APART

# All pairs are compared, so only among the lines that most read as incidents.
MOST_COMPARED = 200
_NAME = re.compile(r"\b[A-Z][a-z]{2,}|^[^ -~]{2}")


class Comparison:
    """Matrices with a row and a column for each of `lines`."""

    def __init__(self, window: Sequence[Line], vectors: Vectors, incident: Vectors) -> None:
        chosen = np.argsort(-incident, kind="stable")[:MOST_COMPARED]
        self.lines = lines = [window[n] for n in chosen]
        self.incident = np.minimum(incident[chosen], 1.5)
        counts = Counter(term for line in window for term in line.terms | line.topic)
        # A small window is padded, or its one pattern would make its own words look common.
        rarity = {term: math.log((len(window) + 100) / (count + 1)) for term, count in counts.items()}
        worded = _cosine([line.terms | line.topic for line in lines], rarity)
        told = np.array([line.is_sentence() for line in lines])
        self.repeated = (_cosine([line.terms for line in lines], {}) >= 0.7) & np.outer(told, told)
        """Sentences in nearly the same words."""
        self.component = _cosine([(one.terms | one.topic) - one.trouble.wording for one in lines], rarity)
        self.alike = vectors[chosen] @ vectors[chosen].T if vectors.size else worded
        self.same_fault = _shared([line.trouble.faults for line in lines])
        has_fault = np.array([bool(line.trouble.faults) for line in lines])
        self.other_fault = np.outer(has_fault, has_fault) & ~self.same_fault
        self.errors = np.array([line.trouble.error for line in lines])
        self.same_failure = self.same_fault & (self.component > 0.25) & np.outer(self.errors, self.errors)
        names = _frequent_names(window)
        days = np.array([line.passage.date for line in lines])
        minutes = np.array([line.sighting.minute for line in lines], float)
        self.same_day = days[:, None] == days
        self.apart = ~self.same_day | (np.abs(minutes[:, None] - minutes) >= MINUTES_APART)
        """They tell of different occasions."""
        # Vague lines are near to everything, so nearness is weighed against each line's other neighbours.
        neighbours = np.sort(vectors[chosen] @ vectors.T, axis=1)[:, -14:-4]
        crowding = np.minimum(neighbours.sum(axis=1) / 10, 0.45)
        rank = np.log1p(np.argsort(np.argsort(-self.alike, axis=1, kind="stable"), axis=1))
        self.features: Vectors = np.stack(
            [
                5 * np.minimum(self.alike, 0.7),
                5 * np.add.outer(crowding, crowding) / 2,
                (rank + rank.T) / 2,
                np.sqrt(worded),
                np.sqrt(self.component) * np.outer(self.errors, self.errors),
                _shared([line.topic for line in lines]),
                _shared([names.intersection(_NAME.findall(line.text)) for line in lines]),
                _shared([line.trouble.mishaps for line in lines]),
                self.same_fault,
                self.other_fault,
                np.minimum.outer(self.incident, self.incident),
                np.maximum.outer(self.incident, self.incident),
                # Among few lines, any two are each other's neighbours.
                np.full_like(rank, max(0, math.log(250 / len(window)))),
            ],
            axis=-1,
            dtype=np.float32,
        )


def _frequent_names(window: Sequence[Line]) -> set[str]:
    """Mostly people. Lines about one person sound alike, whatever happened."""
    counts = Counter(name for line in window for name in set(_NAME.findall(line.text)))
    plain = {word for line in window for word in line.text.split() if word.islower()}
    return {name for name, count in counts.items() if count >= 6 and name.lower() not in plain}


def _cosine(sets: Sequence[Set[str]], weights: dict[str, float]) -> Vectors:
    columns = {term: n for n, term in enumerate(sorted({term for one in sets for term in one}))}
    matrix = np.zeros((len(sets), len(columns)), np.float32)
    for row, one in zip(matrix, sets, strict=True):
        row[[columns[term] for term in one]] = [weights.get(term, 1) for term in one]
    matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-6)
    return matrix @ matrix.T


def _shared(sets: Sequence[Set[str]]) -> NDArray[np.bool_]:
    return _cosine(sets, {}) > 0
