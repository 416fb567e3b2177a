"""How hard to look at a pair, and how sure to be of a verdict.

Somebody chose to hand in what is told. Among thousands of lines from notes, most near pairs are innocent.
"""

import re
from math import inf

from curator_tui.pipeline.relating.claims import claim
from curator_tui.pipeline.relating.evidence import is_told, same_section
from curator_tui.pipeline.relating.judge import tells_of_change
from curator_tui.pipeline.relating.neighbours import Stored
from curator_tui.records import Card, Memory

TOLD_CONFLICT = 0.4
_SAME_SUBJECT = 0.3
_OPEN_QUESTION = re.compile(r"(?i)\b(?:whether|find out|todo|tbd)\b|要不要|是否|待定|[?？]$")


def for_reading(card: Card) -> tuple[float, int]:
    """The least promise at which the pair model reads a pair, and the most pairs that it reads."""
    return (0.005, 3) if is_told(card) else (0.2, 2)


def hunch(older: Stored, newer: Stored, strength: float) -> float:
    """What to add to the quick head's chance to get a pair's promise."""
    if isinstance(newer, Card) and is_told(newer):
        return 0
    sides_that_matter = _matters(older) + _matters(newer)
    if sides_that_matter and tells_of_change(newer):
        # A change is seldom told in the old words, which are all that the quick head goes by.
        return sides_that_matter * (0.05 + 0.2 * strength)
    return -0.3 if sides_that_matter else -0.55


def for_conflict(older: Stored, newer: Stored, strength: float) -> float:
    """The chance of conflict that makes a card."""
    if strength < _SAME_SUBJECT and not tells_of_change(newer):
        return 0.95
    if isinstance(newer, Card) and is_told(newer):
        return TOLD_CONFLICT
    if isinstance(older, Card) and _OPEN_QUESTION.search(older.text):
        return inf  # Its answer replaces nothing.
    if tells_of_change(newer):
        return 0.55 if _matters(older) or _matters(newer) else 0.95
    if isinstance(older, Card) and same_section(older, newer):
        return inf  # Items of one list are alike on purpose.
    return 0.85 if _matters(older) or _matters(newer) else 0.95


def may_hide(card: Card, other: Stored, chance: float, strength: float) -> bool:
    """Whoever tells something hears that it is a repeat. A line from a note would vanish unseen."""
    if is_told(card):
        return True
    if isinstance(other, Card) and same_section(card, other):
        # Siblings share their heading, which makes them look more alike than they are.
        own = claim(card.text).units
        if len(own & claim(other.text).units) < 0.8 * len(own):
            return False
    return strength >= (0.55 if chance >= 0.85 else 0.85)


def _matters(statement: Stored) -> bool:
    return isinstance(statement, Memory) or statement.prior >= 0.5
