"""What the owner has been shown: a card keeps its id, and a verdict holds until things have changed."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from curator_tui.records import Card
from curator_tui.text import fingerprint


def clearly_more(now: int, then: int) -> bool:
    """Doubled while small, grown by half when large."""
    return now - then >= max(1, min(then, max(3, then / 2)))


def sightings_of(card: Card) -> set[tuple[str, str]]:
    """By day and words, since notes get moved and lines shift."""
    return {(seen.date, fingerprint(seen.quote)) for seen in card.evidence}


def decided(cards: Iterable[Card]) -> list[Card]:
    return [card for card in cards if card.status in ("accepted", "rejected")]


def succeeding(card: Card, earlier: Sequence[Card], taken: set[str]) -> Card:
    """The card under the id of its pending forerunner, or else under one that is not yet in `taken`."""
    pending = next((one for one in earlier if one.status == "pending" and one.id not in taken), None)
    identity = pending.id if pending else card.id
    while identity in taken:
        identity = fingerprint(f"after {identity}")
    taken.add(identity)
    return replace(card, id=identity)
