"""Streams the conversations out of a zip, a zip of zips, a folder or a JSON file. Nothing is extracted."""

import codecs
import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from curator_tui.errors import CuratorError

MAX_EXPANDED = 16 * 2**30
MAX_CONVERSATION = 64 * 2**20
MAX_ZIP_DEPTH = 3
_CHUNK = 2**20
_MOST_VALUES = 2_000_000
# `conversations (1).json` is what a browser calls the second download.
_NAME = re.compile(r"conversations(?:-\d+)?(?: \(\d+\))?\.json", re.IGNORECASE)
_OPENING = re.compile(r'\s*(?:\{.{0,4096}?"conversations"\s*:\s*)?\[', re.DOTALL)
_MARK = re.compile(r"\S")
_JSON = json.JSONDecoder(strict=False)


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
                    items, reported = _Items(raw, name), 0
                    for item in items:
                        yield item
                        if items.position > reported:
                            reported = items.position
                            progress(done + reported, total)
                done += file.size
            progress(total, total)
    except ValueError as error:
        raise CuratorError(f"{name} is cut short or is not UTF-8 JSON. Download the export again.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise CuratorError(f"{source.name} is a damaged or incomplete zip. Download it again.") from error
    except RecursionError as error:
        raise CuratorError(f"{name} is nested too deeply to be an export.") from error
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


class _Items:
    """The items of a JSON array, decoded one at a time from a window on the file."""

    def __init__(self, raw: IO[bytes], name: str) -> None:
        self._raw, self._name = raw, name
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")()
        self._text, self._at = "", 0
        self.position = 0

    def __iter__(self) -> Iterator[Any]:
        self._extend()
        if not (opening := _OPENING.match(self._text)):
            whole = self._value()
            wrapped = whole.get("conversations") if isinstance(whole, dict) else None
            yield from wrapped if isinstance(wrapped, list) else [whole]
            return
        self._at = opening.end()
        while self._next_mark() != "]":
            yield self._value()
            if (mark := self._next_mark()) == ",":
                self._at += 1
            elif mark != "]":
                raise json.JSONDecodeError("Expecting a comma", "", 0)
        self._at += 1
        if self._next_mark() and "{" not in opening[0]:
            raise json.JSONDecodeError("Extra data", "", 0)

    def _extend(self) -> bool:
        """Doubles what is held, so that a long item is decoded only a few times."""
        held = self._text[self._at :]
        if len(held) >= MAX_CONVERSATION or held.count(",") > _MOST_VALUES:
            raise CuratorError(f"A conversation in {self._name} is larger than {MAX_CONVERSATION >> 20} MB.")
        fresh = self._raw.read(max(_CHUNK, len(held)))
        self.position += len(fresh)
        self._text, self._at = held + self._decoder.decode(fresh, not fresh), 0
        return bool(fresh)

    def _next_mark(self) -> str:
        while not (mark := _MARK.search(self._text, self._at)):
            if not self._extend():
                return ""
        self._at = mark.start()
        return mark[0]

    def _value(self) -> Any:
        self._next_mark()
        while True:
            try:
                value, self._at = _JSON.raw_decode(self._text, self._at)
                return value
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 16
                if not (ran_out and self._extend()):
                    raise
