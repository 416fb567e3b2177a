"""One search, from the query to its hits."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import chain, islice

import numpy as np
from tantivy import Query

from curator_tui.api import Depth
from curator_tui.inference.local import LocalModels
from curator_tui.search.dates import Period, period
from curator_tui.search.hits import Allowed, Scored, Shown, distinct
from curator_tui.search.meaning import Probe
from curator_tui.search.pool import Pool, gather
from curator_tui.search.query import Words
from curator_tui.search.ranking import Ranking
from curator_tui.search.relevance import Relevance
from curator_tui.search.scope import Scope
from curator_tui.search.snapshot import labels
from curator_tui.text import printable
from curator_tui.views import Hit

LONGEST_QUERY = 2000
POOL = 80
SIDE_POOL = 20
RERANKED = 20
RERANKED_CHARACTERS = 600
RERANKER = 0.3
LINK_SHARE = 0.7
SURFACED_RULES = 2


class Recall:
    def __init__(
        self,
        scope: Scope,
        query: str,
        top_k: int,
        depth: Depth,
        today: str,
        allowed: Allowed | None,
    ) -> None:
        snapshot = self._snapshot = scope.snapshot
        self._scope, self._top_k = scope, top_k
        self._allowed = allowed or (lambda id: True)
        self._strict = "injectable" in scope.labels
        self._query = printable(query[:LONGEST_QUERY])
        self._period = period(self._query, date.fromisoformat(today), snapshot.newest_note)
        rest, named = (self._period.rest, self._period.named) if self._period else (self._query, "")
        self._words = Words(snapshot.searcher, rest, depth == "keywords" and not self._period, named)
        self._rules: list[Scored] = []

    def candidates(self, probing: Callable[[str], Probe | None] | None) -> Iterator[Scored]:
        """The related docs, best first, read from the index as they are needed."""
        snapshot, scope, words = self._snapshot, self._scope, self._words
        if self._top_k < 1 or (words.vague and self._strict):
            return iter(())
        if words.vague and self._period:
            return self._of_the_period(self._period)
        probe = probing(self._query) if probing and not words.vague else None
        rules = gather(scope.labelled("important rule"), words, probe, SIDE_POOL)
        keys = [gather(scope, words, probe, POOL + self._top_k), rules]
        if self._period:
            keys.append(gather(scope.dated(*self._period.days(7)), words, probe, SIDE_POOL + self._top_k))
        pool = Pool(scope, words, probe, np.concatenate(keys))
        if not pool.rows:
            return iter(())
        ranking = Ranking(pool, words, self._period)
        scores, relevance = ranking.scores, Relevance(scope, pool, ranking)
        kept = relevance.unasked() if self._strict else relevance.asked() if probe else relevance.by_words()
        order = np.argsort(-scores)

        def read(places: Iterable[int]) -> Iterator[Scored]:
            found = ((float(scores[place]), snapshot.doc(pool.rows[place])) for place in places)
            return distinct(((score, doc) for score, doc in found if doc), self._allowed)

        self._rules = list(islice(read(order[relevance.rules[order]]), SURFACED_RULES))
        return read(order[kept[order]])

    def _of_the_period(self, period: Period) -> Iterator[Scored]:
        """For a query such as "what happened last week": its most important docs, then its newest."""
        snapshot, query = self._snapshot, self._scope.dated(*period.days(0))(Query.all_query())
        count = POOL + self._top_k
        rows = snapshot.highest(query, "importance", count) + snapshot.highest(query, "day", count)
        docs = [doc for row in rows if (doc := snapshot.doc(row))]
        docs.sort(key=lambda doc: (doc.origin == "memory", doc.importance, doc.date), reverse=True)
        docs += snapshot.docs(self._scope(self._words.finding), count)
        return distinct(((1.0, doc) for doc in docs), self._allowed)

    def hits(
        self,
        found: Iterator[Scored],
        models: LocalModels | None,
        linked: Callable[[str], Iterable[str]] | None,
    ) -> list[Hit]:
        best = list(islice(found, max(RERANKED if models else 0, self._top_k)))
        if models and len(best) > 1 and not self._words.vague:
            best[:RERANKED] = self._reranked(best[:RERANKED], models)
        if best and linked and not self._strict:
            best += self._linked(best, linked)
        if self._rules:
            # An important rule takes third place at worst, and never the first from a better hit.
            third = best[: max(2, min(3, self._top_k - 1))][-1][0] if best else 0
            best += [
                (max(score, third + 1e-6) if len(best) > 1 else score, doc) for score, doc in self._rules
            ]
        shown = Shown(self._scope, self._allowed)
        for score, doc in chain(sorted(best, key=lambda scored: -scored[0]), found):
            if len(shown.docs) >= self._top_k:
                break
            shown.offer(score, doc)
        return [
            Hit(
                id=doc.id,
                text=doc.text,
                origin=doc.origin,
                path=doc.path,
                start=doc.start,
                end=doc.end,
                score=round(score, 3),
                context=doc.context,
                date=doc.date,
                category=doc.category,
                importance=doc.importance,
                matches=self._words.matches(doc.text),
            )
            for score, doc in shown.docs
        ]

    def _reranked(self, best: list[Scored], models: LocalModels) -> list[Scored]:
        logits = models.rerank(self._query, [doc.embedded[:RERANKED_CHARACTERS] for _, doc in best])
        if logits is None:
            return best
        # Scores only rise, so that these stay ahead of the docs that were not reranked.
        gains = (RERANKER * (logits - logits.min())).tolist()
        raised = [(score + gain, doc) for (score, doc), gain in zip(best, gains, strict=True)]
        return sorted(raised, key=lambda scored: -scored[0])

    def _linked(self, best: list[Scored], linked: Callable[[str], Iterable[str]]) -> Iterator[Scored]:
        for score, doc in best[:3]:
            if doc.origin == "memory" and (ids := [id for id in linked(doc.id) if self._allowed(id)]):
                neighbours = self._snapshot.docs(self._scope(labels(f"id:{id}" for id in ids)), 3)
                yield from ((LINK_SHARE * score, neighbour) for neighbour in neighbours)
