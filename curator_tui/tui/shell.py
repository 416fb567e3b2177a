"""The app: its tabs, where each key goes, and how answers from the service come back."""

import asyncio
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from functools import partial
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from textual import events
from textual.app import App, ComposeResult
from textual.timer import Timer

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.settings import TuiSettings
from curator_tui.text import one_line
from curator_tui.tui import bars, keyboard, themes
from curator_tui.tui.backend import Backend, Job
from curator_tui.tui.keys import COMMANDS, TABS, Keymap
from curator_tui.tui.lines import Span
from curator_tui.tui.panes.base import Pane
from curator_tui.tui.panes.inbox import InboxPane
from curator_tui.tui.widgets import Bar, Drawn, Page, invoke
from curator_tui.views import Decision, Status

T = TypeVar("T")
MESSAGE_SECONDS = 4.0
# The editor and the dialogs are slow to import, so that happens while the first card is being read.
PRELOAD_SECONDS = 0.5
WHILE_TYPING = (
    "up",
    "down",
    "page_up",
    "page_down",
    "back",
    "next_tab",
    "previous_tab",
    "palette",
    "help",
    "quit",
)


def _reason(error: BaseException) -> str:
    return one_line(str(error) if isinstance(error, CuratorError) else f"{type(error).__name__}: {error}")


class Shell(App[str]):
    """Exits with the reason why the files could not be brought up to date, or with none."""

    TITLE = "curator"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-tiny"), (bars.NARROW, "-narrow"), (bars.WIDE, "-wide")]  # noqa: RUF012

    def __init__(self, backend: Backend, settings: TuiSettings) -> None:
        colourless = "NO_COLOR" in os.environ
        super().__init__(
            css_path=Path(paths.bundled("styles"), "curator.tcss"), ansi_color=colourless or None
        )
        self.backend = backend
        self.keymap = Keymap(settings.keys)
        self.status: Status | None = None
        self.lost = False
        self.outage = ""
        self.message: list[Span] = []
        self.busy: list[str] = []
        self.unanswered = 0
        self.leaving = False
        self.tab = "inbox"
        self.inbox = InboxPane()
        self.panes: dict[str, Pane[Any]] = {"inbox": self.inbox}
        self.bars = [Bar(partial(make, self), make.__name__) for make in (bars.tabs, bars.state, bars.keys)]
        self._message_timer: Timer | None = None
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        if settings.theme and settings.theme not in self.available_themes:
            known = ", ".join(sorted(self.available_themes))
            raise CuratorError(f"{paths.SETTINGS}: tui.theme {settings.theme!r} is not one of {known}")
        self.theme = "ansi-dark" if colourless else settings.theme or themes.DARK.name
        self.inks = themes.Inks(self.current_theme, self.get_css_variables())

    def compose(self) -> ComposeResult:
        yield from (self.bars[0], self.inbox, *self.bars[1:])

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._restyle)
        self.then(self.backend.first_status, self._heard, lambda _: None)
        self.then(self.backend.first_cards, self.inbox.loaded, lambda _: self.inbox.load())
        self.set_timer(PRELOAD_SECONDS, Thread(target=import_module, args=[f"{__package__}.writer"]).start)
        self.backend.watch(partial(self.call_later, self._heard))

    def on_unmount(self) -> None:
        self.backend.close()

    def _restyle(self, _: object) -> None:
        self.inks = themes.Inks(self.current_theme, self.get_css_variables())
        for screen in self.screen_stack:
            for widget in screen.query(Drawn):
                widget.redraw() if isinstance(widget, Page) else widget.refresh()

    @property
    def pane(self) -> Pane[Any]:
        return self.panes[self.tab]

    @property
    def typing(self) -> bool:
        return self.screen_stack[0].focused is not None

    def update_bars(self) -> None:
        for bar in self.bars:
            bar.update()

    def _heard(self, status: Status | Exception | None) -> None:
        self.lost = not isinstance(status, Status)
        if isinstance(status, Exception):
            self.outage = _reason(status)
        elif status:
            before, self.status = self.status, status
            if self.outage or (before and (before.revision, before.today) != (status.revision, status.today)):
                for pane in {self.inbox, self.pane}:
                    pane.load()
            self.outage = ""
        self.pane.redraw()

    def then(
        self, future: Future[T], done: Callable[[T], object], failed: Callable[[str], object] | None = None
    ) -> None:
        """Hand over the answer between two keys. A job that a later one replaced has none."""

        def deliver() -> None:
            self.unanswered -= 1
            if not future.cancelled() and not self.backend.closed.is_set():
                error = future.exception()
                (failed or self.complain)(_reason(error)) if error else done(future.result())

        self.unanswered += 1
        future.add_done_callback(lambda _: self.call_later(deliver))

    async def fetch(self, job: Job[T]) -> T:
        """For what a dialog needs. Keys typed meanwhile wait, so that they reach the dialog."""
        return await asyncio.wrap_future(self.backend.in_order(job))

    def work(
        self,
        label: str,
        job: Job[T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Run a long job, and show that it is running."""

        def finish(handler: Callable[[Any], object], outcome: object) -> None:
            self.busy.remove(label)
            handler(outcome)
            self.update_bars()

        if label in self.busy:
            raise CuratorError(f"{label} is still under way.")
        self.busy.append(label)
        self.tell()
        self.then(
            self.backend.aside(label, job), partial(finish, done), partial(finish, failed or self.complain)
        )

    def decide(self, job: Job[Decision], success: str) -> None:
        self.then(self.backend.decide(job), lambda decision: self.succeed(success, decision.text))

    def tell(self, *spans: Span) -> None:
        if self._message_timer:
            self._message_timer.stop()
        self.message = list(spans)
        self._message_timer = self.set_timer(MESSAGE_SECONDS, self.tell) if spans else None
        self.update_bars()

    def succeed(self, what: str, text: str = "") -> None:
        self.tell(Span(f"✓ {what} ", "success"), Span(text, "muted"))

    def explain(self, text: str) -> None:
        """Why a key did nothing. It shows until the next."""
        self.tell(Span(text, "warning"))

    def complain(self, reason: str) -> None:
        self.leaving = False
        self.tell(Span(f"✗ {reason}", "error"))
        self.clear_notifications()
        self.notify(reason, severity="error", timeout=8, markup=False)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except (CuratorError, OSError) as error:
            self.complain(_reason(error))

    async def on_event(self, event: events.Event) -> None:
        # A key is carried out before the next is read, so keys typed ahead keep their order and meaning.
        if isinstance(event, events.Key) and not event.is_forwarded:
            self.app_focus = True
            if action := self._action(event):
                await self.do(action)
            else:
                await keyboard.deliver(self, event)
                # The search starts before the letter is painted.
                self.pane.on_input_changed()
        else:
            await super().on_event(event)

    def _action(self, event: events.Key) -> str | None:
        """None for a key that belongs to a dialog or to the search box."""
        if len(self.screen_stack) > 1:
            return None
        id = self.keymap.find(self.tab, event.key, event.character)
        if not self.typing:
            return id
        if event.key == "enter":
            return "stop_typing"
        return id if id in WHILE_TYPING and not event.is_printable else None

    async def do(self, action: str) -> None:
        """Carry out an action: its id, then perhaps a space and an argument."""
        id, *argument = action.split(" ", 1)
        if self.leaving and id != "quit":
            return
        if self.message and self.message[0].role == "warning":
            self.tell()
        with self.reporting():
            if id in TABS:
                await self.show_tab(id)
            elif id in COMMANDS:
                from curator_tui.tui.commands import Commands

                await invoke(getattr(Commands(self), id))
            elif handler := getattr(self.pane, f"do_{id}", None) or getattr(self, f"do_{id}", None):
                await invoke(handler, *argument)
        self.update_bars()

    async def show_tab(self, tab: str) -> None:
        self.screen.set_focus(None)
        if tab not in self.panes:
            self.panes[tab] = getattr(import_module(f"{__package__}.panes.{tab}"), f"{tab.title()}Pane")()
        # Asked first, the answer is usually there for the first frame.
        self.panes[tab].load()
        with self.batch_update():
            if not self.panes[tab].is_attached:
                await self.screen.mount(self.panes[tab], before=self.bars[1])
            self.pane.display = False
            self.tab = tab
            self.pane.display = True

    async def do_next_tab(self, step: int = 1) -> None:
        await self.show_tab(TABS[(TABS.index(self.tab) + step) % len(TABS)])

    async def do_previous_tab(self) -> None:
        await self.do_next_tab(-1)

    async def do_answer(self, key: str) -> None:
        """A click on one of a dialog's hints."""
        self.post_message(events.Key(key, None))

    def do_undo(self, id: str = "") -> None:
        def undone(decision: Decision) -> None:
            self.succeed("Undone", decision.text)
            self.pane.undone(decision)

        self.then(self.backend.undo(id), undone)

    def do_visit(self, place: str) -> None:
        from curator_tui.tui import editor

        line, _, path = place.partition(":")
        command = editor.command(self.backend.workspace / path, int(line))
        with nullcontext() if self.is_headless else self.suspend():
            problem = editor.launch(command)
        if problem:
            self.complain(problem)
        self.pane.load()

    def do_quit(self) -> None:
        """Leave once every verdict is in the files. If one fails, stay and show it."""

        def leave(problem: str = "") -> None:
            if self.leaving:
                self.exit(problem)

        if self.leaving:
            return self.exit(
                "Left before the service answered. Check `curator inbox`, then run `curator sync`."
            )
        self.leaving = True
        self.tell(Span("Saving…", "muted"))
        return self.then(self.backend.in_order(lambda api: api.sync()), lambda _: leave(), leave)

    async def action_quit(self) -> None:
        self.do_quit()
