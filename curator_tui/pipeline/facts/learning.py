"""Learns from one owner's verdicts what the shipped ranker gets wrong for them.

A Gaussian process over the errors of the prior: each verdict moves the cards that resemble it. Nothing is
stored, so an undone verdict or a forgotten card leaves no trace.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np

from curator_tui.inference.contract import Models, Vectors
from curator_tui.pipeline.facts.ranker import Scores, sigmoid
from curator_tui.records import Card
from curator_tui.text import words

_MOST_VERDICTS = 300
# A card that needed an edit was wanted, though not quite as it stood.
_EDITED = 0.85
# The variance in logits that likeness of meaning explains.
_MEANING = 4.0
_words = lru_cache(maxsize=4096)(words)
# Ways in which two cards can be alike, and the variance in logits that each explains.
_TRAITS: list[tuple[float, Callable[[Card], Iterable[object]]]] = [
    (5.0, lambda card: card.cues),
    (1.0, lambda card: (card.category,)),
    (3.0, lambda card: [(piece.path, piece.heading) for piece in card.evidence[:3]]),
    (2.0, lambda card: [(e.path, e.start // 4 + step) for e in card.evidence[:1] for step in (-1, 0, 1)]),
    (3.0, lambda card: _words(card.subject)),
    (0.5, lambda card: card.tags),
]
# A trait whose verdicts stray from the prior by more than this many variances is a taste of its own.
_TASTE = 5.0
# What one verdict typically says about a logit.
_CURVATURE = 0.15


def rerank(pending: Sequence[Card], decided: Sequence[Card], models: Models) -> dict[str, float]:
    """A score for each pending card, given cards that the owner accepted or rejected."""
    if not pending or not decided:
        return {card.id: card.prior for card in pending}
    decided = sorted(decided, key=lambda card: (card.created, card.date, card.id))[-_MOST_VERDICTS:]
    cards, known = [*decided, *pending], len(decided)
    priors = np.clip([card.prior for card in cards], 0.001, 0.999)
    logits = np.log(priors / (1 - priors))
    wanted = np.array([(card.status == "accepted") * (_EDITED if card.edited else 1.0) for card in decided])
    errors = wanted - priors[:known]
    alike = _by_meaning(cards, known, models)
    for variance, traits in _TRAITS:
        alike += _by_traits([set(traits(card)) for card in cards], errors - errors.mean(), variance)
    scores = sigmoid(logits[known:] + alike[known:] @ _pull(alike[:known], logits[:known], wanted))
    return dict(zip((card.id for card in pending), scores.round(4).tolist(), strict=True))


def _by_meaning(cards: Sequence[Card], known: int, models: Models) -> Scores:
    """The covariance of every card with each of the first `known`."""
    if not models.encoder:
        return np.zeros((len(cards), known))
    vectors = models.embed([card.text for card in cards])
    # All of a workspace's vectors point much the same way; what is left tells its cards apart.
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
    cosines: Scores = (vectors @ vectors[:known].T).astype(np.float64)
    return _MEANING * cosines * cosines


def _by_traits(sets: Sequence[set[object]], errors: Scores, variance: float) -> Vectors:
    """Likewise. A shared trait counts by its rarity, and one that explains the errors counts a lot."""
    known = len(errors)
    columns = {trait: at for at, trait in enumerate(set().union(*sets[:known]))}
    held = np.zeros((len(sets), len(columns)), np.float32)
    held.flat[
        [row * len(columns) + columns[t] for row, traits in enumerate(sets) for t in traits if t in columns]
    ] = 1
    information = _CURVATURE * held[:known].sum(axis=0)
    taste = np.maximum((errors @ held[:known]) ** 2 / information - _TASTE, 0) / information
    rarity = np.log((len(sets) + 1) / held.sum(axis=0))
    weights = variance * rarity / ((held[:known] @ rarity).mean() or 1) + taste
    alike: Vectors = held @ (held[:known] * weights.astype(np.float32)).T
    return alike


def _pull(alike: Scores, logits: Scores, wanted: Scores) -> Scores:
    """How hard each verdict pulls on the cards like it, by Newton's method on the posterior."""
    pull = np.zeros(len(wanted))
    for _ in range(6):
        chance = sigmoid(logits + alike @ pull)
        # A floor under the curvature keeps a step from overshooting where the prior is sure and wrong.
        curvature = np.maximum(chance * (1 - chance), 0.1)
        pull += np.linalg.solve(np.eye(len(pull)) + curvature[:, None] * alike, wanted - chance - pull)
    return pull
