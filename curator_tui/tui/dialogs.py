"""Dialogs: read and answer, pick one, fill in a form. Escape leaves any of them with nothing done."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar, cast

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Label

from curator_tui.errors import CuratorError
from curator_tui.text import one_line
from curator_tui.tui import parts
from curator_tui.tui.bars import hint_spans
from curator_tui.tui.lines import BLANK, Line, Span, highlighted
from curator_tui.tui.widgets import Bar, Page, Rows, invoke

if TYPE_CHECKING:
    from curator_tui.tui.shell import Shell

T = TypeVar("T")


def text_input(placeholder: str, value: str = "", options: Sequence[str] = ()) -> Input:
    suggester = SuggestFromList(options, case_sensitive=False) if options else None
    widget = Input(one_line(value), placeholder, suggester=suggester, select_on_focus=False, compact=True)
    widget.cursor_blink = False
    return widget


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar = [Binding("escape,ctrl+c", "leave", priority=True)]

    def __init__(self, heading: str, hints: dict[str, str], *body: Widget) -> None:
        super().__init__()
        self.hints = hints
        self.footer = Bar(self._hints)
        self.box = Vertical(*body, self.footer, classes="dialog")
        self.box.border_title = Content(one_line(heading))

    @property
    def shell(self) -> "Shell":
        return cast("Shell", self.app)

    def _hints(self, width: int) -> Line:
        hints = ((key.replace("escape", "esc"), label, f"answer {key}") for key, label in self.hints.items())
        return Line(right=hint_spans(hints, width - 2))

    def compose(self) -> ComposeResult:
        yield self.box

    def on_mount(self) -> None:
        self.set_focus(next((widget for widget in self.query("*") if widget.can_focus), None))

    def action_leave(self) -> None:
        if self.is_active:
            self.dismiss()

    def finish(self, outcome: Callable[[], object]) -> None:
        async def carry_on() -> None:
            with shell.reporting():
                await invoke(outcome)

        shell = self.shell
        if self.is_active:
            self.dismiss()
            shell.call_next(carry_on)


class Answer(NamedTuple):
    key: str
    label: str
    then: Callable[[], object]


class Reader(Dialog):
    """Text to read, perhaps with a question."""

    def __init__(self, heading: str, lines: Iterable[Line], *answers: Answer) -> None:
        self.page = Page("down")
        super().__init__(heading, {}, self.page)
        self.page.frame = self.box
        self.show(lines, *answers)

    def show(self, lines: Iterable[Line], *answers: Answer) -> None:
        self.answers = {answer.key: answer for answer in answers}
        self.hints = {answer.key: answer.label for answer in answers}
        self.hints["escape"] = "cancel" if answers else "close"
        self.page.show(lines)
        self.page.refresh(layout=True)
        self.footer.refresh()

    def fail(self, reason: str) -> None:
        self.show([parts.callout(reason, "error")]) if self.is_active else self.shell.complain(reason)

    def on_key(self, event: events.Key) -> None:
        event.stop()
        id = self.shell.keymap.find("inbox", event.key, event.character) or ""
        if answer := self.answers.get(event.key):
            self.finish(answer.then)
        elif id in ("help", "quit") or event.key == ("n" if self.answers else "enter"):
            self.action_leave()
        elif id.endswith(("up", "down")):
            rows = 1 if id in ("up", "down") else self.page.size.height - 1
            self.page.move(-rows if id.endswith("up") else rows)


class Option(NamedTuple, Generic[T]):
    label: str
    value: T
    note: str = ""


class Picker(Dialog, Generic[T]):
    """Type to narrow. `more` offers options made of what was typed; `hovered` previews one."""

    BINDINGS: ClassVar = [
        Binding("enter", "choose", priority=True),
        Binding("down,ctrl+n,tab", "move(1)", priority=True),
        Binding("up,ctrl+p,shift+tab", "move(-1)", priority=True),
        Binding("pagedown", "move(10)", priority=True),
        Binding("pageup", "move(-10)", priority=True),
    ]

    def __init__(
        self,
        heading: str,
        options: Sequence[Option[T]],
        chosen: Callable[[T], object],
        placeholder: str = "Type to narrow",
        more: Callable[[str], Sequence[Option[T]]] = lambda _: (),
        hovered: Callable[[T], object] = lambda _: None,
    ) -> None:
        self.options, self.chosen, self.more, self.hovered = options, chosen, more, hovered
        self.words: list[str] = []
        self.rows: Rows[Option[T]] = Rows(self._row, lambda option: option.label, self._moved)
        self.rows.items, self.rows.chosen = options, self.action_choose
        self.input, self.typed = text_input(placeholder), ""
        self.rows.styles.height = min(max(len(options), 4), 13)
        super().__init__(heading, {"enter": "choose", "escape": "cancel"}, self.input, self.rows)

    def _row(self, option: Option[T]) -> Line:
        return Line(highlighted(option.label, self.words), right=[Span(f"  {option.note}", "muted")])

    def _moved(self) -> None:
        if option := self.rows.current:
            self.hovered(option.value)

    def action_move(self, step: int) -> None:
        self.on_input_changed()
        self.rows.move(step)

    def on_input_changed(self) -> None:
        if (typed := self.input.value.strip()) != self.typed:
            self.typed, self.words = typed, typed.casefold().split()
            found = (
                each for each in self.options if all(map(each.label.casefold().__contains__, self.words))
            )
            self.rows.items = [*found, *(self.more(typed) if typed else ())]
            self.rows.move_to(0)

    def action_choose(self) -> None:
        self.on_input_changed()
        if option := self.rows.current:
            self.finish(lambda: self.chosen(option.value))


class Field(NamedTuple):
    name: str
    label: str
    value: str = ""
    hint: str = ""
    options: Sequence[str] = ()


class Form(Dialog, Generic[T]):
    """`read` makes a value of what was typed. If it raises `CuratorError`, the form stays and says why."""

    BINDINGS: ClassVar = [
        Binding("enter", "submit", priority=True),
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]

    def __init__(
        self,
        heading: str,
        fields: Sequence[Field],
        read: Callable[[dict[str, str]], T],
        done: Callable[[T], object],
    ) -> None:
        self.read, self.done = read, done
        self.inputs = {field.name: text_input(field.hint, field.value, field.options) for field in fields}
        self.page = Page()
        hints = {"tab": "next"} if len(fields) > 1 else {}
        hints |= {"enter": "done", "escape": "cancel"}
        rows = (Horizontal(Label(field.label), self.inputs[field.name], classes="field") for field in fields)
        super().__init__(heading, hints, self.page, *rows)

    def action_submit(self) -> None:
        try:
            value = self.read({name: widget.value.strip() for name, widget in self.inputs.items()})
        except CuratorError as error:
            self.page.show([parts.callout(str(error), "error"), BLANK])
            self.page.refresh(layout=True)
        else:
            self.finish(lambda: self.done(value))
