"""The stores of the tools that we replace. Each module's `read(source)` yields `Record`s, and only reads."""

from importlib import import_module
from pathlib import Path

from msgspec import Struct, structs

from curator_tui.errors import CuratorError
from curator_tui.records import Card

KINDS = ("memory-pipeline", "pi", "git-notes", "baidu")


class Stored(Struct):
    cards: list[Card]
    skipped: list[str]


def read_store(kind: str, source: Path) -> Stored:
    """`source` is the store's file, or its folder or repository. Repeats within it become one card."""
    if kind not in KINDS:
        raise CuratorError(f"{kind!r} is not one of {', '.join(KINDS)}")
    if not source.exists():
        raise CuratorError(f"{source} does not exist")
    cards: dict[str, Card] = {}
    skipped: list[str] = []
    for record in import_module(f"{__name__}.{kind.replace('-', '_')}").read(source.resolve()):
        card, unread = record.card(kind)
        if unread:
            skipped.append(unread)
        if card:
            cards[card.id] = _merged(cards[card.id], card) if card.id in cards else card
    if not cards:
        cause = f" ({skipped[0]})" if skipped else ""
        raise CuratorError(f"{source} holds no {kind} memories{cause}")
    return Stored(list(cards.values()), skipped)


def _merged(first: Card, repeat: Card) -> Card:
    return structs.replace(
        first,
        importance=max(first.importance, repeat.importance),
        tags=tuple(dict.fromkeys(first.tags + repeat.tags)),
        evidence=(first.evidence + repeat.evidence)[:10],
        date=first.date or repeat.date,
        branch=first.branch if first.branch == repeat.branch else "",
    )
