"""Notices changed files, by their events or else by a periodic rescan, and tells those who read them."""

import time
from collections.abc import Collection

from curator_tui.service.conversations import Conversations
from curator_tui.service.core import Core
from curator_tui.service.intake import Intake
from curator_tui.service.library import Library
from curator_tui.service.watcher import Watcher
from curator_tui.workspace import layout

RESCAN_SECONDS, RESCAN_SECONDS_UNWATCHED = 20.0, 2.0
QUICK_SCAN_SECONDS = 0.02
SCANNING_SHARE = 0.003
"""Of one core, at most, while watching: a large workspace is rescanned less often."""


class Lookout:
    def __init__(self, core: Core, library: Library, intake: Intake, conversations: Conversations) -> None:
        self._core, self._library, self._intake, self._conversations = core, library, intake, conversations
        self.watcher = Watcher(core.root, core.wake)
        self._scanned_at = self._scan_cost = 0.0
        self._planned_for: object = None

    def rescan_soon(self) -> None:
        self._scanned_at = 0.0
        self._core.wake.set()

    def rescan_if_quick(self) -> None:
        """The event for a file that was saved a moment ago may still be on its way."""
        if self._scan_cost < QUICK_SCAN_SECONDS:
            self.rescan_soon()

    def look(self, hurry: bool) -> bool:
        due = self.watcher.due_in()
        told = self.watcher.take() if due == 0 or (hurry and due) else set()
        if "" in told or self._is_rescan_due():
            self._rescan(told)
        elif told:
            self._library.scan(told)
        changed, self._library.unplanned = self._library.unplanned, set()
        desk = self._core.desk
        basis = desk.memory_files, desk.settings, self._core.local.encoder, self._core.index.emptied
        if not changed - desk.memory_files and basis == self._planned_for:
            return False
        self._library.plan()
        self._intake.plan(first=changed if self._planned_for else ())
        self._planned_for = basis
        return False

    def _is_rescan_due(self) -> bool:
        watched = max(RESCAN_SECONDS, self._scan_cost / SCANNING_SHARE)
        pause = watched if self.watcher.watching else max(RESCAN_SECONDS_UNWATCHED, 50 * self._scan_cost)
        return not self._scanned_at or time.monotonic() - self._scanned_at > pause

    def _rescan(self, told: Collection[str]) -> None:
        library, watcher, began = self._library, self.watcher, time.thread_time()
        was_watching = watcher.watching
        self._scanned_at = time.monotonic()
        self._core.desk.memory_path = layout.memory_file(self._core.root)
        changed = library.scan()
        untold = any(path.rpartition("/")[0] in watcher.folders for path in changed)
        if watcher.watch(library.folders):
            # Whatever was written before the new watches stood sent no event.
            library.scan()
        elif untold and not told and watcher.due_in() is None:
            watcher.silent = True
        self._conversations.plan()
        self._scan_cost = time.thread_time() - began
        if watcher.watching != was_watching:
            self._core.announce(revised=False)
