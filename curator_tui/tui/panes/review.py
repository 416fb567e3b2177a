"""Giving verdicts, for every tab whose list holds cards."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from curator_tui.api import Curator
from curator_tui.errors import CuratorError
from curator_tui.records import Card
from curator_tui.tui import cards, parts
from curator_tui.tui.lines import BLANK, Line, say
from curator_tui.tui.panes.base import Pane
from curator_tui.views import Choice, Decision, Preview

T = TypeVar("T")
Verdict = Callable[[Curator, list[str]], Decision]

PREFETCH = 3
# About how long a key that was meant for the old card takes to arrive.
REACTION_SECONDS = 0.6


def _pending(item: object) -> Card | None:
    return item if isinstance(item, Card) and item.status == "pending" else None


class ReviewPane(Pane[Card | T]):
    """A card leaves the list at the key. Success is reported only once the service has confirmed it."""

    def __init__(self) -> None:
        super().__init__()
        self.choices: dict[str, Choice] = {}
        self.failures: dict[str, str] = {}
        self.previews: dict[str, Preview] = {}
        self.fresh: set[str] = set()
        self.sent: set[str] = set()
        self.restored: tuple[str, ...] = ()
        self.deaf_until = 0.0

    def arrived(self, items: Sequence[Card | T], expected: bool = False) -> None:
        """Take a new list from the service. `expected`: the owner asked for other cards."""
        showing, expected = _pending(self.rows.current), expected or self.items is None
        items = [item for item in items if self.key(item) not in self.sent]
        keys = set(map(self.key, items))
        restored = next((id for id in self.restored if id in keys), None)
        self.previews = {id: preview for id, preview in self.previews.items() if id in keys}
        self.fresh, self.restored = set(), ()
        first = next(filter(None, map(_pending, items)), None) if self.items is None else None
        self.show(items, restored or (first.id if first else None))
        now = _pending(self.rows.current)
        same = showing and now and (now.kind, now.text) == (showing.kind, showing.text)
        if now and not (same or restored or expected):
            self.deaf_until = time.monotonic() + REACTION_SECONDS

    def undone(self, decision: Decision) -> None:
        self.restored = decision.cards
        self.load()

    def choice(self, card: Card) -> Choice:
        return self.choices.get(card.id, Choice())

    def choose(self, card: Card, **changes: object) -> None:
        self.choices[card.id] = replace(self.choice(card), **changes)
        self.fresh.discard(card.id)
        self.failures.pop(card.id, None)
        self.rows.move(0)

    def card_row(self, card: Card) -> Line:
        return cards.row(card, self.phrase.split(), card.id in self.failures, self.rows.size.width)

    def card_detail(self, card: Card, installed: str = "") -> tuple[str, Iterable[Line]]:
        preview, failure = self.previews.get(card.id, Preview()), self.failures.get(card.id, "")
        return cards.title(card), cards.detail(card, self.choice(card), preview, failure, installed)

    def location(self, item: Card | T) -> tuple[str, int] | None:
        return (
            (item.evidence[0].path, item.evidence[0].start)
            if isinstance(item, Card) and item.evidence
            else None
        )

    def redraw(self) -> None:
        super().redraw()
        for item in self.rows.items[self.rows.cursor : self.rows.cursor + PREFETCH]:
            if (card := _pending(item)) and card.id not in self.fresh:
                self.fresh.add(card.id)
                job = partial(self._preview, card.id, self.choices.get(card.id))
                self.shell.then(
                    self.shell.backend.aside("previews", job, card.id), partial(self._previewed, card.id)
                )

    @staticmethod
    def _preview(id: str, choice: Choice | None, api: Curator) -> Preview:
        try:
            return api.preview(id, choice)
        except CuratorError as error:
            return Preview(problem=str(error))

    def _previewed(self, id: str, preview: Preview) -> None:
        self.previews[id] = preview
        if (item := self.rows.current) is not None and self.key(item) == id:
            self.redraw()

    def at_hand(self, one: bool = False) -> list[Card]:
        """The cards that a key is meant for. If there are none, the footer says why."""
        if time.monotonic() < self.deaf_until:
            self.shell.explain("That card has just changed. Look, then press again.")
            return []
        found = list(filter(None, map(_pending, [self.rows.current] if one else self.targets())))
        if not found:
            self.shell.explain("No card is waiting under the cursor.")
        return found

    def send(self, chosen: list[Card], verdict: Verdict, success: str) -> None:
        ids = [card.id for card in chosen]
        self.sent.update(ids)
        after = (card.id for card in filter(None, map(_pending, self.rows.items[self.rows.cursor :])))
        following = next((id for id in after if id not in self.sent), None)
        self.show([item for item in self.items or () if self.key(item) not in self.sent], following)

        def done(_: Decision) -> None:
            self.sent.difference_update(ids)
            for id in ids:
                self.choices.pop(id, None)
                self.failures.pop(id, None)
            self.shell.succeed(success, cards.headline(chosen[0]) if len(ids) == 1 else f"{len(ids):,} cards")

        def failed(reason: str) -> None:
            self.sent.difference_update(ids)
            self.failures |= dict.fromkeys(ids, reason)
            others = [item for item in self.items or () if self.key(item) not in ids]
            beneath = others.index(here) + 1 if (here := self.rows.current) and here in others else 0
            self.arrived([*others[:beneath], *chosen, *others[beneath:]])
            self.shell.complain(reason)
            self.load()

        self.shell.then(self.shell.backend.decide(lambda api: verdict(api, ids)), done, failed)

    async def accept(self, chosen: list[Card], both: bool = False) -> None:
        def go() -> None:
            # One verdict takes one choice, and a permanent one stands alone.
            groups: dict[tuple[Choice, str], list[Card]] = {}
            for card in chosen:
                alone = card.id if card in permanent else ""
                groups.setdefault((replace(self.choice(card), both=both), alone), []).append(card)
            for (choice, _), group in groups.items():
                self.send(group, partial(_accept, choice), "Kept both" if both else "Accepted")

        # Only a clean-up can be permanent, so no other card ever waits for its preview.
        tidying = (card.id for card in chosen if card.kind == "cleanup")
        if unseen := [id for id in tidying if id not in self.previews or self.previews[id].problem]:
            self.previews |= await self.shell.fetch(lambda api: {id: api.preview(id) for id in unseen})
        for card in chosen:
            # A preview that failed does not say whether the card is permanent.
            if card.kind == "cleanup" and (problem := self.previews[card.id].problem):
                raise CuratorError(problem)
        permanent = [card for card in chosen if self.previews.get(card.id, Preview()).permanent]
        if not permanent:
            return go()
        from curator_tui.tui.dialogs import Answer, Reader

        lines = [parts.callout("This cannot be undone.", "warning"), BLANK]
        lines += (say(card.text, "bold") for card in permanent)
        return await self.shell.push_screen(Reader("Accept for good?", lines, Answer("y", "accept", go)))

    async def do_accept(self) -> None:
        await self.accept(self.at_hand())

    def do_reject(self) -> None:
        if chosen := self.at_hand():
            self.send(
                chosen, lambda api, ids: api.reject(ids), "Dismissed" if chosen[0].pattern else "Rejected"
            )

    async def do_edit(self) -> None:
        from curator_tui.tui.writer import Writer

        async def saved(card: Card, text: str) -> None:
            self.choose(card, text=None if text == cards.wording(card) else text)
            await self.accept([card])

        for card in self.at_hand(one=True):
            if not cards.editable(card):
                return self.shell.explain("This card has no text of its own to edit.")
            text = cards.wording(card, self.choice(card))
            await self.shell.push_screen(Writer("Edit, then accept", text, "accept", partial(saved, card)))
        return None


def _accept(choice: Choice, api: Curator, ids: list[str]) -> Decision:
    return api.accept(ids, choice)
