"""Adding, finding, changing and forgetting memories."""

from collections.abc import Sequence

from curator_tui.api import Depth
from curator_tui.errors import CuratorError
from curator_tui.records import Category, Link, Memory
from curator_tui.review import facts
from curator_tui.review.draft import Draft
from curator_tui.search import context_block
from curator_tui.service import graph, recall, telling
from curator_tui.service.facade.base import Base
from curator_tui.text import fingerprint, shorten, words
from curator_tui.views import Decision, Filters, Forgotten, Hit, Node, Remembered


class Remembering(Base):
    def remember(
        self,
        text: str,
        category: Category | None = None,
        importance: int | None = None,
        tags: Sequence[str] = (),
        accept: bool = False,
        branch: str = "",
    ) -> Remembered:
        card = telling.told_card(self._desk, "owner", text, category, importance, tags, branch)
        return telling.tell(self._parts, card, accept)

    def recall(
        self, query: str, top_k: int = 10, depth: Depth = "full", filters: Filters | None = None
    ) -> list[Hit]:
        self._follow()
        return recall.search(self._parts, query, top_k, depth, filters or Filters())

    def context(
        self,
        query: str,
        budget: int = 2000,
        top_k: int = 10,
        depth: Depth = "full",
        filters: Filters | None = None,
    ) -> str:
        return context_block(self.recall(query, top_k, depth, filters), budget)

    def memories(self, filters: Filters | None = None, limit: int = 0) -> list[Memory]:
        self._follow()
        return recall.listed(self._core, filters or Filters())[: limit or None]

    def get(self, id: str) -> Node:
        if id.startswith(graph.ENTITY):
            return graph.entity_node(self._core, id.removeprefix(graph.ENTITY))
        return graph.memory_node(self._core, self._memory(id))

    def update(self, id: str, text: str) -> Decision:
        memory, text = self._memory(id), facts.checked(text)
        return self._decide("update", text, lambda draft: facts.update(draft, memory.id, text))

    def link(self, source: str, target: str) -> Decision:
        first, second = self._memory(source), self._memory(target)
        if Link(first.id, second.id).id in self._store.links:
            raise CuratorError("Those two are linked already.")
        return self._decide(
            "link", _pair(first, second), lambda draft: facts.connect(draft, first.id, second.id)
        )

    def unlink(self, source: str, target: str) -> Decision:
        first, second = self._memory(source), self._memory(target)
        id = Link(first.id, second.id).id

        def plan(draft: Draft) -> None:
            if id not in self._store.links:
                raise CuratorError("Those two are not linked.")
            draft.records.links[id] = None

        return self._decide("unlink", _pair(first, second), plan)

    def forget(
        self, ids: Sequence[str], sources: bool = False, dry_run: bool = False, query: str = ""
    ) -> Forgotten:
        self._follow()
        if not self._parts.library.files:
            self._parts.worker.drain("watching")
        return self._parts.forgetting.forget(ids, sources, dry_run, query)

    def matching(self, query: str) -> list[str]:
        self._follow()
        wanted = set(words(query))
        if not wanted:
            raise CuratorError("The query holds no word.")
        notes = self.recall(query, recall.MOST_HITS, "keywords", Filters(origin="note"))
        cards = (
            c
            for c in self._store.cards.values()
            if c.kind in ("fact", "contradiction") and c.status != "accepted"
        )
        texts = {card.id: card.text for card in cards}
        texts |= {
            memory.id: f"{memory.context} {memory.heading} {memory.text}"
            for memory in self._store.memories.values()
        }
        texts |= {hit.id: f"{hit.context} {hit.text}" for hit in notes if fingerprint(hit.text) not in texts}
        return [id for id, text in texts.items() if wanted.issubset(words(text))]


def _pair(first: Memory, second: Memory) -> str:
    # A line each, so that forgetting one of the two finds it even when it is shortened.
    return f"{shorten(first.text, 140)}\n↔ {shorten(second.text, 140)}"
