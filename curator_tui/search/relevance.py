"""Whether a candidate is related to the query at all, or only the nearest of many unrelated docs."""

import math

import numpy as np
from numpy.typing import NDArray

from curator_tui.search.pool import Pool
from curator_tui.search.ranking import Ranking, Scores
from curator_tui.search.scope import Scope

Marked = NDArray[np.bool_]

# By how much the evidence must beat chance, in the unit of `Centre.closeness`.
ASKED_RECORD = 0.1
ASKED_NOTE = 0.6
UNASKED_MEMORY = 1.5
RULE = 0.6
CLEARLY = 0.5
IN_PERIOD = 1.5  # counts as evidence when the query names the doc's day
FEWEST_RIVALS = 20
MOST_WORDS = 0.6  # a doc with this share of the query's words is related whatever its vector says
HALF_THE_WORDS = 0.45
SOME_WORDS = 0.2
ONE_WORD = 0.12  # a fairly rare one, in a query of any length
STRONG_SHARE = 0.5  # of the best score: once something is clearly related, such docs are shown with it
WEAK_SHARE = 0.25


class Relevance:
    def __init__(self, scope: Scope, pool: Pool, ranking: Ranking) -> None:
        self._pool, self._ranking, snapshot = pool, ranking, scope.snapshot
        docs = snapshot.searcher.num_docs if (listed := scope.digests()) is None else len(listed)

        def beyond_chance(rivals: int) -> Scores:
            """The best of n unrelated docs reaches about √(2 ln n), so each kind competes with its own."""
            return ranking.evidence - math.sqrt(2 * math.log(max(min(rivals, docs), FEWEST_RIVALS)))

        self._as_doc = beyond_chance(docs)
        self._as_memory = beyond_chance(memories := snapshot.labelled("origin:memory"))
        self._as_card = beyond_chance(memories + snapshot.labelled("origin:pending"))
        as_rule = beyond_chance(snapshot.labelled("important rule")) >= RULE
        by_words_alone = np.isnan(pool.closeness) & (ranking.coverage >= ONE_WORD)
        self.rules: Marked = (pool.rule > 0) & (as_rule | by_words_alone)

    def unasked(self) -> Marked:
        """What may be put in front of an agent, besides the best few of `rules`."""
        by_words_alone = np.isnan(self._pool.closeness) & (self._ranking.coverage >= HALF_THE_WORDS)
        return (self._as_memory >= UNASKED_MEMORY) | by_words_alone

    def by_words(self) -> Marked:
        """For a search without vectors."""
        found: Marked = (self._pool.bm25 > 0) & (self._ranking.coverage.max() >= SOME_WORDS)
        return found

    def asked(self) -> Marked:
        pool, ranking = self._pool, self._ranking
        as_record = np.where(pool.memory, self._as_memory, self._as_card)
        margin = np.where(pool.note, self._as_doc - ASKED_NOTE, as_record - ASKED_RECORD)
        margin = np.where(ranking.coverage >= MOST_WORDS, np.inf, margin + IN_PERIOD * (ranking.timely == 1))
        best = ranking.scores.max()
        related = (margin >= 0) & (ranking.scores >= WEAK_SHARE * best)
        shown: Marked = related | ((margin.max() >= CLEARLY) & (ranking.scores >= STRONG_SHARE * best))
        return shown
