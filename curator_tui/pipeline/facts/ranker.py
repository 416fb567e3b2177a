"""The shipped ranker. A line is judged alone, then drawn a little towards its neighbours."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from curator_tui.inference.contract import Models, Vectors, embedded_text
from curator_tui.records import Passage

Scores = NDArray[np.float64]
WEIGHTS = Path(__file__).with_name("ranker.npz")
# The head that needs no encoder.
WORDS = "words"
# The share of a line's logit that comes from the lines beside it in its section.
NEIGHBOURS = 0.2


class Head(Struct, frozen=True):
    """A logistic regression over named features and, given an encoder, `vectors`."""

    features: dict[str, float]
    bias: float
    vector: Scores

    def weigh(self, features: Iterable[str]) -> float:
        # Sorted, because a set's order differs between processes and sums of floats depend on it.
        return self.bias + sum(sorted(self.features.get(name, 0.0) for name in features))


@cache
def shipped(name: str) -> Head:
    with np.load(WEIGHTS) as saved:
        names = saved[f"{name}.names"].tobytes().decode().split("\n")
        bias, *weights = saved[f"{name}.features"].tolist()
        return Head(dict(zip(names, weights, strict=True)), bias, saved[f"{name}.vector"])


def sigmoid(logits: Scores) -> Scores:
    chances: Scores = 1 / (1 + np.exp(-np.clip(logits, -30, 30)))
    return chances


def vectors(passages: Sequence[Passage], models: Models) -> Vectors:
    """The same that search uses, so a line is embedded once."""
    return models.embed([embedded_text(passage.context, passage.text) for passage in passages])


def logits(
    head: Head, passages: Sequence[Passage], features: Sequence[set[str]], embedded: Vectors | None
) -> Scores:
    alone: Scores = np.array([head.weigh(found) for found in features])
    if embedded is not None:
        alone += embedded @ head.vector
    adjoins = np.array([one.headings == other.headings for one, other in pairwise(passages)], bool)
    before, after = alone.copy(), alone.copy()
    before[1:][adjoins] = alone[:-1][adjoins]
    after[:-1][adjoins] = alone[1:][adjoins]
    drawn = (1 - NEIGHBOURS) * alone + NEIGHBOURS * (before + after) / 2
    # What someone wants or decided is worth no less for standing in a work log.
    return np.where(["opens_will" in found for found in features], np.maximum(alone, drawn), drawn)
