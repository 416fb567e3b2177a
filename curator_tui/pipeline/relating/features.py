"""The numbers that the pair classifier sees."""

from collections.abc import Sequence
from math import log1p

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from curator_tui.inference.contract import Models, Vectors
from curator_tui.pipeline.relating.claims import CUES, Claim
from curator_tui.pipeline.relating.quantities import Quantity, kind, same


def unmatched(first: Claim, second: Claim) -> list[Quantity]:
    """The values of `first` that `second` lacks."""
    return [value for value in first.values if not any(same(value, other) for other in second.values)]


def swaps_a_value(old: Claim, new: Claim) -> bool:
    """Each has a number, day, address or measure that the other lacks."""
    return bool(unmatched(old, new) and unmatched(new, old)) or any(
        was - now and now - was for was, now in zip(old.exact, new.exact, strict=True)
    )


def shares_a_subject(old: Claim, new: Claim) -> bool:
    """They share two terms, if they have as many, and at least half of the shorter one's."""
    fewest = min(len(old.units), len(new.units))
    return len(old.units & new.units) >= max(min(2, fewest), fewest / 2, 1)


def swaps_a_name(old: Claim, new: Claim) -> bool:
    """The same sentence but for one capitalised word."""

    def has_own_name(own: Claim, other: Claim) -> bool:
        return bool(own.names.union(own.terms[:1] if own.text[0].isupper() else ()) - other.units)

    return _one_word_differs(old, new) and has_own_name(old, new) and has_own_name(new, old)


def _one_word_differs(old: Claim, new: Claim) -> bool:
    return len(old.terms) == len(new.terms) == LCSseq.similarity(old.terms, new.terms) + 1


def looks_changed(old: Claim, new: Claim) -> bool:
    """The wording alone suggests a correction."""
    return (
        _one_word_differs(old, new)
        or ("negation" in old.cues) != ("negation" in new.cues)
        or bool({"change", "ending"} & new.cues - old.cues)
        or bool(old.names - new.units and new.names - old.units)
    )


def is_near_copy(old: Claim, new: Claim) -> bool:
    """One is the other with a few characters left out, and with the same values and cues."""
    shorter, longer = sorted((old.text.lower(), new.text.lower()), key=len)
    alike = old.values == new.values and old.cues == new.cues
    return alike and LCSseq.similarity(shorter, longer) == len(shorter) >= 0.75 * len(longer)


def _shares(first: frozenset[str], second: frozenset[str]) -> list[float]:
    both = len(first & second)
    return [both / (len(first) + 0.5), both / (len(second) + 0.5), log1p(both)]


def of_words(old: Claim, new: Claim, similarity: float) -> list[float]:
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
        *_shares(frozenset(old.terms), frozenset(new.terms)),
        *_shares(old.units, new.units),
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
        log1p(len((old.names | new.names) & old.units & new.units)),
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
    """The pair model's three chances, as logarithms, and its inner state."""
    read = models.entail([(old.text, new.text) for old, new in pairs])
    return None if read is None else np.hstack([np.log(read[:, :3] + 1e-4), read[:, 3:]])
