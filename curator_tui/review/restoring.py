"""Puts vanished entries back in their order, with the lead-ins, parents and tables that they stood in."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from curator_tui.records import Memory
from curator_tui.review import placing
from curator_tui.review.draft import Draft
from curator_tui.text import REDACTED, normalise
from curator_tui.titles import is_file_title
from curator_tui.views import Choice
from curator_tui.workspace.outline import add_block, as_text


def restore(draft: Draft, vanished: Sequence[Memory]) -> None:
    for memory in (memory for memory in vanished if REDACTED in memory.text):
        draft.notice = "An entry that held a credential was never stored whole, so it cannot come back."
        draft.records.memories[memory.id] = None
    whole = sorted(
        (m for m in vanished if REDACTED not in m.text), key=lambda m: (m.path or "", m.start or 0)
    )
    for (path, heading), found in groupby(whole, lambda memory: (memory.path, _title(memory))):
        entries, place = (
            list(found),
            Choice(path=path, heading=heading or None),
        )
        if any(memory.lines for memory in entries):
            add_block(*placing.section_for(draft, entries[0], place), _as_they_stood(entries))
            draft.put(*(replace(memory, status="active", start=None, end=None) for memory in entries))
        else:
            for memory in entries:
                placing.add(draft, memory, place)
        draft.reported += [memory.id for memory in entries]


def _title(memory: Memory) -> str:
    """With the heading above its own, without which "Billing" could be anybody's."""
    parts = memory.context.split(" › ")
    titles = parts[: parts.index(memory.heading) + 1] if memory.heading in parts else [memory.heading]
    return " › ".join(title for title in titles if not is_file_title(title))


def _as_they_stood(entries: Sequence[Memory]) -> list[str]:
    block: list[str] = []
    above: Sequence[str] = ()
    for memory in entries:
        lines = memory.lines or (f"- {as_text(memory.text)}",)
        # What frames both this entry and the one above is there already.
        own = len(lines) - (memory.end or 0) + (memory.start or 0) - 1
        alike = (normalise(a) == normalise(b) for a, b in zip(above, lines[:own], strict=False))
        shared = [*alike, False].index(False)
        kind = _kind(lines[shared])
        if block and not (kind == _kind(block[-1]) != "other" or (shared and kind == "item")):
            block.append("")
        block += lines[shared:]
        above = lines
    return block


def _kind(line: str) -> str:
    first = line.lstrip()[:1]
    return "row" if first == "|" else "item" if first in "-*+•0123456789" and line[:2] != "**" else "other"
