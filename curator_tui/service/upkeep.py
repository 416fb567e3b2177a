"""Keeps the inbox true after every change: clean-up cards, cards that no longer apply, and the order."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from curator_tui.pipeline.facts import rerank
from curator_tui.records import Card, Link
from curator_tui.review import cleanups
from curator_tui.review.queue import days_before
from curator_tui.service.core import Core, Debounce
from curator_tui.service.library import Library
from curator_tui.service.tray import Changes, Tray
from curator_tui.text import fingerprint, normalise

QUIET_SECONDS = 0.4
PASSING_DAYS = {"event": 30, "commitment": 30, "summary": 7}
"""After this long unreviewed, a card of this category or kind retires."""
NOTICEABLE = 0.005
MOST_RERANKED = 1500
"""From the top of the queue. Those that rise into it are done in the next round."""


class Upkeep:
    def __init__(self, core: Core, library: Library, tray: Tray) -> None:
        self._core, self._library, self._tray = core, library, tray
        self._debounce = Debounce(core, QUIET_SECONDS)

    def _key(self) -> tuple[object, ...]:
        core, store = self._core, self._core.store
        return (
            store.memories,
            store.cards,
            dict(core.desk.unreadable),
            core.gauge(),
            self._library.newest_day(),
        )

    def step(self, hurry: bool) -> bool:
        if not self._debounce.is_due(key := self._key(), hurry):
            return False
        store = self._core.store
        memories, changes = store.memories, self.changes(self._tray)
        with store.lock:
            if store.memories is not memories:
                return hurry
            self._tray.put(changes)
        self._rerank()
        self._debounce.done(key)
        return False

    def changes(self, tray: Tray) -> Changes:
        standing = {card.id: card for card in self._standing(tray)}
        changes: Changes = dict(standing)
        oldest = {name: days_before(self._library.newest_day(), days) for name, days in PASSING_DAYS.items()}
        for card in (card for card in tray.cards.values() if card.status == "pending"):
            passed = oldest.get(card.category if card.kind == "fact" else card.kind, "")
            if card.cleanup and card.cleanup.action in cleanups.STANDING:
                changes.setdefault(card.id, None)
            elif self._is_moot(card, tray):
                changes[card.id] = None
            elif card.date < passed and card.created < passed:
                changes[card.id] = replace(card, status="retired")
        return changes

    def _standing(self, tray: Tray) -> Iterator[Card]:
        for card in cleanups.standing(self._core.desk, self._core.gauge()):
            action = card.cleanup.action if card.cleanup else ""
            # The same trouble can come back after its card was decided.
            done = (
                ("accepted", "rejected")
                if action == "restore"
                else ()
                if action == "unreadable"
                else ("accepted",)
            )
            while (earlier := tray.cards.get(card.id)) and earlier.status in done:
                card = replace(card, id=fingerprint(f"{card.id} again"))
            if action == "restore" or not tray.is_declined(card):
                yield card

    def _is_moot(self, card: Card, tray: Tray) -> bool:
        store = self._core.store
        if card.kind in ("fact", "contradiction"):
            # The same words have the same id, unless the older line was edited into them.
            same = store.memories.get(card.id) or store.memories.get(card.old.id if card.old else "")
            return bool(
                same and same.is_held and not same.is_summary and normalise(same.text) == normalise(card.text)
            )

        def is_held(id: str) -> bool:
            return id in store.memories and store.memories[id].is_held

        if card.kind == "summary":
            return bool(card.evidence) and not any((self._core.root / e.path).exists() for e in card.evidence)
        if card.kind == "link":
            ends = [end.id for end in card.links]
            return Link(ends[0], ends[1]).id in store.links or not all(map(is_held, ends))
        if card.cleanup and card.cleanup.action == "import":
            members = filter(None, map(tray.cards.get, card.cleanup.targets))
            return not any(member.status == "pending" for member in members)
        return bool(card.cleanup and not all(map(is_held, card.cleanup.targets)))

    def _rerank(self) -> None:
        core, store = self._core, self._core.store
        automatic = {id for v in store.verdicts.values() if v.automatic and not v.undone for id in v.cards}
        judged = (card for card in store.cards.values() if card.status in ("accepted", "rejected"))
        decided = [c for c in judged if c.kind == "fact" and c.source != "import" and c.id not in automatic]
        waiting = (card for card in core.queue()[0] if card.kind == "fact" and card.source != "import")
        pending = list(islice(waiting, MOST_RERANKED))
        scores = (
            rerank(pending, decided, core.models) if decided else {card.id: card.prior for card in pending}
        )
        with store.lock:
            now = filter(None, map(store.cards.get, scores))
            moved = {
                card.id: replace(card, score=scores[card.id])
                for card in now
                if card.status == "pending" and abs(card.score - scores[card.id]) > NOTICEABLE
            }
            store.adjust(cards=moved)
        if moved:
            core.announce()
