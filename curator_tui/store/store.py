"""Every stored record, held in memory and written through to the database."""

import threading
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import msgspec

from curator_tui.records import Bookmark, Card, Link, Memory, Run, ToolCall, Verdict
from curator_tui.store.database import FILE, DamagedDatabase, Database, Writes

T = TypeVar("T")
TABLES = ("cards", "memories", "links", "verdicts", "calls", "runs", "bookmarks", "ledger")
CLOSED = "closed"


class Store:
    """A write replaces a table's mapping and never changes it, so readers need no lock.

    Hold `lock` from reading a record to writing it back.
    """

    def __init__(self, folder: Path) -> None:
        self.lock = threading.RLock()
        self.listeners: list[Callable[[Writes], None]] = []
        self.database = Database(folder / FILE)
        self._unsaved: dict[str, set[str]] = {table: set() for table in TABLES}
        self.cards = self._load("cards", Card)
        self.memories = self._load("memories", Memory)
        self.links = self._load("links", Link)
        self.verdicts = self._load("verdicts", Verdict)
        self.calls = self._load("calls", ToolCall)
        self.runs = self._load("runs", Run)
        self.bookmarks = self._load("bookmarks", Bookmark)
        self.ledger = self._load("ledger", str)
        self.was_closed = self._marked_closed = CLOSED in self.ledger
        """False after a crash, when what `adjust` changed may be out of step with the rest."""
        self._publish({"ledger": {CLOSED: None}})

    def _load(self, table: str, kind: type[T]) -> Mapping[str, T]:
        decode = msgspec.json.Decoder(kind).decode
        try:
            return {id: decode(body) for id, body in self.database.read(table)}
        except (duckdb.Error, msgspec.DecodeError) as error:
            self.database.close()
            raise DamagedDatabase(error) from error

    def write(self, **writes: Mapping[str, object]) -> None:
        """Store records by table and id, in one transaction. None deletes."""
        if not any(writes.values()):
            return
        with self.lock:
            unmark = {"ledger": {**writes.get("ledger", {}), CLOSED: None}} if self._marked_closed else {}
            self.database.write(writes | unmark)
            self._marked_closed = False
            self._publish(writes)
            for listener in self.listeners:
                listener(writes)

    def adjust(self, **writes: Mapping[str, object]) -> None:
        """Change what can be worked out again after a crash (line numbers, scores); saved on close."""
        with self.lock:
            self._publish(writes)
            for table, records in writes.items():
                self._unsaved[table].update(records)

    def erase(self, **writes: Mapping[str, object]) -> None:
        """As `write`, but what was replaced or deleted, now or earlier, leaves the disk."""
        with self.lock:
            self.database.rewrite({table: self._merged(table, writes.get(table, {})) for table in TABLES})
            self._publish(writes)
            for listener in self.listeners:
                listener(writes)

    def close(self) -> None:
        with self.lock:
            unsaved = {
                table: {id: getattr(self, table).get(id) for id in ids}
                for table, ids in self._unsaved.items()
            }
            self.database.write(unsaved | {"ledger": {CLOSED: "yes"}})
            self.database.close()

    def _publish(self, writes: Writes) -> None:
        for table, records in writes.items():
            if records:
                setattr(self, table, self._merged(table, records))

    def _merged(self, table: str, records: Mapping[str, object]) -> dict[str, Any]:
        merged: dict[str, Any] = getattr(self, table) | dict(records)
        for id, record in records.items():
            if record is None:
                del merged[id]
        return merged


class Ledger(MutableMapping[str, str]):
    """The store's table of plain strings, as a mapping that writes through."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def __getitem__(self, key: str) -> str:
        return self._store.ledger[key]

    def __setitem__(self, key: str, value: str) -> None:
        if self.get(key) != value:
            self._store.write(ledger={key: value})

    def __delitem__(self, key: str) -> None:
        self._store.write(ledger={key: None})

    def __iter__(self) -> Iterator[str]:
        return iter(self._store.ledger)

    def __len__(self) -> int:
        return len(self._store.ledger)
