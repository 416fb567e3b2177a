"""Says whether a statement repeats another, contradicts it, or can stand beside it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curator_tui.inference.contract import Vectors
from curator_tui.pipeline.relating import features
from curator_tui.pipeline.relating.claims import Claim, claim
from curator_tui.pipeline.relating.neighbours import Index, Stored, wording_of

WEIGHTS = Path(__file__).with_name("weights.npz")
WORDS = "words"
"""The head that needs no model."""
LIKELY = 0.35
_SURE_REPEAT = 0.5
# The chance of conflict at which a repeat is shown after all.
_DOUBT = 0.12
_DOUBT_IF_CHANGED = 0.02


class Head(NamedTuple):
    """A network with one hidden layer. It gives the chances of conflict, repeat and neither."""

    inner: Vectors
    inner_bias: Vectors
    outer: Vectors
    outer_bias: Vectors

    def __call__(self, rows: Vectors) -> Vectors:
        logits = np.maximum(rows @ self.inner + self.inner_bias, 0) @ self.outer + self.outer_bias
        odds: Vectors = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


@cache
def shipped(name: str) -> Head:
    with np.load(WEIGHTS) as weights:
        return Head(*(weights[f"{name}.{part}"] for part in Head._fields))


class Sides(NamedTuple):
    old: Stored
    new: Stored
    similarity: float


class Verdict(NamedTuple):
    conflict: float
    duplicate: float
    repeats: bool
    """Sure enough to hide the new statement."""


def tells_of_change(statement: Stored) -> bool:
    return bool(claim(wording_of(statement)).cues & {"change", "ending"})


def judge(sides: Sequence[Sides], index: Index, floor: float, most_read: int) -> list[Verdict]:
    """For one statement and its neighbours.

    The pair model is the costly part. It reads only the likeliest few, and only those that a quick head gives
    a chance of at least `floor` of being a conflict or a repeat.
    """
    if not sides:
        return []
    pairs = [(claim(wording_of(each.old)), claim(wording_of(each.new))) for each in sides]
    similarities = (each.similarity for each in sides)
    rows = np.array([features.of_words(*pair, near) for pair, near in zip(pairs, similarities, strict=True)])
    quick = shipped(index.encoder or WORDS)(rows)
    chosen = [at for at in np.argsort(quick[:, 2])[:most_read] if 1 - quick[at, 2] >= floor]
    read = features.of_pair_model([pairs[at] for at in chosen], index.models) if chosen else None
    if read is None:
        return [verdict(*pair, row, read=False) for pair, row in zip(pairs, quick, strict=True)]
    verdicts = [Verdict(0, 0, False)] * len(pairs)
    for at, row in zip(
        chosen, shipped(f"{index.encoder}+pair")(np.hstack([rows[chosen], read])), strict=True
    ):
        verdicts[at] = verdict(*pairs[at], row, read=True)
    return verdicts


def verdict(old: Claim, new: Claim, chances: Vectors, read: bool) -> Verdict:
    """`read` says that the chances come from the pair model. When unsure, nothing is hidden."""
    conflict, duplicate = float(chances[0]), float(chances[1])
    if features.swaps_a_value(old, new):
        return Verdict(conflict, duplicate, False)
    looks_changed = features.looks_changed(old, new)
    if read:
        harmless = conflict < (_DOUBT_IF_CHANGED if looks_changed else _DOUBT)
    else:
        # Words alone cannot tell a synonym from another value.
        harmless = (
            conflict < _DOUBT and not looks_changed and not (old.units - new.units and new.units - old.units)
        )
    return Verdict(conflict, duplicate, harmless and duplicate >= _SURE_REPEAT)
