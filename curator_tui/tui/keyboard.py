"""Gives keys to text boxes and dialogs one at a time.

Textual queues a letter at its widget, but acts on Backspace or Enter only once they have bubbled back up.
Keys typed ahead would change places, or reach a dialog that an earlier one had closed.
"""

import asyncio
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App

PATIENCE_SECONDS = 1.0


async def deliver(app: App[Any], event: events.Key) -> None:
    """Returns once the key has had its effect."""
    if not event.is_printable and (bound := app.active_bindings.get(event.key)):
        await app.run_action(bound.binding.action, bound.node)
        return
    target, handled = app.focused or app.screen, asyncio.Event()
    await App.on_event(app, event)
    if target.call_later(handled.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(handled.wait(), PATIENCE_SECONDS)
