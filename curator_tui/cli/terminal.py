"""A command's link to the service and to the person: calls, progress, questions and output."""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from curator_tui import paths
from curator_tui.client.locate import find_workspace
from curator_tui.client.wire import Connection
from curator_tui.errors import CuratorError

Json = dict[str, Any]
PROGRESS_SECONDS = 0.2
_CONTROLS = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def short_path(path: str) -> str:
    home = os.path.expanduser("~")
    return "~" + path[len(home) :] if f"{path}/".startswith(f"{home}/") else path


class Terminal:
    def __init__(self, named: str | None, as_json: bool) -> None:
        self.named, self.as_json = named, as_json
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]

    @cached_property
    def workspace(self) -> str:
        return find_workspace(self.named)

    @cached_property
    def connection(self) -> Connection:
        return Connection(self.workspace)

    def call(self, method: str, **params: object) -> Any:
        return self.connection.call(method, params)

    @property
    def is_interactive(self) -> bool:
        return sys.stdin.isatty() and sys.stderr.isatty()

    def relay(self, method: str, lines: Callable[[Any], Iterable[str]], **params: object) -> None:
        """Call and show. A long list goes to a program as it came, unparsed."""
        reply = self.connection.exchange(method, params)
        self.show(reply if self.as_json else json.loads(reply), lines)

    def show(self, value: Any, lines: Callable[[Any], Iterable[str]]) -> None:
        """The result: as JSON, or as lines for people."""
        if "workspace" in vars(self) and not (self.as_json and self.named):
            self.note(f"Workspace {short_path(self.workspace)}")
        if isinstance(value, bytes):
            sys.stdout.buffer.write(value)
        elif self.as_json:
            print(json.dumps(value))
        elif text := "\n".join(lines(value)):
            print(text.translate(_CONTROLS))

    def note(self, text: str) -> None:
        plain = text.translate(_CONTROLS)
        dim = sys.stderr.isatty() and "NO_COLOR" not in os.environ
        print(f"\x1b[2m{plain}\x1b[0m" if dim else plain, file=sys.stderr)

    def fail(self, message: str) -> None:
        where = f" ({short_path(self.workspace)})" if "workspace" in vars(self) and not self.named else ""
        print(f"curator{where}: {' '.join(message.translate(_CONTROLS).split())}", file=sys.stderr)

    def confirm(self, preview: Iterable[str], question: str) -> None:
        print("\n".join(preview).translate(_CONTROLS), file=sys.stderr)
        if not self.is_interactive:
            raise CuratorError("Nothing was changed. Add --yes to go ahead.")
        print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise CuratorError("Nothing was changed.")

    @contextmanager
    def progress(self) -> Iterator[None]:
        """Show what the service is working on: in place on a terminal, else one line for each stage."""
        finished, in_place = threading.Event(), sys.stderr.isatty()

        def follow(connection: Connection) -> None:
            stage = ""
            while not finished.wait(PROGRESS_SECONDS if in_place else 5 * PROGRESS_SECONDS):
                with suppress(CuratorError):
                    work = connection.call("status", {}, start=False)["work"]
                    if work and in_place:
                        share = f" {100 * work['done'] // work['total']}%" if work["total"] else ""
                        print(f"\r\x1b[K{work['label']}{share}", end="", file=sys.stderr, flush=True)
                    elif work and work["label"] != stage:
                        self.note(f"{(stage := work['label'])}…")
            if in_place:
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)

        thread = threading.Thread(target=follow, args=(Connection(self.workspace),), daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join(1)

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """For a dry run. Asking for progress would set the service's own work going."""
        is_first = not os.path.exists(os.path.join(self.workspace, paths.STATE))
        try:
            yield
        finally:
            if is_first:
                self.connection.stop()

    def report_notices(self, status: Json) -> None:
        for notice in status["notices"]:
            self.note(notice)

    def write_derived_files(self) -> None:
        """The verdict stands even if these cannot be written."""
        try:
            self.call("sync")
        except CuratorError as error:
            self.note(f"The derived files are behind: {error}")
