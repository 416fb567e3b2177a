"""A day's pattern report, as written to memory/patterns/."""

from collections.abc import Sequence
from statistics import mean

from curator_tui.pipeline.daily.markup import code, document, inline, section
from curator_tui.records import Card

_HEADINGS = {"event": "Recurring Events", "error": "Systemic Issues", "tool": "Skill Candidates"}


def render_report(day: str, patterns: Sequence[Card]) -> str:
    found = [(card, card.pattern) for card in patterns if card.pattern]
    blocks = [f"# Pattern Report: {day}\n"]
    for kind, heading in _HEADINGS.items():
        cards = [card for card, pattern in found if pattern.kind == kind]
        blocks.append(section(f"## {heading}", map(_entry, cards)))
    advice = (f"{n}. {inline(pattern.recommendation)}" for n, (_, pattern) in enumerate(found, 1))
    blocks.append(section("## Recommendations", advice))
    if found:
        confidence = mean(card.confidence for card, _ in found)
        level = "HIGH" if confidence >= 0.75 else "MEDIUM" if confidence >= 0.55 else "LOW"
        blocks.append(f"Confidence: {level} ({len(found)} pattern{'s' * (len(found) > 1)})\n")
    return document(*blocks)


def _entry(card: Card) -> str:
    # Places, not quotes: a line that is later forgotten must not live on here.
    places = ", ".join(code(f"{seen.path}:{seen.start}") for seen in card.evidence)
    return f"- {inline(card.text)}\n  - Confidence {card.confidence:.0%}; seen in {places}"
