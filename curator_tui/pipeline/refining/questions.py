"""A job, as the separate questions that a provider is asked about it."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from curator_tui.pipeline.daily.markup import CODE_SPAN
from curator_tui.records import Card, Passage, Reference, SkillDraft
from curator_tui.sources.redact import redact
from curator_tui.text import fingerprint

SENTENCE_CHARACTERS = 160
BULLET = re.compile(r"^(- (?:\[[ x]\] )?|\d+\. )(.+)$", re.MULTILINE)
_EVIDENCE = re.compile(r"^#+ Evidence$|\Z", re.MULTILINE)
Kind = Literal["passage", "card", "pair", "prose"]


class Job(Struct):
    key: str
    passages: Sequence[Passage]
    """Of one note; may be empty."""
    cards: Sequence[Card]
    """Pending cards that cite them. One with `old` or `links` is also a doubtful pair."""


class Question(Struct, frozen=True):
    kind: Kind
    shelf: str
    """The ledger entry that remembers it: its day, which a note keeps when it is moved."""
    text: str
    passages: tuple[Passage, ...] = ()
    earlier: str = ""
    limit: int = 0
    """Characters."""
    card: str = ""
    """For a pair, which stays the same question when its card is reworded."""

    @property
    def key(self) -> str:
        return fingerprint(f"{self.kind}\n{self.earlier}\n{self.card or self.text}")


def questions(job: Job) -> list[Question]:
    """In the note's order, so that a request holds a card's neighbours too."""
    asked = [
        about_passage(passage) for passage in job.passages if sendable(passage) and passage.kind != "code"
    ]
    for card in job.cards:
        asked += filter(None, (about_card(card, job), about_pair(card, job), *about_prose(card)))
    return sorted(asked, key=lambda question: question.passages[0].start if question.passages else 0)


def sendable(passage: Passage) -> bool:
    return not passage.noise and bool(passage.text.strip())


def about_passage(passage: Passage) -> Question:
    shelf = passage.date or fingerprint(passage.path)
    return Question("passage", shelf, f"{passage.context}\n{passage.text}", (passage,))


def about_card(card: Card, job: Job) -> Question | None:
    """Only wording that the pipeline made is rewritten, never a person's."""
    if card.kind not in ("fact", "contradiction") or card.source not in ("note", "transcript") or card.edited:
        return None
    if _cites_noise(card, job):
        return None
    cited = _cited(card, job) or [
        Passage(evidence.path, evidence.start, evidence.end, evidence.quote, headings=(evidence.heading,))
        for evidence in card.evidence[:1]
    ]
    return Question("card", _shelf(card), redact(card.text), tuple(cited)) if cited else None


def about_pair(card: Card, job: Job) -> Question | None:
    other: Reference | None = card.old or next(iter(card.links), None)
    is_found = card.kind in ("fact", "contradiction") and card.source in ("note", "transcript", "provider")
    if not other or not is_found or card.edited or _cites_noise(card, job):
        return None
    return Question("pair", _shelf(card), redact(card.text), earlier=redact(other.text), card=card.id)


def about_prose(card: Card) -> Iterator[Question]:
    """Summaries and skills go bullet by bullet, so that their sections stay. A summary cannot grow."""
    if card.edited:
        return
    if card.kind == "summary":
        for _, line in BULLET.findall(card.text):
            yield Question("prose", _shelf(card), line, limit=len(line))
    elif card.pattern:
        for line in filter(None, (card.text, card.pattern.recommendation)):
            yield Question("prose", "patterns", line, limit=max(len(line), SENTENCE_CHARACTERS))
    elif card.skill:
        for _, line in BULLET.findall(drafted_part(card.skill)[1]):
            if CODE_SPAN.sub("", line).strip():
                yield Question("prose", "skills", line, limit=max(len(line), SENTENCE_CHARACTERS))


def drafted_part(skill: SkillDraft) -> tuple[str, str, str]:
    """The body, split around the prose that is ours. An update is the owner's text and one section more."""
    body = skill.body
    start = body.rfind("\n## ") + 1 if skill.updates else 0
    end = next(_EVIDENCE.finditer(body, start)).start()
    return body[:start], body[start:end], body[end:]


def _shelf(card: Card) -> str:
    return card.date or "undated"


def _cited(card: Card, job: Job) -> list[Passage]:
    return [
        passage
        for passage in job.passages
        if any(
            evidence.path == passage.path and evidence.start <= passage.end and passage.start <= evidence.end
            for evidence in card.evidence
        )
    ]


def _cites_noise(card: Card, job: Job) -> bool:
    return any(passage.noise for passage in _cited(card, job))
