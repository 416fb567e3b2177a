"""What transcripts and chat exports share: cleaning a message and cutting it to the size of a passage."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from typing import Any

from curator_tui.sources.redact import redact
from curator_tui.sources.secrets.cues import PASSWORD

PASSAGE_LENGTH = 2000
_ASKS = re.compile(rf"(?:{PASSWORD})[^.。\n]{{0,60}}[?？:：]", re.IGNORECASE | re.ASCII)


def asks_for_password(text: str) -> bool:
    return text.endswith(("?", "？", ":", "：")) and bool(_ASKS.search(text[-100:]))


def redact_message(text: str, asked: bool = False) -> str:
    """`asked`: the message before it asked for a password, so this one needs no label."""
    if asked and " " not in text and text.isalpha():
        asked = False  # "yes", "later"
    return redact(f"password:\n{text}").partition("\n")[2] if asked else redact(text)


def pieces(text: str) -> Iterator[tuple[int, str]]:
    """Parts of at most PASSAGE_LENGTH characters, cut at the best break, and where each starts."""
    start = 0
    while start < len(text):
        end = start + PASSAGE_LENGTH
        if end < len(text):
            breaks = (
                text.rfind(mark, start + PASSAGE_LENGTH // 4, end) for mark in ("\n\n", "\n", ". ", "。", " ")
            )
            end = next((at + 1 for at in breaks if at >= 0), end)
        part = text[start:end]
        if stripped := part.strip():
            yield start + len(part) - len(part.lstrip()), stripped
        start = end


def moment(value: Any, zone: tzinfo | None = None) -> datetime | None:
    """An ISO time, or epoch seconds or milliseconds, in the given zone or the machine's."""
    try:
        if isinstance(value, str):
            return datetime.fromisoformat(value).astimezone(zone)
        return datetime.fromtimestamp(value / 1000 if value > 1e11 else value).astimezone(zone)
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def day(value: Any, zone: tzinfo | None = None) -> str:
    when = moment(value, zone)
    return when.date().isoformat() if when else ""


def text_of(content: Any, *kinds: str) -> str:
    """A message's text, which hosts give as a string or as a list of typed blocks."""
    if isinstance(content, str):
        return content
    return "\n\n".join([block.get("text") or "" for block in content or () if block.get("type") in kinds])
