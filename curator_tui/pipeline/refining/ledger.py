"""What the refiner remembers between calls. Only the entries named `reply:…` hold users' text."""

import time
from collections.abc import Iterable, MutableMapping

import msgspec
from msgspec import Struct, structs

from curator_tui.pipeline.refining.questions import Question
from curator_tui.pipeline.refining.request import Answer, Request

USAGE = "provider:usage"


class Usage(Struct):
    day: str
    requests: int = 0
    paused: str = ""
    """The provider and model whose quota is spent."""
    until: float = 0.0


class Trouble(Struct):
    """A question was in a request that had no usable reply."""

    tokens: int
    """The largest request that it may join next."""
    resting: str = ""
    """The day on which it failed alone."""


class Ledger:
    """Entries are read once, so make one of these for each call: forgetting changes them in between."""

    def __init__(self, entries: MutableMapping[str, str]) -> None:
        self._entries = entries
        self._sent: dict[str, set[str]] = {}
        self._answers: dict[str, dict[str, Answer]] = {}
        self.troubles = msgspec.json.decode(entries.get("provider:troubles", "{}"), type=dict[str, Trouble])

    def usage(self, today: str) -> Usage:
        stored = self._entries.get(USAGE)
        usage = msgspec.json.decode(stored, type=Usage) if stored else Usage(today)
        return usage if usage.day == today else Usage(today)

    def count(self, today: str, requests: int) -> None:
        usage = self.usage(today)
        usage.requests += requests
        self._put(USAGE, usage)

    def pause(self, today: str, who: str, seconds: float) -> None:
        self._put(USAGE, structs.replace(self.usage(today), paused=who, until=time.time() + seconds))

    def was_sent(self, question: Question) -> bool:
        return question.key in self._sent_on(question.shelf)

    def answer(self, question: Question) -> Answer:
        return self._read_answers(question.shelf).get(question.key) or Answer()

    def record(self, request: Request, answers: Iterable[tuple[Question, Answer]]) -> None:
        settled = list(request.questions.values())
        answered = set()
        for question, answer in answers:
            answered.add(question.shelf)
            self._read_answers(question.shelf)[question.key] = answer
            if answer.text:  # The card will come again in its new wording.
                settled.append(structs.replace(question, text=answer.text))
        for shelf in answered:
            self._put(f"reply:{shelf}", self._answers[shelf])
        for question in settled:
            self._sent_on(question.shelf).add(question.key)
        for shelf in {question.shelf for question in settled}:
            self._entries[f"provider:sent:{shelf}"] = " ".join(sorted(self._sent[shelf]))
        if [question for question in settled if self.troubles.pop(question.key, None)]:
            self._put("provider:troubles", self.troubles)

    def blame(self, request: Request, today: str) -> None:
        """Halving finds the passage that a provider blocks, and the size that a model can finish."""
        resting = today if len(request.questions) == 1 else ""
        for question in request.questions.values():
            self.troubles[question.key] = Trouble(0 if resting else request.tokens // 2, resting)
        self._put("provider:troubles", self.troubles)

    def _sent_on(self, shelf: str) -> set[str]:
        if shelf not in self._sent:
            self._sent[shelf] = set(self._entries.get(f"provider:sent:{shelf}", "").split())
        return self._sent[shelf]

    def _read_answers(self, shelf: str) -> dict[str, Answer]:
        if shelf not in self._answers:
            stored = self._entries.get(f"reply:{shelf}", "{}")
            self._answers[shelf] = msgspec.json.decode(stored, type=dict[str, Answer])
        return self._answers[shelf]

    def _put(self, key: str, value: object) -> None:
        self._entries[key] = msgspec.json.encode(value).decode()
