"""How well each candidate answers, and whether it is related at all.

Scores are in the unit of `Centre.closeness`: 1 is the spread among unrelated texts.
The weights are set by hand.
"""

import math

import numpy as np
from numpy.typing import NDArray

from curator_tui.search.dates import Period
from curator_tui.search.pool import Pool
from curator_tui.search.query import Words
from curator_tui.search.snapshot import as_date

Scores = NDArray[np.float64]

WORD = 1.5  # for a word that only this line has
ALL_WORDS = 2.0
WORD_NEARBY = 0.5  # share of a word's worth when only the next or previous line has it
NEIGHBOUR = 0.1
ANSWER = 0.3  # share of a question's score for the line after it
SAME_NOTE = 0.4
LABEL = 2.0  # the query names the line's label or speaker: "Port: 8123", "Odile: …"
SUBSTANCE = 1.0  # for each e-fold of length, since both keywords and vectors favour fragments
FULL_SIZE = 250
MEMORY = 1.0
PERIOD = 5.0
RECENCY = 1e-11  # of a day number: it only breaks ties
COVERAGE = 4.0


def _nearness(days: NDArray[np.int64], period: Period) -> Scores:
    """1 within the period. Things are often written down some days after they happen, seldom before."""

    def near(day: int) -> float:
        written = as_date(day)
        if not written:
            return 0.0
        if written > period.last:
            return 0.7 * math.exp(-(written - period.last).days / 7)
        return 1.0 if written >= period.first else 0.7 * math.exp(-(period.first - written).days / 2)

    distinct, places = np.unique(days, return_inverse=True)
    return np.array([near(day) for day in distinct.tolist()])[places]


class Ranking:
    def __init__(self, pool: Pool, words: Words, period: Period | None) -> None:
        coverage = words.coverage(pool.marks)
        # A doc that still waits for its vector is taken to be as close as its words suggest.
        closeness = np.where(np.isnan(pool.closeness), COVERAGE * coverage, pool.closeness)
        nearby = (pool.beside(pool.marks, -1) | pool.beside(pool.marks, 1)) & ~pool.marks
        said = pool.bm25 + WORD_NEARBY * words.worth(nearby)
        own = np.maximum(closeness + WORD * said / words.rarest + ALL_WORDS * coverage**2, 0)
        before = pool.beside(own * (NEIGHBOUR + ANSWER * pool.asks), -1)
        # A memory has no neighbours, and stands in for them itself.
        around = np.where(pool.note, before + NEIGHBOUR * pool.beside(own, 1), NEIGHBOUR * own)
        size = np.where(pool.note, np.clip(pool.size, 20, FULL_SIZE), FULL_SIZE)
        self.timely = _nearness(pool.day, period) if period else np.zeros(len(own))
        self.scores: Scores = (
            own
            + around
            + SAME_NOTE * pool.best_of_group(own)
            + LABEL * words.labelled(pool.marks)
            + SUBSTANCE * np.log(size / FULL_SIZE)
            + MEMORY * pool.memory * np.maximum(pool.importance, 3) / 3
            + PERIOD * self.timely
            + RECENCY * pool.day
        )
        self.coverage: Scores = coverage
        # One word in common is often chance, but it is reason enough to bring up a rule.
        shared = np.where(pool.rule, coverage, coverage * (1 + coverage) / 2)
        self.evidence: Scores = np.maximum(closeness, 0) + COVERAGE * shared
