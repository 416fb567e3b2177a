"""Recurrences become pattern cards, the best few."""

from collections import Counter
from collections.abc import Collection, Sequence

from curator_tui.inference.contract import Models
from curator_tui.pipeline.daily.failed_calls import recurring_failures
from curator_tui.pipeline.daily.happenings import recurring_happenings
from curator_tui.pipeline.daily.history import clearly_more, decided, sightings_of, succeeding
from curator_tui.pipeline.daily.markup import clip
from curator_tui.pipeline.daily.sightings import Recurrence, happenings_in
from curator_tui.pipeline.daily.terms import overlap, terms
from curator_tui.pipeline.daily.tools import recurring_tools, tool_uses
from curator_tui.pipeline.daily.trouble import trouble
from curator_tui.records import Card, Passage, Pattern, ToolCall
from curator_tui.settings import PatternSettings
from curator_tui.text import fingerprint

MOST_CARDS = 8
# Below this confidence a pattern is offered as a guess.
LIKELY = 0.5
MOST_OF = {"tool": 3, "guess": 2}
MOST_EVIDENCE = 40
_TITLES = {"event": "Recurring event", "error": "Systemic issue", "tool": "Skill candidate"}
_ADVICE = {
    "event": "Settle once how to prevent or handle “{}”, and keep that as a rule.",
    "error": "Find the cause of “{}”, and record the fix.",
    "tool": "Write down the way that {} is used as a skill.",
}


def find_patterns(
    passages: Sequence[Passage],
    calls: Sequence[ToolCall],
    models: Models,
    settings: PatternSettings,
    known: Collection[Card],
) -> list[Card]:
    """The pattern cards that should be pending now, best first."""
    notes = happenings_in(passages)
    uses = tool_uses(notes, calls)
    tools = recurring_tools(uses, settings.tools)
    counted = {seen.passage for tool in tools for seen in uses[tool.name]}
    rest = [one for one in notes if one not in counted or trouble(one.text).error]
    found = [
        *tools,
        *recurring_happenings(rest, models, settings),
        *recurring_failures(calls, settings.errors),
    ]
    found.sort(key=lambda one: (-one.confidence, -len(one.occasions), one.name))
    known = [card for card in known if card.pattern]
    taken = {card.id for card in decided(known)}
    cards: list[Card] = []
    kinds: Counter[str] = Counter()
    for recurrence in found:
        kind = recurrence.kind if recurrence.confidence >= LIKELY else "guess"
        if len(cards) == MOST_CARDS or kinds[kind] == MOST_OF.get(kind):
            continue
        card = _card(recurrence, settings)
        earlier = [one for one in known if _same(card, one)]
        if all(clearly_more(_count(card), _count(one)) for one in decided(earlier)):
            cards.append(succeeding(card, earlier, taken))
            kinds[kind] += 1
    return cards


def _count(card: Card) -> int:
    return sum(card.pattern.days.values()) if card.pattern else 0


def _same(card: Card, other: Card) -> bool:
    if not (card.pattern and other.pattern):
        return False
    if "tool" in (card.pattern.kind, other.pattern.kind):
        return (card.pattern.kind, card.pattern.name) == (other.pattern.kind, other.pattern.name)
    shared = len(sightings_of(card) & sightings_of(other))
    if 2 * shared >= min(len(card.evidence), len(other.evidence)) > 0:
        return True
    # The window has moved past the old card's evidence.
    names = terms(card.pattern.name), terms(other.pattern.name)
    return len(names[0] & names[1]) >= 2 and overlap(*names) >= 0.7


def _card(recurrence: Recurrence, settings: PatternSettings) -> Card:
    kind, name, seen = recurrence.kind, recurrence.name, recurrence.occasions
    days = dict(Counter(one.day for one in seen))
    how_often = f"{len(seen)} times" + (f" on {len(days)} days" if 1 < len(days) < len(seen) else "")
    threshold = {"event": settings.events, "error": settings.errors, "tool": settings.tools}[kind]
    title = _TITLES[kind] if recurrence.confidence >= LIKELY else f"Possibly a {_TITLES[kind].lower()}"
    score = round(0.9 * recurrence.confidence, 3)
    return Card(
        id=fingerprint(f"{kind} pattern {name if kind == 'tool' else seen[0].evidence.quote}"),
        kind="pattern",
        text=f"{name} was used {how_often}" if kind == "tool" else f"{name} ({how_often})",
        subject=clip(name, 40),
        category="pattern",
        importance=4 if kind == "error" else 3,
        confidence=round(recurrence.confidence, 2),
        tags=(kind,),
        evidence=tuple(one.evidence for one in seen[-MOST_EVIDENCE:]),
        date=seen[-1].day,
        source="curator",
        reason=f"{title}: {how_often} since {seen[0].day}, where {threshold} make a pattern",
        prior=score,
        score=score,
        pattern=Pattern(kind, name, days, _ADVICE[kind].format(clip(name, 60))),
    )
