"""Ask what has not been asked, in few requests, then build the result from the ledger alone."""

import json
import re
import time
from collections.abc import MutableMapping, Sequence

import msgspec
from msgspec import Struct

from curator_tui.inference.contract import Models
from curator_tui.inference.providers import PRESETS, Provider
from curator_tui.inference.providers.contract import ProviderError, QuotaSpent, Unreachable, Unusable
from curator_tui.pipeline.refining import cards
from curator_tui.pipeline.refining.ledger import Ledger
from curator_tui.pipeline.refining.prompt import INSTRUCTIONS, SCHEMA, Relation, Reply, bounded_schema
from curator_tui.pipeline.refining.questions import Job, Question, about_pair, questions
from curator_tui.pipeline.refining.request import Request
from curator_tui.records import Card
from curator_tui.settings import ProviderSettings

DAILY_REQUESTS = 20
LOCAL_DAILY_REQUESTS = 1000
REQUEST_TOKENS = 30_000
LOCAL_REQUEST_TOKENS = 1500
"""With the prompt and the reply this fits Ollama's default context, beyond which it cuts silently."""
_FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")


class Refined(Struct):
    done: tuple[str, ...] = ()
    """Keys of the jobs that are finished."""
    rewritten: dict[str, Card] = {}
    """By id, which stays the same."""
    found: tuple[Card, ...] = ()
    """Facts that ranking missed. A job that comes again yields them again, at no cost."""
    relations: dict[str, Relation] = {}
    """By the id of the doubtful card."""
    notice: str = ""
    """Why work stopped."""
    retry_after: float = 0.0
    """Seconds."""


class Refiner:
    def __init__(self, settings: ProviderSettings, ledger: MutableMapping[str, str], models: Models) -> None:
        self._models = models
        self._settings = settings
        self._entries = ledger

    @property
    def cap(self) -> int:
        """Requests a day."""
        local = self._settings.name and PRESETS[self._settings.name].local
        return self._settings.daily_requests or (LOCAL_DAILY_REQUESTS if local else DAILY_REQUESTS)

    def used(self, today: str) -> int:
        return Ledger(self._entries).usage(today).requests

    def refine(self, jobs: Sequence[Job], today: str) -> Refined:
        """Blocks for one request at most, so call it again while jobs are not done and there is no notice."""
        result = Refined()
        if not self._settings.name:
            return result
        ledger = Ledger(self._entries)
        asked = [questions(job) for job in jobs]
        new = {(q.shelf, q.key): q for batch in asked for q in batch if not ledger.was_sent(q)}
        try:
            if new:
                self._ask(list(new.values()), ledger, today)
        except ProviderError as error:
            result.notice, result.retry_after = str(error), error.retry_after

        known = {card.id for job in jobs for card in job.cards}
        found: dict[str, Card] = {}
        for job, batch in zip(jobs, asked, strict=True):
            if all(map(ledger.was_sent, batch)):
                result.done += (job.key,)
            found |= {card.id: card for card in cards.found(job, ledger) if card.id not in known}
            for card in job.cards:
                if (better := cards.rewritten(card, job, ledger)) != card:
                    result.rewritten[card.id] = better
                if (pair := about_pair(card, job)) and (relation := ledger.answer(pair).relation):
                    result.relations[card.id] = relation
        result.found = tuple(found.values())
        return result

    def _ask(self, new: list[Question], ledger: Ledger, today: str) -> None:
        name, usage = self._settings.name, ledger.usage(today)
        who = f"{name} {self._settings.model}"
        resting = {key for key, trouble in ledger.troubles.items() if trouble.resting == today}
        ready = [question for question in new if question.key not in resting]
        if not ready:
            raise ProviderError(f"{name} gave no usable reply on {len(new)} item(s); next try tomorrow")
        if usage.paused == who and usage.until > time.time():
            raise QuotaSpent(name)
        if usage.requests >= self.cap:
            raise ProviderError(f"{name} has had today's {self.cap} requests (provider.daily_requests)")
        provider, request = Provider(self._settings), self._packed(ready, ledger)
        body = request.body()
        text = json.dumps(body, ensure_ascii=False, separators=(",", ":"))
        schema = bounded_schema(body) if PRESETS[name].local else SCHEMA
        ledger.count(today, 1)
        try:
            reply = _parsed(name, provider.ask(INSTRUCTIONS, text, schema))
        except Unreachable:
            ledger.count(today, -1)
            raise
        except QuotaSpent as error:
            ledger.pause(today, who, error.retry_after)
            raise
        except Unusable:
            ledger.blame(request, today)
            raise
        ledger.record(request, request.answers(reply, self._models))

    def _packed(self, ready: list[Question], ledger: Ledger) -> Request:
        """Questions that have failed go last, in smaller requests of their own."""
        most = LOCAL_REQUEST_TOKENS if PRESETS[self._settings.name].local else REQUEST_TOKENS
        by_size: dict[int, list[Question]] = {}
        for question in ready:
            trouble = ledger.troubles.get(question.key)
            by_size.setdefault(min(most, trouble.tokens) if trouble else most, []).append(question)
        size, request = max(by_size), Request()
        for question in by_size[size]:
            if request.questions and request.tokens + request.cost(question) > size:
                break
            request.add(question)
        return request


def _parsed(name: str, text: str) -> Reply:
    try:
        return msgspec.json.decode(_FENCE.sub("", text), type=Reply)
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        raise Unusable(name, "not the JSON that was asked for") from None
