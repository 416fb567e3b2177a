"""Failing writes and damaged files."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tantivy import Index

from curator_tui.errors import CuratorError
from curator_tui.search.snapshot import SCHEMA

PARTS = ("idx", "pos", "term", "store", "fast", "fieldnorm")


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # tantivy raises ValueError for everything
        raise CuratorError(f"The search index cannot be written: {error}") from error


def segments(folder: Path) -> list[dict[str, Any]]:
    """As of the last commit, in the searcher's order."""
    return list(json.loads((folder / "meta.json").read_bytes())["segments"])


def _files(segment: dict[str, Any]) -> list[str]:
    parts = [*PARTS, f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else PARTS
    return [f"{segment['segment_id'].replace('-', '')}.{part}" for part in parts]


def _is_whole(file: Path) -> bool:
    """A file ends with a JSON footer, the footer's length and a magic number."""
    content = file.read_bytes()
    end = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    return bool(json.loads(content[end:-8])["crc"] == zlib.crc32(memoryview(content)[:end]))


def is_sound(folder: Path) -> bool:
    """tantivy writes checksums but does not read them: a damaged file gives wrong hits or a panic."""
    try:
        whole = all(_is_whole(folder / name) for segment in segments(folder) for name in _files(segment))
        return whole and bool(Index(SCHEMA, str(folder)))
    except (OSError, ValueError, LookupError, TypeError):
        return False
