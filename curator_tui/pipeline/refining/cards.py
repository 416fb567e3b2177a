"""Cards as the answers in the ledger make them."""

from collections.abc import Iterator

from msgspec import structs

from curator_tui.pipeline.daily.markup import CODE_SPAN, inline
from curator_tui.pipeline.facts import describe
from curator_tui.pipeline.refining.ledger import Ledger
from curator_tui.pipeline.refining.prompt import Fact
from curator_tui.pipeline.refining.questions import (
    BULLET,
    Job,
    about_card,
    about_passage,
    about_prose,
    drafted_part,
    sendable,
)
from curator_tui.records import Card, Category

CONFIDENCE = 0.6
"""Of a found fact: its words are checked, but ranking did not pick its lines."""


def rewritten(card: Card, job: Job, ledger: Ledger) -> Card:
    if question := about_card(card, job):
        for fact in ledger.answer(question).facts:
            return structs.replace(
                card,
                text=fact.text,
                subject=fact.subject or card.subject,
                category=_category(card, fact),
                importance=fact.importance,
            )
    better = {question.text: ledger.answer(question).text for question in about_prose(card)}
    if not any(better.values()):
        return card
    if card.pattern:
        advice = better.get(card.pattern.recommendation) or card.pattern.recommendation
        pattern = structs.replace(card.pattern, recommendation=advice)
        return structs.replace(card, text=better.get(card.text) or card.text, pattern=pattern)
    if card.skill:
        before, drafted, after = drafted_part(card.skill)
        body = before + _with_bullets(drafted, better) + after
        return structs.replace(card, skill=structs.replace(card.skill, body=body))
    return structs.replace(card, text=_with_bullets(card.text, better))


def _category(card: Card, fact: Fact) -> Category:
    """A rule stays one, so that no model can make it fit for acceptance without review."""
    return "rule" if card.category == "rule" else fact.category


def _with_bullets(markdown: str, better: dict[str, str]) -> str:
    """A line stays as it was if its new wording would need escaping, or has other commands."""
    safe = {
        line: text
        for line, text in better.items()
        if text and inline(text) == text and CODE_SPAN.findall(text) == CODE_SPAN.findall(line)
    }
    return BULLET.sub(lambda line: line[1] + safe.get(line[2], line[2]), markdown)


def found(job: Job, ledger: Ledger) -> Iterator[Card]:
    """Evidence is taken from the note as it is now. A fact whose passages have gone is left out."""
    asked = {question.key: question for question in map(about_passage, filter(sendable, job.passages))}
    for question in asked.values():
        for fact in ledger.answer(question).facts:
            if not all(key in asked for key in fact.cites):
                continue
            cited = [asked[key].passages[0] for key in fact.cites]
            card = describe(fact.text, cited[0].context)
            prior = 0.3 + 0.08 * fact.importance
            yield structs.replace(
                card,
                subject=fact.subject or card.subject,
                category=_category(card, fact),
                importance=fact.importance,
                confidence=CONFIDENCE,
                prior=prior,
                score=prior,
                evidence=tuple(passage.evidence() for passage in cited),
                date=cited[0].date,
                source="provider",
                reason="Found by the provider, and checked against the lines it cites",
            )
