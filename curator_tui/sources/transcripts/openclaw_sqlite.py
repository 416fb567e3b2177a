"""OpenClaw's live database. It also holds provider credentials, so only the session tables are read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import zstandard

from curator_tui.errors import CuratorError
from curator_tui.sources.machine_text import is_shared_session
from curator_tui.sources.transcripts import jsonl
from curator_tui.sources.transcripts.conversation import Cursor, Record, Transcript

_BATCH = 500
_NOT_BY_A_PERSON = ("spawn", "cron", "plugin", "internal")


def _connect(file: str) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(f"{Path(file).as_uri()}?mode=ro", uri=True, timeout=1))


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {row[1] for row in database.execute(f"PRAGMA table_info({table})")}


def _rows(database: sqlite3.Connection, table: str, *wanted: str) -> list[Any]:
    """Older schemas lack tables and columns: those come as no rows and as None."""
    if not (present := _columns(database, table)):
        return []
    columns = ", ".join(column if column in present else "NULL" for column in wanted)
    return database.execute(f"SELECT {columns} FROM {table}").fetchall()


def find(file: str) -> list[Transcript]:
    if not (stamp := jsonl.stamp(file)):
        return []
    try:
        return _sessions(file, f"{stamp} {jsonl.stamp(f'{file}-wal')}")
    except sqlite3.Error:
        # Reading this one fails too, and reports the cause.
        return [Transcript(file, stamp, "openclaw-sqlite", file)]


@lru_cache(maxsize=8)
def _sessions(file: str, _stamp: str) -> list[Transcript]:
    found = []
    with _connect(file) as database:
        if not _columns(database, "transcript_events"):
            return []
        shared, generations = _shared(database), _generations(database)
        # One index seek a session; GROUP BY would walk every event.
        last = """SELECT session_id, seq FROM transcript_events
            WHERE session_id < ? ORDER BY 1 DESC, 2 DESC LIMIT 1"""
        session = chr(0x10FFFF)
        while row := database.execute(last, (session,)).fetchone():
            session, stamp = row[0], f"{generations.get(row[0], '')}:{row[1]}"
            found.append(
                Transcript(f"{file}#{session}", stamp, "openclaw-sqlite", file, session, session in shared)
            )
    return found


def _generations(database: sqlite3.Connection) -> dict[str, Any]:
    return dict(_rows(database, "transcript_rewrite_watermarks", "session_id", "generation"))


def _shared(database: sqlite3.Connection) -> set[str]:
    nodes = _rows(database, "session_nodes", "session_key", "current_session_id", "created_via")
    keys = {key for key, _, via in nodes if via in _NOT_BY_A_PERSON or is_shared_session(key)}
    columns = ("session_id", "session_key", "chat_type", "spawned_by", "hook_external_content_source")
    return {session for key, session, _ in nodes if key in keys} | {
        session
        for session, key, chat, spawner, hook in _rows(database, "session_windows", *columns)
        if key in keys or is_shared_session(key or "") or chat in ("group", "channel") or spawner or hook
    }


def records(transcript: Transcript, cursor: Cursor) -> Iterator[Record]:
    """An event's `seq` serves as its line number."""
    generation = f"g{transcript.stamp.rpartition(':')[0]}"
    if generation != cursor.generation:
        cursor.restart(generation)
    unpack = zstandard.ZstdDecompressor()
    try:
        with _connect(transcript.file) as database:
            packed = "event_zstd" if "event_zstd" in _columns(database, "transcript_events") else "NULL"
            query = f"""SELECT seq, CAST(event_json AS BLOB), {packed} FROM transcript_events
                WHERE session_id = ? AND seq >= ? ORDER BY seq LIMIT {_BATCH}"""
            position = cursor.position
            # Short reads, so that OpenClaw can always checkpoint its log.
            while rows := database.execute(query, (transcript.session, position)).fetchall():
                for seq, data, frame in rows:
                    if frame:
                        with suppress(zstandard.ZstdError):
                            if zstandard.frame_content_size(frame) <= jsonl.LONGEST_RECORD:
                                data = unpack.decompress(frame, max_output_size=jsonl.LONGEST_RECORD)
                    yield Record(seq, max(seq, 1), data or b"{}")
                position = rows[-1][0] + 1
    except sqlite3.Error as error:
        raise CuratorError(f"Cannot read OpenClaw's sessions in {transcript.file}: {error}.") from error
