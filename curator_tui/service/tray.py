"""Where proposals land: the store or, in a dry run, a copy of its cards. Used under `core.turn`."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.inference.contract import embedded_text
from curator_tui.pipeline.facts import WORTHY
from curator_tui.pipeline.relating import Outcome, Stager
from curator_tui.pipeline.relating.evidence import is_told
from curator_tui.records import Card, Memory
from curator_tui.review import journal, verdicts
from curator_tui.service.core import Core
from curator_tui.text import fingerprint, normalise
from curator_tui.views import Choice, Progress
from curator_tui.workspace.echoes import in_prose

Changes = dict[str, Card | None]
"""Cards by id; None removes one."""
WARMING_SECONDS, WARMED_AT_ONCE = 0.3, 64


def applied(cards: Mapping[str, Card], changes: Changes) -> Mapping[str, Card]:
    return {id: card for id, card in {**cards, **changes}.items() if card} if changes else cards


class Tray:
    def __init__(self, core: Core, dry: bool = False) -> None:
        self._core = core
        self._copy = core.store.cards if dry else None
        self.stager = Stager(core.models)
        self.fresh: set[str] = set()
        """Cards proposed since the last curation."""
        self._warm: tuple[object, set[str]] = None, set()

    @property
    def cards(self) -> Mapping[str, Card]:
        return self._core.store.cards if self._copy is None else self._copy

    @property
    def memories(self) -> Mapping[str, Memory]:
        """Without the lines of daily summaries, which only repeat notes."""
        held = self._core.store.memories
        return self._core.memo(
            "statements", held, lambda: {i: m for i, m in held.items() if not m.is_summary}
        )

    def put(self, changes: Changes, **others: Mapping[str, object]) -> list[Card]:
        """Store proposals, except where the owner has decided meanwhile. Returns the new ones."""
        store, today = self._core.store, self._core.desk.settings.today()
        with store.lock:
            known, writes = self.cards, Changes()
            for id, card in changes.items():
                old = known.get(id)
                if card:
                    later = old.later_until if old else ""
                    card = replace(card, created=old.created if old else today, later_until=later)
                if card != old and (not old or old.status in ("pending", "retired")):
                    writes[id] = card
            if self._copy is None:
                store.write(cards=writes, **others)
            else:
                self._copy = applied(known, writes)
        new = [card for id, card in writes.items() if card and id not in known]
        self.fresh.update(card.id for card in new)
        return new

    def warm_up(self) -> bool:
        """Embed the memories a few at a time, ahead of the stager, which would take them all in one step."""
        core = self._core
        if self._warm[0] != core.local.encoder:
            self._warm = core.local.encoder, set()
        memories = core.store.memories
        if not core.local.encoder or memories.keys() <= self._warm[1]:
            core.progress("warming", None)
            return False
        cold = [memory for id, memory in memories.items() if id not in self._warm[1]]
        deadline = time.monotonic() + WARMING_SECONDS
        while cold and time.monotonic() < deadline:
            some, cold = cold[:WARMED_AT_ONCE], cold[WARMED_AT_ONCE:]
            core.models.embed([embedded_text(memory.context, memory.text) for memory in some])
            self._warm[1].update(memory.id for memory in some)
        progress = Progress("Reading memory", len(memories) - len(cold), len(memories))
        core.progress("warming", progress if cold else None)
        return bool(cold)

    def judge(self, candidates: Sequence[Card], changes: Changes | None = None) -> list[Outcome]:
        """Relate candidates to what is stored, as it would be after `changes`."""
        if not candidates:
            return []
        threshold = self._core.desk.settings.review.link_threshold
        unclaimed = [replace(card, id=self._free_id(card)) for card in candidates]
        return self.stager.stage(unclaimed, self.memories, applied(self.cards, changes or {}), threshold)

    def _free_id(self, card: Card) -> str:
        """The same words may come back as news, such as a value that was replaced and now holds again."""
        id = card.id
        while other := self._core.store.memories.get(id) or self.cards.get(id):
            is_reworded = normalise(other.text) != normalise(card.text)
            is_over = other.status in ("accepted", "rejected", "vanished") or is_reworded
            if not (
                other.branch != card.branch or other.status == "superseded" or (is_told(card) and is_over)
            ):
                break
            id = fingerprint(f"{id} again")
        return id

    def is_declined(self, card: Card) -> bool:
        declined = self._core.desk.declined
        rejected = any(declined.has("rejected", key) for key in verdicts.rejection_keys(card))
        return (
            rejected
            or declined.has("forgotten", card.text)
            or (card.prior >= WORTHY and in_prose(declined, card.text))
        )

    def offer(
        self, candidates: Iterable[Card], changes: Changes | None = None, **others: Mapping[str, object]
    ) -> None:
        """Stage what the pipeline found and the owner has not seen, in one write with `changes`."""
        wanted, cited = self._core.desk.settings.review.categories, self._cited()
        news = [
            card
            for card in candidates
            if card.category in wanted
            and not self.is_declined(card)
            and not all((piece.date, piece.quote) in cited for piece in card.evidence)
        ]
        outcomes = self.judge(news, changes)
        new = self.put((changes or {}) | changes_of(outcomes), **others)
        self._decline_rewordings(news, outcomes)
        doubtful = {outcome.id for outcome in outcomes if outcome.doubtful}
        self._accept_by_rule([card for card in new if card.id not in doubtful])

    def _decline_rewordings(self, candidates: Sequence[Card], outcomes: Sequence[Outcome]) -> None:
        """Only the database knows that they repeat a rejected card, and it may be deleted."""
        desk, matched = self._core.desk, (self.cards.get(outcome.id) for outcome in outcomes)
        repeats = (
            card
            for card, match in zip(candidates, matched, strict=True)
            if match and match.status == "rejected"
        )
        keys = [key for card in repeats for key in verdicts.rejection_keys(card)]
        if keys and self._copy is None:
            with desk.store.lock:
                journal.edit(
                    desk, paths.DECLINED, lambda file: file.append(desk.declined.lines_for("rejected", keys))
                )

    def _cited(self) -> set[tuple[str, str]]:
        """Source lines that have become memories, perhaps in other words."""
        held = self._core.store.memories
        return self._core.memo(
            "cited", held, lambda: {(e.date, e.quote) for m in held.values() for e in m.evidence}
        )

    def _accept_by_rule(self, new: Iterable[Card]) -> None:
        desk = self._core.desk
        floor = desk.settings.review.auto_accept_above
        if floor is None or self._copy is not None:
            return
        disputed = {card.old.id for card in self.cards.values() if card.old}
        for card in new:
            if (
                card.kind == "fact"
                and card.category != "rule"
                and card.confidence > floor
                and card.id not in disputed
            ):
                verdict = replace(journal.new_verdict(desk, "accept", card.text, [card.id]), automatic=True)
                # A card that cannot be accepted now stays for the owner.
                with suppress(CuratorError), desk.store.lock:
                    cards = verdicts.pending(desk, [card.id])
                    journal.commit(desk, verdict, partial(verdicts.accept, cards=cards, choice=Choice()))


def changes_of(outcomes: Iterable[Outcome]) -> Changes:
    return {card.id: card for outcome in outcomes for card in outcome.cards}
