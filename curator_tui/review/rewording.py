"""Puts new words in an entry's place, and keeps all else that the entry said."""

import re
from itertools import pairwise, zip_longest

from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.records import Memory
from curator_tui.review import placing
from curator_tui.review.draft import Draft
from curator_tui.sources.markdown import parse_memory
from curator_tui.text import REDACTED, sentences, words
from curator_tui.workspace import budget
from curator_tui.workspace.document import Document
from curator_tui.workspace.outline import (
    Section,
    add_entry,
    as_text,
    insert_block,
    remove_entry,
    rewritten,
    sections,
)

CORRECTIONS = "Corrections"
NEAR_THE_TOP = 20
_END_MARKS = ".!?。！？"
_VALUE = re.compile(r"[^\s,;]*\d[^\s,;]*(?<![.。])")


def corrected(document: Document, start: int, old: str, new: str) -> str:
    """Of an entry that says several things, only the sentence or cell concerned is replaced."""
    if cells := _cells(old, _header(document, start)):
        return _corrected_row(cells, new)
    parts = sentences(old)
    if len(parts) < 2 or len(sentences(new)) > 1:
        return new
    outdated = max(parts, key=lambda part: _likeness(part, new))
    mark = outdated[-1] if outdated[-1] in _END_MARKS else ""
    return old.replace(outdated, new.rstrip(_END_MARKS) + mark, 1)


def _likeness(first: str, second: str) -> int:
    """The words next to a number say best which number is meant."""
    one, other = (["#" if word.isdigit() else word for word in words(text)] for text in (first, second))
    pairs = set(pairwise(one)) & set(pairwise(other))
    return len(set(one) & set(other)) + sum(3 if "#" in pair else 1 for pair in pairs)


def _header(document: Document, row: int) -> list[str]:
    """Empty unless the line is a table's row."""
    table = _table_of(document, row)
    return [cell.strip(" *`") for cell in table[0].strip().strip("|").split("|")] if table else []


def _table_of(document: Document, row: int) -> list[str]:
    """From its header down to this row."""
    top = row
    while top and document.lines[top - 1].lstrip().startswith("|"):
        top -= 1
    return document.lines[top:row]


def _cells(text: str, header: list[str]) -> dict[str, str]:
    """From a row's own form, `header: cell; …`; empty for any other text."""
    names = "|".join(map(re.escape, filter(None, header)))
    lead, *parts = re.split(rf"(?i)(?:^|; )[*`]*({names})[*`]*: ", text) if names else [text]
    given = {name.casefold(): value for name, value in zip(parts[::2], parts[1::2], strict=True)}
    return {} if lead else {name: given[name.casefold()] for name in header if name.casefold() in given}


def _corrected_row(cells: dict[str, str], new: str) -> str:
    said, values = set(words(new)), [v for v in _VALUE.findall(new) if v not in " ".join(cells.values())]
    unsaid = [name for name, cell in cells.items() if not said.issuperset(words(cell))]
    named = [name for name in unsaid if said.intersection(words(name))]
    outdated = named or [name for name in unsaid if values and _VALUE.search(cells[name])]
    if len(outdated) != 1:
        return new
    cell = cells[outdated[0]]
    is_one_value = len(values) == len(_VALUE.findall(cell)) == 1
    changed = cells | {outdated[0]: _VALUE.sub(lambda _: values[0], cell) if is_one_value else new}
    return "; ".join(f"{name}: {value}" for name, value in changed.items() if value)


def rewrite(draft: Draft, memory: Memory, document: Document, start: int, count: int) -> Memory:
    lines = document.lines[start - 1 : start - 1 + count]
    if memory.text.count(REDACTED) > "".join(lines).count(REDACTED):
        raise CuratorError(f"The text holds {REDACTED}, which is never written over a line. Edit it first.")
    if lines[0].lstrip().startswith(("```", "~~~")):
        raise CuratorError(f"{document.path}:{start} is a code block. Edit it there.")
    is_main = document.path == draft.desk.memory_path
    if is_main and start > budget.lines_surely_loaded(placing.gauge(draft), document.lines):
        moved = replace(memory, text=memory.standalone, heading=CORRECTIONS, context="")
        remove_entry(document, start, count, memory.heading)
        add_entry(document, _corrections(document), moved.text)
        draft.notice = (
            f"That part of {document.path} may be cut by the host, so the correction moves to the top."
        )
        return moved
    if not (header := _header(document, start)):
        document.replace(start, count, [rewritten(lines, memory.text)], memory.heading)
    elif cells := _cells(memory.text, header):
        stood = (cell.strip() for cell in re.split(r"(?<!\\)\|", lines[0].strip().strip("|")))
        row = [
            as_text(cells[name]).replace("|", "\\|") if name in cells else cell
            for name, cell in zip_longest(header, stood, fillvalue="")
        ]
        document.replace(start, 1, [f"| {' | '.join(row)} |"], memory.heading)
        return replace(memory, text=parse_memory("".join(_table_of(document, start)), document.path)[-1].text)
    else:
        _row_to_bullet(document, start, memory)
    return memory


def _corrections(document: Document) -> Section:
    outline = sections(document.lines)
    if not any(section.title == CORRECTIONS for section in outline[:3]):
        titled = len(outline) > 1 and outline[1].level == 1 and outline[1].start < NEAR_THE_TOP
        intro = outline[1] if titled else outline[0]
        after = intro.end if intro.end < NEAR_THE_TOP else intro.start
        insert_block(document, after, [f"## {CORRECTIONS}"], CORRECTIONS)
    return next(section for section in sections(document.lines) if section.title == CORRECTIONS)


def _row_to_bullet(document: Document, row: int, memory: Memory) -> None:
    document.replace(row, 1, [], memory.heading)
    bottom = row - 1
    while bottom < len(document.lines) and document.lines[bottom].lstrip().startswith("|"):
        bottom += 1
    insert_block(document, bottom, [f"- {as_text(memory.text)}"], memory.heading)
