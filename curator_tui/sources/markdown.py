"""Markdown to redacted passages: daily notes, session dumps, MEMORY.md and any other page."""

import re

from msgspec.structs import replace

from curator_tui.records import Passage
from curator_tui.sources import masking, noise
from curator_tui.sources.blocks import Outline
from curator_tui.sources.dialogue import Stretch, stretches
from curator_tui.sources.files import plain
from curator_tui.sources.redact import redact

_ODD_BULLET = re.compile(r"^([ \t]*)[•●◦▪‣·–][ \t]+")
_ESCAPED_BREAK = re.compile(r"\\n(?:\\n|- |#{1,6} )")
_GLUED_HEADING = re.compile(r"(?<=[^\s#`\"'(\\/|])(?=#{2,4} \S)|(?<=[.。])(?=# \d{4}-\d\d)")
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")


def parse(text: str, path: str, date: str = "") -> list[Passage]:
    """Every passage in file order, repeats included. Raises CuratorError past the nesting limit."""
    text = redact(plain(text))
    text = masking.without_private(text)
    outline = Outline(path, date, text.split("\n"))
    promoted = _promoted_lines(outline.source) if "openclaw-memory-promotion" in text else set()
    text = masking.without_comments(masking.without_dreams(masking.without_front_matter(text)))
    passages: list[Passage] = []
    for stretch in stretches(text):
        if stretch.speaker:
            passages += _turn(stretch, outline)
        else:
            passages += outline.read(*_mended(stretch))
    if promoted:
        passages = [replace(one, noise="promoted") if one.start in promoted else one for one in passages]
    return list(noise.marked(passages))


def _turn(stretch: Stretch, note: Outline) -> list[Passage]:
    """A turn's own headings end with it. Code and quotations keep their kind: they are not the speaker's words."""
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


def _promoted_lines(lines: list[str]) -> set[int]:
    return {
        number + 1
        for number, line in enumerate(lines, 1)
        if line.startswith("<!-- openclaw-memory-promotion")
    }


def _mended(stretch: Stretch) -> tuple[list[str], list[int]]:
    """The lines as their writer meant them, and the line of the file that each comes from."""
    lines: list[str] = []
    numbers: list[int] = []
    fence, opened = "", 0
    for number, line in enumerate(stretch.lines, stretch.first):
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
            if not line.isascii():
                parts = [_ODD_BULLET.sub(r"\1- ", part) for part in parts]
        lines += parts
        numbers += [number] * len(parts)
    if fence:
        # A fence that nobody closed ends at the next section, not at the end of the day.
        for row in range(opened + 2, len(lines)):
            if lines[row].startswith("## ") and not lines[row - 1].strip():
                lines[row - 1] = fence
                break
    return lines, numbers
