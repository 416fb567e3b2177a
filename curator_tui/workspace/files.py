"""Replacing a file atomically while other programs write to it too."""

import hashlib
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TypeVar

from curator_tui.errors import CuratorError

T = TypeVar("T")
MOST_KEPT_OPEN = 100
REPLANS = 8


class ChangedMeanwhile(CuratorError):
    """The file is no longer what the plan saw."""


def replanning(attempt: Callable[[], T]) -> T:
    """Try again, from reading the files on, for as long as is reasonable."""
    for _ in range(REPLANS):
        with suppress(ChangedMeanwhile):
            return attempt()
    return attempt()


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha1(data, usedforsecurity=False).hexdigest()[:20]


def stamp(file: str | Path) -> str:
    """Changes when the file does; "" if there is none."""
    try:
        found = os.stat(file)
    except OSError:
        return ""
    return f"{found.st_size}:{found.st_mtime_ns}:{found.st_ctime_ns}"


@contextmanager
def explained(file: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CuratorError(f"{file.name} cannot be {verb}: {error.strerror or error}.") from error


def read(file: Path) -> bytes | None:
    with explained(file, "read"):
        return file.read_bytes() if file.exists() else None


def temporary(file: Path) -> Path:
    """One fixed name, so that what a crash leaves behind is found again."""
    real = file.resolve()
    return real.with_name(f".{real.name}.curator-tmp")


@contextmanager
def _staged(real: Path, data: bytes) -> Iterator[Path]:
    new = temporary(real)
    try:
        with explained(real, "written"):
            if real.exists() and not os.access(real, os.W_OK):
                raise PermissionError("it is read-only")
            real.parent.mkdir(parents=True, exist_ok=True)
            with new.open("wb") as out:
                if real.exists():
                    shutil.copymode(real, new)
                out.write(data)
                out.flush()
                os.fsync(out.fileno())
            yield new
            folder = os.open(real.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)
    finally:
        if os.path.lexists(new):
            new.unlink()


def overwrite(file: Path, data: bytes) -> None:
    """For files that we alone write."""
    real = file.resolve()
    with _staged(real, data) as new:
        new.replace(real)


@dataclass
class _Replaced:
    """A file that we renamed over, which another program may still have open for appending."""

    path: Path
    handle: BinaryIO
    grew: bool = False


class SharedFiles:
    """Replaces files that others append to, and carries their lines over to the new file."""

    def __init__(self) -> None:
        self._replaced: list[_Replaced] = []
        self._lock = threading.RLock()

    def replace(self, file: Path, expected: bytes | None, data: bytes | None) -> None:
        """Turn `expected` into `data`; None stands for no file."""
        real = file.resolve()
        changed = ChangedMeanwhile(f"{file.name} keeps being rewritten by another program. Try again.")
        with self._lock, _staged(real, data or b"") as new:
            if expected is None:
                if real.exists():
                    raise changed
                new.replace(real)
                return
            try:
                old = real.open("rb", buffering=0)
            except FileNotFoundError:
                raise changed from None
            found = old.read()
            only_grew = found.startswith(expected) and expected[-1:] in (b"\n", b"")
            if not (found == expected or only_grew) or not os.path.samestat(
                os.fstat(old.fileno()), real.stat()
            ):
                old.close()
                raise changed
            appended = found[len(expected) :]
            if appended:
                _append(new, appended)
            if data is None and not appended:
                real.unlink()
            else:
                new.replace(real)
            self._replaced.append(_Replaced(real, old))
            self.carry_over()

    def carry_over(self) -> None:
        """Append to each file what has since been written to the ones that it replaced."""
        with self._lock:
            for old in self._replaced:
                if late := old.handle.read():
                    old.grew = True
                    try:
                        _append(old.path, late)
                    except OSError:
                        old.handle.seek(-len(late), os.SEEK_CUR)
            if len(self._replaced) > MOST_KEPT_OPEN:
                # The first has seen the longest stretch in which a writer could have opened it.
                quiet = next((old for old in self._replaced[1:] if not old.grew), self._replaced[1])
                self._replaced.remove(quiet)
                quiet.handle.close()


def _append(file: Path, data: bytes) -> None:
    with file.open("ab") as out:
        out.write(data)
