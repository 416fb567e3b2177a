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
RELATIONS = ("conflict", "duplicate", "compatible")
WORDS = "words"
_MOST_READ = 2
LIKELY = 0.4
_SURE_REPEAT = 0.55
_POSSIBLE_CORRECTION = 0.2


class Head(NamedTuple):
    """A network with one hidden layer."""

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


class Verdict(NamedTuple):
    conflict: float
    duplicate: float
    repeats: bool
    """Sure enough to hide the new statement."""


def tells_of_change(statement: Stored) -> bool:
    return bool(claim(wording_of(statement)).cues & {"change", "ending"})


def judge(sides: Sequence[tuple[Stored, Stored, float | None]], index: Index, floor: float) -> list[Verdict]:
    """For one statement and its neighbours, each given as older side, newer side and similarity.

    The pair model is the costly part: it reads only the few pairs that a quick head gives a chance of at
    least `floor` of being a conflict or a repeat.
    """
    pairs = [(claim(wording_of(old)), claim(wording_of(new))) for old, new, _ in sides]
    rows, chances, readable = [], [], []
    for at, ((old, new), (_, _, similarity)) in enumerate(zip(pairs, sides, strict=True)):
        latin = old.latin and new.latin
        # The English models say nothing of other scripts.
        name = index.encoder if similarity is not None and (latin or index.encoder != "english") else None
        rows.append(np.array(features.of_words(old, new, name and similarity or 0, index.rarity), np.float32))
        chances.append(shipped(name or WORDS)(rows[-1][None])[0])
        if name and latin:
            readable.append(at)
    readable.sort(key=lambda at: chances[at][2])
    chosen = [at for at in readable[:_MOST_READ] if 1 - chances[at][2] >= floor]
    read = features.of_pair_model([pairs[at] for at in chosen], index.models) if chosen else None
    if read is not None:
        full = shipped(f"{index.encoder}+pair")(np.hstack([[rows[at] for at in chosen], read]))
        for at in readable:
            # A pair that went unread cannot outrank one that was read.
            chances[at] = full[chosen.index(at)] if at in chosen else chances[at] / 2
    return [verdict(*pair, row) for pair, row in zip(pairs, chances, strict=True)]


def verdict(old: Claim, new: Claim, chances: Vectors) -> Verdict:
    conflict, duplicate = float(chances[0]), float(chances[1])
    # Whatever the classifier says, a value that the old statement lacks may be a correction.
    swapped = features.unmatched(old, new) and features.unmatched(new, old)
    repeats = duplicate >= _SURE_REPEAT and conflict < _POSSIBLE_CORRECTION and not swapped
    return Verdict(conflict, duplicate, repeats)
