"""What the facade's four parts have in common."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from curator_tui.errors import CuratorError
from curator_tui.records import Memory
from curator_tui.review import journal
from curator_tui.review.desk import find
from curator_tui.review.draft import Draft
from curator_tui.service.parts import Parts
from curator_tui.views import Decision

QUICKLY_READ = 1500
"""With more memories than this, reading their files again is left to the worker."""


class Base:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._core = parts, parts.core
        self._desk, self._store = parts.core.desk, parts.core.store

    def _follow(self) -> None:
        """Before a read. If the changes cannot be stored, as on a full disk, the read still answers."""
        if len(self._store.memories) > QUICKLY_READ and self._parts.looked.is_set():
            return
        with suppress(CuratorError):
            self._parts.follow()

    def _memory(self, id: str) -> Memory:
        self._follow()
        if id in self._store.cards and id not in self._store.memories:
            raise CuratorError(f"{id} is a card, not a memory. `curator inbox --all` lists what is pending.")
        return find(self._store.memories, id, "memory")

    def _decide(
        self, action: str, text: str, plan: Callable[[Draft], None], cards: Sequence[str] = ()
    ) -> Decision:
        with self._store.lock:
            return journal.commit(self._desk, journal.new_verdict(self._desk, action, text, cards), plan)
