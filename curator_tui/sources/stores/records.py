"""What the stores' readers share. Those tools validate nothing, so any field may be missing or mistyped."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, get_args

from msgspec import Struct

from curator_tui.errors import CuratorError
from curator_tui.records import Card, Category, Evidence
from curator_tui.sources.masking import without_private
from curator_tui.sources.redact import redact
from curator_tui.text import fingerprint, one_line, printable, shorten, words

MAX_BYTES = 512 * 1024 * 1024
MAX_CHARACTERS = 10_000
CATEGORIES: dict[str, Category] = {name: name for name in get_args(Category)} | {
    "learning": "lesson",
    "task": "commitment",
    "progress": "event",
}
_STRING_MEMBER = re.compile(r'"(?:content|summary|text|oneliner)"\s*:\s*("(?:[^"\\]|\\.)*")')


class Record(Struct, kw_only=True):
    """One entry of a store, not yet redacted."""

    path: Path
    line: int = 1
    name: str
    """Where it is in the store, in that tool's terms."""
    text: str = ""
    subject: str = ""
    category: str = ""
    importance: int = 3
    confidence: float = 1.0
    tags: Iterable[str] = ()
    stamp: str = ""
    """Its date or time, as the store spells it."""
    utc: bool = False
    """A time that names no zone is in UTC."""
    branch: str = ""
    problem: str = ""
    """Why it cannot be imported."""

    def card(self, tool: str) -> tuple[Card | None, str]:
        """The card, and a line on what could not be read, if anything."""
        name = clean(self.name)
        where = f"{self.path.name}, {name}"
        if self.problem:
            return None, f"{where}: {clean(self.problem)}"
        if len(self.text) > MAX_CHARACTERS:
            return None, f"{where}: longer than {MAX_CHARACTERS:,} characters"
        text, date = clean(self.text), _day(self.stamp, self.utc)
        if not text:
            return None, f"{where}: has no text"
        card = Card(
            id=fingerprint(text),
            text=text,
            subject=clean(self.subject),
            category=CATEGORIES.get(" ".join(words(self.category)), "fact"),
            importance=self.importance,
            confidence=self.confidence,
            tags=tuple(dict.fromkeys(filter(None, map(clean, self.tags)))),
            evidence=(Evidence(str(self.path), self.line, self.line, text, name, date),),
            date=date,
            source="import",
            branch=one_line(self.branch),
            reason=f"Imported from {tool}",
        )
        if date or not self.stamp.strip():
            return card, ""
        return card, f"{where}: its date, {shorten(clean(self.stamp), 40)}, which is not like 2026-01-30"


def clean(text: str) -> str:
    return one_line(redact(without_private(printable(text))))


def field(record: Any, name: str) -> str:
    value = record.get(name) if isinstance(record, dict) else None
    return value if isinstance(value, str) else ""


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def tags(value: Any) -> list[str]:
    """From a list, or from one string with commas."""
    items = re.split("[,，]", value) if isinstance(value, str) else listed(value)
    return [str(item) for item in items if isinstance(item, str | int)]


def bounded(value: Any, least: float, most: float, default: float) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return default
    return number if least <= number <= most else default


def _day(stamp: str, utc: bool) -> str:
    """The local day of an ISO time, or ""."""
    try:
        moment = datetime.fromisoformat(stamp.strip().replace("/", "-"))
        if utc and not moment.tzinfo and ":" in stamp:
            moment = moment.replace(tzinfo=UTC)
        return (moment.astimezone() if moment.tzinfo else moment).date().isoformat()
    except (ValueError, OverflowError):
        return ""


def find_files(source: Path, *names: str, folders: Iterable[str]) -> list[Path]:
    """The source itself or, in a folder, the store's files."""
    if not source.is_dir():
        return [source]
    for folder in ("", *folders):
        if found := [file for name in names if (file := source / folder / name).is_file()]:
            return found
    raise CuratorError(f"{source} holds no {' or '.join(names)}")


def read_text(file: Path) -> str:
    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            raise CuratorError(f"{file} is not a file of at most {MAX_BYTES >> 20} MB")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CuratorError(f"{file} cannot be read: {error.strerror}") from error
    except UnicodeError as error:
        raise CuratorError(f"{file} is not UTF-8 text") from error


def parse_json(text: str, file: Path) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CuratorError(f"{file} is not valid JSON: {error}") from error


def text_lines(document: str) -> dict[str, int]:
    """The line on which each entry's text stands in a valid JSON document."""
    lines: dict[str, int] = {}
    line, position = 1, 0
    for match in _STRING_MEMBER.finditer(document):
        line += document.count("\n", position, match.start(1))
        position = match.start(1)
        lines.setdefault(json.loads(match[1]), line)
    return lines
