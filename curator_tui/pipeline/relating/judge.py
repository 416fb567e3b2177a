"""Says whether a statement repeats another, contradicts it, or can stand beside it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curator_tui.inference.contract import Vectors
from curator_tui.pipeline.facts.wording import width
from curator_tui.pipeline.relating import features
from curator_tui.pipeline.relating.claims import Claim, claim
from curator_tui.pipeline.relating.neighbours import Index, Stored, wording_of
from curator_tui.records import Memory
from curator_tui.text import sentences

WEIGHTS = Path(__file__).with_name("weights.npz")
WORDS = "words"
"""The head that needs no model."""
_LIKELY_REPEAT = 0.5
_SURE_REPEAT = 0.7
# The chance of conflict at which a repeat is shown after all.
_DOUBT = 0.1
_STORY = 90
_MOST_PARTS = 12


class Head(NamedTuple):
    """A network with one hidden layer. It gives the chances of conflict, repeat and neither."""

    inner: Vectors
    inner_bias: Vectors
    outer: Vectors
    outer_bias: Vectors

    def __call__(self, rows: Vectors) -> Vectors:
        logits = np.maximum(rows @ self.inner + self.inner_bias, 0) @ self.outer + self.outer_bias
        odds: Vectors = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds


@cache
def shipped(name: str) -> Head:
    with np.load(WEIGHTS) as weights:
        return Head(*(weights[f"{name}.{part}"] for part in Head._fields))


class Sides(NamedTuple):
    old: Stored
    new: Stored
    similarity: float
    hunch: float = 0.0
    """Added to the quick head's chance when choosing what to read."""


class Verdict(NamedTuple):
    conflict: float
    duplicate: float
    repeats: bool
    """Sure enough to hide the new statement."""


_UNRELATED = Verdict(0, 0, False)


def tells_of_change(statement: Stored) -> bool:
    return bool(claim(wording_of(statement)).cues & {"change", "ending"})


def might_repeat(first: Stored, second: Stored) -> bool:
    return not _cannot_repeat(claim(wording_of(first)), claim(wording_of(second)))


def _cannot_repeat(old: Claim, new: Claim) -> bool:
    return features.swaps_a_value(old, new) or features.swaps_a_name(old, new)


def judge(sides: Sequence[Sides], index: Index, floor: float, most_read: int) -> list[Verdict]:
    """For one statement and its neighbours.

    The pair model is the costly part. It reads only the likeliest few, and only those that a quick head gives
    a chance of at least `floor`, hunch included, of being a conflict or a repeat.
    """
    quick = shipped(index.encoder or WORDS)
    looks = [_look(each, quick) for each in sides]
    promise = [1 - look.chances[2] + each.hunch for look, each in zip(looks, sides, strict=True)]
    chosen = [at for at in np.argsort(promise)[::-1][:most_read] if promise[at] >= floor]
    read = _read([looks[at] for at in chosen], index) if chosen else None
    if read is None:
        return [look.verdict(look.chances, read=False) for look in looks]
    verdicts = [_UNRELATED] * len(sides)
    for at, chances in zip(chosen, read, strict=True):
        verdicts[at] = found = looks[at].verdict(chances, read=True)
        if found.repeats:
            # One statement may merely follow from the other. A repeat holds both ways.
            back = _read([_look(Sides(sides[at].new, sides[at].old, sides[at].similarity), quick)], index)
            verdicts[at] = found._replace(repeats=back is not None and bool(back[0, 1] >= _LIKELY_REPEAT))
    return verdicts


class _Look(NamedTuple):
    old: Claim
    new: Claim
    row: Vectors
    chances: Vectors
    whole: bool

    def verdict(self, chances: Vectors, read: bool) -> Verdict:
        found = verdict(self.old, self.new, chances, read)
        return found if self.whole else Verdict(found.conflict, 0, False)


def _look(sides: Sides, head: Head) -> _Look:
    """The quick head's view. A long entry, or a change told in a long story, goes sentence by sentence."""
    old, new = wording_of(sides.old), wording_of(sides.new)
    texts = [(old, new)]
    if isinstance(sides.old, Memory):
        texts += [(part, new) for part in _parts(old, new)]
    if tells_of_change(sides.new):
        texts += [(old, part) for part in _parts(new, old)]
    pairs = [(claim(first), claim(second)) for first, second in texts]
    rows = np.array([features.of_words(*pair, sides.similarity) for pair in pairs])
    chances = head(rows)
    best = int(np.argmax([1 - chances[0, 2], *chances[1:, 0]]))
    return _Look(*pairs[best], rows[best], chances[best], whole=best == 0)


def _parts(text: str, beside: str) -> list[str]:
    if width(text) <= max(_STORY, 2 * width(beside)):
        return []
    return [part for whole in sentences(text) for part in whole.split("；")][-_MOST_PARTS:]


def _read(looks: Sequence[_Look], index: Index) -> Vectors | None:
    read = features.of_pair_model([(look.old, look.new) for look in looks], index.models)
    if read is None:
        return None
    return shipped(f"{index.encoder}+pair")(np.hstack([[look.row for look in looks], read]))


def verdict(old: Claim, new: Claim, chances: Vectors, read: bool) -> Verdict:
    """`read` says that the chances come from the pair model. When unsure, nothing is hidden."""
    conflict, duplicate = float(chances[0]), float(chances[1])
    if not read and not features.shares_a_subject(old, new):
        return _UNRELATED
    # Words alone cannot tell which of several values a statement means.
    if _cannot_repeat(old, new) or (not read and 0 < len(new.values) < len(old.values)):
        return Verdict(conflict, duplicate, False)
    looks_changed = features.looks_changed(old, new)
    if not looks_changed and features.is_near_copy(old, new):
        return Verdict(conflict, duplicate, duplicate >= _LIKELY_REPEAT)
    # Words alone cannot tell a synonym from another value.
    beyond_words = looks_changed or bool(old.units - new.units and new.units - old.units)
    sure = duplicate >= _SURE_REPEAT and conflict < _DOUBT
    return Verdict(conflict, duplicate, sure and (read or not beyond_words))
