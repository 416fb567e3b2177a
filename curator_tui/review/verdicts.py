"""Plans for the three verdicts on a card."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.records import Card, CardKind, Statement
from curator_tui.review import documents, facts, tidying
from curator_tui.review.desk import Desk, find
from curator_tui.review.draft import Draft
from curator_tui.review.entries import RETURNED
from curator_tui.views import Choice
from curator_tui.workspace.declined import in_context


def pending(desk: Desk, ids: Sequence[str]) -> list[Card]:
    if not ids:
        raise CuratorError("Name at least one card.")
    cards = {card.id: card for card in (find(desk.store.cards, id, "card") for id in ids)}
    for card in cards.values():
        if card.status != "pending":
            why = "no longer applies" if card.status == "retired" else f"has been {card.status} already"
            raise CuratorError(f"Card {card.id} {why}.")
    return list(cards.values())


def _members(draft: Draft, card: Card) -> list[Card]:
    """The cards that an import card stands for."""
    ids = card.cleanup.targets if card.cleanup and card.cleanup.action == "import" else ()
    found = (draft.records.cards.get(id) or draft.desk.store.cards.get(id) for id in ids)
    return [member for member in found if member and member.status == "pending" and member.kind == "fact"]


def _accept_cleanup(draft: Draft, card: Card, choice: Choice) -> None:
    if card.cleanup and card.cleanup.action == "import":
        accept(draft, _members(draft, card), Choice(path=choice.path, heading=choice.heading))
    elif card.cleanup:
        tidying.accept_cleanup(draft, card, card.cleanup, choice)


PLANS: dict[CardKind, Callable[[Draft, Card, Choice], None]] = {
    "fact": facts.accept_fact,
    "contradiction": facts.accept_contradiction,
    "link": facts.accept_link,
    "summary": documents.accept_summary,
    "pattern": documents.accept_pattern,
    "skill": documents.accept_skill,
    "cleanup": _accept_cleanup,
}


def accept(draft: Draft, cards: Sequence[Card], choice: Choice) -> None:
    if len(cards) > 1 and choice.text is not None:
        raise CuratorError("Edited text belongs to one card. Accept the others separately.")
    if len(cards) > 1 and any(_is_permanent(draft, card) for card in cards):
        raise CuratorError(
            "Forgetting and removing a credential cannot be undone, so accept that card alone."
        )
    facts.refuse_credentials(f"{choice.path or ''}\n{choice.heading or ''}")
    # Contradictions first: each retires its older side, which may be among the cards.
    for card in sorted(cards, key=lambda card: (card.kind != "contradiction", card.date)):
        if card.id not in draft.records.cards:
            accepted = replace(_edited(card, choice.text), status="accepted")
            draft.put(accepted)
            PLANS[card.kind](draft, accepted, choice)


def _is_permanent(draft: Draft, card: Card) -> bool:
    if not card.cleanup:
        return False
    first = draft.memory(next(iter(card.cleanup.targets), ""))
    return card.cleanup.action in ("forget", "credential") or bool(first and first.text == RETURNED)


def _edited(card: Card, text: str | None) -> Card:
    if text is None or text == card.text:
        return card
    if card.kind not in ("skill", "summary"):
        return replace(card, text=facts.checked(text), edited=True)
    facts.refuse_credentials(text)
    if not text.strip():
        raise CuratorError("The text is empty.")
    if card.skill:
        return replace(card, skill=replace(card.skill, body=text), edited=True)
    return replace(card, text=text, edited=True)


def rejection_keys(card: Card) -> list[str]:
    """What recognises the card again once the database is gone."""
    return _said(card) if card.kind in ("fact", "contradiction") else [card.id]


def _said(statement: Statement) -> list[str]:
    return [statement.text, *(in_context(piece.heading, piece.quote) for piece in statement.evidence)]


def reject(draft: Draft, cards: Sequence[Card]) -> None:
    everything = [*cards, *(member for card in cards for member in _members(draft, card))]
    keys = [key for card in everything for key in rejection_keys(card)]
    for card in everything:
        if card.cleanup and card.cleanup.action == "restore":
            # What is let go must not come back from its note.
            keys += [
                key for gone in filter(None, map(draft.memory, card.cleanup.targets)) for key in _said(gone)
            ]
        draft.put(replace(card, status="rejected"))
        if card.cleanup:
            tidying.reject_cleanup(draft, card.cleanup)
    draft.document(paths.DECLINED).append(draft.desk.declined.lines_for("rejected", keys))


def later(draft: Draft, cards: Sequence[Card]) -> None:
    tomorrow = (date.fromisoformat(draft.today) + timedelta(days=1)).isoformat()
    draft.put(*(replace(card, later_until=tomorrow) for card in cards))
