"""Transcripts that are files of JSON lines, plain or compressed."""

import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import BinaryIO

import zstandard

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.sources.transcripts.conversation import Cursor, Json, Record, Transcript, decode

LONGEST_RECORD = 64 * 2**20
MAX_EXPANSION = 1000
_RECORDS_SEARCHED = 200
_folders: dict[str, tuple[str, str]] = {}


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return list(listing)
    except OSError:
        return []


def stamp(file: str) -> str:
    try:
        status = os.stat(file)
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def held_in(
    root: str, folder: str, format: str, cwd_of: Callable[[Json], str | None]
) -> Iterator[Transcript]:
    """The transcripts in `folder` whose working directory belongs to the workspace."""
    for entry in entries(folder):
        if entry.name.endswith((".jsonl", ".jsonl.zst")):
            cwd = _cwd(entry.path, cwd_of)
            if cwd and _belongs(cwd, root):
                yield Transcript(
                    entry.path, stamp(entry.path), format, entry.path, entry.name.partition(".jsonl")[0]
                )


def _cwd(file: str, cwd_of: Callable[[Json], str | None]) -> str:
    """A file's head is read once, or again when it has grown if it named no directory yet."""
    cwd, seen = _folders.get(file, ("", None))
    if not cwd and seen != (now := stamp(file)):
        with suppress(OSError, zstandard.ZstdError), _open(file) as stream:
            for line in islice(_lines(stream), _RECORDS_SEARCHED):
                with suppress(ValueError, TypeError, AttributeError, RecursionError):
                    if cwd := os.fspath(cwd_of(decode(line)) or ""):
                        break
        _folders[file] = cwd, now
    return cwd


@lru_cache(maxsize=4096)
def _belongs(cwd: str, root: str) -> bool:
    """A folder below the workspace counts, unless it is a repository or a workspace of its own."""
    folder = os.path.realpath(cwd) if os.path.isabs(cwd) and "\0" not in cwd else ""
    while folder.startswith(root + os.sep):
        if os.path.isdir(f"{folder}/{paths.STATE}") or os.path.isdir(f"{folder}/.git"):
            return False
        folder = os.path.dirname(folder)
    return folder == root


def _open(file: str) -> BinaryIO:
    raw = open(file, "rb")  # noqa: SIM115
    if not file.endswith(".zst"):
        return raw
    return io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True))


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: stream.readline(LONGEST_RECORD), b"")


def records(transcript: Transcript, cursor: Cursor) -> Iterator[Record]:
    try:
        with _open(transcript.file) as stream:
            first = stream.readline(LONGEST_RECORD)
            if not _is_whole(first):
                return
            generation, _, rewrites = cursor.generation.partition("+")
            head = f"{zlib.crc32(first.rstrip()):x}"
            if head != generation or not _still_there(stream, cursor):
                cursor.restart(f"{head}+{int(rewrites or 0) + 1}")
        with _open(transcript.file) as stream:
            position, number = stream.seek(cursor.position) if stream.seekable() else 0, cursor.line
            packed = not stream.seekable()
            most = LONGEST_RECORD + MAX_EXPANSION * os.path.getsize(transcript.file)
            for line in _lines(stream):
                if packed and position > most:
                    raise CuratorError(f"{transcript.file} expands more than {MAX_EXPANSION:,} times.")
                if position >= cursor.position:
                    if _is_whole(line):
                        yield Record(position, number, line)
                    number += line.endswith(b"\n")
                position += len(line)
    except (OSError, zstandard.ZstdError) as error:
        cause = error.strerror if isinstance(error, OSError) else "its compression is damaged"
        raise CuratorError(f"Cannot read the transcript {transcript.file}: {cause}.") from error


def _still_there(stream: BinaryIO, cursor: Cursor) -> bool:
    """Whether a line still starts where the last one that we read did."""
    if cursor.done <= 0 or not stream.seekable():
        return True
    stream.seek(cursor.done - 1)
    around = stream.read(2)
    return len(around) == 2 and around.startswith(b"\n")


def _is_whole(line: bytes) -> bool:
    """The last line may be half written."""
    if line.endswith(b"\n"):
        return True
    try:
        return isinstance(decode(line), dict)
    except (ValueError, RecursionError):
        return False
