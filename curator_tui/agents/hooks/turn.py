"""The hooks' calls to the service before a turn."""

from contextlib import suppress

from curator_tui.client.wire import Connection
from curator_tui.errors import CuratorError

# Long enough for a service that has just been started.
PROMPT_SECONDS = 1.5


def warm_up(workspace: str) -> None:
    """Start the service now, so that the first prompt finds it running."""
    with suppress(CuratorError, OSError):
        Connection(workspace).spawn()


def prompt(workspace: str, text: str, transcript: str = "") -> str:
    """The approved memories that bear on the owner's prompt. The service stages what it asks to keep."""
    with suppress(CuratorError, OSError):
        if text.strip():
            params = {"text": text, "transcript": transcript}
            return str(Connection(workspace).call("prompt", params, timeout=PROMPT_SECONDS))
    return ""
