"""Markdown to redacted passages: daily notes, session dumps, MEMORY.md and any other page."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.records import Passage
from curator_tui.sources import masking, noise
from curator_tui.sources.blocks import Outline
from curator_tui.sources.dialogue import Stretch, stretches
from curator_tui.sources.files import plain
from curator_tui.sources.redact import redact

MAX_LINES = 200_000
MAX_LINE_LENGTH = 1_000_000

_PROMOTION = "<!-- openclaw-memory-promotion"
_ODD_BULLET = re.compile(r"^([ \t]*)(?:[•●◦▪‣·–][ \t]+|[-*+]\t)")
_NUMBER = re.compile(r"\d{1,3}[.)] ")
_CHILD = re.compile(r" +[-*+] ")
_ESCAPED_BREAK = re.compile(r"\\n(?:\\n|- |#{1,6} )")
_GLUED_HEADING = re.compile(r"(?<=[^\s#`\"'(\\/|])(?=#{2,4} \S)|(?<=[.。])(?=# \d{4}-\d\d)")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")


def parse(text: str, path: str, date: str = "") -> list[Passage]:
    """A note's passages in file order, repeats included. Raises CuratorError past a limit."""
    source, readable = _prepared(text, path)
    outline = Outline(path, date, source)
    passages: list[Passage] = []
    for stretch in stretches(readable):
        passages += _turn(stretch, outline) if stretch.speaker else outline.read(*_mended(stretch))
    return _marked(passages, source)


def parse_memory(text: str, path: str) -> list[Passage]:
    """The same for a memory file. Its lines get edited, so none is split in two or taken for dialogue."""
    source, readable = _prepared(text, path)
    lines = list(_aligned(readable.split("\n")))
    return _marked(
        Outline(path, "", source, entries=True).read(lines, list(range(1, len(lines) + 1))), source
    )


def _prepared(text: str, path: str) -> tuple[list[str], str]:
    """The lines to quote from, and the text to parse."""
    text = plain(text)
    if text.count("\n") + text.count("\\n") > MAX_LINES:
        raise CuratorError(f"{path} has more than {MAX_LINES:,} lines; split it.")
    for number, line in enumerate(text.split("\n") if len(text) > MAX_LINE_LENGTH else (), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise CuratorError(f"{path}:{number} is longer than {MAX_LINE_LENGTH:,} characters; split it.")
    text = masking.without_private(redact(text))
    readable = masking.without_comments(masking.without_dreams(masking.without_front_matter(text)))
    return text.split("\n"), readable


def _marked(passages: list[Passage], source: list[str]) -> list[Passage]:
    if promoted := {number for number, line in enumerate(source, 2) if line.startswith(_PROMOTION)}:
        passages = [replace(one, noise="promoted") if one.start in promoted else one for one in passages]
    return list(noise.marked(passages))


def _turn(stretch: Stretch, note: Outline) -> list[Passage]:
    """A turn's own headings end with it. Code and quotations, not the speaker's words, keep their kind."""
    if note.hidden:
        return []
    outline = Outline(note.path, note.date, note.source, [(0, title) for _, title in note.headings])
    return [
        replace(
            passage,
            kind=passage.kind if passage.kind in ("code", "quote") else "turn",
            speaker=stretch.speaker,
            noise="heartbeat" if stretch.woken else "",
        )
        for passage in outline.read(*_mended(stretch))
    ]


def _aligned(lines: list[str]) -> Iterator[str]:
    """Lists as CommonMark wants them: plain marks, and children under their item's text."""
    wanted, padding = 0, ""
    for line in lines:
        if "\t" in line or not line.isascii():
            line = _ODD_BULLET.sub(r"\1- ", line)
        if line.startswith("  "):
            if wanted and _CHILD.match(line):
                padding = " " * (wanted - len(line) + len(line.lstrip()))
            line, wanted = padding + line, 0
        elif line:
            number = _NUMBER.match(line)
            wanted, padding = number.end() if number else 0, ""
        yield line


def _mended(stretch: Stretch) -> tuple[list[str], list[int]]:
    """The lines as their writer meant them, and the line of the file that each comes from."""
    lines: list[str] = []
    numbers: list[int] = []
    fence, opened = "", 0
    for number, line in enumerate(_aligned(stretch.lines), stretch.first):
        parts = [line]
        if mark := _FENCE.match(line):
            if not fence:
                fence, opened = mark[1], len(lines)
            elif mark[1].startswith(fence) and not line[mark.end() :].strip():
                fence = ""
        elif not fence:
            if "\\n" in line and "`" not in line and _ESCAPED_BREAK.search(line):
                parts = line.split("\\n")
            elif "# " in line[2:] and "`" not in line:
                parts = _GLUED_HEADING.split(line)
        lines += parts
        numbers += [number] * len(parts)
    if fence:
        # A fence that nobody closed ends at the next section, not at the end of the day.
        for row in range(opened + 2, len(lines)):
            if lines[row].startswith("## ") and not lines[row - 1].strip():
                lines[row - 1] = fence
                break
    return lines, numbers
