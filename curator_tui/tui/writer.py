"""The dialog for editing text. It stands apart because Textual's editor is slow to import."""

from collections.abc import Callable

from textual import events
from textual.widgets import TextArea

from curator_tui.text import printable
from curator_tui.tui.dialogs import Dialog


class Paper(TextArea):
    def __init__(self, text: str, save_keys: tuple[str, ...], save: Callable[[], None]) -> None:
        super().__init__(text, compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self.save_keys, self.save = save_keys, save

    def on_key(self, event: events.Key) -> None:
        if event.key in self.save_keys:
            event.prevent_default().stop()
            self.save()


class Writer(Dialog):
    """Enter saves a single line; in a longer text it starts a new one."""

    def __init__(self, heading: str, text: str, verb: str, saved: Callable[[str], object]) -> None:
        long = "\n" in text.strip()
        save_keys = ("ctrl+s",) if long else ("enter", "ctrl+s")
        self.saved = saved
        self.paper = Paper(printable(text), save_keys, self._save)
        self.paper.set_class(long, "-long")
        super().__init__(heading, {save_keys[0]: verb, "escape": "cancel"}, self.paper)

    def on_mount(self) -> None:
        if not self.paper.has_class("-long"):
            self.paper.move_cursor(self.paper.document.end)

    def _save(self) -> None:
        if (text := self.paper.text).strip():
            self.finish(lambda: self.saved(text if self.paper.has_class("-long") else text.strip()))
