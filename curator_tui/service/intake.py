"""Notes become fact cards, newest first. Only what is new in a changed note is judged."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from curator_tui.pipeline.facts import propose
from curator_tui.records import Bookmark, Card, Evidence
from curator_tui.service.core import Core
from curator_tui.service.library import Library
from curator_tui.service.tray import Changes, Tray
from curator_tui.sources.files import note_date
from curator_tui.text import fingerprint
from curator_tui.views import Progress
from curator_tui.workspace import layout

NOTE = "note:"
"""Starts the key of a note's bookmark."""


class Intake:
    def __init__(self, core: Core, library: Library, tray: Tray) -> None:
        self._core, self._library, self._tray = core, library, tray
        self._waiting: list[str] = []
        self._total = 0

    def _basis(self) -> str:
        """When this changes, every note is judged afresh."""
        categories = sorted(self._core.desk.settings.review.categories)
        return fingerprint(f"{self._core.local.encoder} {categories}")

    def _stamp(self, path: str) -> str:
        is_source = layout.is_note(path) and path not in self._core.desk.memory_files
        return self._library.files.get(path, "") if is_source else ""

    def due(self, first: Collection[str] = ()) -> list[str]:
        """Notes that have gone come last, so that a moved note's cards follow it."""
        marks, basis = self._core.store.bookmarks, self._basis()
        read = {key[len(NOTE) :]: (m.stamp, m.cursor) for key, m in marks.items() if key.startswith(NOTE)}
        stamps = {path: self._stamp(path) for path in {*self._library.files, *read}}
        due = (
            path for path, stamp in stamps.items() if read.get(path) != ((stamp, basis) if stamp else None)
        )
        return sorted(due, key=lambda p: (bool(stamps[p]), p in first, note_date(p), p), reverse=True)

    def plan(self, first: Collection[str] = ()) -> None:
        done = self._total - len(self._waiting) if self._waiting else 0
        self._waiting = self.due(first)[::-1]
        self._total = done + len(self._waiting)
        self._report()

    @property
    def is_behind(self) -> bool:
        return bool(self._waiting)

    def _report(self) -> None:
        left = len(self._waiting)
        self._core.progress(
            "notes", Progress("Reading notes", self._total - left, self._total) if left else None
        )

    def step(self) -> bool:
        if not self._waiting:
            return False
        # To the back of the queue first, so that a note which fails holds up no other.
        self._waiting.insert(0, self._waiting.pop())
        self.read(self._waiting[0], self._tray)
        del self._waiting[0]
        self._report()
        return True

    def read(self, path: str, tray: Tray) -> None:
        stamp, basis = self._stamp(path), self._basis()
        passages = self._library.passages(path) if stamp else []
        candidates = propose(passages, self._core.models) if passages else []
        mark = self._core.store.bookmarks.get(NOTE + path) or Bookmark("", basis)
        judged = set(mark.judged)
        standing = {card.id for card in candidates} if mark.cursor == basis else set()
        quoted = [
            *(p.evidence() for p in passages),
            *(piece for card in candidates for piece in card.evidence),
        ]
        changes = _following(
            tray.cards.values() if mark.stamp else (), path, quoted, judged - standing, mark.cursor != basis
        )
        new = [card for card in candidates if card.id not in judged & standing]
        # One that cannot be read stays due, so that it is still flagged after a restart.
        is_read = path not in self._core.desk.unreadable
        mark = Bookmark(stamp, basis if is_read else "", tuple(card.id for card in candidates))
        tray.offer(new, changes, bookmarks={NOTE + path: mark if stamp else None})


def _following(
    cards: Iterable[Card], path: str, quoted: Collection[Evidence], stale: set[str], afresh: bool
) -> Changes:
    """Pending cards follow their lines as these move, and go when the last of them has."""
    anywhere = {piece.quote: piece for piece in quoted}
    under = {(piece.heading, piece.quote): piece for piece in quoted}
    unmoved = set(quoted)

    def now(piece: Evidence) -> Evidence | None:
        if piece.path != path or piece in unmoved:
            return piece
        return under.get((piece.heading, piece.quote)) or anywhere.get(piece.quote)

    changes: Changes = {}
    for card in cards:
        is_ours = card.status == "pending" and card.source in ("note", "provider")
        if not is_ours or not any(piece.path == path for piece in card.evidence):
            continue
        kept = tuple(filter(None, map(now, card.evidence)))
        if card.id in stale:
            kept = () if afresh else tuple(piece for piece in kept if piece.path != path)
        if kept != card.evidence:
            changes[card.id] = replace(card, evidence=kept) if kept else None
    return changes
