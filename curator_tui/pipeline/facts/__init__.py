"""Passages in, fact cards out. Pure logic over records."""

from collections.abc import Sequence

from curator_tui.inference.contract import Models
from curator_tui.pipeline.facts.description import describe
from curator_tui.pipeline.facts.learning import rerank
from curator_tui.pipeline.facts.notes import from_notes
from curator_tui.pipeline.facts.turns import from_turns
from curator_tui.records import Card, Passage

__all__ = ["WORTHY", "describe", "propose", "rerank"]

WORTHY = 0.15
"""A candidate with a lower prior is not staged."""


def propose(passages: Sequence[Passage], models: Models) -> list[Card]:
    """Every plausible candidate in one file or one reading of a transcript, each id once, in order."""
    cards: dict[str, Card] = {}
    for card in (*from_notes(passages, models), *from_turns(passages)):
        cards.setdefault(card.id, card)
    return sorted(cards.values(), key=lambda card: card.evidence[0].start)
