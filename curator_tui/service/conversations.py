"""What is said to agents becomes cards: from their transcripts, and from what hooks hand in."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.pipeline.facts import propose
from curator_tui.records import Bookmark, Card, Evidence, Passage
from curator_tui.service.core import Core
from curator_tui.service.tray import Changes, Tray
from curator_tui.sources import consent, transcripts
from curator_tui.sources.machine_text import strip_machine_text
from curator_tui.sources.transcripts import Transcript
from curator_tui.sources.transcripts.conversation import Conversation
from curator_tui.views import Progress
from curator_tui.workspace import echoes

TRANSCRIPT, PROMPT = "transcript:", "prompt:"
"""These start the keys of bookmarks: a transcript's, and that of the prompts that its hook handed in."""


def _turns(text: str, cursor: str = "", is_prompt: bool = False) -> transcripts.Reading:
    """One message as a transcript's reader would give it: redacted, and without machine text."""
    conversation = Conversation(Transcript("", ""), cursor, None)
    (conversation.prompt if is_prompt else conversation.reply)(text)
    return conversation.reading()


def reply_of(text: str) -> list[Passage]:
    return [turn for turn in _turns(text).passages if not turn.noise]


class Conversations:
    def __init__(self, core: Core, tray: Tray) -> None:
        self._core, self._tray = core, tray
        self._waiting: list[Transcript] = []
        self._total = 0
        self._grown = False
        self._heard: deque[Callable[[], object]] = deque()
        self.unreadable: dict[str, str] = {}

    def due(self) -> list[Transcript]:
        """The newest last."""
        core, marks = self._core, self._core.store.bookmarks
        found = transcripts.discover(core.root) if core.desk.settings.sources.transcripts else []
        due = (t for t in found if not (mark := marks.get(TRANSCRIPT + t.key)) or mark.stamp != t.stamp)
        return sorted(due, key=_written_at)

    def plan(self) -> None:
        done = self._total - len(self._waiting) if self._waiting else 0
        self._grown, self._waiting = False, self.due()
        self._total = done + len(self._waiting)
        self.unreadable = {t.key: self.unreadable[t.key] for t in self._waiting if t.key in self.unreadable}

    def turn_ended(self) -> None:
        """Nothing watches transcripts, and the next rescan may be a while off."""
        self._grown = True
        self._core.wake.set()

    def step(self) -> bool:
        if self._grown:
            self.plan()
        left = len(self._waiting)
        progress = Progress("Reading transcripts", self._total - left, self._total)
        self._core.progress("transcripts", progress if left and self._total > 1 else None)
        if left:
            self.read(self._waiting.pop(), self._tray)
        return bool(left)

    def read(self, transcript: Transcript, tray: Tray) -> None:
        core, path = self._core, transcript.key
        mark = core.store.bookmarks.get(TRANSCRIPT + path) or Bookmark("")
        try:
            reading = transcripts.read(transcript, mark.cursor, core.desk.settings.now().tzinfo)
        except CuratorError as error:
            self.unreadable = self.unreadable | {path: str(error)}
            return
        self.unreadable = {key: cause for key, cause in self.unreadable.items() if key != path}
        changes, calls = Changes(), dict[str, object]()
        # It is read from its start, as the owner may have taken something off the record.
        if reading.restarted:
            changes = _without_evidence(tray.cards.values(), lambda piece: piece.path == path)
            calls = {id: None for id, call in core.store.calls.items() if call.evidence.path == path}
        declined = core.desk.declined
        calls |= {c.id: c for c in reading.calls if not echoes.in_output(declined, c.evidence.quote)}
        marks = {TRANSCRIPT + path: Bookmark(transcript.stamp, reading.cursor)}
        self._offer(self.cards_in(reading.passages), tray, changes, calls=calls, bookmarks=marks)

    def hear(self, prompt: str, path: str) -> None:
        """A hook cannot wait for redaction or the models, so its prompt is judged later."""
        self._heard.append(partial(self._capture_prompt, prompt, path))
        self._core.wake.set()

    def hear_lessons(self, cards: Sequence[Card]) -> None:
        """One that the transcript has already given keeps that evidence: after-action notes do not last."""
        tray = self._tray
        self._heard.append(lambda: self._offer([c for c in cards if c.id not in tray.cards], tray, {}))
        self._core.wake.set()

    def capture(self) -> bool:
        if not self._heard:
            return False
        self._heard.popleft()()
        return True

    def _capture_prompt(self, prompt: str, path: str) -> None:
        """The bookmark carries "off the record" from one prompt to the one after it, or to the one before."""
        core, tray, key = self._core, self._tray, PROMPT + path
        mark = core.store.bookmarks.get(key) or Bookmark("0")
        reading, last = _turns(prompt, mark.cursor, is_prompt=True), int(mark.stamp)
        changes = Changes()
        if mark.judged and consent.reach(strip_machine_text(prompt)) == "previous":
            changes = _without_evidence(tray.cards.values(), lambda p: p.path == path and p.start >= last)
        cards = self.cards_in(reading.passages)
        if cards:
            # A transcript lags behind its hook. Its reader puts the line right once the prompt is there.
            last, today = max(last, _line_count(path)) + 1, core.desk.settings.today()
            cards = [placed(card, path, last, today) for card in cards]
        now = Bookmark(str(last), reading.cursor, tuple(card.id for card in cards))
        if now != mark:
            self._offer(cards, tray, changes, bookmarks={key: now})

    def cards_in(self, turns: Sequence[Passage]) -> list[Card]:
        return propose(turns, self._core.models)

    def _offer(
        self, cards: Sequence[Card], tray: Tray, changes: Changes, **others: Mapping[str, object]
    ) -> None:
        declined = self._core.desk.declined
        news = (card for card in cards if not echoes.in_prose(declined, card.evidence[0].quote))
        tray.offer(news, changes, **others)


def placed(card: Card, path: str, line: int, day: str) -> Card:
    return replace(card, date=day, evidence=(Evidence(path, line, line, card.evidence[0].quote, "", day),))


def _without_evidence(cards: Iterable[Card], is_withdrawn: Callable[[Evidence], bool]) -> Changes:
    """A pending card goes with the last of its evidence."""
    changes = Changes()
    for card in cards:
        kept = tuple(piece for piece in card.evidence if not is_withdrawn(piece))
        if card.status == "pending" and kept != card.evidence:
            changes[card.id] = replace(card, evidence=kept) if kept else None
    return changes


def _written_at(transcript: Transcript) -> float:
    with suppress(OSError):
        return os.path.getmtime(transcript.file)
    return 0


def _line_count(path: str) -> int:
    if not (os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.R_OK)):
        return 0
    with open(path, "rb") as file:
        return sum(1 for _ in file)
