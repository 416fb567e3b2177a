"""Decides what becomes of each candidate in one batch."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from curator_tui.inference.contract import Vectors
from curator_tui.pipeline.facts import WORTHY
from curator_tui.pipeline.relating import bars, evidence, judge
from curator_tui.pipeline.relating.evidence import is_older, is_told, reference
from curator_tui.pipeline.relating.judge import Sides, Verdict
from curator_tui.pipeline.relating.neighbours import Index, Stored
from curator_tui.records import Card, Memory, Reference

MOST_LINKS = 3
_SURELY_OUTDATED = 0.9
_DOUBT = 0.3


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

    @property
    def merit(self) -> float:
        """Of two sure conflicts, the one with the closer statement is the real one."""
        return round((2 * self.verdict.conflict + self.strength) / 3, 2)


def is_pending(statement: Stored) -> bool:
    return statement.status == "pending"


def is_held(statement: Stored) -> bool:
    return isinstance(statement, Memory) and statement.is_held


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
        memories: Mapping[str, Memory],
        passed: dict[str, Card],
        link_threshold: float,
    ) -> None:
        self._index = index
        self._memories = memories
        self._passed = passed
        self._link_threshold = link_threshold

    def stage(self, card: Card, vector: Vectors) -> Outcome:
        known = self._index.get(card.id)
        outcome = (known and self._repeat(card, known)) or self._relate(card, vector)
        for changed in outcome.cards:
            self._passed.pop(changed.id, None)
            self._index.put(changed, vector if changed.id == card.id else self._index.vector(changed.id))
        return outcome

    def _judge(self, card: Card, vector: Vectors) -> list[Judged]:
        near = self._index.near(card, vector, lambda other: self._can_compare(card, other))
        pairs = [self._in_order(card, each.statement) for each in near]
        sides = [
            Sides(*pair, each.similarity, bars.hunch(*pair, each.strength))
            for pair, each in zip(pairs, near, strict=True)
        ]
        verdicts = judge.judge(sides, self._index, *bars.for_reading(card))
        return [Judged(n.statement, n.strength, verdict) for n, verdict in zip(near, verdicts, strict=True)]

    def _can_compare(self, card: Card, other: Stored) -> bool:
        if other.id in self._passed and not (is_worthy(card) and is_older(card, other)):
            return False
        # What was replaced or rejected can only be repeated; otherwise it would crowd out what stands.
        return other.branch in ("", card.branch) and (self._stands(other) or judge.might_repeat(other, card))

    def _stands(self, other: Stored) -> bool:
        return is_held(other) or is_pending(other) or other.id in self._passed

    def _in_order(self, card: Card, other: Stored) -> tuple[Stored, Stored]:
        is_news = is_told(card) or (isinstance(other, Memory) and not card.date)
        return (card, other) if not is_news and is_older(card, other) else (other, card)

    def _relate(self, card: Card, vector: Vectors) -> Outcome:
        judged = self._judge(card, vector)
        conflicts = [each for each in judged if self._conflicts(card, each)]
        conflict = max(conflicts, key=lambda each: each.merit, default=None)
        for other, strength, verdict in sorted(judged, key=lambda each: -each.verdict.duplicate):
            outranked = conflict and conflict.verdict.conflict > verdict.duplicate + 0.1
            sure = verdict.repeats and bars.may_hide(card, other, verdict.duplicate, strength)
            if sure and not outranked and (outcome := self._repeat(card, other)):
                return outcome
        overtaken: tuple[Card, ...] = ()
        if conflict:
            other, chance = conflict.other, conflict.verdict.conflict
            if self._in_order(card, other)[1] is card:
                shown = _contradiction(self._linked(card, judged, conflict), other, conflict.merit)
                return Outcome(card.id, "contradiction", card.id, (shown,), chance < 1 - _DOUBT)
            if isinstance(other, Memory):
                if chance >= _SURELY_OUTDATED:
                    return Outcome(card.id, "dropped", other.id)
            elif _gives_way(other.old, conflict.merit, self._memories):
                overtaken = (_contradiction(other, card, conflict.merit),)
        if not is_worthy(card) and not overtaken:
            if judge.tells_of_change(card):
                self._passed[card.id] = waiting = structs.replace(card, status="retired")
                self._index.put(waiting, vector)
            return Outcome(card.id, "dropped", card.id)
        doubts = (max(each.verdict.conflict, each.verdict.duplicate) for each in judged)
        cards = (self._linked(card, judged, None), *overtaken)
        return Outcome(card.id, "pending", card.id, cards, max(doubts, default=0) >= _DOUBT)

    def _conflicts(self, card: Card, judged: Judged) -> bool:
        other = judged.other
        bar = bars.for_conflict(*self._in_order(card, other), judged.strength)
        return self._stands(other) and other.branch == card.branch and judged.verdict.conflict >= bar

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
        likeness = max((each.verdict.duplicate for each in judged), default=0)
        novelty = 1 - likeness / 2 if likeness > _DOUBT else 1
        return structs.replace(
            card, links=tuple(links[:MOST_LINKS]), prior=card.prior * novelty, score=card.score * novelty
        )


def _gives_way(old: Reference | None, merit: float, memories: Mapping[str, Memory]) -> bool:
    """A card shows one contradiction: the likeliest, with a head start for one against a memory."""
    return not old or old.strength + 0.05 * (old.id in memories) < merit


def _contradiction(new: Card, old: Stored, merit: float) -> Card:
    # A stale memory misleads the agent every day, so its correction never waits at the back.
    least = 0.85 if isinstance(old, Memory) else 0.6
    return structs.replace(
        new,
        kind="contradiction",
        status="pending",
        old=reference(old, merit),
        reason="Differs from what memory holds"
        if isinstance(old, Memory)
        else "Differs from an earlier proposal",
        prior=max(new.prior, least),
        score=max(new.score, least),
    )
