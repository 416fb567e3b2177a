"""The order of pending cards and today's batch. Every list and count comes from here."""

from collections.abc import Collection, Mapping
from datetime import date, timedelta

from msgspec.structs import replace

from curator_tui.pipeline.relating.evidence import reference
from curator_tui.records import Card, Memory, Verdict

OWN_SCREEN = ("pattern", "skill")
_URGENT = ("update", "forget", "restore", "credential")


def days_before(day: str, days: int) -> str:
    return (date.fromisoformat(day) - timedelta(days=days)).isoformat()


def _is_urgent(card: Card) -> bool:
    return bool(card.cleanup and card.cleanup.action in _URGENT)


def _is_bulk(card: Card) -> bool:
    return card.source == "import" and card.kind != "cleanup"


def ranked(cards: Mapping[str, Card], today: str) -> list[Card]:
    """Everything pending, best first. A statement comes after the card that contradicts it."""
    pending = [card for card in cards.values() if card.status == "pending"]
    ceiling = {card.old.id: card.score - 1e-6 for card in pending if card.old}

    def order(card: Card) -> tuple[bool, bool, bool, bool, float, str]:
        score = min(card.score, ceiling.get(card.id, card.score))
        asked = card.source == "agent" and _is_urgent(card)
        return card.later_until > today, not asked, not _is_urgent(card), _is_bulk(card), -score, card.id

    return sorted(pending, key=order)


def as_it_stands(card: Card, memories: Mapping[str, Memory], cards: Mapping[str, Card]) -> Card:
    """With the memories that it names as they are now. Nothing is stored, so an undo brings it all back."""
    if not (card.old or card.links):
        return card
    held = ((memories.get(link.id), link.strength) for link in card.links)
    card = replace(card, links=tuple(reference(m, strength) for m, strength in held if m and m.is_held))
    if not card.old:
        return card
    old = memories.get(card.old.id)
    while old and old.superseded_by:
        old = memories.get(old.superseded_by)
    if old and old.is_held:
        return replace(card, old=reference(old))
    if (earlier := cards.get(card.old.id)) and earlier.status == "pending":
        return replace(card, old=reference(earlier))
    return replace(card, kind="fact", old=None, reason="What it differed from is no longer in memory")


def batch(backlog: list[Card], verdicts: Collection[Verdict], today: str, cap: int) -> list[Card]:
    """What is urgent or new, then as much of the backlog as today's verdicts leave room for."""
    due = [c for c in backlog if c.later_until <= today and c.kind not in OWN_SCREEN and not _is_bulk(c)]
    yesterday = days_before(today, 1)
    first = [c for c in due if _is_urgent(c) or c.date >= yesterday][:cap]
    decided = sum(len(v.cards) for v in verdicts if v.time >= today and not (v.undone or v.automatic))
    chosen = {card.id for card in first}
    rest = [card.id for card in due if card.id not in chosen]
    chosen.update(rest[: max(0, cap - decided - len(first))])
    return [card for card in due if card.id in chosen]
