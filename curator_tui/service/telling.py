"""A statement that the owner or an agent hands in."""

from collections.abc import Sequence

from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.pipeline.facts import describe
from curator_tui.records import Card, Category, Source
from curator_tui.review import facts, forgetting, journal, verdicts
from curator_tui.review.desk import Desk
from curator_tui.service.parts import Parts
from curator_tui.service.tray import Changes, changes_of
from curator_tui.text import one_line, shorten
from curator_tui.views import Choice, Remembered
from curator_tui.workspace.echoes import in_prose

PRIOR = {"owner": 0.95, "agent": 0.8}
MOST_TAGS, LONGEST_TAG = 20, 60


def told_card(
    desk: Desk,
    source: Source,
    text: str,
    category: Category | None,
    importance: int | None,
    tags: Sequence[str],
    branch: str,
) -> Card:
    text = facts.checked(text)
    facts.refuse_credentials("\n".join((*tags, branch)))
    if importance is not None and not 1 <= importance <= 5:
        raise CuratorError("Importance is a number from 1 to 5.")
    card = describe(text)
    given = (shorten(one_line(tag).lstrip("#"), LONGEST_TAG) for tag in tags[:MOST_TAGS])
    return replace(
        card,
        text=text,
        category=category or card.category,
        importance=importance or max(card.importance, 4 if category == "rule" else 1),
        tags=tuple(dict.fromkeys(filter(None, given))) or card.tags,
        branch=one_line(branch),
        date=desk.settings.today(),
        source=source,
        confidence=PRIOR[source],
        prior=PRIOR[source],
        score=PRIOR[source],
        reason="You asked for this to be remembered" if source == "owner" else "An agent proposed this",
    )


def tell(parts: Parts, card: Card, accept: bool) -> Remembered:
    desk, tray = parts.core.desk, parts.tray
    if done := journal.given(desk):
        return Remembered(done.memories[0], "accepted")
    parts.wait_for_first_look()
    parts.follow()
    if accept:
        if desk.declined.has("forgotten", card.text):
            forgetting.readmit(desk, card.text)
    elif in_prose(desk.declined, card.text):
        raise CuratorError("That text was forgotten. Only the owner's `remember --accept` brings it back.")
    elif tray.is_declined(card):
        return Remembered(card.id, "duplicate")
    with parts.core.turn:
        # The owner may change their mind about what they rejected.
        overruled: Changes = {
            id: None for id, old in tray.cards.items() if accept and old.status == "rejected"
        }
        (outcome,) = tray.judge([card], overruled)
        tray.put(changes_of([outcome]))
        staged = tray.cards.get(outcome.id)
        if not (accept and staged and staged.status == "pending" and outcome.status != "contradiction"):
            return Remembered(outcome.id, "duplicate" if outcome.status == "dropped" else outcome.status)
        # A card that says the same is accepted, in the owner's words and with its evidence.
        wording = {
            name: getattr(card, name) for name in ("text", "category", "importance", "tags", "entities")
        }
        with desk.store.lock:
            cards = [replace(verdicts.pending(desk, [staged.id])[0], **wording)]
            verdict = journal.new_verdict(desk, "accept", card.text, [staged.id])
            decision = journal.commit(desk, verdict, lambda draft: verdicts.accept(draft, cards, Choice()))
    return Remembered(decision.memories[0], "accepted")
