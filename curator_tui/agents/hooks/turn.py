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
    """The service keeps the briefing current, so only the very first one is waited for."""
    if os.path.exists(os.path.join(workspace, paths.BRIEFING)):
        warm_up(workspace)
    else:
        with suppress(CuratorError, OSError):
            Connection(workspace).call("brief", {}, timeout=PATIENCE_SECONDS)


def prompt(workspace: str, text: str, transcript: str = "") -> str:
    """The approved memories that bear on the owner's prompt. The service stages what it asks to keep."""
    with suppress(CuratorError, OSError):
        if text.strip():
            params = {"text": text, "transcript": transcript}
            return str(Connection(workspace).call("prompt", params, timeout=PATIENCE_SECONDS))
    return ""
