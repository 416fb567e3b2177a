"""`curator hook HOST EVENT`: a host's payload on stdin, its answer on stdout.

A hook is a new process on every prompt and tool call, so these modules import late and little.
"""

import json
import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module

from curator_tui.client.locate import find_workspace
from curator_tui.errors import CuratorError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Json = dict[str, "Any"]
Handler = Callable[[str, Json], Json | None]
# Each event's handler, and the seconds after which it gives up.
Events = dict[str, tuple[Handler, float]]

HOSTS = ("claude-code", "codex", "openclaw")
STDIN_SECONDS = 2.0


class _Late(BaseException):
    """No `except Exception` on the way up may swallow the deadline."""


def _give_up(*_: object) -> None:
    raise _Late


def main(argv: list[str], workspace: str | None) -> int:
    """Returns 0, or 1 for a wrong command line. Never 2, which hosts take as an order to block."""
    try:
        handler, seconds = _handler([word for word in argv if word != "--json"])
    except CuratorError as error:
        print(f"curator: {error}", file=sys.stderr)
        return 1
    answer = None
    previous = signal.signal(signal.SIGALRM, _give_up)
    try:
        try:
            answer = _answer(handler, seconds, workspace)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _Late:
        print("curator: the hook ran out of time and was skipped", file=sys.stderr)
    except Exception as error:
        print(f"curator: the hook was skipped: {error}", file=sys.stderr)
    signal.signal(signal.SIGALRM, previous)
    if answer or "--json" in argv:
        print(json.dumps(answer or {}))
    return 0


def events_of(host: str) -> Events:
    if host not in HOSTS:
        raise CuratorError(f"usage: curator hook HOST EVENT, where HOST is one of {', '.join(HOSTS)}")
    events: Events = import_module(f"{__name__}.{host.replace('-', '_')}").EVENTS
    return events


def _handler(words: list[str]) -> tuple[Handler, float]:
    host, event = (*words, "", "")[:2]
    if event not in (events := events_of(host)):
        raise CuratorError(f"{host} has no hook {event!r}; it has {', '.join(events)}")
    return events[event]


def _answer(handler: Handler, seconds: float, given: str | None) -> Json | None:
    signal.setitimer(signal.ITIMER_REAL, STDIN_SECONDS)
    payload = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace").strip() or "{}")
    signal.setitimer(signal.ITIMER_REAL, seconds)
    workspace = find_workspace(given) if given else _around(payload.get("cwd") or os.getcwd())
    return handler(workspace, payload) if workspace else None


def _around(cwd: str) -> str | None:
    """OpenClaw's workspace, which commands fall back on, must not reach an agent that works elsewhere."""
    try:
        workspace = find_workspace(None, cwd)
    except CuratorError:
        return None
    inside = os.path.commonpath([workspace, os.path.realpath(cwd)]) == workspace
    return workspace if inside or os.environ.get("CURATOR_WORKSPACE") else None
