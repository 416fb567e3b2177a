"""What is said to agents becomes cards: from their transcripts, and from what hooks hand in."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal

from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.pipeline.facts import propose
from curator_tui.records import Bookmark, Passage, ToolCall
from curator_tui.service.core import Core
from curator_tui.service.tray import Changes, Tray
from curator_tui.sources import transcripts
from curator_tui.sources.transcripts import Transcript
from curator_tui.sources.transcripts.conversation import Conversation
from curator_tui.text import sentences
from curator_tui.views import Progress

TRANSCRIPT = "transcript:"
"""Starts the key of a transcript's bookmark."""


def turns_of(text: str, speaker: Literal["owner", "agent"], path: str, day: str) -> list[Passage]:
    """One message as a transcript's reader would give it: redacted, and without machine text."""
    conversation = Conversation(Transcript(path, ""), "", None)
    (conversation.prompt if speaker == "owner" else conversation.reply)(text)
    return [replace(turn, date=day) for turn in conversation.reading().passages]


class Conversations:
    def __init__(self, core: Core, tray: Tray) -> None:
        self._core, self._tray = core, tray
        self._waiting: list[Transcript] = []
        self._total = 0
        self._heard: deque[Callable[[], list[Passage]]] = deque()
        self.unreadable: dict[str, str] = {}

    def due(self) -> list[Transcript]:
        core = self._core
        found = transcripts.discover(core.root) if core.desk.settings.sources.transcripts else []
        marks = core.store.bookmarks
        return [t for t in found if not (mark := marks.get(TRANSCRIPT + t.key)) or mark.stamp != t.stamp]

    def plan(self) -> None:
        self._waiting = self.due()
        self._total = len(self._waiting)

    def step(self) -> bool:
        left = len(self._waiting)
        progress = Progress("Reading transcripts", self._total - left, self._total)
        self._core.progress("transcripts", progress if left > 1 else None)
        if left:
            self.read(self._waiting.pop(), self._tray)
        return bool(left)

    def read(self, transcript: Transcript, tray: Tray) -> None:
        core, key = self._core, TRANSCRIPT + transcript.key
        mark = core.store.bookmarks.get(key) or Bookmark("")
        try:
            reading = transcripts.read(transcript, mark.cursor, core.desk.settings.now().tzinfo)
        except CuratorError as error:
            self.unreadable[transcript.key] = str(error)
            return
        self.unreadable.pop(transcript.key, None)
        calls = {c.id: c for c in reading.calls if not self._is_forgotten(c)}
        if reading.restarted:
            self._withdraw(transcript.key, tray)
        self._offer(
            reading.passages, tray, calls=calls, bookmarks={key: Bookmark(transcript.stamp, reading.cursor)}
        )

    def _withdraw(self, path: str, tray: Tray) -> None:
        """The transcript is read from its start, as the owner may have taken something off the record."""
        cards = (c for c in tray.cards.values() if c.status == "pending" and c.source == "transcript")
        stale: Changes = {
            card.id: None for card in cards if all(piece.path == path for piece in card.evidence)
        }
        tray.put(
            stale, calls={id: None for id, c in self._core.store.calls.items() if c.evidence.path == path}
        )

    def _is_forgotten(self, call: ToolCall) -> bool:
        declined = self._core.desk.declined
        texts = (call.command, call.error, call.evidence.quote)
        return declined.any_forgotten and any(
            declined.has("forgotten", s) for t in texts for s in sentences(t)
        )

    def hear(self, prompt: str, path: str) -> None:
        """A hook cannot wait for redaction or the models, so its prompt is judged later."""
        self._heard.append(partial(turns_of, prompt, "owner", path, self._core.desk.settings.today()))
        self._core.wake.set()

    def hear_lessons(self, turns: list[Passage]) -> None:
        self._heard.append(turns.copy)
        self._core.wake.set()

    def capture(self) -> bool:
        if not self._heard:
            return False
        self._offer(self._heard.popleft()(), self._tray)
        return True

    def _offer(self, passages: Sequence[Passage], tray: Tray, **others: Mapping[str, object]) -> None:
        shown = [passage for passage in passages if not self._core.desk.declined.hides(passage)]
        tray.offer(propose(shown, self._core.models), None, **others)
