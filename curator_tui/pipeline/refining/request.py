"""Many questions in one request, and those answers in its reply that the sources support."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, structs

from curator_tui.inference.contract import Models, embedded_text
from curator_tui.pipeline.refining.prompt import (
    FACT_CHARACTERS,
    MOST_CITES,
    SUBJECT_CHARACTERS,
    Fact,
    Prose,
    Relation,
    Reply,
    Verdict,
)
from curator_tui.pipeline.refining.questions import Question, about_passage
from curator_tui.pipeline.refining.support import contradicts, could_repeat, keeps, supported
from curator_tui.records import Passage
from curator_tui.sources.redact import redact
from curator_tui.text import REDACTED, one_line, shorten, words

PASSAGE_CHARACTERS = 2000
SUBJECT_WORDS = 4
# The JSON around an item, and its share of the reply.
_OVERHEAD = {"passage": 0, "card": 60, "pair": 40, "prose": 30}
Item = TypeVar("Item")


class Answer(Struct, omit_defaults=True):
    """What is kept of a reply, for one question."""

    text: str = ""
    facts: list[Fact] = []
    """A card's rewrite or, for a passage, the facts that begin in it, citing the keys of passages."""
    relation: Relation | None = None


def _shown(passage: Passage) -> dict[str, str]:
    shown = {
        "date": passage.date,
        "under": shorten(passage.context, 300),
        "speaker": passage.speaker,
        "todo": {None: "", False: "open", True: "done"}[passage.checked],
        "text": shorten(passage.text, PASSAGE_CHARACTERS),
    }
    return {name: value for name, value in shown.items() if value}


def _tokens(text: str) -> int:
    """On the high side for English, and about right for Chinese."""
    return len(text.encode(errors="replace")) // 3


class Request:
    def __init__(self) -> None:
        self.questions: dict[str, Question] = {}
        self.tokens = 0
        self._passages: dict[Passage, str] = {}

    def cost(self, question: Question) -> int:
        """The tokens that the question would add."""
        new = [passage for passage in question.passages if passage not in self._passages]
        own = "" if question.kind == "passage" else question.text + question.earlier
        shown = sum(15 + _tokens("".join(_shown(passage).values())) for passage in new)
        return _OVERHEAD[question.kind] + _tokens(own) + shown

    def add(self, question: Question) -> None:
        self.tokens += self.cost(question)
        self.questions[f"q{len(self.questions) + 1}"] = question
        for passage in question.passages:
            self._passages.setdefault(passage, f"p{len(self._passages) + 1}")

    def body(self) -> dict[str, list[Any]]:
        """It goes as JSON, where no note can end its own quotation."""
        body: dict[str, list[Any]] = {"passages": [], "cards": [], "pairs": [], "prose": []}
        body["passages"] += ({"id": id} | _shown(passage) for passage, id in self._passages.items())
        for id, asked in self.questions.items():
            if asked.kind == "card":
                cites = [self._passages[passage] for passage in asked.passages]
                body["cards"].append({"id": id, "cites": cites, "text": asked.text})
            elif asked.kind == "pair":
                body["pairs"].append({"id": id, "earlier": asked.earlier, "later": asked.text})
            elif asked.kind == "prose":
                body["prose"].append({"id": id, "limit": asked.limit, "text": asked.text})
        return body

    def answers(self, reply: Reply, models: Models) -> Iterator[tuple[Question, Answer]]:
        found: dict[Passage, list[Fact]] = {}
        by_id = {id: passage for passage, id in self._passages.items()}
        for fact in _sound(reply.facts, Fact):
            cited = [by_id[id] for id in dict.fromkeys(fact.cites) if id in by_id]
            if not fact.card:
                if (cited := _narrowed(fact.text, cited)) and (checked := _checked(fact, cited, models)):
                    keys = tuple(about_passage(passage).key for passage in cited)
                    found.setdefault(cited[0], []).append(structs.replace(checked, cites=keys))
            # A rewrite keeps the card's evidence, so that is what must support it.
            elif (asked := self._asked(fact.card, "card")) and set(cited) & set(asked.passages):
                checked = _checked(fact, asked.passages, models)
                if checked and keeps(checked.text, asked.text, _text_of(asked.passages)):
                    yield asked, Answer(checked.text, [checked])
        for passage, facts in found.items():
            yield about_passage(passage), Answer(facts=facts)
        for verdict in _sound(reply.pairs, Verdict):
            asked = self._asked(verdict.id, "pair")
            if asked and (verdict.relation != "duplicate" or could_repeat(asked.text, asked.earlier, models)):
                yield asked, Answer(relation=verdict.relation)
        for prose in _sound(reply.prose, Prose):
            asked, text = self._asked(prose.id, "prose"), one_line(prose.text)
            if asked and len(text) <= asked.limit and _says_the_same(text, asked.text, models):
                yield asked, Answer(text)

    def _asked(self, id: str, kind: str) -> Question | None:
        question = self.questions.get(id)
        return question if question and question.kind == kind else None


def _sound(items: list[Any], kind: type[Item]) -> Iterator[Item]:
    for item in items:
        try:
            yield msgspec.convert(item, kind, strict=False)
        except msgspec.ValidationError:
            continue


def _narrowed(text: str, cited: list[Passage]) -> list[Passage]:
    """The cited passages, of one note, that each account for some of the words."""
    missing = set(words(text))
    said = {passage: set(words(passage.text)) for passage in cited}
    kept: list[Passage] = []
    for passage in sorted(cited, key=lambda passage: -len(said[passage] & missing)):
        if said[passage] & missing and (not kept or passage.path == kept[0].path):
            kept.append(passage)
            missing -= said[passage]
    return sorted(kept[:MOST_CITES], key=lambda passage: passage.start)


def _says_the_same(text: str, line: str, models: Models) -> bool:
    return supported(text, line) and keeps(text, line, line) and not contradicts(text, line, models)


def _text_of(passages: Sequence[Passage]) -> str:
    return "\n".join(passage.text for passage in passages)


def _checked(fact: Fact, cited: Sequence[Passage], models: Models) -> Fact | None:
    text, subject = one_line(fact.text), one_line(fact.subject)
    source = _text_of(cited)
    under = " › ".join(dict.fromkeys(passage.context for passage in cited if passage.context))
    if not text or len(text) > FACT_CHARACTERS or REDACTED in text or redact(text) != text:
        return None
    if not supported(text, source, under, [passage.date for passage in cited]):
        return None
    outside = any(passage.speaker == "other" or passage.kind == "quote" for passage in cited)
    if outside and fact.category in ("rule", "preference", "commitment"):
        return None
    if contradicts(text, embedded_text(under, source), models):
        return None
    brief = len(subject) <= SUBJECT_CHARACTERS and len(subject.split()) <= SUBJECT_WORDS
    named = brief and set(words(subject)) <= set(words(f"{under} {source}"))
    importance = min(5, max(1, fact.importance))
    return Fact("", (), text, subject if named else "", fact.category, importance)
