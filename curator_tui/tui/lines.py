"""Styled lines and their layout. All text reaches the screen through here, and none of it is markup."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from curator_tui.text import CJK, printable
from curator_tui.tui.themes import Inks

# A line may break between any two CJK characters, but not before closing punctuation.
_PIECE = re.compile(rf"\n| +|[{CJK}][，。、；：！？）」』]*|[^ \n{CJK}]+")
_INLINE = re.compile(r"(`[^`\n]+`|\*\*[^*\n]+\*\*)")
_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+(?:[.:,]\d+)*|\s+|.")
LONGEST_COMPARED = 600


class Span(NamedTuple):
    text: str
    role: str = ""
    action: str = ""
    """What a click on it does."""


class Line(NamedTuple):
    spans: Sequence[Span] = ()
    gutter: Sequence[Span] = ()
    """In front of the text, which hangs beside it when it wraps."""
    right: Sequence[Span] = ()
    """At the right edge. Such a line is cut, not wrapped."""
    tint: str = ""
    wrap: bool = True
    fill: str = " "
    action: str = ""


BLANK = Line()


def say(text: str, role: str = "") -> Line:
    return Line([Span(text, role)])


def cells(spans: Iterable[Span]) -> int:
    return sum(cell_len(span.text) for span in spans)


def _clean(spans: Iterable[Span], newline: str) -> list[Span]:
    return [
        span._replace(text=newline.join(printable(span.text).replace("\t", "  ").splitlines()))
        for span in spans
    ]


def cut(spans: list[Span], room: int) -> list[Span]:
    if cells(spans) <= room:
        return spans
    match = next((index for index, span in enumerate(spans) if span.role == "match"), 0)
    if match and cells(spans[: match + 1]) >= room:
        lead = spans[match - 1]
        spans = [lead._replace(text="…" + lead.text[-max(room // 5, 1) :]), *spans[match:]]
    kept: list[Span] = []
    for span in spans:
        if cell_len(span.text) >= room:
            return [*kept, span._replace(text=set_cell_size(span.text, room - 1).rstrip() + "…")]
        kept.append(span)
        room -= cell_len(span.text)
    return kept


def _wrap(spans: list[Span], room: int) -> Iterator[list[Span]]:
    row: list[Span] = []
    used = 0
    for span in spans:
        for found in _PIECE.finditer(span.text):
            word = found.group()
            for piece in chop_cells(word, room) if cell_len(word) > room else [word]:
                size = cell_len(piece)
                if piece == "\n" or (row and used + size > room):
                    yield row
                    row, used = [], 0
                    if piece.isspace():
                        continue
                if row and row[-1].role == span.role:
                    piece = row.pop().text + piece
                row.append(Span(piece, span.role))
                used += size
    yield row


def lay_out(line: Line, width: int) -> Iterator[list[Span]]:
    """The rows that a line takes, each filled to `width`."""
    gutter, right = _clean(line.gutter, " "), _clean(line.right, " ")
    room = max(width - cells(gutter) - cells(right), 2)
    wraps = line.wrap and not right
    spans = _clean(line.spans, "\n" if wraps else " ")
    for row in _wrap(spans, room) if wraps else [cut(spans, room)]:
        yield [*gutter, *row, Span(line.fill * (room - cells(row)), "faint"), *right]
        gutter = [span._replace(text=re.sub("[^▎]", " ", span.text)) for span in gutter]


def paint(line: Line, width: int, inks: Inks, base: Style) -> Iterator[Strip]:
    base += inks[line.tint]
    for row in lay_out(line, width):
        segments = [Segment(span.text, base + inks[span.role]) for span in row if span.text]
        yield Strip(segments).adjust_cell_length(width, base)


def inline(text: str, role: str = "") -> list[Span]:
    """Every character as it was written, with code and bold words set off."""
    spans = []
    for index, piece in enumerate(_INLINE.split(text)):
        if index % 2 == 0:
            spans.append(Span(piece, role))
        elif piece.startswith("`"):
            spans.append(Span(piece, role if "muted" in role else f"{role} secondary"))
        else:
            spans += [Span("**", "faint"), Span(piece[2:-2], f"{role} bold"), Span("**", "faint")]
    return spans


def compared(old: str, new: str, roles: tuple[str, str]) -> tuple[list[Span], list[Span]]:
    """Both texts with the words that differ set off, unless most of them do."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    if len(old) + len(new) > 2 * LONGEST_COMPARED or matcher.ratio() < 0.55:
        return [Span(old, roles[0])], [Span(new, roles[1])]
    sides: tuple[list[Span], list[Span]] = [], []
    for tag, i, j, k, m in matcher.get_opcodes():
        for side, role, mark, tokens in zip(
            sides, roles, ("cut", "new"), (before[i:j], after[k:m]), strict=True
        ):
            lead, words, tail = (text := "".join(tokens)).partition(text.strip() or " ")
            side += [
                Span(lead, role),
                Span(words, role if tag == "equal" else f"{role} {mark}"),
                Span(tail, role),
            ]
    return sides


def highlighted(text: str, matches: Iterable[str], role: str = "") -> list[Span]:
    pattern = "|".join(map(re.escape, sorted(filter(None, matches), key=len, reverse=True)))
    pieces = re.split(f"({pattern})", text, flags=re.IGNORECASE) if pattern else [text]
    if len(pieces) == 1:
        return inline(text, role)
    return [Span(piece, "match" if index % 2 else role) for index, piece in enumerate(pieces)]
