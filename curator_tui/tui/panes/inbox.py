"""The daily review."""

from collections.abc import Iterable
from functools import partial

from curator_tui import paths
from curator_tui.api import Curator
from curator_tui.records import Card
from curator_tui.tui import cards, parts
from curator_tui.tui.backend import INBOX_KINDS
from curator_tui.tui.charts import progress
from curator_tui.tui.lines import Line
from curator_tui.tui.panes.base import Hints
from curator_tui.tui.panes.review import ReviewPane
from curator_tui.views import Destination

PAGE = 500


class InboxPane(ReviewPane[Card]):
    ABOUT = "What your agent might remember, best first. Nothing is kept until you accept it."

    def __init__(self) -> None:
        super().__init__()
        self.backlog = False
        self.switching = False
        self.limit = PAGE
        """How much of the backlog is fetched; 0 for all of it."""
        self.unfetched = 0

    def load(self) -> None:
        backlog, showing = self.backlog, None if self.switching else self.rows.current
        limit = self.limit * backlog

        def job(api: Curator) -> list[Card]:
            found = api.inbox(backlog, INBOX_KINDS, limit)
            if showing and (limit or not backlog) and all(card.id != showing.id for card in found):
                # Outranked while it is being read: it stays for as long as it is pending.
                further = api.inbox(True, (showing.kind,), limit + 4 * PAGE)
                same = (card for card in further if card.id == showing.id)
                found += [card for card in same if card.later_until == showing.later_until]
            return found

        self.shell.then(self.shell.backend.in_order(job, "inbox"), self.loaded)

    def loaded(self, found: list[Card]) -> None:
        """Rows above the cursor stay put. Then come an undone card, the one showing, and the rest."""
        is_cut = self.backlog and 0 < self.limit <= len(found)
        self.unfetched = max(self._pending() - len(found), 0) if is_cut else 0
        fresh = {card.id: card for card in found}
        before = [card.id for card in self.items or ()]
        above = before.index(card.id) if (card := self.rows.current) else 0
        order = [*before[:above], *self.restored, *before[above : above + 1], *fresh]
        switched, self.switching = self.switching, False
        self.arrived(
            [fresh[id] for id in dict.fromkeys(fresh if switched else order) if id in fresh], switched
        )

    def _pending(self) -> int:
        pending = self.shell.status.pending if self.shell.status else {}
        return sum(pending.get(kind, 0) for kind in INBOX_KINDS)

    def waiting(self) -> int:
        """Everything pending, of the kinds that this tab shows."""
        return self.total() if self.backlog else max(self._pending() - len(self.sent), self.total())

    def total(self) -> int:
        """Cards in this view, fetched or not."""
        return len(self.items or ()) + self.unfetched

    def redraw(self) -> None:
        super().redraw()
        if self.backlog and self.limit and (self.phrase or self.rows.cursor >= self.limit - PAGE // 2):
            self.limit = 0 if self.phrase else 4 * self.limit
            self.load()

    def key(self, item: Card) -> str:
        return item.id

    def row(self, item: Card) -> Line:
        return self.card_row(item)

    def haystack(self, item: Card) -> str:
        places = (evidence.path for evidence in item.evidence)
        return " ".join((item.text, cards.title(item), item.kind, *item.tags, *places))

    def heading(self) -> str:
        name, waiting = "Backlog" if self.backlog else "Today", self.waiting()
        shown = len(self.rows.items) if self.phrase else self.total()
        return f"{name}: {shown:,}" + f" of {waiting:,}" * (shown < waiting) if waiting else name

    def detail(self, item: Card) -> tuple[str, Iterable[Line]]:
        return self.card_detail(item)

    def empty(self) -> Iterable[Line]:
        status = self.shell.status
        if status and status.work and not self.waiting():
            found = parts.advice("Nothing to review yet", "Cards appear here as they are found.")
            return *found, Line(progress(status.work, 16))
        steps = [self.step("backlog", f"go on with {parts.count(self.waiting(), 'card')} in the backlog")]
        steps *= bool(self.waiting())
        for tab, kind in (("patterns", "pattern"), ("skills", "skill")):
            if number := status and status.pending.get(kind):
                steps.append(self.step(tab, f"look at {parts.count(number, kind)}"))
        steps += [
            self.step("memory", "search or add memories"),
            self.step("import_from", "import chats or another tool's memory"),
            self.step("quit", "quit"),
        ]
        return parts.advice(
            "✓ Done for today" if self.waiting() else "✓ Nothing to review",
            "New cards arrive by themselves, from your agent's transcripts and its notes in memory/.",
            *steps,
        )

    def hints(self) -> Hints:
        card = self.rows.current
        others = [("undo", "undo"), ("backlog", "today" if self.backlog else "backlog"), ("search", "filter")]
        if card is None:
            return others
        if self.rows.marked:
            number = len(self.rows.marked)
            return [(id, f"{id} {number:,}") for id in ("accept", "reject", "later")] + [("back", "deselect")]
        hints = [("accept", "accept"), ("reject", "reject")]
        if card.old:
            hints = [("accept", "take new"), ("reject", "keep old"), ("both", "both true")]
        hints += [("edit", "edit")] * cards.editable(card)
        hints += [("later", "later"), others[0]]
        hints += [("links", "links")] * bool(card.links and card.kind != "link")
        hints += [("destination", "where")] * (card.kind == "fact")
        return [*hints, *others[1:], ("open", "open"), ("select", "select")]

    def do_backlog(self) -> None:
        self.backlog, self.switching, self.limit = not self.backlog, True, PAGE
        self.load()

    def seek(self, id: str) -> None:
        """At the next load, go to this card, in the backlog if need be."""
        self.rows.marked = set()
        self.do_back()
        self.backlog |= all(card.id != id for card in self.items or ())
        self.restored, self.switching, self.limit = (id,), True, 0

    def do_later(self) -> None:
        if chosen := self.at_hand():
            self.send(chosen, lambda api, ids: api.later(ids), "Left for tomorrow")

    async def do_both(self) -> None:
        chosen = self.at_hand()
        if all(card.kind == "contradiction" for card in chosen):
            await self.accept(chosen, both=True)
        else:
            self.shell.explain("“Both true” is for contradictions.")

    def do_toggle(self, id: str) -> None:
        if card := self.rows.current:
            kept = self.choice(card).links
            links = (link.id for link in card.links if (kept is None or link.id in kept) != (link.id == id))
            self.choose(card, links=tuple(links))

    async def do_links(self) -> None:
        from curator_tui.tui.dialogs import Option, Picker

        card = self.rows.current
        if not (card and card.links and card.kind != "link"):
            return self.shell.explain("This card suggests no links.")
        if len(card.links) == 1:
            return self.do_toggle(card.links[0].id)
        every = tuple(link.id for link in card.links)
        kept = every if (links := self.choice(card).links) is None else links
        options: list[Option[tuple[str, ...]]] = [
            Option(link.text, tuple(sorted({*kept} ^ {link.id})), "drop" if link.id in kept else "keep")
            for link in card.links
        ]
        options.append(Option("All of them", (), "drop") if kept else Option("All of them", every, "keep"))
        return await self.shell.push_screen(
            Picker("Toggle a link", options, lambda ids: self.choose(card, links=ids))
        )

    async def do_destination(self) -> None:
        from curator_tui.tui.dialogs import Option, Picker

        if not (chosen := [card for card in self.at_hand() if card.kind == "fact"]):
            return self.shell.explain("Only a new fact has a destination to choose.")

        def option(place: Destination, note: str = "") -> Option[Destination]:
            return Option(parts.place(place.path, place.heading), place, note)

        def new(name: str) -> list[Option[Destination]]:
            slug = "-".join(
                "".join(c if c.isalnum() else " " for c in name.lower().removesuffix(".md")).split()
            )
            topic = [option(Destination(f"{paths.TOPICS}/{slug}.md"), "new topic file")] if slug else []
            return [option(Destination(paths.MEMORY, name), "new heading"), *topic]

        def move(group: list[Card], place: Destination) -> None:
            for card in group:
                self.choose(card, path=place.path, heading=place.heading)

        options = list(map(option, await self.shell.fetch(lambda api: api.destinations())))
        prompt = "Type to narrow, or name a new heading or topic file"
        return await self.shell.push_screen(
            Picker("Destination", options, partial(move, chosen), prompt, new)
        )
