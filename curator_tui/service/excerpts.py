"""A card's evidence among the lines around it."""

from collections.abc import Sequence

from curator_tui.records import Evidence
from curator_tui.service.library import Library
from curator_tui.views import Excerpt

MOST_SHOWN = 6
AROUND = 2


def excerpts(library: Library, evidence: Sequence[Evidence]) -> tuple[Excerpt, ...]:
    """Only the first has its neighbours."""
    return tuple(
        (at == 0 and _among_neighbours(library, piece)) or _alone(piece)
        for at, piece in enumerate(evidence[:MOST_SHOWN])
    )


def _alone(piece: Evidence) -> Excerpt:
    lines = tuple(piece.quote.split("\n"))
    return Excerpt(piece.path, piece.heading, piece.start, lines, piece.start, piece.start + len(lines) - 1)


def _among_neighbours(library: Library, piece: Evidence) -> Excerpt | None:
    """From passages, not from the file: they are redacted, and hold nothing private or forgotten."""
    if piece.path not in library.files or piece.path in library.core.desk.memory_files:
        return None
    lines = {
        number: line
        for passage in library.passages(piece.path)
        if passage.kind != "heading" and piece.heading in (passage.headings[-1:] or ("",))
        for number, line in enumerate((passage.quote or passage.text).split("\n"), passage.start)
        if piece.start - AROUND <= number <= piece.end + AROUND
    }
    if piece.quote.split("\n")[0].strip() not in lines.get(piece.start, "\0"):
        return None
    shown = tuple(lines.get(number, "") for number in range(min(lines), max(lines) + 1))
    return Excerpt(piece.path, piece.heading, min(lines), shown, piece.start, piece.end)
