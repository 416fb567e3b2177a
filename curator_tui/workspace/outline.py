"""Where in a memory file an entry can go, and how it is written there.

This runs on every verdict, so it scans lines instead of parsing them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from curator_tui.text import OWN_TAG, PLACEHOLDER, one_line
from curator_tui.titles import negates
from curator_tui.workspace.document import Document

SUMMARY = re.compile(r"(\d{4}-\d\d-\d\d) [—–-] Summary\b", re.IGNORECASE)
DREAMED = re.compile(r"(Promoted From Short-Term Memory|Consolidated Memory) \(")
RULE = "---"
"""Closes a summary of ours, so that what others append to the file is no part of it."""
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*?)[ \t#]*$")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})\s*$")
_BULLET = re.compile(r"([-*+])[ \t]")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,9}[.)])[ \t]")
_ITEM_PREFIX = re.compile(r"[ \t]*(?:>[ \t]*)*(?:(?:[-*+•]|\d{1,9}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?)?")
_COMMENT = re.compile(r"[ \t]*<!--.*?-->")
_BLOCK_START = re.compile(r"#{1,6}(?:\s|$)|[-+*](?:\s|$)|[-*_][-*_ ]+$|>|```|~~~|<|\[[ xX]\]|\[[^\]]*\]:")
_FENCE = re.compile(r"\s*(?:[-*+] )?(`{3,}(?!.*`)|~{3,})")
_UNCLOSED = re.compile(r"(?i)(?<![\\`])(?:(<!--)(?!.*-->)|<private>(?!.*</private>))")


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
    above: tuple[str, ...] = ()
    """The headings that it stands under, but for the file's title."""


def _opaque(lines: Sequence[str]) -> Iterator[range]:
    """The lines of front matter, fences, comments and private blocks. One left open reaches past the end."""

    def until(start: int, closer: str) -> range:
        closing = (at for at in range(start, len(lines)) if re.search(closer, lines[at]))
        return range(start, next(closing, len(lines)) + 2)

    block = until(1, r"^---\s*$") if lines and lines[0].rstrip() == RULE else range(0)
    block = block if block.stop <= len(lines) + 1 else range(0)
    yield block
    for number, line in enumerate(lines, 1):
        if ("<" in line or "```" in line or "~~~" in line) and number not in block:
            if fence := _FENCE.match(line):
                yield (block := until(number, rf"^\s*{fence[1]}{fence[1][0]}*\s*$"))
            elif opener := _UNCLOSED.search(line):
                yield (block := until(number, "-->" if opener[1] else "(?i)</private>"))


def sections(lines: Sequence[str]) -> list[Section]:
    blocks = list(_opaque(lines))
    hidden = {number for block in blocks for number in block}
    # Nothing may go after a fence or comment that never closes.
    last = blocks[-1].start - 1 if len(lines) + 1 in hidden else len(lines)
    found, dated_level = [Section("", 0, 0, last)], 0
    chain: dict[int, str] = {}
    for number, line in enumerate(lines, 1):
        if line[0] not in "#=-" or (line[1:2] == " " and line[0] == "-") or number in hidden:
            continue
        if heading := _HEADING.match(line.rstrip()):
            level, title, top = len(heading[1]), heading[2], number
        elif _UNDERLINE.match(line) and _is_lone_line(lines, number - 1):
            level, title, top = 1 if line[0] == "=" else 2, lines[number - 2].strip(), number - 1
        else:
            continue
        if not dated_level or level <= dated_level:
            dated_level = level if SUMMARY.match(title) or DREAMED.match(title) else 0
        found[-1].end = top - 1
        chain = {depth: text for depth, text in chain.items() if depth < level}
        found.append(Section(title, level, number, last, bool(dated_level), tuple(chain.values())))
        chain |= {level: title} if level > 1 or len(found) > 2 else {}
    return found


def _is_lone_line(lines: Sequence[str], number: int) -> bool:
    is_first = number == 1 or (number > 1 and not lines[number - 2].strip())
    return is_first and lines[number - 1][0].isalnum() and not _ITEM.match(lines[number - 1])


def summary_spans(lines: Sequence[str]) -> dict[str, tuple[int, int]]:
    """The first and last line of each day's summary, with the blank lines below it."""
    spans: dict[str, tuple[int, int]] = {}
    day, level = "", 0
    for section in sections(lines):
        if found := SUMMARY.match(section.title):
            day, level = found[1], section.level
            spans[day] = section.start, section.end
        elif day and section.level > level:
            spans[day] = spans[day][0], section.end
        else:
            day = ""
    for day, (start, end) in spans.items():
        rule = next((number for number in range(start, end + 1) if lines[number - 1].strip() == RULE), end)
        spans[day] = start, next((number for number in range(rule, end) if lines[number].strip()), end)
    return spans


def as_text(text: str) -> str:
    """One line that Markdown reads as nothing but the text of an entry."""
    line = re.sub(rf"(?i)<(?=!--|/?(?:private|{OWN_TAG}))", r"\\<", one_line(text))
    return "\\" + line if _BLOCK_START.match(line) else re.sub(r"^(\d{1,9})([.)](?:\s|$))", r"\1\\\2", line)


def add_entry(document: Document, section: Section, text: str) -> None:
    end, mark = _open_end(document.lines, section)
    insert_block(document, end, [f"{mark or '-'} {as_text(text)}"], section.title, tight=bool(mark))


def add_block(document: Document, section: Section, block: Sequence[str]) -> None:
    insert_block(document, _open_end(document.lines, section)[0], block, section.title)


def _open_end(lines: Sequence[str], section: Section) -> tuple[int, str]:
    """The section's last line above any lead-in, whose meaning an entry would take on, and its list mark."""
    own = lines[section.start : section.end]
    hidden = (
        {number for block in _opaque(own) for number in block}
        if (own and own[0].strip() != RULE) or not section.start
        else ()
    )
    end, mark = 0, ""
    for number, line in enumerate(own, 1):
        if number in hidden:
            end, mark = number, mark if line[0] in " \t" else ""
        elif bullet := _BULLET.match(line):
            end, mark = number, bullet[1]
        elif line.strip() and line.strip() != RULE:
            if _leads_in(line, is_wrapped=bool(mark) and end == number - 1):
                break
            end, mark = number, mark if line[0] in " \t" else ""
    return section.start + end, mark


def _leads_in(line: str, is_wrapped: bool) -> bool:
    text = line.rstrip()
    if text[0] in " \t|>" or text.startswith("<!--") or _ITEM.match(text):
        return False
    is_sentence = text.rstrip("*_)").endswith((".", "!", "?", "。", "！", "？")) or (
        is_wrapped and text[-1] not in ":："
    )
    return not is_sentence or "**" in text[:6] or negates(text)


def insert_block(
    document: Document, after: int, block: Sequence[str], heading: str = "", tight: bool = False
) -> None:
    """Below line `after`, with blank lines where needed. They are edits of their own, for undo."""
    lines = document.lines
    above = lines[after - 1].strip() if after else ""
    if above and not tight and not (_HEADING.match(above) and block[0][0] != "#"):
        document.replace(after + 1, 0, [""], heading)
        after += 1
    if after < len(lines) and lines[after].strip() and not (tight and _BULLET.match(lines[after])):
        document.replace(after + 1, 0, [""], heading)
    document.replace(after + 1, 0, block, heading)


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
    """An entry's lines with new text, keeping its indent, list mark and comments."""
    prefix = _ITEM_PREFIX.match(lines[0])
    comments = "".join(
        comment for line in lines for comment in _COMMENT.findall(line) if comment.strip() not in text
    )
    return f"{prefix[0] if prefix else ''}{as_text(text)}{comments}"


def remove_entry(document: Document, start: int, count: int, heading: str) -> None:
    lines = document.lines
    kept = (
        [rewritten([_COMMENT.sub("", lines[start - 1])], PLACEHOLDER)]
        if document.has_children(start, count)
        else []
    )
    while start > 1 and lines[start - 2].startswith("<!-- openclaw-memory-"):
        start, count = start - 1, count + 1
    document.replace(start, count, kept, heading)
