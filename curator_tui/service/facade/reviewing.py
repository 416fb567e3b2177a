"""The inbox, verdicts, history, reports and skills."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.pipeline.daily import with_usage
from curator_tui.records import Card, CardKind, Skill
from curator_tui.review import documents, journal, placing, queue, verdicts
from curator_tui.review.desk import find
from curator_tui.review.draft import Draft
from curator_tui.service.excerpts import excerpts
from curator_tui.service.facade.base import Base
from curator_tui.sources.files import note_date
from curator_tui.sources.redact import redact
from curator_tui.sources.skills import read_inventory
from curator_tui.text import one_line, shorten
from curator_tui.views import Choice, Decision, Destination, Preview, Report

USAGE_DAYS = 45


class Reviewing(Base):
    def inbox(self, backlog: bool = False, kinds: Sequence[CardKind] = (), limit: int = 0) -> list[Card]:
        everything, batch = self._core.queue()
        # A contradiction whose older side has gone is a fact.
        wanted = {*kinds, *(["contradiction"] if "fact" in kinds else [])}
        if not backlog:
            own_screen = wanted.intersection(queue.OWN_SCREEN)
            everything = batch + (
                [card for card in everything if card.kind in own_screen] if own_screen else []
            )
        memories, cards = self._store.memories, self._store.cards
        shown = (queue.as_it_stands(c, memories, cards) for c in everything if c.kind in wanted or not kinds)
        return list(islice((card for card in shown if card.kind in kinds or not kinds), limit or None))

    def preview(self, id: str, choice: Choice | None = None) -> Preview:
        card = find(self._store.cards, id, "card")
        quoted = excerpts(self._parts.library, card.evidence)
        if card.status != "pending":
            return Preview(excerpts=quoted)
        try:
            with self._store.lock:
                draft = Draft(self._desk)
                verdicts.accept(draft, [card], choice or Choice())
                draft.check()
        except CuratorError as error:
            return Preview(excerpts=quoted, problem=str(error))
        edits = [edit for document in draft.edited() for edit in document.edits]
        permanent = draft.masked is not None
        return Preview(journal.shown(draft.masked or edits), quoted, draft.notice, permanent=permanent)

    def destinations(self) -> list[Destination]:
        with self._store.lock:
            return placing.destinations(Draft(self._desk))

    def accept(self, ids: Sequence[str], choice: Choice | None = None) -> Decision:
        choice = choice or Choice()
        with self._store.lock:
            card, *others = verdicts.pending(self._desk, ids)
        if card.cleanup and card.cleanup.action == "forget" and not others:
            self._parts.forgetting.forget(card.cleanup.targets, sources=False, dry_run=False)
            return self.history(1)[0]
        action = "both true" if choice.both and card.old else "accept"
        return self._verdict(action, ids, partial(verdicts.accept, choice=choice), choice.text)

    def reject(self, ids: Sequence[str]) -> Decision:
        return self._verdict("reject", ids, verdicts.reject)

    def later(self, ids: Sequence[str]) -> Decision:
        return self._verdict("later", ids, verdicts.later)

    def _verdict(
        self,
        action: str,
        ids: Sequence[str],
        plan: Callable[[Draft, list[Card]], None],
        text: str | None = None,
    ) -> Decision:
        with self._store.lock:
            cards = verdicts.pending(self._desk, ids)
            edited = text if cards[0].kind not in ("skill", "summary") else None
            said = f"{len(cards)} cards" if len(cards) > 1 else one_line(edited or cards[0].text)
            return self._decide(action, said, lambda draft: plan(draft, cards), [card.id for card in cards])

    def undo(self, id: str = "") -> Decision:
        return journal.undo(self._desk, id)

    def history(self, limit: int = 200, offset: int = 0) -> list[Decision]:
        verdicts = self._store.verdicts
        return [journal.as_decision(verdicts[id]) for id in heapq.nlargest(offset + limit, verdicts)[offset:]]

    def reports(self) -> list[Report]:
        by_day, today = defaultdict(list), self._desk.settings.today()
        patterns = (card for card in self._store.cards.values() if card.kind == "pattern")
        for card in sorted(patterns, key=lambda card: -card.score):
            if card.status in ("pending", "accepted"):
                by_day[today if card.status == "pending" else card.created].append(card)
        written = {note_date(file.name): file for file in (self._core.root / paths.REPORTS).glob("*.md")}
        texts = {day: redact(file.read_text("utf-8-sig", "replace")) for day, file in written.items() if day}
        days = sorted({*by_day, *texts}, reverse=True)
        return [Report(day, tuple(by_day[day]), texts.get(day, "")) for day in days]

    def skills(self) -> list[Skill]:
        library, calls = self._parts.library, self._store.calls
        inventory, newest = read_inventory(self._core.root), library.newest_day()

        def used() -> list[Skill]:
            recent = (
                found
                for day, found in library.daily_notes().items()
                if day > queue.days_before(newest, USAGE_DAYS)
            )
            passages = [passage for found in recent for path in found for passage in library.passages(path)]
            return with_usage(inventory, passages, list(calls.values()), newest)

        return self._core.memo("skills", (inventory, library.files, calls), used) if inventory else []

    def install_skill(self, name: str, shared: bool = False, overwrite: bool = False) -> Decision:
        drafts = (skill for skill in read_inventory(self._core.root) if skill.draft)
        skill = next((s for s in drafts if s.name == name or s.path.endswith(f"/{name}.md")), None)
        if not skill:
            raise CuratorError(f"No approved draft is named {shorten(one_line(name), 60)!r}.")
        return self._decide(
            "install", skill.name, lambda draft: documents.install_skill(draft, skill, shared, overwrite)
        )

    def archive_skill(self, path: str) -> Decision:
        installed = (skill for skill in read_inventory(self._core.root) if not skill.draft)
        skill = next((skill for skill in installed if path in (skill.path, skill.name)), None)
        if not skill:
            raise CuratorError(f"No installed skill is at {shorten(one_line(path), 100)!r}.")
        return self._decide("archive", skill.name, lambda draft: documents.archive_skill(draft, skill))
