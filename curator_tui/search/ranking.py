"""From a query to candidates in order."""

import numpy as np
from tantivy import DocAddress

from curator_tui.search.meaning import Probe
from curator_tui.search.query import Words
from curator_tui.search.snapshot import Scope, Snapshot, among
from curator_tui.search.vectors import unit

POOL = 100


def rank(
    snapshot: Snapshot, scope: Scope, words: Words, probe: Probe | None, count: int
) -> list[tuple[float, DocAddress]]:
    found = snapshot.scored(scope(words.query), count)
    if not probe:
        return found
    near = snapshot.rows(scope(among("digest", probe.nearest)), 4 * count)
    scores: dict[tuple[int, int], float] = {}
    similar = unit(probe.table.vectors[probe.table.find(snapshot.column("digest", near))]) @ probe.vector
    for rows in ([row for _, row in found], [near[i] for i in np.argsort(-similar)]):
        for place, row in enumerate(rows):
            scores[row.segment_ord, row.doc] = scores.get((row.segment_ord, row.doc), 0) + 1 / (10 + place)
    return [(scores[row], DocAddress(*row)) for row in sorted(scores, key=lambda row: -scores[row])]
