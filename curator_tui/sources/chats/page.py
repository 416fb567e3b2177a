"""The Markdown file of an imported conversation: written here, and read back without a Markdown parser."""

import re
import zlib
from collections.abc import Callable, Iterator
from typing import Literal

from curator_tui.records import Passage
from curator_tui.sources import turns
from curator_tui.sources.chats.chat import Message
from curator_tui.sources.files import note_date, plain
from curator_tui.sources.masking import without_private
from curator_tui.sources.redact import redact

_HEADER = re.compile(r"<!-- curator-chat version=(\S+) check=(\w+) -->\r?\n")
_OWNER = "You"
_TURN = re.compile(r"\n## (\w+) ·(?: (\d{4}-\d\d-\d\d))?(?=\n)")


def render(
    title: str, assistant: str, messages: list[Message], version: str, hidden: Callable[[str], bool] | None
) -> str:
    """The messages are already redacted, and their `time` is a day."""
    parts = [f"# {title}\n"]
    for message in messages:
        text = message.text
        if hidden:
            text = "\n".join(line for line in text.split("\n") if not (line.strip() and hidden(line)))
        # A line of the message must not pass for the start of a turn.
        text = _TURN.sub(lambda fake: f"\n\\{fake[0][1:]}", f"\n{text}\n")
        parts.append(
            f"\n## {_OWNER if message.from_owner else assistant} · {message.time}".rstrip() + f"\n{text}"
        )
    body = "".join(parts)
    return f"<!-- curator-chat version={version} check={_check(body)} -->\n{body}"


def version_of(text: str) -> str | None:
    header = _HEADER.match(text)
    return header[1] if header else None


def _check(body: str) -> str:
    return f"{zlib.crc32(body.encode(errors='replace')):08x}"


def read_chat(text: str, path: str) -> list[Passage] | None:
    """A passage for each turn, or a few for a long one; None if `import_chats` did not write this file."""
    text = text.removeprefix("\ufeff")
    if not (header := _HEADER.match(text)):
        return None
    body = text[header.end() :]
    if _check(body) != header[2]:
        # Edited since it was redacted.
        body = without_private(redact(plain(body)))
    title = (body[2 : body.find("\n")][:300],) if body.startswith("# ") else ()
    passages = []
    line, counted = 2, 0
    for start, end, speaker, date in _turns(body, body.find("\n") if title else 0, note_date(path)):
        for offset, piece in turns.pieces(body[start:end]):
            line += body.count("\n", counted, start + offset)
            counted = start + offset
            last = line + piece.count("\n")
            passages.append(Passage(path, line, last, piece, "", "turn", date, title, speaker=speaker))
    return passages


def _turns(
    body: str, start: int, date: str
) -> Iterator[tuple[int, int, Literal["owner", "agent", "other"], str]]:
    speaker: Literal["owner", "agent", "other"] = "other"
    start = max(start, 0)
    for heading in _TURN.finditer(body):
        yield start, heading.start(), speaker, date
        start, speaker, date = heading.end(), "owner" if heading[1] == _OWNER else "agent", heading[2] or date
    yield start, len(body), speaker, date
