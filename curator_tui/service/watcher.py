"""File events for the folders where notes and memory live. Everything else is left to the rescan."""

import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from curator_tui import paths
from curator_tui.workspace import layout

MOST_WATCHED = 12
QUIET_SECONDS, LONGEST_DELAY = 0.08, 0.6
_CHANGES = ("created", "modified", "moved", "deleted")
_WANTED = (".md", ".jsonl", paths.SETTINGS)


class Watcher(FileSystemEventHandler):
    """Folders are watched one by one, so that a virtualenv or node_modules never is."""

    def __init__(self, root: Path, wake: threading.Event) -> None:
        self._root, self._wake = root, wake
        self._observer: BaseObserver | None = None
        self.folders: list[str] = []
        self._lock = threading.Lock()
        self._paths: set[str] = set()
        self._first = self._last = 0.0
        self.silent = False
        """Set when a rescan found a change of which no event told."""

    @property
    def watching(self) -> bool:
        return self._alive() and not self.silent

    def _alive(self) -> bool:
        observer = self._observer
        return bool(observer and observer.is_alive() and all(e.is_alive() for e in list(observer.emitters)))

    def watch(self, folders: Sequence[str]) -> bool:
        """Start, follow new folders, or come back from the dead. True if the watches are new."""
        wanted = [
            f for f in folders if not f or (layout.in_memory(f"{f}/") and not layout.is_import(f"{f}/"))
        ]
        if wanted[:MOST_WATCHED] == self.folders and self._alive():
            return False
        self.stop()
        self.folders = wanted[:MOST_WATCHED]
        self._observer = Observer()
        try:
            for folder in self.folders:
                self._observer.schedule(self, str(self._root / folder), recursive=False)
            self._observer.start()
        except OSError:
            # Such as the system's limit on watches. The rescan carries on alone.
            self.stop()
        return self._alive()

    def stop(self) -> None:
        if self._observer:
            self._observer.stop()
        self._observer = None

    def on_any_event(self, event: FileSystemEvent) -> None:
        if event.event_type not in _CHANGES or (event.is_directory and event.event_type == "modified"):
            return
        named = [
            os.path.relpath(os.fsdecode(path), self._root)
            for path in (event.src_path, event.dest_path)
            if path
        ]
        if wanted := [path for path in named if event.is_directory or path.lower().endswith(_WANTED)]:
            with self._lock:
                self.silent = False
                self._last = time.monotonic()
                self._first = self._first if self._paths else self._last
                self._paths.update([""] if event.is_directory else wanted)
            self._wake.set()

    def due_in(self) -> float | None:
        """Seconds until the events so far have settled; None if there are none."""
        if not self._paths:
            return None
        return max(0.0, min(self._last + QUIET_SECONDS, self._first + LONGEST_DELAY) - time.monotonic())

    def take(self) -> set[str]:
        """The paths that changed; "" stands for a folder."""
        with self._lock:
            taken, self._paths = self._paths, set()
        return taken
