import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from curator_tui.settings import load_settings
from curator_tui.tui import backend
from curator_tui.tui.shell import Shell


class Person:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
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
            await asyncio.sleep(0.01)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def settle(self):
        await self.pilot.pause(0)
        await self.until(lambda: not self.app.unanswered)
        await self.pilot.pause(0)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text):
        """All at once, as a fast typist's keys arrive."""
        from textual.events import Key

        for character in text:
            self.app.post_message(Key({" ": "space", "\n": "enter"}.get(character, character), character))
        await self.settle()

    async def click(self, text):
        y, row = next((y, row) for y, row in enumerate(self.text.splitlines()) if text in row)
        await self.pilot.click(offset=(row.index(text), y))
        await self.settle()


@pytest.fixture
def screen(ws, monkeypatch):
    # A wait that outlived its test would start the service again once that is stopped.
    monkeypatch.setattr(backend, "WAIT_SECONDS", 0.1)
    for name in ("NO_COLOR", "VISUAL"):
        monkeypatch.delenv(name, raising=False)

    @asynccontextmanager
    async def opened(size=(120, 36)):
        service = backend.Backend(ws.root)
        try:
            app = Shell(service, load_settings(ws.root).tui)
            async with app.run_test(size=size, notifications=True) as pilot:
                person = Person(pilot)
                await person.until(lambda: app.status and app.inbox.items is not None)
                await person.settle()
                yield person
        finally:
            service.close()
            for lane in service.lanes.values():
                lane.join()

    return opened
