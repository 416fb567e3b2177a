"""The candidates for a query, with everything that ranking asks about them, as columns."""

from collections.abc import Sequence

import numpy as np
from tantivy import DocAddress, Occur, Query

from curator_tui.search.meaning import Probe
from curator_tui.search.query import Words
from curator_tui.search.scope import Scope
from curator_tui.search.snapshot import Integers, Snapshot, among

LEADERS = 20  # of each list; their neighbouring lines become candidates too
MOST_COPIES = 3
MOST_ROWS = 5000


def _varied(snapshot: Snapshot, rows: list[DocAddress], merit: Sequence[float]) -> Integers:
    """Keys by merit, then newest first. A line that is repeated a hundred times takes few places."""
    order = np.lexsort((-snapshot.column("day", rows), -np.asarray(merit)))
    copies: dict[int, int] = {}
    kept = []
    for place, wording in zip(order.tolist(), snapshot.column("wording", rows)[order].tolist(), strict=True):
        copies[wording] = copies.get(wording, 0) + 1
        if copies[wording] <= MOST_COPIES:
            kept.append(rows[place])
    return snapshot.column("key", kept)


def _by_words(snapshot: Snapshot, query: Query, count: int) -> Integers:
    for limit in (count, max(count, MOST_ROWS)):
        found = snapshot.scored(query, limit)
        keys = _varied(snapshot, [row for _, row in found], [score for score, _ in found])
        if len(found) < limit or 2 * len(keys) >= count:
            break
    return keys[:count]


def _by_meaning(scope: Scope, probe: Probe, count: int) -> Integers:
    snapshot, nearest = scope.snapshot, probe.nearest(scope, count)
    places = {digest: place for place, digest in enumerate(nearest.tolist())}
    rows = snapshot.rows(scope(among("digest", nearest)), max(count, MOST_ROWS))
    merit = [-places[digest] for digest in snapshot.column("digest", rows).tolist()]
    return _varied(snapshot, rows, merit)[:count]


def gather(scope: Scope, words: Words, probe: Probe | None, count: int) -> Integers:
    """Keys of the best by words and by meaning, and of the lines beside them."""
    if not all(map(scope.snapshot.labelled, scope.labels)):
        return np.empty(0, np.int64)
    lists = [_by_words(scope.snapshot, scope(words.finding), count)]
    if probe:
        lists.append(_by_meaning(scope, probe, count))
    leaders = np.concatenate([keys[:LEADERS] for keys in lists])
    return np.concatenate([*lists, leaders - 1, leaders + 1])


class Pool:
    """In the order of their keys, so that the lines of a note stand together."""

    def __init__(self, scope: Scope, words: Words, probe: Probe | None, keys: Integers) -> None:
        snapshot, limit = scope.snapshot, len(keys) + 1
        chosen = scope(Query.const_score_query(among("key", keys), 0.0))

        def scored(query: Query) -> tuple[list[DocAddress], np.ndarray]:
            found = snapshot.scored(Query.boolean_query([(Occur.Must, chosen), (Occur.Should, query)]), limit)
            order = np.argsort(snapshot.column("key", [row for _, row in found])).tolist()
            return [found[place][1] for place in order], np.array([found[place][0] for place in order])

        self.rows, self.bm25 = scored(words.scoring)
        self.marks = scored(words.marking)[1].astype(np.int64)
        self.key, self.first, self.day, self.size, self.asks, self.note, self.memory, self.importance = (
            snapshot.column(field, self.rows)
            for field in ("key", "first", "day", "size", "asks", "note", "memory", "importance")
        )
        self.rule = snapshot.column("rule", self.rows)
        digests = snapshot.column("digest", self.rows)
        self.closeness = probe.closeness(digests, self.rule) if probe else np.full(len(digests), np.nan)

    def beside(self, values: np.ndarray, step: int) -> np.ndarray:
        """For each line, the value of the line `step` further on; 0 if that is no candidate."""
        places = np.minimum(np.searchsorted(self.key, self.key + step), len(self.key) - 1)
        return np.where(self.key[places] == self.key + step, values[places], 0)

    def best_of_group(self, values: np.ndarray) -> np.ndarray:
        _, starts, groups = np.unique(self.first, return_index=True, return_inverse=True)
        return np.maximum.reduceat(values, starts)[groups]
