"""The entry point: keeps an index in step with what is stored, and relates statements through it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from curator_tui.inference.contract import Models
from curator_tui.pipeline.facts import WORTHY
from curator_tui.pipeline.relating import judge
from curator_tui.pipeline.relating.batch import Batch, Outcome, is_held, is_linkable, is_worthy
from curator_tui.pipeline.relating.evidence import reference
from curator_tui.pipeline.relating.judge import Sides, Verdict
from curator_tui.pipeline.relating.neighbours import Index, Stored
from curator_tui.records import Card, Link, Memory
from curator_tui.text import fingerprint, shorten

_MOST_PASSED = 1000
_SURVEYED_AT_ONCE = 300
# A link that costs a verdict of its own must be stronger than one that rides on a card.
_LINK_CARD_MARGIN = 0.1
_SAME_WORDS = 0.2
_NO_VECTOR = np.empty(0, np.float32)


class Stager:
    """Not thread-safe. `memories` and `cards` are always snapshots of everything stored."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._index = Index(models)
        self._memories: dict[str, Memory] = {}
        self._cards: dict[str, Card] = {}
        self._unsettled: set[str] = set()
        """What the last batch put in the index, which the caller may not have stored."""
        self._passed: dict[str, Card] = {}
        self._surveyed: dict[str, list[tuple[str, float, Verdict]]] = {}

    def stage(
        self,
        candidates: Sequence[Card],
        memories: Mapping[str, Memory],
        cards: Mapping[str, Card],
        link_threshold: float = 0.5,
    ) -> list[Outcome]:
        """One outcome for each candidate."""
        # Only a backlog that is still going back in time has a use for the lines passed over.
        newest = max((card.date for card in candidates if card.source == "note"), default="")
        kept = [card for card in self._passed.values() if card.date > newest][-_MOST_PASSED:]
        self._unsettled |= self._passed.keys()
        self._passed = {card.id: card for card in kept}
        self._follow(memories, cards)
        self._unsettled = {card.id for card in candidates}
        batch = Batch(self._index, memories, self._passed, link_threshold)
        outcomes: dict[int, Outcome] = {}
        # The best wording of a fact comes first, so that its repeats merge into it.
        order = sorted(range(len(candidates)), key=lambda at: -candidates[at].prior)
        for worthy in (True, False):
            turn = [at for at in order if is_worthy(candidates[at]) == worthy]
            turn = [at for at in turn if worthy or self._may_change_a_value(candidates[at])]
            vectors = self._index.embed([candidates[at] for at in turn])
            outcomes |= {
                at: batch.stage(candidates[at], vector) for at, vector in zip(turn, vectors, strict=True)
            }
        self._unsettled |= {card.id for outcome in outcomes.values() for card in outcome.cards}
        return _in_order(candidates, outcomes)

    def link_cards(
        self,
        memories: Mapping[str, Memory],
        links: Collection[Link],
        cards: Mapping[str, Card],
        link_threshold: float,
        limit: int = 5,
    ) -> list[Card]:
        """The strongest new links between memories, until `limit` link cards are pending."""
        self._follow(memories, cards)
        room = limit - sum(card.kind == "link" and card.status == "pending" for card in cards.values())
        taken = {frozenset((link.source, link.target)) for link in links}
        taken |= {frozenset(end.id for end in card.links) for card in cards.values() if card.kind == "link"}
        # A link that the owner switched off on an accepted card has been answered too.
        taken |= {frozenset((card.id, end.id)) for card in cards.values() for end in card.links}
        found = [
            _link_card(first, second, strength)
            for first, second, strength, verdict in self._survey(memories)
            if strength >= min(link_threshold + _LINK_CARD_MARGIN, 1)
            and verdict.conflict + verdict.duplicate < 0.5
            and is_linkable(first)
            and is_linkable(second)
            and frozenset((first.id, second.id)) not in taken
            and not _side_by_side(first, second)
        ]
        return sorted(found, key=lambda card: -card.confidence)[: max(room, 0)]

    def repeats(self, memories: Mapping[str, Memory], limit: int = 10) -> list[tuple[str, str]]:
        """Active memories that say the same, the one to keep first. No memory is named twice."""
        self._follow(memories, self._cards)
        found: list[tuple[str, str]] = []
        for first, second, _, verdict in sorted(self._survey(memories), key=lambda pair: -pair[3].duplicate):
            if verdict.repeats and not {first.id, second.id} & {id for pair in found for id in pair}:
                keep, drop = sorted((first, second), key=lambda memory: (memory.promoted, -len(memory.text)))
                found.append((keep.id, drop.id))
            if len(found) == limit:
                break
        return found

    def _follow(self, memories: Mapping[str, Memory], cards: Mapping[str, Card]) -> None:
        """Brings the index in step, touching only what changed since the last call."""
        if self._index.encoder != self._models.encoder:
            self._index = Index(self._models)
            self._memories, self._cards, self._passed, self._surveyed = {}, {}, {}, {}
        changed = _differing(self._memories, memories) | _differing(self._cards, cards)
        if any(id not in memories and id not in cards for id in changed):
            self._unsettled |= self._passed.keys()
            self._passed = {}  # Something was taken away, perhaps forgotten: keep no text of our own.
        changed |= self._unsettled
        stored = {id: _compared(memories.get(id), cards.get(id)) for id in sorted(changed)}
        self._passed = {id: card for id, card in self._passed.items() if not stored.get(id)}
        self._index.follow({id: record or self._passed.get(id) for id, record in stored.items()})
        self._memories, self._cards, self._unsettled = dict(memories), dict(cards), set()

    def _may_change_a_value(self, card: Card) -> bool:
        """A look at the words alone, which spares most passed-over lines an embedding."""
        if judge.tells_of_change(card) or card.prior >= WORTHY / 2:
            return True
        near = self._index.near(card, _NO_VECTOR, is_held)
        return bool(near) and near[0].strength >= _SAME_WORDS

    def _survey(self, memories: Mapping[str, Memory]) -> Iterator[tuple[Memory, Memory, float, Verdict]]:
        """Near pairs of active memories, each once. A call looks at a bounded number that it has not seen."""
        active = {id: memory for id, memory in memories.items() if memory.status == "active"}
        self._surveyed = {id: found for id, found in self._surveyed.items() if id in active}
        newest_first = sorted(active.values(), key=lambda memory: memory.date, reverse=True)
        unseen = (memory for memory in newest_first if memory.id not in self._surveyed)
        for memory in islice(unseen, _SURVEYED_AT_ONCE):
            self._surveyed[memory.id] = self._closest(memory)
        pairs = {
            frozenset((id, other)): (active[other], active[id], strength, verdict)
            for id, found in self._surveyed.items()
            for other, strength, verdict in found
            if other in active
        }
        return iter(pairs.values())

    def _closest(self, memory: Memory) -> list[tuple[str, float, Verdict]]:
        def fits(other: Stored) -> bool:
            return other.status == "active" and other.branch == memory.branch

        near = self._index.near(memory, self._index.vector(memory.id), fits)[:3]
        near = [each for each in near if each.strength >= 0.4]
        # Only a possible repeat is worth the pair model's time here.
        sides = [
            Sides(other, memory, similarity, 0 if judge.might_repeat(other, memory) else -1)
            for other, similarity, _ in near
        ]
        verdicts = judge.judge(sides, self._index, 0.5, 1)
        return [(n.statement.id, n.strength, verdict) for n, verdict in zip(near, verdicts, strict=True)]


def _differing(last: Mapping[str, Stored], now: Mapping[str, Stored]) -> set[str]:
    if last == now:
        return set()
    return {id for id, record in now.items() if last.get(id) is not record} | (last.keys() - now.keys())


def _compared(memory: Memory | None, card: Card | None) -> Stored | None:
    """Which of the records with one id new statements are compared with."""
    if card and not (card.kind in ("fact", "contradiction") and card.status in ("pending", "rejected")):
        card = None
    if not memory or memory.status == "vanished":
        return card
    return card if card and memory.status == "superseded" else memory


def _in_order(candidates: Sequence[Card], outcomes: Mapping[int, Outcome]) -> list[Outcome]:
    """Back in the candidates' order, each card in its final state wherever it is named."""
    final = {card.id: card for outcome in outcomes.values() for card in outcome.cards}
    ordered = []
    for at, candidate in enumerate(candidates):
        outcome = outcomes.get(at) or Outcome(candidate.id, "dropped", candidate.id)
        cards = tuple(final[card.id] for card in outcome.cards)
        status = "contradiction" if outcome.status == "pending" and final[outcome.id].old else outcome.status
        ordered.append(Outcome(candidate.id, status, outcome.id, cards, outcome.doubtful))
    return ordered


def _side_by_side(first: Memory, second: Memory) -> bool:
    """Entries that a person put under one heading or one another need no link to be found together."""
    together = first.context == second.context or first.text in second.context or second.text in first.context
    return together and first.path == second.path and not (first.approved or second.approved)


def _link_card(first: Memory, second: Memory, strength: float) -> Card:
    ends = (reference(first, strength), reference(second, strength))
    return Card(
        id=fingerprint(f"link {Link(first.id, second.id).id}"),
        kind="link",
        text=f"{shorten(first.text, 80)} ↔ {shorten(second.text, 80)}",
        subject=first.subject,
        reason="These two memories are about the same thing",
        source="curator",
        date=max(first.date, second.date),
        confidence=strength,
        prior=strength / 2,
        score=strength / 2,
        evidence=(*ends[0].evidence[:1], *ends[1].evidence[:1]),
        links=ends,
    )
