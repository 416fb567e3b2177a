"""The schema, as numbered steps. Append a step; never change one that has been released."""

from collections.abc import Callable

from duckdb import DuckDBPyConnection


def m001_records(db: DuckDBPyConnection) -> None:
    """One table, so that a verdict is one statement. A deleted record has no body until the next close."""
    db.execute("CREATE TABLE records (kind VARCHAR, id VARCHAR, body VARCHAR, PRIMARY KEY (kind, id))")


MIGRATIONS: list[Callable[[DuckDBPyConnection], None]] = [m001_records]


def version_of(db: DuckDBPyConnection) -> int:
    if not db.execute("SELECT 1 FROM duckdb_tables() WHERE table_name = 'schema_version'").fetchall():
        return 0
    return int(db.execute("SELECT coalesce(max(version), 0) FROM schema_version").fetchall()[0][0])


def migrate(db: DuckDBPyConnection) -> None:
    """Each step commits with its number, so a crash leaves a whole version."""
    done = version_of(db)
    for number, step in enumerate(MIGRATIONS[done:], done + 1):
        db.begin()
        db.execute("CREATE TABLE IF NOT EXISTS schema_version (version INTEGER)")
        step(db)
        db.execute(f"INSERT INTO schema_version VALUES ({number})")
        db.commit()
