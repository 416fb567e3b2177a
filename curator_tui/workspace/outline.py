"""Where in a memory file an entry can go, and how it is written there.

This runs on every verdict, so it scans lines instead of parsing: a parse of 10,000 entries takes a second.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from curator_tui.text import OWN_TAG, one_line
from curator_tui.workspace.document import Document

SUMMARY = re.compile(r"(\d{4}-\d\d-\d\d) [—–-] Summary\b", re.IGNORECASE)
DREAMED = re.compile(r"(Promoted From Short-Term Memory|Consolidated Memory) \(")
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*?)[ \t#]*$")
_BULLET = re.compile(r"([-*+])[ \t]")
_ITEM_PREFIX = re.compile(r"[ \t]*(?:>[ \t]*)*(?:(?:[-*+•]|\d{1,9}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?)?")
_ANNOTATIONS = re.compile(r"(?:[ \t]*<!--\s*(?:trigger|importance|project):[^>]*-->)+[ \t]*$")
_LEAD_IN = re.compile(r"\*\*[^*]+\*\*[:：]?\s*$|[^\s|>*+-].*[:：]\s*$")
_BLOCK_START = re.compile(r"#{1,6}(?:\s|$)|[-+*](?:\s|$)|[-*_][-*_ ]+$|>|```|~~~|<|\[[ xX]\]|\[[^\]]*\]:")
_OPAQUE = {"```": "```", "~~~": "~~~", "<!--": "-->", "<private>": "</private>"}


@dataclass
class Section:
    title: str
    level: int
    start: int
    """The heading's line; 0 for what stands above the first heading."""
    end: int
    """The last line before the next heading of any level."""
    dated: bool = False
    """A daily summary or dreaming's output, or part of one: no place for an entry."""


def sections(lines: Sequence[str]) -> list[Section]:
    found = [Section("", 0, 0, len(lines))]
    closer, opened, dated_level = "", 0, 0
    for number, line in enumerate(lines, 1):
        if closer:
            closer = "" if closer in line else closer
        elif line[0] == "#" and (heading := _HEADING.match(line.rstrip())):
            level, title = len(heading[1]), heading[2]
            if not dated_level or level <= dated_level:
                dated_level = level if SUMMARY.match(title) or DREAMED.match(title) else 0
            found[-1].end = number - 1
            found.append(Section(title, level, number, len(lines), bool(dated_level)))
        elif line[0] in "`~<":
            opener = next((mark for mark in _OPAQUE if line.startswith(mark)), "")
            if opener and _OPAQUE[opener] not in line.lstrip(opener[0]):
                closer, opened = _OPAQUE[opener], number
    if closer:
        # Nothing may go after a fence or comment that never closes.
        found[-1].end = opened - 1
    return found


def as_text(text: str) -> str:
    """One line that Markdown reads as nothing but the text of an entry."""
    line = re.sub(rf"(?i)<(?=!--|/?(?:private|{OWN_TAG}))", r"\\<", one_line(text))
    return "\\" + line if _BLOCK_START.match(line) else re.sub(r"^(\d{1,9})([.)](?:\s|$))", r"\1\\\2", line)


def add_entry(document: Document, section: Section, text: str) -> None:
    """As the section's last bullet, but above any lead-in, whose meaning it would otherwise take on."""
    lines, end, mark = document.lines, section.start, ""
    for number in range(section.start + 1, section.end + 1):
        line = lines[number - 1]
        if bullet := _BULLET.match(line):
            end, mark = number, bullet[1]
        elif _LEAD_IN.match(line) and not any(
            text.startswith("```") for text in lines[section.start : number]
        ):
            break
        elif line.strip() and (line.strip() != "---" or not section.start):
            end, mark = number, mark if line[0] in " \t" else ""
    insert_block(document, end, [f"{mark or '-'} {as_text(text)}"], section.title, tight=bool(mark))


def insert_block(
    document: Document, after: int, block: Sequence[str], heading: str = "", tight: bool = False
) -> None:
    """Below line `after`, with blank lines where needed. They are edits of their own, for undo."""
    lines = document.lines
    if (
        after
        and not tight
        and lines[after - 1].strip()
        and not (_is_heading(lines[after - 1]) and block[0][0] != "#")
    ):
        document.replace(after + 1, 0, [""], heading)
        after += 1
    if after < len(lines) and lines[after].strip() and not (tight and _BULLET.match(lines[after])):
        document.replace(after + 1, 0, [""], heading)
    document.replace(after + 1, 0, block, heading)


def _is_heading(line: str) -> bool:
    return bool(_HEADING.match(line.rstrip()))


def add_section(document: Document, title: str, file_title: str) -> Section:
    """A new heading after the owner's own sections, above summaries and dreaming's output."""
    if not document.lines:
        document.append([f"# {file_title}"])
    outline = sections(document.lines)
    after = next((section.start - 1 for section in outline if section.dated), outline[-1].end)
    while after and not document.lines[after - 1].strip():
        after -= 1
    insert_block(document, after, [f"## {title}"], title)
    return next(section for section in sections(document.lines) if section.start > after)


def rewritten(lines: Sequence[str], text: str) -> str:
    """An entry's lines with new text, keeping its indent, list mark and OpenClaw's annotations."""
    prefix = _ITEM_PREFIX.match(lines[0])
    annotations = _ANNOTATIONS.search(lines[-1].rstrip("\r\n"))
    return f"{prefix[0] if prefix else ''}{as_text(text)}{annotations[0] if annotations else ''}"
