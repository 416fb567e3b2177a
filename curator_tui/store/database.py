"""The DuckDB file: JSON bodies by kind and id, written in bulk."""

import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

import duckdb
import msgspec

from curator_tui.errors import CuratorError
from curator_tui.store.migrations import MIGRATIONS, migrate, version_of

FILE = "curator.duckdb"
Writes = Mapping[str, Mapping[str, object]]
"""For each table, records by id; None deletes."""

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "threads": 1,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
_ROWS_A_STATEMENT = 2000
_SELECT = "SELECT id, body FROM records WHERE kind = ? AND body IS NOT NULL"
_INSERT = "INSERT OR REPLACE INTO records SELECT " + ", ".join(
    ["""unnest(from_json(?, '["VARCHAR"]'))"""] * 3
)


class DamagedDatabase(CuratorError):
    def __init__(self, cause: Exception) -> None:
        reason = str(cause).partition("\n")[0]
        super().__init__(f"The database is damaged ({reason}). `curator doctor --mend` rebuilds it.")


class Database:
    def __init__(self, file: Path) -> None:
        self.file = file
        self._db: duckdb.DuckDBPyConnection | None = None
        if not file.exists():
            self.rewrite({})
        try:
            # Read-only first: merely opening a file for writing may replay its log into it.
            with duckdb.connect(file, read_only=True, config=_CONFIG) as db:
                version = version_of(db)
            if version > len(MIGRATIONS):
                raise CuratorError(
                    f"{file} was written by a newer Curator (format {version}; this one reads up to "
                    f"{len(MIGRATIONS)}). Upgrade Curator."
                )
            migrate(self._connection())
        except duckdb.Error as error:
            if any(
                sign in str(error) for sign in ("lock on file", "Permission denied", "Read-only", "No space")
            ):
                raise CuratorError(f"The database cannot be opened: {_reason(error)}") from error
            raise DamagedDatabase(error) from error

    def _connection(self) -> duckdb.DuckDBPyConnection:
        self._db = self._db or duckdb.connect(self.file, config=_CONFIG)
        return self._db

    def read(self, table: str) -> list[tuple[str, str]]:
        return self._connection().execute(_SELECT, [table]).fetchall()

    def write(self, writes: Writes) -> None:
        """All or nothing, and on disk when it returns."""
        try:
            _write(self._connection(), writes)
        except duckdb.Error as error:
            # A failed commit can invalidate the connection; the next write opens a new one.
            self.close()
            raise CuratorError(f"The database cannot be written: {_reason(error)}") from error

    def rewrite(self, writes: Writes) -> None:
        """Replace the file by a fresh one. Deleted rows otherwise stay readable in DuckDB's free blocks."""
        fresh = self.file.with_name("fresh.duckdb")
        _remove(fresh, Path(f"{fresh}.wal"))
        try:
            with duckdb.connect(fresh, config=_CONFIG) as db:
                migrate(db)
                _write(db, writes)
        except duckdb.Error as error:
            _remove(fresh, Path(f"{fresh}.wal"))
            raise CuratorError(f"The database cannot be written: {_reason(error)}") from error
        self.close()
        _remove(Path(f"{self.file}.wal"))
        os.replace(fresh, self.file)

    def close(self) -> None:
        if self._db:
            with suppress(duckdb.Error), self._db:
                self._db.execute("DELETE FROM records WHERE body IS NULL")
        self._db = None


def _write(db: duckdb.DuckDBPyConnection, writes: Writes) -> None:
    # One JSON parameter a column: binding Python values one by one is a hundred times slower.
    everything = (
        (table, id, None if record is None else _json(record))
        for table, records in writes.items()
        for id, record in records.items()
    )
    db.begin()
    while rows := list(islice(everything, _ROWS_A_STATEMENT)):
        db.execute(_INSERT, [_json(column) for column in zip(*rows, strict=True)])
    db.commit()


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _reason(error: Exception) -> str:
    return str(error).partition("\n")[0]


def _remove(*files: Path) -> None:
    for file in files:
        file.unlink(missing_ok=True)
