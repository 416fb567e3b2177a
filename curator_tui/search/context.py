"""Hits as a block for a prompt."""

import re
from collections.abc import Sequence

from curator_tui.text import OWN_TAG, one_line, shorten
from curator_tui.views import Hit

NOTHING = "Nothing relevant is in memory."
MARKS = {"memory": "memory", "note": "note, unreviewed", "pending": "pending, unapproved"}
SHORTEST_TEXT = 60
LONGEST_CONTEXT = 80
_OWN_TAG = re.compile(rf"<(?=\s*/?\s*{OWN_TAG})", re.IGNORECASE)


def _inert(text: str) -> str:
    return _OWN_TAG.sub("&lt;", one_line(text))


def _source(hit: Hit) -> str:
    lines = f"{hit.start}-{hit.end}" if hit.end != hit.start else hit.start
    place = f"{hit.path}:{lines}" if hit.path and hit.start else hit.path or hit.id
    return _inert(f"{place}, {hit.date}" if hit.date not in place else place)


def _text(hit: Hit) -> str:
    context = hit.context.removeprefix(hit.date).removeprefix(" › ")
    return _inert(f"{shorten(context, LONGEST_CONTEXT)}: {hit.text}" if context else hit.text)


def context_block(hits: Sequence[Hit], budget: int) -> str:
    """The best hits that fit in `budget` characters, with their sources; "" if not even one does."""
    opening, closing = f"<{OWN_TAG}>\n", f"</{OWN_TAG}>"
    room = budget - len(opening) - len(closing)
    # One pasted wall of text must not push out every other hit.
    share = max(room // min(len(hits) or 1, 3), 5 * SHORTEST_TEXT)
    lines: list[str] = []
    for hit in hits:
        head, text, tail = f"- [{MARKS[hit.origin]}] ", _text(hit), f" ({_source(hit)})\n"
        space = min(room - len(head) - len(tail), share)
        # Half a sentence can say the opposite of the whole, so only long texts and a lone first are cut.
        if len(text) <= space or space == share or (not lines and space >= SHORTEST_TEXT):
            lines.append(head + shorten(text, space) + tail)
            room -= len(lines[-1])
    if not hits and room > len(NOTHING):
        lines.append(NOTHING + "\n")
    return opening + "".join(lines) + closing if lines else ""
