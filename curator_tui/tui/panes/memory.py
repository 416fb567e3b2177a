"""Browse, search and walk what is remembered; add, edit, link and forget."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from textual.timer import Timer

from curator_tui.api import Curator, Depth
from curator_tui.records import Memory
from curator_tui.text import shorten
from curator_tui.tui import filters, memories, parts
from curator_tui.tui.dialogs import Option, Picker
from curator_tui.tui.forgetting import forget
from curator_tui.tui.lines import Line
from curator_tui.tui.memories import Entry
from curator_tui.tui.panes.base import Hints, Pane
from curator_tui.views import Edge, Filters, Hit, Node, Remembered

FIRST_PAGE = 200
HITS = 50
NEAREST = 8
# Longer than the gap between a typist's keys, whose searches would otherwise wait behind the reranker.
PAUSE_SECONDS = 0.3
REMEMBERED = {
    "accepted": "Remembered",
    "duplicate": "Already remembered",
    "contradiction": "It contradicts a memory, so it waits in the Inbox",
    "pending": "Waiting in the Inbox",
}


def _in_graph(item: Entry) -> bool:
    return not isinstance(item, Hit) or item.origin == "memory"


def _is_memory(item: Entry) -> bool:
    return _in_graph(item) and not item.id.startswith("entity:")


class MemoryPane(Pane[Entry]):
    ABOUT = "What is remembered. A search also covers the notes and pending cards."
    PROMPT = "Search memories, notes and pending cards"

    def __init__(self) -> None:
        super().__init__()
        self.filters = Filters()
        self.trail: list[Node] = []
        self.node: Node | None = None
        self.answered = ""
        self.looked_up = ""
        self.limit = FIRST_PAGE
        self.drafts: dict[str, str] = {}
        self.refining: Timer | None = None
        self.rows.chosen = lambda: self.rows.clicked("walk")

    async def on_mount(self) -> None:
        await self.search_box()

    def _ask(self, lane: str, job: Callable[[Curator], Sequence[Entry]], done: Callable[..., None]) -> None:
        """An answer that comes after the search, the filters or the walk have moved on is dropped."""

        def view() -> object:
            return self.phrase, self.filters, [node.id for node in self.trail]

        def answered(items: Sequence[Entry]) -> None:
            if view() == asked:
                self.answered = self.phrase
                done(items)

        asked = view()
        self.shell.then(self.shell.backend.aside(lane, job), answered)

    def load(self, at: str | None = None) -> None:
        self.looked_up = ""
        wanted, limit = self.filters, self.limit
        if self.trail:
            id = self.trail[-1].id
            self.shell.then(
                self.shell.backend.aside("walk", lambda api: api.get(id)), self._refreshed, self._lost
            )
        elif self.phrase:
            self._ask("refine", self._recall("full"), partial(self.show, at=at))
        else:
            self._ask("memories", lambda api: api.memories(wanted, limit), partial(self.show, at=at))

    def _recall(self, depth: Depth) -> Callable[[Curator], list[Hit]]:
        phrase, wanted = self.phrase, self.filters
        return lambda api: api.recall(phrase, HITS, depth, wanted)

    def phrase_changed(self) -> None:
        def at_once(hits: list[Hit]) -> None:
            self.rows.marked, self.rows.cursor = set(), 0
            self.show(hits, at="")
            self.refining = self.set_timer(PAUSE_SECONDS, refine)

        def refine() -> None:
            self.refining = None
            self._ask("refine", self._recall("full"), refined)

        def refined(hits: list[Hit]) -> None:
            showing = self.rows.current
            if showing is None or (self.shell.typing and not self.rows.cursor):
                return self.show(hits, at="")
            others: list[Entry] = [hit for hit in hits if hit.id != showing.id]
            return self.show([*others[: self.rows.cursor], showing, *others[self.rows.cursor :]])

        if self.refining:
            self.refining.stop()
        self.trail, self.refining = [], None
        if self.phrase:
            self._ask("keywords", self._recall("keywords"), at_once)
        else:
            self.rows.cursor = 0
            self.load(at="")

    def narrowed(self, items: Sequence[Entry]) -> Sequence[Entry]:
        return items

    def redraw(self) -> None:
        super().redraw()
        item = self.rows.current
        if item and _in_graph(item) and item.id != self.looked_up:
            id = self.looked_up = item.id
            self.shell.then(
                self.shell.backend.aside("node", lambda api: api.get(id)), self._found, lambda _: None
            )
        if isinstance(item, Memory) and self.limit and self.rows.cursor > self.limit // 2:
            self.limit = 0
            self.load()

    def _found(self, node: Node) -> None:
        self.node = node
        self.redraw()

    def key(self, item: Entry) -> str:
        return item.id

    def row(self, item: Entry) -> Line:
        return memories.row(item, self.rows.size.width > 56)

    def heading(self) -> str:
        if self.trail:
            steps = self.trail[-3:]
            room = max(self.rows.size.width // len(steps) - 5, 8)
            return " › ".join(shorten(node.text, room) for node in steps)
        number = len(self.rows.items)
        if self.answered:
            label = f"{'Best ' * (number == HITS)}{parts.count(number, 'hit')} for “{self.answered}”"
        else:
            label = "Newest first" if number == self.limit else parts.count(number, "memory", "memories")
        return parts.dotted(label, filters.describe(self.filters))

    def _node(self, item: Entry) -> Node | None:
        return self.node if self.node and self.node.id == item.id else None

    def detail(self, item: Entry) -> tuple[str, Iterable[Line]]:
        return memories.title(item), memories.detail(item, self._node(item))

    def location(self, item: Entry) -> tuple[str, int] | None:
        node = self._node(item)
        entry = item if isinstance(item, Hit | Memory) else node and node.memory
        return (entry.path, entry.start or 1) if entry and entry.path else None

    def empty(self) -> Iterable[Line]:
        if self.phrase or self.filters != Filters():
            return parts.advice(
                "Nothing relevant", "Try other words or fewer filters.", self.step("back", "clear")
            )
        steps = self.step("inbox", "accept cards in the inbox"), self.step("add", "add a memory yourself")
        return parts.advice(
            "Nothing is remembered yet", "Approved entries and MEMORY.md appear here.", *steps
        )

    def hints(self) -> Hints:
        if self.rows.marked:
            return [
                ("forget", f"forget {len(self.rows.marked):,}"),
                ("select_all", "all"),
                ("back", "deselect"),
            ]
        if self.trail:
            walk = [("walk", "walk on"), ("walk_back", "back"), ("link", "link"), ("unlink", "unlink")]
            return [*walk, ("edit", "edit"), ("back", "leave")]
        item, hints = self.rows.current, [("search", "search"), ("filters", "filters")]
        if item is None:
            return [*hints, ("add", "add"), ("undo", "undo")]
        if _is_memory(item):
            hints += [("walk", "links"), ("edit", "edit")]
        elif isinstance(item, Hit) and item.origin == "pending":
            hints.append(("walk", "review"))
        hints += [("forget", "forget"), *[("forget_matches", "forget matches")] * bool(self.phrase)]
        return [
            *hints,
            ("add", "add"),
            ("open", "open"),
            *[("link", "link")] * _is_memory(item),
            ("undo", "undo"),
        ]

    def do_back(self) -> None:
        if self.rows.marked or self.shell.typing or (self.phrase and not self.trail):
            super().do_back()
        elif self.trail:
            del self.trail[1:]
            self.do_walk_back()
        else:
            self.shell.clear_notifications()
            self._filter(Filters())

    async def do_select_all(self) -> None:  # type: ignore[override]
        if self.limit and not (self.phrase or self.trail):
            self.limit, wanted = 0, self.filters
            self.show(await self.shell.fetch(lambda api: api.memories(wanted)))
        super().do_select_all()

    def _filter(self, wanted: Filters) -> None:
        self.filters, self.trail = wanted, []
        self.load()

    async def do_filters(self) -> None:
        await self.shell.push_screen(filters.form(self.filters, self._filter))

    async def do_walk(self, id: str = "") -> None:
        item = self.rows.current
        if not id and isinstance(item, Hit) and item.origin == "pending":
            self.shell.inbox.seek(item.id)
            return await self.shell.show_tab("inbox")
        if not id and not (item and _in_graph(item)):
            return self.shell.explain("Only memories and entities have links.")
        id = id or (item.id if item else "")
        if not self.trail or id != self.trail[-1].id:
            node = await self.shell.fetch(lambda api: api.get(id))
            if not node.edges:
                return self.shell.explain(f"It has no links yet; {self.shell.keymap.first('link')} adds one.")
            self.trail.append(node)
            self._refreshed(node, at=node.edges[0].id)
        return None

    def _refreshed(self, node: Node, at: str | None = None) -> None:
        if self.trail and self.trail[-1].id == node.id:
            self.trail[-1] = node
            self.show([node, *node.edges], at)

    def _lost(self, _: str) -> None:
        self.do_walk_back()

    def do_walk_back(self) -> None:
        if self.trail:
            left = self.trail.pop()
            if self.trail:
                self._refreshed(self.trail[-1], left.id)
            self.load(left.id)

    async def do_link(self) -> None:
        source = self.trail[-1] if self.trail else self.rows.current
        if not (source and _is_memory(source)):
            return self.shell.explain("Links start from a memory.")

        def link(target: str) -> None:
            self.shell.decide(lambda api: api.link(source.id, target), "Linked")

        def nearest_first(api: Curator) -> dict[str, str]:
            nearest = api.recall(source.text, NEAREST, "fast", Filters(origin="memory"))
            return {hit.id: hit.text for hit in nearest} | {
                each.id: each.standalone for each in api.memories()
            }

        texts = await self.shell.fetch(nearest_first)
        options = [Option(text, id) for id, text in texts.items() if id != source.id]
        return await self.shell.push_screen(Picker(f"Link “{shorten(source.text, 40)}” to", options, link))

    def do_unlink(self) -> None:
        edge = self.rows.current
        if self.trail and isinstance(edge, Edge) and edge.relation in ("related", "contradicts"):
            source = self.trail[-1].id
            self.shell.decide(lambda api: api.unlink(source, edge.id), "Unlinked")
        else:
            self.shell.explain("Walk to a memory's links, then choose a related one.")

    async def _write(self, heading: str, id: str, text: str, save: Callable[[str], None]) -> None:
        """What was typed is kept until the service has taken it, so a refusal loses nothing."""
        from curator_tui.tui.writer import Writer

        def saved(typed: str) -> None:
            self.drafts[id] = typed
            save(typed)

        await self.shell.push_screen(Writer(heading, self.drafts.get(id, text), "save", saved))

    async def do_add(self) -> None:
        def done(text: str, remembered: Remembered) -> None:
            self.drafts.pop("", None)
            self.shell.succeed(REMEMBERED[remembered.status], text)
            self.load(remembered.id)

        def save(text: str) -> None:
            added = self.shell.backend.in_order(lambda api: api.remember(text, accept=True))
            self.shell.then(added, partial(done, text))

        await self._write("Add a memory", "", "", save)

    async def do_edit(self) -> None:
        item = self.rows.current
        if not (item and _is_memory(item)):
            return self.shell.explain("Only a memory can be edited here.")

        def done(text: str, _: object) -> None:
            self.drafts.pop(item.id, None)
            self.shell.succeed("Updated", text)

        def save(text: str) -> None:
            if text != item.text:
                self.shell.then(
                    self.shell.backend.decide(lambda api: api.update(item.id, text)), partial(done, text)
                )

        return await self._write("Edit the memory", item.id, item.text, save)

    async def do_forget(self) -> None:
        await forget(self.shell, [item.id for item in self.targets() if not item.id.startswith("entity:")])

    async def do_forget_matches(self) -> None:
        phrase = self.phrase
        if not phrase or self.trail:
            return self.shell.explain("Search first; this forgets all that holds every word.")
        return await forget(self.shell, await self.shell.fetch(lambda api: api.matching(phrase)), phrase)
