"""Where and when statements were made."""

from curator_tui.pipeline.relating.neighbours import Stored
from curator_tui.records import Card, Evidence, Memory, Reference
from curator_tui.text import normalise

MOST_EVIDENCE = 20


def is_told(card: Card) -> bool:
    """Given to `remember` just now, rather than found in a file."""
    return card.source in ("owner", "agent")


def is_older(first: Stored, second: Stored) -> bool:
    """By the last time each was said: the date, then the order of lines in one file. No date is oldest."""
    (day, path, line), (other_day, other_path, other_line) = _last_said(first), _last_said(second)
    return day < other_day if day != other_day else path == other_path and line < other_line


def _last_said(statement: Stored) -> tuple[str, str, int]:
    said = [(piece.date or statement.date, piece.path, piece.start) for piece in statement.evidence]
    return max([(statement.date, "", 0), *said])


def same_section(first: Stored, second: Stored) -> bool:
    sections = {(piece.path, piece.heading, piece.date) for piece in first.evidence}
    return any((piece.path, piece.heading, piece.date) in sections for piece in second.evidence)


def merged(held: tuple[Evidence, ...], new: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
    """The card's own source stays first. A line that moved, or was flushed again that day, counts once."""
    pieces = tuple({(piece.date, normalise(piece.quote)): piece for piece in (*held, *new)}.values())
    return pieces[:1] + pieces[1:][1 - MOST_EVIDENCE :]


def reference(statement: Stored, strength: float = 1.0) -> Reference:
    evidence = statement.evidence
    if isinstance(statement, Memory) and statement.path and statement.start:
        heading = statement.context.rpartition(" › ")[2]
        end = statement.end or statement.start
        evidence = (Evidence(statement.path, statement.start, end, statement.text, heading, statement.date),)
    return Reference(statement.id, statement.text, evidence, statement.date, strength)
