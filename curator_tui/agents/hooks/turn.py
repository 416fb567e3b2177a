"""The hooks' calls to the service before a turn."""

import os
from contextlib import suppress

from curator_tui import paths
from curator_tui.client.wire import Connection
from curator_tui.errors import CuratorError

# Long enough for a service that has just been started.
PATIENCE_SECONDS = 1.5


def warm_up(workspace: str) -> None:
    """Set the service to work, so that the first prompt finds it ready. The answer is not waited for."""
    with suppress(CuratorError, OSError):
        Connection(workspace).call("status", {}, timeout=0.001)


def begin_session(workspace: str) -> None:
    """Wait for the briefing only if there is none, or memory has changed since, as it may by hand."""
    briefing, memory = (_changed_at(os.path.join(workspace, name)) for name in (paths.BRIEFING, paths.MEMORY))
    if briefing > memory:
        warm_up(workspace)
        return
    with suppress(CuratorError, OSError):
        Connection(workspace).call("sync" if briefing else "brief", {}, timeout=PATIENCE_SECONDS)


def _changed_at(file: str) -> float:
    return os.path.getmtime(file) if os.path.exists(file) else 0


def prompt(workspace: str, text: str, transcript: str = "") -> str:
    """The approved memories that bear on the owner's prompt. The service stages what it asks to keep."""
    with suppress(CuratorError, OSError):
        if text.strip():
            params = {"text": text, "transcript": transcript}
            return str(Connection(workspace).call("prompt", params, timeout=PATIENCE_SECONDS))
    return ""
