"""The background thread: small steps, most urgent first, with a pause for every request."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from curator_tui.service.core import Core
from curator_tui.service.watcher import Watcher

RETRY_SECONDS = 15.0
LONGEST_PAUSE = 0.5
"""A stream of requests slows background work, but never stops it."""
LIVELY_SECONDS, LIVELY_REST, REST = 2.0, 0.1, 2.0


class Chore(NamedTuple):
    topic: str
    step: Callable[[bool], bool]
    """Told whether somebody is waiting; says whether the worker should start again from the top."""
    slow: bool = False
    """The inbox is complete without it."""


class Worker:
    def __init__(
        self, core: Core, chores: Sequence[Chore], watcher: Watcher, is_paused: Callable[[], bool]
    ) -> None:
        self._core, self._chores, self._watcher, self._is_paused = core, chores, watcher, is_paused
        self._retry_at: dict[str, float] = {}
        self._requests: set[int] = set()
        self._quiet = threading.Condition()
        self._stopped = False
        self.has_begun = False
        self.caught_up = threading.Event()
        """Set whenever only slow chores are left."""

    def begin(self) -> None:
        with self._quiet:
            if not self.has_begun:
                self.has_begun = True
                threading.Thread(target=self._run, name="worker", daemon=True).start()

    def stop(self) -> None:
        self._stopped = True

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        self._count_request(True)
        try:
            yield
        finally:
            self._count_request(False)

    def wait_for(self, event: threading.Event, seconds: float) -> None:
        """From inside a request, for something that the worker does."""
        if self.has_begun and not event.is_set():
            was_counted = threading.get_ident() in self._requests
            self._count_request(False)
            event.wait(seconds)
            self._count_request(was_counted)

    def _count_request(self, running: bool) -> None:
        with self._quiet:
            (self._requests.add if running else self._requests.discard)(threading.get_ident())
            self._quiet.notify_all()

    def pause(self) -> None:
        with self._quiet:
            self._quiet.wait_for(lambda: not self._requests - {threading.get_ident()}, LONGEST_PAUSE)

    def _run(self) -> None:
        while not self._stopped:
            self._core.wake.clear()
            if self._is_paused() or not self._step(self._chores, hurry=False):
                lively = time.monotonic() - self._core.changed_at < LIVELY_SECONDS
                due = self._watcher.due_in()
                self._core.wake.wait(max(due, 0.01) if due is not None else LIVELY_REST if lively else REST)

    def drain(self, *topics: str) -> list[str]:
        """Do these chores to their end on the caller's thread. Returns what went wrong."""
        chores = [chore for chore in self._chores if chore.topic in topics]
        self._retry_at = {}
        while self._step(chores, hurry=True):
            pass
        return [problem for chore in chores if (problem := self._core.notices.get(chore.topic))]

    def _step(self, chores: Sequence[Chore], hurry: bool) -> bool:
        self.pause()
        core = self._core
        if self._stopped:
            threading.Event().wait()
        with core.turn:
            for chore in chores:
                if chore.slow and chores is self._chores:
                    self.caught_up.set()
                if self._retry_at.get(chore.topic, 0) > time.monotonic():
                    continue
                worked = False
                with core.surviving(chore.topic):
                    worked = chore.step(hurry)
                if chore.topic in core.notices:
                    self._retry_at[chore.topic] = time.monotonic() + RETRY_SECONDS
                if worked:
                    return True
        return False
