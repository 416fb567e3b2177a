"""memory-baidu-embedding-db: one SQLite table. Its vectors are left behind; search makes its own."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from curator_tui.errors import CuratorError
from curator_tui.sources.stores.records import Record, bounded, field, find_files, tags

# As bytes, so that one row that is not UTF-8 does not end the query.
QUERY = """select id, cast(content as blob), cast(timestamp as blob), cast(tags as blob),
    cast(metadata_json as blob) from memories order by id"""


def read(source: Path) -> Iterator[Record]:
    file = find_files(source, "memory_baidu.db", folders=[".clawd"])[0]
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
            rows = database.execute(QUERY).fetchall()
    except sqlite3.Error as error:
        raise CuratorError(f"{file} cannot be read as a Baidu memory database: {error}") from error
    for id, *cells in rows:
        try:
            content, stamp, labels, extra = ((cell or b"").decode() for cell in cells)
        except UnicodeError:
            yield Record(path=file, name=f"row {id}", problem="not UTF-8 text")
            continue
        try:
            metadata = dict(json.loads(extra))
        except (ValueError, TypeError, RecursionError):
            metadata = {}
        yield Record(
            path=file,
            name=f"row {id}",
            text=content,
            category=field(metadata, "category") or field(metadata, "type"),
            importance=round(bounded(metadata.get("importance"), 1, 5, 3)),
            tags=tags(labels),
            stamp=stamp,
            utc=True,
        )
