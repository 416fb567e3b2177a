import asyncio
import sys
import time
from contextlib import asynccontextmanager

import pytest
from textual.events import Key

from curator_tui import paths
from curator_tui.client import wire
from curator_tui.settings import load_settings
from curator_tui.tui.backend import Backend
from curator_tui.tui.shell import Shell
from tests.conftest import NO_MODELS, Workspace
from tests.tui import shop as fixed

STOPPED_CLOCK = f"""
import datetime, curator_tui.settings, curator_tui.service.__main__ as service
curator_tui.settings.Settings.now = lambda _: datetime.datetime.fromisoformat({fixed.NOW!r})
service.main()
"""
NAMES = {" ": "space", "\n": "enter", "\b": "backspace", "\t": "tab", "\x15": "ctrl+u"}


class Person:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        with self.app._context():
            return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def current(self):
        return self.app.pane.rows.current

    @property
    def listed(self):
        return [item.text for item in self.app.pane.rows.items]

    async def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"It never happened. The screen:\n{self.text}"
            await asyncio.sleep(0.03)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def settle(self):
        await self.pilot.pause(0)
        await self.until(lambda: not self.app.unanswered)
        await self.pilot.pause(0)

    async def read(self):
        """Take long enough over a card that has just changed for a verdict to count."""
        await self.until(lambda: time.monotonic() > self.app.pane.deaf_until)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text):
        """All at once, as a fast typist's keys arrive."""
        for character in text:
            self.app.post_message(Key(NAMES.get(character, character), character))
        typed = asyncio.Event()
        self.app.call_later(typed.set)
        await typed.wait()
        await self.settle()

    async def go_to(self, text):
        await self.type("g" + "j" * self.listed.index(text))

    async def click(self, text):
        y, row = next((y, row) for y, row in enumerate(self.text.splitlines()) if text in row)
        await self.pilot.click(offset=(row.index(text), y))
        await self.settle()


@pytest.fixture
def ws(home, monkeypatch):
    """Always at ~/clawd, with the real service, for which it is always the same morning."""
    monkeypatch.setenv("HOME", str(home.resolve()))
    monkeypatch.setattr(wire, "service_command", lambda root: [sys.executable, "-c", STOPPED_CLOCK, root])
    workspace = Workspace(home.resolve() / "clawd")
    (workspace.root / "memory").mkdir(parents=True)
    workspace.write(paths.SETTINGS, NO_MODELS)
    yield workspace
    workspace.stop()


@pytest.fixture
def shop(ws):
    fixed.stock(ws)
    return ws


@pytest.fixture
def screen(ws, monkeypatch):
    for name in ("NO_COLOR", "VISUAL"):
        monkeypatch.delenv(name, raising=False)

    @asynccontextmanager
    async def opened(size=(100, 30)):
        app = Shell(Backend(ws.root), load_settings(ws.root).tui)
        async with app.run_test(size=size, notifications=True) as pilot:
            person = Person(pilot)
            await person.until(lambda: app.status and app.inbox.items is not None)
            await person.settle()
            yield person
            await person.settle()

    return opened
