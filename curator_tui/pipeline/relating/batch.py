"""Decides what becomes of each candidate in one batch."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from curator_tui.inference.contract import Vectors
from curator_tui.pipeline.facts import WORTHY
from curator_tui.pipeline.relating import evidence, judge
from curator_tui.pipeline.relating.evidence import is_older, is_told, reference
from curator_tui.pipeline.relating.judge import Verdict
from curator_tui.pipeline.relating.neighbours import Index, Neighbour, Stored
from curator_tui.records import Card, Memory

MOST_LINKS = 3
# The chance of conflict that makes a card. Among thousands of note lines most near pairs are innocent, so
# they need more than a statement that somebody chose to hand in, and a line that the ranker passed over more
# again.
CONFLICT_IN_NOTES = 0.6
CONFLICT_IN_PASSING = 0.75
_DOUBT = 0.3
_RELATED = 0.2


class Outcome(Struct, frozen=True):
    candidate: str
    status: Literal["pending", "duplicate", "contradiction", "dropped"]
    id: str
    """The card or memory that now stands for the candidate."""
    cards: tuple[Card, ...] = ()
    """New or updated cards to store."""
    doubtful: bool = False
    """It may repeat or contradict a neighbour; a provider can take a second look."""


class Judged(NamedTuple):
    other: Stored
    strength: float
    verdict: Verdict


def is_pending(statement: Stored) -> bool:
    return statement.status == "pending"


def is_held(statement: Stored) -> bool:
    return statement.status in ("active", "archived")


def is_linkable(statement: Stored) -> bool:
    return isinstance(statement, Memory) and statement.status == "active" and not statement.promoted


def is_worthy(card: Card) -> bool:
    return card.prior >= WORTHY or is_told(card)


class Batch:
    """`passed` holds lines that the ranker passed over but that speak of a change. Notes come newest first,
    so the value that such a line replaces may only arrive later; it waits in the index as a retired card."""

    def __init__(
        self,
        index: Index,
        candidates: Sequence[Card],
        memories: Mapping[str, Memory],
        passed: dict[str, Card],
        link_threshold: float,
    ) -> None:
        self._index = index
        self._memories = memories
        self._passed = passed
        self._link_threshold = link_threshold
        self._present = {card.id for card in candidates}
        self._quotes = {piece.quote for card in candidates for piece in card.evidence}

    def stage(self, card: Card, vector: Vectors) -> Outcome:
        outcome = self._decide(card, vector)
        for changed in outcome.cards:
            self._passed.pop(changed.id, None)
            if changed.status == "retired":
                self._index.remove(changed.id)
            else:
                self._index.put(changed, vector if changed.id == card.id else self._index.vector(changed.id))
        return outcome

    def _decide(self, card: Card, vector: Vectors) -> Outcome:
        if (known := self._index.get(card.id)) and (outcome := self._repeat(card, known)):
            return outcome
        near = [each for each in self._index.near(card, vector) if self._can_compare(card, each)]
        replaced = [each.statement for each in near if self._replaces(card, each.statement)]
        near = [each for each in near if each.statement not in replaced]
        outcome = self._relate(card, vector, self._judge(card, near))
        retired = (structs.replace(old, status="retired") for old in replaced if isinstance(old, Card))
        return structs.replace(outcome, cards=(*outcome.cards, *retired))

    def _can_compare(self, card: Card, neighbour: Neighbour) -> bool:
        other = neighbour.statement
        if other.id in self._passed and not (is_worthy(card) and is_older(card, other)):
            return False
        return other.branch in ("", card.branch) and neighbour.strength >= _RELATED

    def _replaces(self, card: Card, other: Stored) -> bool:
        return (
            isinstance(other, Card)
            and is_pending(other)
            and not other.edited
            and other.id not in self._present
            and not any(piece.quote in self._quotes for piece in other.evidence)
            and evidence.is_edit_of(card, other)
        )

    def _judge(self, card: Card, near: list[Neighbour]) -> list[Judged]:
        floor = 0.02 if is_told(card) else 0.2 if is_worthy(card) else 0.4
        sides = [
            (card, other, similarity) if self._came_after(other, card) else (other, card, similarity)
            for other, similarity, _ in near
        ]
        verdicts = judge.judge(sides, self._index, floor)
        return [Judged(n.statement, n.strength, verdict) for n, verdict in zip(near, verdicts, strict=True)]

    def _came_after(self, other: Stored, card: Card) -> bool:
        if is_told(card) or (isinstance(other, Memory) and not card.date):
            return False
        return is_older(card, other)

    def _relate(self, card: Card, vector: Vectors, judged: list[Judged]) -> Outcome:
        conflicts = [each for each in judged if self._conflicts(card, each)]
        conflict = max(conflicts, key=lambda each: each.verdict.conflict, default=None)
        for other, _, verdict in sorted(judged, key=lambda each: -each.verdict.duplicate):
            outranked = conflict and conflict.verdict.conflict > verdict.duplicate + 0.1
            if verdict.repeats and not outranked and (outcome := self._repeat(card, other)):
                return outcome
        if conflict and isinstance(conflict.other, Memory) and self._came_after(conflict.other, card):
            return Outcome(card.id, "dropped", conflict.other.id)
        if conflict and not self._came_after(conflict.other, card):
            shown = _contradiction(self._linked(card, judged, conflict), conflict.other)
            return Outcome(
                card.id, "contradiction", card.id, (shown,), conflict.verdict.conflict < 1 - _DOUBT
            )
        if not is_worthy(card):
            self._passed[card.id] = waiting = structs.replace(card, status="retired")
            self._index.put(waiting, vector)
            return Outcome(card.id, "dropped", card.id)
        cards = [self._linked(card, judged, None)]
        if conflict and isinstance(conflict.other, Card) and not conflict.other.old:
            cards.append(_contradiction(conflict.other, card))
        doubts = (max(each.verdict.conflict, each.verdict.duplicate) for each in judged)
        return Outcome(card.id, "pending", card.id, tuple(cards), max(doubts, default=0) >= _DOUBT)

    def _conflicts(self, card: Card, judged: Judged) -> bool:
        other = judged.other
        if (
            not (is_held(other) or is_pending(other) or other.id in self._passed)
            or other.branch != card.branch
        ):
            return False
        if is_told(card):
            return judged.verdict.conflict >= judge.LIKELY
        newer = other if self._came_after(other, card) else card
        if (
            isinstance(other, Card)
            and evidence.same_section(card, other)
            and not judge.tells_of_change(newer)
        ):
            return False  # Items of one list are alike on purpose.
        in_passing = isinstance(newer, Card) and not is_worthy(newer)
        return judged.verdict.conflict >= (CONFLICT_IN_PASSING if in_passing else CONFLICT_IN_NOTES)

    def _repeat(self, card: Card, other: Stored) -> Outcome | None:
        """None if the card is news although it says what `other` says."""
        if other.id in self._passed or other.branch not in ("", card.branch):
            return None
        if isinstance(other, Memory):
            if is_held(other):
                return Outcome(card.id, "duplicate", other.id)
            successor = self._memories.get(other.superseded_by)
            if successor and successor.date:
                returns = is_older(successor, card)
            else:
                returns = card.date > other.valid_to
            return None if returns or is_told(card) else Outcome(card.id, "dropped", other.id)
        if not is_pending(other):
            return Outcome(card.id, "duplicate", other.id)
        updated = structs.replace(
            other,
            evidence=evidence.merged(other.evidence, card.evidence),
            prior=max(other.prior, card.prior),
            score=max(other.score, card.score) if card.prior > other.prior else other.score,
        )
        status: Literal["duplicate", "contradiction"] = "contradiction" if other.old else "duplicate"
        return Outcome(card.id, status, other.id, (updated,) if updated != other else ())

    def _linked(self, card: Card, judged: list[Judged], conflict: Judged | None) -> Card:
        links = [
            reference(each.other, each.strength)
            for each in judged
            if each is not conflict and is_linkable(each.other) and each.strength >= self._link_threshold
        ]
        # What probably repeats something is still shown, but after what is surely new.
        novelty = (
            1
            - max((each.verdict.duplicate for each in judged if each.verdict.duplicate > _DOUBT), default=0)
            / 2
        )
        return structs.replace(
            card, links=tuple(links[:MOST_LINKS]), prior=card.prior * novelty, score=card.score * novelty
        )


def _contradiction(new: Card, old: Stored) -> Card:
    return structs.replace(
        new,
        kind="contradiction",
        status="pending",
        old=reference(old),
        reason="Differs from what memory holds"
        if isinstance(old, Memory)
        else "Differs from an earlier proposal",
        # A stale memory misleads the agent every day, so its correction never waits at the back.
        prior=max(new.prior, 0.6),
        score=max(new.score, 0.6),
    )
