"""What every part of a review works with."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.settings import load_settings
from curator_tui.store.store import Store
from curator_tui.text import one_line, shorten
from curator_tui.workspace import files, layout
from curator_tui.workspace.declined import Declined

T = TypeVar("T")
FOLLOWED = "memory:"
"""Starts the key of a memory file's bookmark."""


class Desk:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.settings = load_settings(root)
        with files.explained(root / paths.STATE, "created"):
            self.state = Path(paths.state_dir(root))
        self.store = Store(self.state)
        self.shared = files.SharedFiles()
        self.declined = Declined(root)
        self.declined.refresh()
        self.memory_path = layout.memory_file(root)
        followed = (key.removeprefix(FOLLOWED) for key in self.store.bookmarks if key.startswith(FOLLOWED))
        holding = (memory.path for memory in self.store.memories.values() if memory.path)
        self.memory_files = frozenset({self.memory_path, *followed, *holding, *layout.own_topic_files(root)})
        self.unreadable: dict[str, str] = {}
        """Why, by path."""
        self.last_read: dict[str, bytes | None] = {}
        """Each memory file as it was last followed."""
        if not self.store.was_closed:
            self.distrust_positions()

    def distrust_positions(self) -> None:
        """Have every memory file read again before it is next used."""
        self.store.adjust(bookmarks={FOLLOWED + path: None for path in self.memory_files})


def find(records: Mapping[str, T], id: str, noun: str) -> T:
    """By its id, or by a prefix that only it has."""
    if id in records:
        return records[id]
    prefix = id.strip().lower()
    matches = [key for key in records if key.startswith(prefix)] if len(prefix) >= 4 else []
    if len(matches) > 1:
        raise CuratorError(f"{len(matches)} ids start with {prefix}. Give more of it.")
    if not matches:
        raise CuratorError(f"No {noun} has the id {shorten(one_line(id), 40)!r}.")
    return records[matches[0]]
