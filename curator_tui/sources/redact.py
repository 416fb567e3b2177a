"""Removes credentials from text. The rules are loaded, and run, only for the few lines with a cue."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from curator_tui.sources.prefilter import Prefilter
from curator_tui.sources.secrets.cues import HINTS

if TYPE_CHECKING:
    from curator_tui.sources.secrets.looks import Secret

_hints = Prefilter(**HINTS)
_BLOCK = 8


def redact(text: str) -> str:
    """The text with each secret replaced by a mark. Lines and their ends stay as they are."""
    if not (found := _find(text)):
        return text
    from curator_tui.sources.secrets.finder import remove

    return remove(text, found)


def find_credential(text: str) -> str:
    """The kind of the first credential in the text, such as "password", or ""."""
    return next((secrets[0].kind for secrets in _find(text).values()), "")


def _find(text: str) -> "dict[int, list[Secret]]":
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    if not (hints := _hints(text)):
        return {}
    from curator_tui.sources.secrets.finder import find

    lines = text.split("\n")
    return find(lines, _hinted(lines) if len(lines) > 1 else [(0, hints)])


def _hinted(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each call to RE2 has a price, so clean lines are dismissed several at a time."""
    for first in range(0, len(lines), _BLOCK):
        block = lines[first : first + _BLOCK]
        if len(lines) <= _BLOCK or _hints("\n".join(block)):
            for row, line in enumerate(block, first):
                if line and (hints := _hints(line)):
                    yield row, hints
