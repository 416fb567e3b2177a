"""A tab: a list beside the detail of the item under its cursor."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget

from curator_tui.text import fold
from curator_tui.tui import parts
from curator_tui.tui.lines import Line, say
from curator_tui.tui.widgets import Page, Rows
from curator_tui.views import Decision

if TYPE_CHECKING:
    from textual.widgets import Input

    from curator_tui.tui.shell import Shell

T = TypeVar("T")
Hints = list[tuple[str, str]]
FAR = 10**9


class Pane(Widget, Generic[T]):
    """A method `do_ID` carries out the action with that id in `keys`."""

    ABOUT = ""
    PROMPT = "Filter"

    def __init__(self) -> None:
        super().__init__()
        self.items: Sequence[T] | None = None
        self.phrase = ""
        self.rows = Rows(self.row, self.key, self.redraw)
        self.page = Page()
        self.column = Vertical(self.rows, classes="column")
        self.input: Input | None = None

    @property
    def shell(self) -> "Shell":
        return cast("Shell", self.app)

    def compose(self) -> ComposeResult:
        yield from (self.column, self.page)

    # What each tab supplies.

    def load(self) -> None:
        """Ask the service for the items, and `show` them."""
        raise NotImplementedError

    def key(self, item: T) -> str:
        raise NotImplementedError

    def row(self, item: T) -> Line:
        raise NotImplementedError

    def heading(self) -> str:
        raise NotImplementedError

    def detail(self, item: T) -> tuple[str, Iterable[Line]]:
        """Its title and lines."""
        raise NotImplementedError

    def empty(self) -> Iterable[Line]:
        raise NotImplementedError

    def hints(self) -> Hints:
        """Action ids and their labels for the footer, the most needed first."""
        raise NotImplementedError

    def haystack(self, item: T) -> str:
        """What the filter looks through."""
        return " ".join(span.text for span in self.row(item).spans)

    def location(self, item: T) -> tuple[str, int] | None:
        return None

    def undone(self, decision: Decision) -> None:
        self.load()

    # What they share.

    def show(self, items: Sequence[T], at: str | None = None) -> None:
        self.items = items
        self.rows.show(self.narrowed(items), at)

    def narrowed(self, items: Sequence[T]) -> Sequence[T]:
        if not (words := fold(self.phrase).split()):
            return items
        return [item for item in items if all(map(fold(self.haystack(item)).__contains__, words))]

    def redraw(self) -> None:
        item, marked = self.rows.current, len(self.rows.marked)
        self.rows.entitle(parts.dotted(self.heading(), marked and f"{marked:,} selected"))
        title, lines = ("", self._nothing()) if item is None else self.detail(item)
        self.page.entitle(title)
        self.page.show(lines, "" if item is None else self.key(item))
        self.shell.update_bars()

    def _nothing(self) -> Iterable[Line]:
        if self.shell.outage:
            return parts.advice("The service does not answer", self.shell.outage)
        if self.items is None:
            return [say("Loading…", "muted")]
        if self.items:
            return parts.advice(
                "Nothing matches", f"No row holds “{self.phrase}”.", self.step("back", "clear")
            )
        return self.empty()

    def step(self, id: str, label: str) -> tuple[str, str]:
        return self.shell.keymap.first(id), label

    def targets(self) -> list[T]:
        """The selection or, without one, the item under the cursor."""
        if self.rows.marked:
            return [item for item in self.rows.items if self.key(item) in self.rows.marked]
        return [] if (item := self.rows.current) is None else [item]

    def move(self, step: int) -> None:
        self.rows.move(step)

    def do_down(self) -> None:
        self.move(1)

    def do_up(self) -> None:
        self.move(-1)

    def do_first(self) -> None:
        self.move(-FAR)

    def do_last(self) -> None:
        self.move(FAR)

    def do_page_down(self) -> None:
        self.move(self.size.height - 3)

    def do_page_up(self) -> None:
        self.move(3 - self.size.height)

    def do_detail_down(self) -> None:
        self.page.move(self.page.size.height // 2)

    def do_detail_up(self) -> None:
        self.page.move(-(self.page.size.height // 2))

    def do_select(self) -> None:
        if (item := self.rows.current) is not None:
            self.rows.marked ^= {self.key(item)}
            self.rows.move(1)

    def do_select_all(self) -> None:
        everything = set(map(self.key, self.rows.items))
        self.rows.marked = set() if self.rows.marked == everything else everything
        self.rows.move(0)

    def do_open(self) -> None:
        if (item := self.rows.current) is not None and (place := self.location(item)):
            self.shell.do_visit(f"{place[1]}:{place[0]}")
        else:
            self.shell.explain("There is no file to open here.")

    async def do_search(self) -> None:
        self.screen.set_focus(await self.search_box())

    async def search_box(self) -> "Input":
        from curator_tui.tui.dialogs import text_input

        if self.input is None:
            self.input = text_input(self.PROMPT)
            self.input.compact = False
            await self.column.mount(self.input, before=0)
        self.input.display = True
        return self.input

    def do_back(self) -> None:
        self.shell.clear_notifications()
        if self.rows.marked and not self.shell.typing:
            self.do_unselect()
        elif self.input:
            self.input.value = ""
            self.do_stop_typing()

    def do_unselect(self) -> None:
        self.rows.marked = set()
        self.rows.move(0)

    def on_input_changed(self) -> None:
        if self.input and self.input.value.strip() != self.phrase:
            self.phrase = self.input.value.strip()
            self.phrase_changed()

    def phrase_changed(self) -> None:
        if self.items is not None:
            self.show(self.items)
            if self.phrase:
                self.rows.move_to(0)

    def do_stop_typing(self) -> None:
        self.on_input_changed()
        self.screen.set_focus(None)
        if self.input and not self.phrase:
            self.input.display = self.PROMPT != Pane.PROMPT

    def on_click(self) -> None:
        if self.input and not self.input.is_mouse_over:
            self.do_stop_typing()

    def on_descendant_focus(self) -> None:
        self.shell.update_bars()

    def on_descendant_blur(self) -> None:
        self.shell.update_bars()
