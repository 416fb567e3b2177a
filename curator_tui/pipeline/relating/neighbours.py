"""Finds the stored statements nearest to a new one, by meaning and by rare words."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from heapq import nsmallest
from math import sqrt
from typing import NamedTuple

import numpy as np

from curator_tui.inference.contract import Encoder, Models, Vectors, embedded_text
from curator_tui.pipeline.facts import wording
from curator_tui.pipeline.relating.claims import terms_of
from curator_tui.records import Card, Memory

Stored = Card | Memory
_BY_MEANING = 5
_BY_WORDS = 4
# A term that more statements hold than this finds nothing in particular.
_COMMON = 200
_SCANNED = 60
_OF_MEMORY = 3
_RELATED = 0.1
_TERSE = 70
# Each encoder's usual similarity for unrelated statements of one workspace, and for rewordings.
_SIMILARITY_RANGE = {"english": (0.80, 0.94), "multilingual": (0.20, 0.85)}


def wording_of(statement: Stored) -> str:
    """The statement on its own. A card already is; a terse entry of a memory file needs its heading."""
    if isinstance(statement, Card):
        return statement.text
    text = wording.plain(statement.text)
    topic = wording.topic(statement.context.rpartition(" › ")[2])
    needed = topic and wording.width(text) <= _TERSE and not wording.mentions(text, topic)
    return wording.prefixed([topic], text) if needed else text


def _embedded(statement: Stored) -> str:
    return embedded_text(statement.context if isinstance(statement, Memory) else "", statement.text)


class Neighbour(NamedTuple):
    statement: Stored
    similarity: float
    strength: float
    """How closely related, from 0 to 1, whichever encoder is in use."""


class _Entry(NamedTuple):
    row: int
    statement: Stored
    terms: frozenset[str]


class Index:
    def __init__(self, models: Models) -> None:
        self.encoder: Encoder | None = models.encoder
        self.models = models
        self._entries: dict[str, _Entry] = {}
        self._ids: list[str] = []
        self._holders: defaultdict[str, set[str]] = defaultdict(set)
        self._matrix: Vectors = np.empty((0, 0), np.float32)

    def get(self, id: str) -> Stored | None:
        entry = self._entries.get(id)
        return entry.statement if entry else None

    def follow(self, statements: Mapping[str, Stored | None]) -> None:
        """Takes in changes, None being a removal. Only new or changed text is embedded."""
        changed = []
        for id, statement in statements.items():
            entry = self._entries.get(id)
            if statement is None:
                self.remove(id)
            elif entry and _embedded(entry.statement) == _embedded(statement):
                self._entries[id] = entry._replace(statement=statement)
            else:
                changed.append(statement)
        for statement, vector in zip(changed, self.embed(changed), strict=True):
            self.put(statement, vector)

    def embed(self, statements: list[Stored]) -> Vectors:
        if not self.encoder or not statements:
            return np.empty((len(statements), 0), np.float32)
        return self.models.embed([_embedded(statement) for statement in statements])

    def vector(self, id: str) -> Vectors:
        row: Vectors = self._matrix[self._entries[id].row]
        return row.copy()

    def put(self, statement: Stored, vector: Vectors) -> None:
        self.remove(statement.id)
        row = len(self._ids)
        if row == len(self._matrix):
            self._matrix = np.resize(self._matrix, (row + row // 4 + 64, len(vector)))
        self._matrix[row] = vector
        self._ids.append(statement.id)
        self._entries[statement.id] = entry = _Entry(row, statement, _terms(statement))
        for term in entry.terms:
            self._holders[term].add(statement.id)

    def remove(self, id: str) -> None:
        if not (entry := self._entries.pop(id, None)):
            return
        for term in entry.terms:
            self._holders[term].remove(id)
            if not self._holders[term]:
                del self._holders[term]
        last = self._ids.pop()
        if last != id:
            self._ids[entry.row] = last
            self._matrix[entry.row] = self._matrix[len(self._ids)]
            self._entries[last] = self._entries[last]._replace(row=entry.row)

    def _rarity(self, term: str) -> float:
        """1 for a term that few statements hold, towards 0 for one that many do."""
        holders = len(self._holders.get(term, ()))
        return 1 / (1 + max(holders - 2, 0) / (6 + len(self._ids) / 25))

    def near(
        self, statement: Stored, vector: Vectors, fits: Callable[[Stored], bool] = lambda _: True
    ) -> list[Neighbour]:
        """The closest that fit, never the statement itself. An empty vector means by words alone."""

        def first(ids: Sequence[str], count: int) -> list[str]:
            fitting = [id for id in ids if id != statement.id and fits(self._entries[id].statement)]
            # However many cards crowd round, what memory holds gets a hearing.
            held = [id for id in fitting if isinstance(self._entries[id].statement, Memory)]
            return fitting[:count] + held[:_OF_MEMORY]

        terms = _terms(statement)
        votes: defaultdict[str, float] = defaultdict(float)
        for term in sorted(terms):
            holders = self._holders.get(term, ())
            for id in holders if len(holders) <= _COMMON else ():
                votes[id] += len(holders) ** -0.5
        ranked = nsmallest(
            _SCANNED, votes, lambda id: (-votes[id] / sqrt(len(self._entries[id].terms) + 4), id)
        )
        ids = first(ranked, _BY_WORDS)
        similarities = np.zeros(len(self._ids), np.float32)
        if vector.size and self._ids:
            # Not `@`, which would wake the threads of BLAS.
            similarities = np.einsum("ij,j->i", self._matrix[: len(self._ids)], vector)
            rows = np.argpartition(-similarities, min(_SCANNED, len(self._ids)) - 1)[:_SCANNED]
            ids += first([self._ids[row] for row in rows[np.argsort(-similarities[rows])]], _BY_MEANING)
        found = []
        for entry in (self._entries[id] for id in dict.fromkeys(ids)):
            similarity = float(similarities[entry.row])
            found.append(Neighbour(entry.statement, similarity, self._strength(terms, entry, similarity)))
        return sorted((each for each in found if each.strength >= _RELATED), key=lambda each: -each.strength)

    def _strength(self, terms: frozenset[str], entry: _Entry, similarity: float) -> float:
        shared = sum(map(self._rarity, terms & entry.terms))
        by_words = min(1, 1.5 * shared / (sqrt(len(terms) * len(entry.terms)) + 1))
        if not self.encoder:
            return round(by_words, 2)
        low, high = _SIMILARITY_RANGE[self.encoder]
        return round(0.6 * min(max((similarity - low) / (high - low), 0), 1) + 0.4 * by_words, 2)


def _terms(statement: Stored) -> frozenset[str]:
    return frozenset(terms_of(wording_of(statement)))
