"""The dialog for editing text. It stands apart because Textual's editor is slow to import."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding
from textual.widgets import TextArea

from curator_tui.text import printable
from curator_tui.tui.dialogs import Dialog


class Writer(Dialog):
    """Enter saves a single line; in a longer text it starts a new one."""

    BINDINGS: ClassVar = [Binding("enter", "enter", priority=True), Binding("ctrl+s", "save", priority=True)]

    def __init__(self, heading: str, text: str, verb: str, saved: Callable[[str], object]) -> None:
        self.long, self.saved = "\n" in text.strip(), saved
        self.paper = TextArea(printable(text), compact=True, highlight_cursor_line=False)
        self.paper.cursor_blink = False
        self.paper.set_class(self.long, "-long")
        super().__init__(heading, {"ctrl+s" if self.long else "enter": verb, "escape": "cancel"}, self.paper)

    def on_mount(self) -> None:
        if not self.long:
            self.paper.move_cursor(self.paper.document.end)

    def action_enter(self) -> None:
        if self.long:
            self.paper.replace("\n", *self.paper.selection, maintain_selection_offset=False)
        else:
            self.action_save()

    def action_save(self) -> None:
        if (text := self.paper.text).strip():
            self.finish(lambda: self.saved(text if self.long else text.strip()))
