"""The workspace's Markdown as passages, and the search index kept in step with files and records."""

import hashlib
import os
import threading
import time
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path

import msgspec

from curator_tui.errors import CuratorError
from curator_tui.records import Card, Memory, Passage
from curator_tui.search import Doc
from curator_tui.service.core import Core
from curator_tui.sources.chats import read_chat
from curator_tui.sources.files import decode, note_date
from curator_tui.sources.markdown import parse
from curator_tui.sources.transcripts import auto_memory_files
from curator_tui.store.database import Writes
from curator_tui.text import fingerprint, printable
from curator_tui.views import Progress
from curator_tui.workspace import files, layout

FILE = "file:"
"""Starts the index group of a file; a record's group is its id."""
NOTE_ID = "n"
STEP_SECONDS = 0.5
NAMELESS = "?"
"""Stands for a path that cannot be stored or shown."""


def passages_of(text: str, path: str) -> list[Passage]:
    chat = read_chat(text, path) if layout.is_import(path) else None
    return parse(text, path, note_date(path)) if chat is None else chat


def text_of_note(id: str) -> str:
    """The fingerprint of a note hit's text, which its id begins with."""
    return id[1:13]


def _note_doc(passage: Passage) -> Doc:
    place = hashlib.blake2b(f"{passage.path}:{passage.start}".encode(), digest_size=4).hexdigest()
    id = f"{NOTE_ID}{fingerprint(passage.text)}{place}"
    return Doc(
        id, passage.text, "note", passage.context, passage.path, passage.start, passage.end, passage.date
    )


def _record_doc(record: Memory | Card) -> Doc:
    doc = Doc(
        record.id,
        record.text,
        "memory",
        date=record.date,
        category=record.category,
        importance=record.importance,
        tags=record.tags,
        entities=tuple(entity.name for entity in record.entities),
        branch=record.branch,
    )
    if isinstance(record, Memory):
        return msgspec.structs.replace(
            doc, context=record.context, valid_to=record.valid_to, injectable=record.is_injectable
        )
    place = {name: getattr(piece, name) for piece in record.evidence[:1] for name in ("path", "start", "end")}
    return msgspec.structs.replace(doc, origin="pending", **place)


class Library:
    def __init__(self, core: Core) -> None:
        self.core = core
        self.files: dict[str, str] = {}
        """The stamp of every Markdown file, as last seen. Claude Code's auto-memory has absolute paths."""
        self.folders: list[str] = []
        self.unplanned: set[str] = set()
        """Changed files that the lookout has not yet passed on."""
        self._to_index: list[str] = []
        self._total = 0
        self._records_lock = threading.Lock()
        self._changed: set[str] = set()
        self._compared_at = -1
        self._parsed = lru_cache(maxsize=100)(self._parse)
        core.store.listeners.append(self._written)

    def _written(self, writes: Writes) -> None:
        self._changed.update(writes.get("cards", ()), writes.get("memories", ()))

    def scan(self, only: Collection[str] = ()) -> set[str]:
        """Look at every file, or `only` some. Returns those that came, changed or went."""
        root, settings = self.core.root, self.core.desk.settings.sources
        if only:
            read = (path for path in only if layout.is_read(path, self.folders, settings.exclude))
            found = {p: s for p, s in (self.files | {p: files.stamp(root / p) for p in read}).items() if s}
        else:
            found, self.folders = layout.scan(root, settings.exclude)
            outside = auto_memory_files(root) if settings.transcripts else []
            found |= {str(file): files.stamp(file) for file in outside if not file.is_relative_to(root)}
        unreadable = self.core.desk.unreadable
        if not only and NAMELESS in unreadable:
            del unreadable[NAMELESS]
        for path in [path for path in found.keys() - self.files.keys() if printable(path) != path]:
            unreadable[NAMELESS] = f"The name {path!a} is not plain UTF-8 text. Rename it."
            del found[path]
        if changed := {path for path, _ in found.items() ^ self.files.items()}:
            self.files = found
            self.unplanned |= changed
        for path in changed:
            unreadable.pop(path, None)
        return changed

    def plan(self) -> None:
        """Work out what the index lacks. Memory files are indexed as records instead."""
        index, held = self.core.index, self.core.desk.memory_files
        stamps = index.stamps()
        indexed = (group[len(FILE) :] for group in stamps if group.startswith(FILE))
        if gone := [FILE + path for path in indexed if path not in self.files or path in held]:
            index.remove(gone)
            index.commit()
        stale = (p for p, stamp in self.files.items() if stamps.get(FILE + p) != stamp and p not in held)
        self._to_index = sorted(
            stale, key=lambda path: (not layout.is_import(path), layout.is_note(path), path)
        )
        self._total = len(self._to_index)
        if not self._to_index:
            self.core.progress("index", None)

    def index_some(self, imports: bool = True) -> bool:
        """Notes first, the newest ahead. False if there was nothing to do."""

        def is_next() -> bool:
            return bool(self._to_index) and (imports or not layout.is_import(self._to_index[-1]))

        if not is_next():
            return False
        deadline = time.monotonic() + STEP_SECONDS
        while is_next() and time.monotonic() < deadline:
            self.index_file(self._to_index[-1])
            self._to_index.pop()
        self.core.index.commit()
        left = len(self._to_index)
        self.core.progress("index", Progress("Indexing", self._total - left, self._total) if left else None)
        return True

    def index_file(self, path: str) -> None:
        stamp = self.files.get(path, "")
        wanted = [p for p in self.passages(path) if p.noise != "order"]
        self.core.index.replace(FILE + path, stamp, [_note_doc(passage) for passage in wanted])

    def text(self, path: str) -> str:
        return decode(files.read(Path(self.core.root, path)) or b"", path)

    def passages(self, path: str) -> list[Passage]:
        """Without what was forgotten. A file that cannot be read is flagged, and has none."""
        read = self._parse if layout.is_import(path) else self._parsed
        try:
            found = read(path, files.stamp(os.path.join(self.core.root, path)))
        except CuratorError as error:
            if layout.is_note(path):
                self.core.desk.unreadable[path] = str(error)
            return []
        return self.core.desk.declined.sifted(found)

    def _parse(self, path: str, stamp: str) -> list[Passage]:
        return passages_of(self.text(path), path)

    def daily_notes(self) -> dict[str, list[str]]:
        """Paths by day, oldest day first."""
        paths = self.files.keys()

        def by_day() -> dict[str, list[str]]:
            days: dict[str, list[str]] = {}
            for day, path in sorted((note_date(path), path) for path in paths if layout.is_daily(path)):
                days.setdefault(day, []).append(path)
            return days

        return self.core.memo("daily notes", paths, by_day)

    def newest_day(self) -> str:
        """Windows of time count back from here, so that an old workspace still gets a full review."""
        today, calls = self.core.desk.settings.today(), self.core.store.calls

        def newest() -> str:
            days = (*self.daily_notes(), *(call.evidence.date for call in calls.values()))
            return max((day for day in days if "" < day <= today), default=today)

        return self.core.memo("newest day", (self.files, calls, today), newest)

    def notes_size(self) -> int:
        """Of all daily notes, in bytes."""
        notes = (path for found in self.daily_notes().values() for path in found)
        return self.core.memo("notes' size", self.files, lambda: self.size(notes))

    def size(self, paths: Iterable[str]) -> int:
        return sum(int(self.files.get(path, "0").partition(":")[0]) for path in paths)

    def index_records(self) -> None:
        """Called before every search too, so that what was just accepted is found."""
        store, index = self.core.store, self.core.index
        with self._records_lock:
            is_whole = self._compared_at == index.emptied
            if is_whole and not self._changed:
                return
            stamps, ids = index.stamps(), set(self._changed)
            self._changed -= ids
            if not is_whole:
                ids |= {
                    *store.memories,
                    *store.cards,
                    *(group for group in stamps if not group.startswith(FILE)),
                }
            docs = {id: self._doc(id) for id in ids}
            gone = [id for id, doc in docs.items() if not doc and id in stamps]
            stamped = ((doc, files.digest(msgspec.json.encode(doc))) for doc in docs.values() if doc)
            stale = [(doc, stamp) for doc, stamp in stamped if stamps.get(doc.id) != stamp]
            try:
                index.remove(gone)
                for doc, stamp in stale:
                    index.replace(doc.id, stamp, [doc])
                if gone or stale:
                    index.commit()
            except BaseException:
                self._changed |= ids
                raise
            self._compared_at = index.emptied

    def _doc(self, id: str) -> Doc | None:
        memory, card = self.core.store.memories.get(id), self.core.store.cards.get(id)
        if memory:
            return None if memory.status == "vanished" else _record_doc(memory)
        if card and card.status == "pending" and card.kind in ("fact", "contradiction"):
            return _record_doc(card)
        return None
