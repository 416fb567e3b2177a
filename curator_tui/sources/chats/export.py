"""Streams the conversations out of a zip, a zip of zips, a folder or a JSON file. Nothing is extracted."""

import codecs
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import ijson

from curator_tui.errors import CuratorError

MAX_EXPANDED = 16 * 2**30
MAX_CONVERSATION = 128 * 2**20
MAX_ZIP_DEPTH = 3
_CHUNK = 2**16
# `conversations (1).json` is what a browser calls the second download.
_NAME = re.compile(r"conversations(?:-\d+)?(?: \(\d+\))?\.json", re.IGNORECASE)
_WRAPPED = re.compile(rb'"conversations"\s*:\s*\[')
_HALF_EMOJI = re.compile(rb"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\\\|(\\u[dD][89a-fA-F]\w\w)")
_TOO_DEEP = re.compile(rb"(?:\[\s*){1000}")


class _File(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes]]


def conversations(source: Path, progress: Callable[[int, int], None]) -> Iterator[Any]:
    """Each conversation as it was exported. Progress is in bytes."""
    name = source.name
    try:
        with ExitStack() as archives:
            files = _find(source, archives)
            total, done = sum(file.size for file in files), 0
            _check_size(total, source.name)
            for file in files:
                name = file.name
                with file.open() as raw:
                    stream = _Stream(raw, name)
                    for item in ijson.items(stream, stream.prefix, use_float=True, buf_size=_CHUNK):
                        yield item
                        if stream.since_item:
                            progress(done + stream.position, total)
                        stream.since_item = 0
                done += file.size
            progress(total, total)
    except (ijson.JSONError, UnicodeDecodeError) as error:
        raise CuratorError(f"{name} is cut short or is not UTF-8 JSON. Download the export again.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise CuratorError(f"{source.name} is a damaged or incomplete zip. Download it again.") from error
    except (RuntimeError, NotImplementedError) as error:
        raise CuratorError(f"{source.name} is encrypted or oddly compressed. Unzip it first.") from error
    except OSError as error:
        raise CuratorError(f"Cannot read {error.filename or source}: {error.strerror}.") from error


def _check_size(size: int, name: str) -> None:
    if size > MAX_EXPANDED:
        raise CuratorError(
            f"{name} expands to more than {MAX_EXPANDED >> 30} GB; import its parts one by one."
        )


def _on_disk(path: Path) -> _File:
    return _File(path.name, path.stat().st_size, lambda: path.open("rb"))


def _find(source: Path, archives: ExitStack) -> list[_File]:
    if source.is_dir():
        paths = sorted(Path(folder, name) for folder, _, names in os.walk(source) for name in names)
        found = _pick([_on_disk(path) for path in paths if path.is_file()], archives, 0)
    elif source.suffix.lower() == ".zip" or zipfile.is_zipfile(source):
        found = _pick(_members(_on_disk(source), archives), archives, 1)
    else:
        found = [_on_disk(source)]
    if not found:
        raise CuratorError(f"{source.name} holds no conversations.json or conversations-000.json.")
    return found


def _members(file: _File, archives: ExitStack) -> list[_File]:
    archive = archives.enter_context(zipfile.ZipFile(archives.enter_context(file.open())))
    return [
        _File(
            PurePosixPath(info.filename.replace("\\", "/")).name, info.file_size, partial(archive.open, info)
        )
        for info in archive.infolist()
    ]


def _pick(files: list[_File], archives: ExitStack, depth: int) -> list[_File]:
    """Zips beside a conversations file are the owner's attachments, not parts of the export."""
    if found := [file for file in files if _NAME.fullmatch(file.name)]:
        return found
    parts = [file for file in files if file.name.lower().endswith(".zip") and not file.name.startswith("._")]
    if parts and depth >= MAX_ZIP_DEPTH:
        raise CuratorError(f"{parts[0].name} lies more than {MAX_ZIP_DEPTH} zips deep. Unzip it first.")
    if depth:
        _check_size(sum(part.size for part in parts), "The zip")
    return [file for part in parts for file in _pick(_members(part, archives), archives, depth + 1)]


class _Stream:
    """Feeds the parser, within the limits."""

    def __init__(self, raw: IO[bytes], name: str) -> None:
        self._raw, self._name = raw, name
        self._held = raw.read(_CHUNK).removeprefix(codecs.BOM_UTF8)
        self.position, self.since_item = len(self._held), 0
        is_object = self._held.lstrip().startswith(b"{")
        self.prefix = "item" if not is_object else "conversations.item" if _WRAPPED.search(self._held) else ""

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        fresh = self._raw.read(size)
        self.position += len(fresh)
        self.since_item += len(fresh)
        if self.since_item > MAX_CONVERSATION:
            raise CuratorError(
                f"One conversation in {self._name} is larger than {MAX_CONVERSATION >> 20} MB."
            )
        data = self._held + fresh
        # No escape holds a space or a comma, so none is cut in two.
        cut = max(data.rfind(b" "), data.rfind(b",")) + 1 if fresh else 0
        data, self._held = (data[:cut], data[cut:]) if cut else (data, b"")
        if b"[" * 3 in data and _TOO_DEEP.search(data):
            raise CuratorError(f"{self._name} is nested too deeply to be an export.")
        if b"\\ud" in data or b"\\uD" in data:
            # Half an emoji, left by a message that was cut short, would stop the parser for good.
            data = _HALF_EMOJI.sub(lambda escape: b"\\ufffd" if escape[1] else escape[0], data)
        return data
