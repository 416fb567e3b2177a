"""Notes on disk: their names and their text."""

import datetime
import re
import stat
from pathlib import Path, PurePosixPath

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.text import printable

MAX_BYTES = 16 * 2**20

_HEAD = 100
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELLINGS = [
    re.compile(rf"(?<!\d){spelling}(?!\d)")
    for spelling in (
        rf"{_YEAR}[-_./ 年–](?P<month>\d\d?)[-_./ 月–]{_DAY}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_YEAR}[-_. ]{_MONTH_NAME}[-_. ]{_DAY}",
        rf"{_DAY}[-_. ]?{_MONTH_NAME}[-_., ]{{0,2}}{_YEAR}",
        rf"{_MONTH_NAME}[-_. ]{_DAY}[-_., ]{{1,2}}{_YEAR}",
        rf"{_DAY}[-_.](?P<month>\d\d?)[-_.]{_YEAR}",
        rf"(?P<month>\d\d?)[-_.]{_DAY}[-_.]{_YEAR}",
    )
]
_FOLDER_DATE = re.compile(r"(?:^|/)(\d{4}[-/]\d\d/\d\d)(?:[-_ ][^/]*)?\.\w+$")
_MACHINE_FOLDERS = (
    *(f"{folder}/" for folder in (paths.REPORTS, paths.IMPORTS, paths.TOPICS)),
    *("memory/dreaming/", "memory/imports/", "memory/."),
)


def find_date(text: str) -> str:
    """The ISO day that a name or title spells; "" if none, or if day and month could be either way round."""
    days = set()
    for index, spelling in enumerate(_SPELLINGS):
        if match := spelling.search(text.lower()):
            month = _MONTHS.index(match["month"]) + 1 if match["month"].isalpha() else int(match["month"])
            try:
                days.add(datetime.date(int(match["year"]), month, int(match["day"])).isoformat())
            except ValueError:
                continue
            if index < len(_SPELLINGS) - 2:
                break
    return days.pop() if len(days) == 1 else ""


def note_date(path: str) -> str:
    nested = _FOLDER_DATE.search(path)
    return find_date(PurePosixPath(path).name) or (find_date(nested[1]) if nested else "")


def is_daily_note(path: str) -> bool:
    """A dated Markdown file under `memory/` that is not the output of dreaming, an import or our own."""
    folded = path.lower()
    return (
        folded.startswith("memory/")
        and folded.endswith((".md", ".markdown"))
        and not folded.startswith(_MACHINE_FOLDERS)
        and bool(note_date(path))
    )


def decode(data: bytes, name: str) -> str:
    """For reading only: bytes that are not UTF-8 are replaced, so the result must never be written back."""
    if len(data) > MAX_BYTES:
        raise CuratorError(f"{name} is larger than {MAX_BYTES >> 20} MB; split it.")
    # A stray NUL further down is damage, and must not cost the whole note.
    if b"\0" in data[:_HEAD]:
        raise CuratorError(f"{name} is binary or UTF-16; save it as UTF-8 text.")
    return data.decode("utf-8-sig", errors="replace")


def read_text(file: Path) -> str:
    try:
        if not stat.S_ISREG(file.stat().st_mode):
            raise CuratorError(f"{file} is not a regular file.")
        with file.open("rb") as stream:
            return decode(stream.read(MAX_BYTES + 1), str(file))
    except OSError as error:
        raise CuratorError(f"Cannot read {file}: {error.strerror}.") from error


def plain(text: str) -> str:
    """With Unix line ends and ordinary spaces, and without terminal escapes or control characters."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return printable(text.replace("\xa0", " "))
