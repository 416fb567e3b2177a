"""The order of pending cards and today's batch. Every list and count comes from here."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import islice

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


def _tier(card: Card, today: str) -> int:
    """Scores lie between 0 and 1, so this decides before they do."""
    if card.later_until > today:
        return -4
    if _is_urgent(card):
        return 4 if card.source == "agent" else 2
    return -2 if _is_bulk(card) else 0


def ranked(cards: Mapping[str, Card], today: str, earlier: Sequence[Card] = ()) -> list[Card]:
    """Everything pending, best first. A statement comes after the card that contradicts it.

    `earlier` is today's last result. After most verdicts it only needs thinning out.
    """
    pending = [card for card in cards.values() if card.status == "pending"]
    if len(kept := [card for card in earlier if cards.get(card.id) is card]) == len(pending):
        return kept
    rank = {
        c.id: c.score + _tier(c, today) for c in pending if c.later_until or c.cleanup or c.source == "import"
    }
    for card in pending:
        if card.old and (old := cards.get(card.old.id)):
            rank[old.id] = min(rank.get(old.id, old.score), rank.get(card.id, card.score) - 1e-6)
    return sorted(pending, key=lambda card: (-rank.get(card.id, card.score), card.id))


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

    def due(cards: Iterable[Card]) -> Iterator[Card]:
        return (c for c in cards if c.later_until <= today and c.kind not in OWN_SCREEN and not _is_bulk(c))

    yesterday = days_before(today, 1)
    first = {
        c.id
        for c in islice(due(c for c in backlog if c.date >= yesterday or (c.cleanup and _is_urgent(c))), cap)
    }
    decided = sum(len(v.cards) for v in verdicts if v.time >= today and not (v.undone or v.automatic))
    rest = islice(due(card for card in backlog if card.id not in first), max(0, cap - decided - len(first)))
    chosen = first.union(card.id for card in rest)
    return list(islice((card for card in backlog if card.id in chosen), len(chosen)))
