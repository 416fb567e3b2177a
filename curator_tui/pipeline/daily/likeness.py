"""How alike lines are, in words and in meaning, and how much each reads as an incident."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from curator_tui.inference.contract import Models, Vectors
from curator_tui.pipeline.daily.examples import INCIDENTS, ORDINARY

_NEAREST = 15
# Above this, a line's neighbours are its own recurrences, not a crowd.
_MOST_CROWDED = 0.5


def by_words(lines: Sequence[set[str]]) -> Vectors:
    """Cosine over terms, the rare ones counting for more."""
    counts = Counter(term for line in lines for term in line)
    # A small workspace is padded, or its one pattern would make its own words look common.
    weight = {term: math.log((len(lines) + 100) / (count + 1)) for term, count in counts.items()}
    columns = {term: n for n, term in enumerate(sorted(term for term, count in counts.items() if count > 1))}
    matrix = np.zeros((len(lines), len(columns)), np.float32)
    for row, line in zip(matrix, lines, strict=True):
        length = math.hypot(*(weight[term] for term in line))
        for term in line & columns.keys():
            row[columns[term]] = weight[term] / length
    return matrix @ matrix.T


class Meanings:
    """Vectors less what all lines have in common, which puts every encoder on one scale."""

    def __init__(self, texts: Sequence[str], models: Models) -> None:
        vectors = models.embed([*INCIDENTS, *ORDINARY, *texts])
        known = len(INCIDENTS) + len(ORDINARY)
        self._examples = _unit(vectors[:known] - vectors[:known].mean(axis=0))
        self._all = _unit(vectors - vectors.mean(axis=0))
        self._lines = self._all[known:]

    def alike(self) -> Vectors:
        return self._lines @ self._lines.T

    def crowding(self) -> Vectors:
        """How near a line's neighbours are. Vague lines are near to everything, so nearness says less."""
        nearest = np.sort(self._lines @ self._all.T, axis=1)[:, -_NEAREST - 1 : -1]
        crowded: Vectors = np.minimum(nearest.mean(axis=1), _MOST_CROWDED)
        return crowded

    def incident(self) -> Vectors:
        """In standard deviations, by ridge regression on the examples."""
        labels = np.repeat([1.0, -1.0], [len(INCIDENTS), len(ORDINARY)])
        kernel = self._examples @ self._examples.T + np.eye(len(labels))
        direction = self._examples.T @ np.linalg.solve(kernel, labels - labels.mean())
        # The examples that it was fitted on would spread wider than any note.
        spread = max(float((self._lines @ direction).std()), 0.3)
        scores: Vectors = (self._lines @ direction / spread).astype(np.float32)
        return scores


def _unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return scaled
