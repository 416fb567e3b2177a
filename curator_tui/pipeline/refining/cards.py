"""Cards as the answers in the ledger make them."""

from collections.abc import Iterator

from msgspec import structs

from curator_tui.pipeline.daily.markup import inline
from curator_tui.pipeline.facts import describe
from curator_tui.pipeline.refining.ledger import Ledger
from curator_tui.pipeline.refining.questions import (
    BULLET,
    Job,
    about_card,
    about_passage,
    about_prose,
    sendable,
)
from curator_tui.records import Card

CONFIDENCE = 0.6
"""Of a found fact: its words are checked, but ranking did not pick its lines."""


def rewritten(card: Card, job: Job, ledger: Ledger) -> Card:
    if question := about_card(card, job):
        for fact in ledger.answer(question).facts:
            return structs.replace(
                card,
                text=fact.text,
                subject=fact.subject or card.subject,
                category=fact.category,
                importance=fact.importance,
            )
    better = {question.text: ledger.answer(question).text for question in about_prose(card)}
    if not any(better.values()):
        return card
    if card.pattern:
        advice = better.get(card.pattern.recommendation) or card.pattern.recommendation
        pattern = structs.replace(card.pattern, recommendation=advice)
        return structs.replace(card, text=better.get(card.text) or card.text, pattern=pattern)
    # A summary is Markdown already, so a line that would need escaping stays as it was.
    better = {line: text for line, text in better.items() if text and inline(text) == text}
    return structs.replace(
        card, text=BULLET.sub(lambda line: line[1] + better.get(line[2], line[2]), card.text)
    )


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
                category=fact.category,
                importance=fact.importance,
                confidence=CONFIDENCE,
                prior=prior,
                score=prior,
                evidence=tuple(passage.evidence() for passage in cited),
                date=cited[0].date,
                source="provider",
                reason="Found by the provider, and checked against the lines it cites",
            )
