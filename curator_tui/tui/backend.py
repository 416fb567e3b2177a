"""Calls the service from threads, so that no key waits for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from curator_tui import connect
from curator_tui.api import Curator
from curator_tui.client.wire import Connection
from curator_tui.errors import CuratorError
from curator_tui.records import CardKind
from curator_tui.views import Decision, Status

T = TypeVar("T")
Job = Callable[[Curator], T]

INBOX_KINDS: tuple[CardKind, ...] = ("fact", "contradiction", "link", "summary", "cleanup")
WAIT_SECONDS = 30.0
RETRY_SECONDS = 1.0
# A burst of changes, such as a first reading of the notes, becomes a few reloads a second.
CALM_SECONDS = 0.05


class Lane(threading.Thread):
    """Runs jobs in the order given. A job replaces a waiting one that has the same key."""

    def __init__(self, workspace: Path) -> None:
        super().__init__(daemon=True)
        self.workspace = workspace
        self.waiting: dict[object, tuple[Job[Any], Future[Any]]] = {}
        self.changed = threading.Condition()
        self.open = True
        self.start()

    def submit(self, job: Job[T], key: str = "") -> Future[T]:
        future: Future[T] = Future()
        with self.changed:
            if replaced := self.waiting.pop(key, None):
                replaced[1].cancel()
            self.waiting[key or future] = job, future
            self.changed.notify()
        return future

    def close(self) -> None:
        with self.changed:
            self.open = False
            self.changed.notify()

    def run(self) -> None:
        api = None
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.waiting or not self.open)
                if not self.open:
                    return
                job, future = self.waiting.pop(next(iter(self.waiting)))
            if future.set_running_or_notify_cancel():
                try:
                    api = api or connect(self.workspace)
                    future.set_result(job(api))
                except Exception as error:
                    future.set_exception(error)


class Backend:
    def __init__(self, workspace: Path) -> None:
        self.workspace = workspace
        self.closed = threading.Event()
        self.lanes: dict[str, Lane] = {}
        self._own: list[str] = []
        self.refusals = 0
        self.first_status = self.in_order(lambda api: api.status())
        self.first_cards = self.in_order(lambda api: api.inbox(False, INBOX_KINDS))

    def _lane(self, name: str) -> Lane:
        if name not in self.lanes:
            self.lanes[name] = Lane(self.workspace)
        return self.lanes[name]

    def aside(self, name: str, job: Job[T], key: str = "") -> Future[T]:
        """On a thread of this name. Of the jobs that wait there under one key, only the latest runs."""
        return self._lane(name).submit(job, key or name)

    def in_order(self, job: Job[T], key: str = "") -> Future[T]:
        """After every verdict given so far, so that a list never brings back a card just decided."""
        return self._lane("verdicts").submit(job, key)

    def decide(self, job: Job[Decision]) -> Future[Decision]:
        def remembering(api: Curator) -> Decision:
            try:
                decision = job(api)
            except Exception:
                self.refusals += 1
                raise
            self._own.append(decision.id)
            return decision

        return self.in_order(remembering)

    def undo(self, id: str = "") -> Future[Decision]:
        """Without an id: this screen's latest verdict, rather than one that another client gave since."""
        refusals = self.refusals

        def job(api: Curator) -> Decision:
            if not id and self.refusals != refusals:
                raise CuratorError("The last verdict failed, so nothing was undone.")
            target = id or (self._own[-1] if self._own else "")
            self._own = [own for own in self._own if own != target]
            return api.undo(target)

        return self.in_order(job)

    def watch(self, heard: Callable[[Status | Exception | None], object]) -> None:
        """Report every new status, None for a lost service, and each failure to start one, until closed."""

        def changed(status: Status) -> Status | None:
            """None once the service has gone. This call starts no other, as the screen may have closed."""
            asked = {"revision": status.revision, "timeout": WAIT_SECONDS}
            try:
                return msgspec.json.decode(connection.exchange("wait", asked, start=False), type=Status)
            except CuratorError:
                return None

        def follow(api: Curator) -> None:
            status = None
            while not self.closed.is_set():
                pause = CALM_SECONDS
                try:
                    status = changed(status) if status else api.status()
                    heard(status)
                except Exception as error:
                    status, pause = None, RETRY_SECONDS
                    heard(error)
                self.closed.wait(pause)

        connection = Connection(str(self.workspace))
        self.aside("watch", follow)

    def close(self) -> None:
        self.closed.set()
        for lane in self.lanes.values():
            lane.close()
