"""The numbers that the pair classifier sees."""

from collections.abc import Callable, Iterable, Sequence
from math import log1p

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from curator_tui.inference.contract import Models, Vectors
from curator_tui.pipeline.relating.claims import CUES, Claim
from curator_tui.pipeline.relating.quantities import Quantity, kind, same

Rarity = Callable[[str], float]
"""1 for a term that few statements hold, towards 0 for one that many do."""


def unmatched(first: Claim, second: Claim) -> list[Quantity]:
    """The values of `first` that `second` lacks."""
    return [value for value in first.values if not any(same(value, other) for other in second.values)]


def of_words(old: Claim, new: Claim, similarity: float, rarity: Rarity) -> list[float]:
    def mass(terms: Iterable[str]) -> float:
        return sum(map(rarity, terms))

    def shares(first: frozenset[str], second: frozenset[str]) -> list[float]:
        both = mass(first & second)
        return [both / (mass(first) + 0.5), both / (mass(second) + 0.5), log1p(both)]

    lost, gained = unmatched(old, new), unmatched(new, old)
    swapped = bool(lost and gained)
    only_old, only_new = old.units - new.units, new.units - old.units
    lost_names, new_names = old.names - new.units, new.names - old.units
    # The subject comes first: a difference there is another subject, one at the end another value.
    opening = [bool(a.terms) and a.terms[0] in b.terms for a, b in ((old, new), (new, old))]
    closing = [bool(a.terms) and a.terms[-1] in b.terms for a, b in ((old, new), (new, old))]
    in_order = LCSseq.similarity(old.terms, new.terms)
    same_frame = in_order / max(len(old.terms), len(new.terms), 1)
    return [
        similarity,
        *shares(frozenset(old.terms), frozenset(new.terms)),
        *shares(old.units, new.units),
        fuzz.token_sort_ratio(old.text.lower(), new.text.lower()) / 100,
        same_frame,
        same_frame * bool(only_old and only_new),
        same_frame * (bool(only_old and only_new) and swapped),
        log1p(len(only_old)),
        log1p(len(only_new)),
        not only_old,
        not only_new,
        log1p(len(old.terms)),
        log1p(len(new.terms)),
        *opening,
        *closing,
        log1p(mass((old.names | new.names) & old.units & new.units)),
        log1p(len(lost_names)),
        log1p(len(new_names)),
        bool(lost_names and new_names),
        bool(lost),
        bool(gained),
        swapped,
        bool({kind(value) for value in lost} & {kind(value) for value in gained}),
        min(len(lost), len(gained)) > 1,
        len(lost) < len(old.values),
        bool(old.values) and not lost and not gained,
        ("negation" in old.cues) != ("negation" in new.cues),
        "dated" in old.cues & new.cues,
        *(cue in old.cues for cue in CUES),
        *(cue in new.cues - old.cues for cue in CUES),
        old.latin and new.latin,
    ]


def of_pair_model(pairs: Sequence[tuple[Claim, Claim]], models: Models) -> Vectors | None:
    """What the pair model says of each pair, read both ways."""
    texts = [(a.text, b.text) for old, new in pairs for a, b in ((old, new), (new, old))]
    chances = models.entail(texts)
    if chances is None:
        return None
    logs = np.log(chances + 1e-4).reshape(len(pairs), 2, 3)
    columns = [
        logs.reshape(len(pairs), 6),
        logs.min(axis=1),
        np.exp(logs.min(axis=1)),
        np.exp(logs.max(axis=1)),
    ]
    return np.hstack(columns)
