"""Decides what becomes of each candidate in one batch."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from curator_tui.inference.contract import Vectors
from curator_tui.pipeline.facts import WORTHY
from curator_tui.pipeline.relating import evidence, judge
from curator_tui.pipeline.relating.evidence import is_older, is_told, reference
from curator_tui.pipeline.relating.judge import Sides, Verdict
from curator_tui.pipeline.relating.neighbours import Index, Stored
from curator_tui.records import Card, Memory, Reference

MOST_LINKS = 3
# The chance of conflict that makes a card of a note's line. Among thousands of lines most near pairs are
# innocent, so one that does not say that something changed needs more.
_ANNOUNCED = 0.5
_UNANNOUNCED = 0.85
_SURELY_OUTDATED = 0.9
# How hard to look: the least chance at which the pair model reads a pair, and the most pairs that it reads.
_TOLD = 0.005, 3
_WORTHY = 0.1, 2
_PASSING = 0.3, 2
_HUNCH = 0.4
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


def is_pending(statement: Stored) -> bool:
    return statement.status == "pending"


def is_held(statement: Stored) -> bool:
    return statement.status in ("active", "archived")


def is_linkable(statement: Stored) -> bool:
    return isinstance(statement, Memory) and statement.status == "active" and not statement.promoted


def is_worthy(card: Card) -> bool:
    return card.prior >= WORTHY or is_told(card)


def _matters(statement: Stored) -> bool:
    return isinstance(statement, Memory) or is_worthy(statement)


def _announces(statement: Stored) -> bool:
    """It says that something changed, or the owner asked in a conversation for it to be remembered."""
    return judge.tells_of_change(statement) or (
        isinstance(statement, Card) and "turn:remember" in statement.cues
    )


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
        sides = []
        for other, similarity, strength in near:
            older, newer = self._in_order(card, other)
            # A change is seldom told in the old words, which are all that the quick head goes by.
            announced = _announces(newer) and _matters(older) and _matters(newer)
            sides.append(Sides(older, newer, similarity, announced * _HUNCH * strength))
        effort = _TOLD if is_told(card) else _WORTHY if is_worthy(card) else _PASSING
        verdicts = judge.judge(sides, self._index, *effort)
        return [Judged(n.statement, n.strength, verdict) for n, verdict in zip(near, verdicts, strict=True)]

    def _can_compare(self, card: Card, other: Stored) -> bool:
        if other.id in self._passed and not (is_worthy(card) and is_older(card, other)):
            return False
        return other.branch in ("", card.branch)

    def _in_order(self, card: Card, other: Stored) -> tuple[Stored, Stored]:
        is_news = is_told(card) or (isinstance(other, Memory) and not card.date)
        return (card, other) if not is_news and is_older(card, other) else (other, card)

    def _relate(self, card: Card, vector: Vectors) -> Outcome:
        judged = self._judge(card, vector)
        conflicts = [each for each in judged if self._conflicts(card, each)]
        conflict = max(conflicts, key=lambda each: each.verdict.conflict, default=None)
        for other, _, verdict in sorted(judged, key=lambda each: -each.verdict.duplicate):
            outranked = conflict and conflict.verdict.conflict > verdict.duplicate + 0.1
            if verdict.repeats and not outranked and (outcome := self._repeat(card, other)):
                return outcome
        overtaken: tuple[Card, ...] = ()
        if conflict:
            other, chance = conflict.other, conflict.verdict.conflict
            if self._in_order(card, other)[1] is card:
                shown = _contradiction(self._linked(card, judged, conflict), other, chance)
                return Outcome(card.id, "contradiction", card.id, (shown,), chance < 1 - _DOUBT)
            if isinstance(other, Memory):
                if chance >= _SURELY_OUTDATED:
                    return Outcome(card.id, "dropped", other.id)
            elif _gives_way(other.old, chance, self._memories):
                overtaken = (_contradiction(other, card, chance),)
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
        stands = is_held(other) or is_pending(other) or other.id in self._passed
        if not stands or other.branch != card.branch:
            return False
        if is_told(card):
            return judged.verdict.conflict >= judge.LIKELY
        older, newer = self._in_order(card, other)
        if isinstance(older, Card) and judge.is_open_question(older):
            return False  # Its answer replaces nothing.
        announced = _announces(newer)
        if isinstance(other, Card) and evidence.same_section(card, other) and not announced:
            return False  # Items of one list are alike on purpose.
        in_passing = not (_matters(older) and _matters(newer))
        needed = _ANNOUNCED if announced else _UNANNOUNCED
        return judged.verdict.conflict >= (needed + (1 - needed) / 3 if in_passing else needed)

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


def _gives_way(old: Reference | None, chance: float, memories: Mapping[str, Memory]) -> bool:
    """A card shows one contradiction: the likeliest, with a head start for one against a memory."""
    return not old or old.strength + 0.1 * (old.id in memories) < chance


def _contradiction(new: Card, old: Stored, chance: float) -> Card:
    # A stale memory misleads the agent every day, so its correction never waits at the back.
    least = 0.85 if isinstance(old, Memory) else 0.6
    return structs.replace(
        new,
        kind="contradiction",
        status="pending",
        old=reference(old, round(chance, 2)),
        reason="Differs from what memory holds"
        if isinstance(old, Memory)
        else "Differs from an earlier proposal",
        prior=max(new.prior, least),
        score=max(new.score, least),
    )
