"""A list, a page and a bar. Each draws only the rows in view, and a change in one costs no layout."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from inspect import isawaitable
from itertools import islice
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from textual import events
from textual.content import Content
from textual.geometry import Region, Size, clamp
from textual.strip import Strip
from textual.widget import Widget

from curator_tui.text import one_line
from curator_tui.tui.lines import BLANK, Line, Span, cells, lay_out, paint

if TYPE_CHECKING:
    from curator_tui.tui.shell import Shell

T = TypeVar("T")
WHEEL_ROWS = 3
# What a dialog takes around its text: border, padding, hints and a row of air on each side.
DIALOG_ROWS = 7


async def invoke(handler: Callable[..., object], *arguments: object) -> None:
    if isawaitable(outcome := handler(*arguments)):
        await outcome


class Drawn(Widget):
    ALLOW_SELECT = False
    _titles = "", ""

    @property
    def shell(self) -> "Shell":
        return cast("Shell", self.app)

    def strips(self, line: Line, width: int = 0) -> Iterator[Strip]:
        return paint(line, width or self.size.width, self.shell.inks, self.visual_style.rich_style)

    def blank(self) -> Strip:
        return Strip.blank(self.size.width, self.visual_style.rich_style)

    def entitle(self, title: str) -> None:
        # Setting either title repaints the whole widget, even when it is the same.
        if title != self._titles[0]:
            self.border_title, self._titles = Content(one_line(title)), (title, self._titles[1])

    def footnote(self, note: str, frame: Widget | None = None) -> None:
        if note != self._titles[1]:
            (frame or self).border_subtitle, self._titles = Content(note), (self._titles[0], note)

    def clicked(self, action: str) -> None:
        if action:
            self.app.call_later(self.shell.do, action)


class Rows(Drawn, Generic[T]):
    def __init__(self, draw: Callable[[T], Line], key: Callable[[T], str], moved: Callable[[], None]) -> None:
        super().__init__()
        self.draw, self.key, self.moved = draw, key, moved
        self.items: Sequence[T] = ()
        self.marked: set[str] = set()
        self.cursor = self.top = 0
        self.chosen: Callable[[], object] = lambda: None
        self._painted: dict[int, Line] = {}

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[T], at: str | None = None) -> None:
        """The cursor goes to the item `at`, or stays with its own, on the same row of the screen."""
        if at is None and (current := self.current) is not None:
            at = self.key(current)
        index = next((index for index, item in enumerate(items) if self.key(item) == at), self.cursor)
        self.items = items
        if self.marked:
            self.marked &= set(map(self.key, items))
        if self.top:
            self.top += index - self.cursor
        self.move_to(index)

    def move_to(self, index: int) -> None:
        count, height = len(self.items), max(self.size.height, 1)
        self.cursor = clamp(index, 0, max(count - 1, 0))
        margin = min(2, (height - 1) // 2)
        if self.size.height:
            self.top = clamp(self.top, self.cursor - height + 1 + margin, self.cursor - margin)
        self.top = clamp(self.top, 0, max(count - height, 0))
        self.footnote(f"{self.cursor + 1:,}/{count:,}" if count > height else "")
        if changed := [y for y, line in self._painted.items() if line != self._line(y)]:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed) if self.size else ())
        self.moved()

    def move(self, step: int) -> None:
        self.move_to(self.cursor + step)

    def _line(self, y: int) -> Line:
        index = self.top + y
        if index >= len(self.items):
            return BLANK
        item, here = self.items[index], index == self.cursor
        line = self.draw(item)
        gutter = [Span("▌" if here else " ", "primary")]
        if self.marked:
            gutter.append(Span("■ ", "primary") if self.key(item) in self.marked else Span("□ ", "faint"))
        return Line(line.spans, [*gutter, *line.gutter], [*line.right, Span(" ")], "cursor" if here else "")

    def render_line(self, y: int) -> Strip:
        self._painted[y] = self._line(y)
        return self.blank() if self._painted[y] is BLANK else next(self.strips(self._painted[y]))

    def on_resize(self) -> None:
        self.move(0)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and self.top + offset.y < len(self.items):
            # The second click of a pair may find the list scrolled by the first.
            if event.chain == 1:
                self.move_to(self.top + offset.y)
            if event.chain == 2:
                self.chosen()
            elif event.ctrl:
                self.clicked("select")

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)


class Page(Drawn):
    """Wrapped text, laid out only as far as it has been scrolled."""

    def __init__(self, scrolled_by: str = "detail_down") -> None:
        super().__init__()
        self.scrolled_by = scrolled_by
        self.frame: Widget = self
        """Whose border says that there is more."""
        self.lines: list[Line] = []
        self.subject = ""
        self.top = 0
        self._rows: list[tuple[Strip, str]] = []
        self._rest: Iterator[tuple[Strip, str]] = iter(())

    def show(self, lines: Iterable[Line], subject: str = "") -> None:
        """The scroll position lasts as long as the subject does."""
        lines = list(lines)
        if (lines, subject) != (self.lines, self.subject):
            self.top = self.top if subject == self.subject else 0
            self.lines, self.subject = lines, subject
            self.redraw()

    def redraw(self) -> None:
        self._rows = []
        self._rest = ((strip, line.action) for line in self.lines for strip in self.strips(line))
        self.move(0)

    def move(self, step: int) -> None:
        if height := self.size.height:
            self._rows += islice(self._rest, max(self.top + step + height + 1 - len(self._rows), 0))
            self.top = clamp(self.top + step, 0, max(len(self._rows) - height, 0))
            more = len(self._rows) > self.top + height
            hint = f"{self.shell.keymap.first(self.scrolled_by)} more ↓" if more else ""
            self.footnote(hint, self.frame)
            self.refresh()

    def _row(self, y: int) -> tuple[Strip, str]:
        return self._rows[self.top + y] if self.top + y < len(self._rows) else (self.blank(), "")

    def render_line(self, y: int) -> Strip:
        return self._row(y)[0]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        rows = (row for line in self.lines for row in lay_out(line, width))
        return len(list(islice(rows, max(viewport.height - DIALOG_ROWS, 1))))

    def on_resize(self) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            self.clicked(self._row(offset.y)[1])

    def on_mouse_scroll_down(self) -> None:
        self.move(WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.move(-WHEEL_ROWS)


class Bar(Drawn):
    """One row, made for the width that it has."""

    def __init__(self, make: Callable[[int], Line], id: str | None = None) -> None:
        super().__init__(id=id)
        self.make = make
        self._line = BLANK

    def update(self) -> None:
        if self.make(self.size.width) != self._line:
            self.refresh()

    def render_line(self, y: int) -> Strip:
        self._line = self.make(self.size.width)
        return next(self.strips(self._line))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        row = next(lay_out(self._line, self.size.width))
        for index, span in enumerate(row):
            if offset is not None and offset.x < cells(row[: index + 1]):
                return self.clicked(span.action)
        return None
