"""Collects one transcript's turns and tool calls, whatever host wrote it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import tzinfo
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from curator_tui.records import Evidence, Passage, ToolCall
from curator_tui.sources import consent, turns
from curator_tui.sources.files import plain
from curator_tui.sources.machine_text import is_from_others, is_wake_up, strip_machine_text
from curator_tui.sources.masking import without_private
from curator_tui.sources.orders import is_order
from curator_tui.sources.redact import redact
from curator_tui.text import shorten

Json = dict[str, Any]
Speaker = Literal["owner", "agent", "other"]

_HEAD, _TAIL = 12_000, 4_000
_COMMAND_LENGTH, _ERROR_LENGTH = 1000, 400
# Records after which a call that has no result is given up.
_PATIENCE = 500
_MAIN_ARGUMENTS = (
    "command",
    "cmd",
    "file_path",
    "path",
    "url",
    "query",
    "pattern",
    "skill",
    "action",
    "description",
)
_TELLING = re.compile(
    r"error|fail|fatal|denied|not found|no such|no rule|cannot|can't|unable|refused|timed? ?out|invalid"
    r"|exception"
    r"|错误|失败",
    re.IGNORECASE,
)
_FRAME = re.compile(
    r"\(?(?:Exit code|(?:Command|Process) exited with|Wall time|Chunk ID|Original token|Output:$)"
)
_PASTED = re.compile(r"^ {0,3}(?:(?s:```.*?(?:```|\Z))|>.*(?:\n>.*)*)", re.MULTILINE)


class Transcript(Struct, frozen=True):
    key: str
    """Stable, and the path in evidence: the absolute file name, plus `#session` in a database."""
    stamp: str
    """Changes when the transcript does."""
    format: str = ""
    file: str = ""
    session: str = ""
    shared: bool = False
    """A group, job, sub-agent or webhook: no prompt in it is taken for the owner's."""


class Reading(Struct):
    passages: list[Passage]
    calls: list[ToolCall]
    cursor: str
    restarted: bool = False
    """The transcript was rewritten, so this reading replaces the earlier ones."""


class Cursor(Struct, omit_defaults=True):
    """Holds no text. Reading resumes at the oldest call that waits for its result; only news is reported."""

    position: int = 0
    line: int = 1
    done: int = -1
    """Position of the last record that was reported."""
    generation: str = ""
    waiting: list[str] = []
    shared: bool = False
    muted: bool = False
    """The agent is answering a heartbeat, or something that must not be recorded."""
    mute_next: bool = False
    asked: bool = False

    def restart(self, generation: str) -> None:
        self.position, self.line, self.done, self.generation, self.waiting = 0, 1, -1, generation, []
        self.shared = self.muted = self.mute_next = self.asked = False


class Record(NamedTuple):
    position: int
    line: int
    data: bytes


class _Call(NamedTuple):
    record: Record
    tool: str
    command: str
    date: str


def decode(data: bytes) -> Any:
    try:
        return msgspec.json.decode(data)
    except ValueError:
        # Hosts cut text in the middle of an emoji, which only the lenient parser accepts.
        return json.loads(data.decode("utf-8-sig", "replace"))


class Conversation:
    def __init__(self, transcript: Transcript, cursor: str, zone: tzinfo | None) -> None:
        self.cursor = msgspec.json.decode(cursor or "{}", type=Cursor)
        self._generation = self.cursor.generation
        self._transcript, self._zone = transcript, zone
        self._passages: list[Passage] = []
        self._calls: list[ToolCall] = []
        self._waiting: dict[str, _Call] = {}
        self._seen: set[str] = set()
        self._record = Record(self.cursor.position, self.cursor.line, b"")
        self._time: Any = None
        self._exchange: tuple[int, int] | None = None
        self.took_back = False
        """The owner has taken something off the record that an earlier reading reported."""
        self._dated: tuple[Any, str] = (None, "")

    def follow(self, records: Iterable[Record], take: Callable[[Json, "Conversation"], None]) -> None:
        for record in records:
            self._record = record
            # A record that is damaged, or of a shape that we do not know, costs only itself.
            with suppress(ValueError, TypeError, AttributeError, LookupError, RecursionError):
                event = decode(record.data)
                self._time = event.get("timestamp") or self._time
                take(event, self)

    def reading(self) -> Reading:
        cursor = self.cursor
        if self._record.data:
            waiting = {
                id: call
                for id, call in self._waiting.items()
                if self._record.line - call.record.line < _PATIENCE
            }
            cursor.position, cursor.line, _ = min([self._record, *(call.record for call in waiting.values())])
            cursor.done, cursor.waiting = self._record.position, list(waiting)
        restarted = self._generation not in ("", cursor.generation)
        return Reading(self._passages, self._calls, msgspec.json.encode(cursor).decode(), restarted)

    def is_repeat(self, event_id: str | None) -> bool:
        if event_id in self._seen:
            return True
        if event_id:
            self._seen.add(event_id)
        return False

    def prompt(self, text: str, relayed: bool = False) -> None:
        """A message in the user's role. `relayed`: it came from another session or program."""
        if self._record.position <= self.cursor.done:
            return
        self.cursor.shared = self.cursor.shared or is_from_others(text)
        if is_wake_up(text):
            self.cursor.muted = True
        elif said := strip_machine_text(text):
            reach = consent.reach(said)
            if reach == "previous":
                self._take_back()
            self._exchange = len(self._passages), len(self._calls)
            self.cursor.muted, self.cursor.mute_next = bool(reach) or self.cursor.mute_next, reach == "next"
            shared = relayed or self.cursor.shared or self._transcript.shared
            self._add(said, "other" if shared else "owner")

    def _take_back(self) -> None:
        if self._exchange:
            del self._passages[self._exchange[0] :], self._calls[self._exchange[1] :]
            self._waiting.clear()
        elif self.cursor.done >= 0:
            self.took_back = True

    def reply(self, text: str) -> None:
        if text and self._record.position > self.cursor.done:
            self._add(strip_machine_text(text), "agent")

    def call(self, call_id: str, tool: str, arguments: Any) -> None:
        is_news = self._record.position > self.cursor.done
        if not self.cursor.muted if is_news else call_id in self.cursor.waiting:
            command = shorten(redact(_bounded(plain(_main_argument(arguments)))), _COMMAND_LENGTH)
            self._waiting[call_id] = _Call(self._record, shorten(plain(tool), 100), command, self._date())

    def result(self, call_id: str, failure: str | None) -> None:
        """`failure` is the output of a call that failed, and None if it worked."""
        if self._record.position <= self.cursor.done or not (call := self._waiting.pop(call_id, None)):
            return
        error = "" if failure is None else _telling_lines(failure)
        quote = f"{call.command or call.tool}\n{error}".strip()
        evidence = Evidence(self._transcript.key, call.record.line, call.record.line, quote, "", call.date)
        session = self._transcript.session
        # Providers' long ids are unique, and stay the same where a resumed session copies its history.
        unique = call_id if len(call_id) >= 20 else f"{session}:{call.record.line}:{call_id}"
        self._calls.append(ToolCall(unique, session, call.tool, call.command, evidence, error))

    def withdraw(self, call_id: str) -> None:
        """The call never ran."""
        self._waiting.pop(call_id, None)

    def _date(self) -> str:
        minute = self._time[:16] if isinstance(self._time, str) else self._time
        if minute != self._dated[0]:
            self._dated = minute, turns.day(self._time, self._zone)
        return self._dated[1]

    def _add(self, text: str, speaker: Speaker) -> None:
        if self.cursor.muted or not text:
            return
        text = turns.redact_message(_bounded(text), self.cursor.asked)
        self.cursor.asked = turns.asks_for_password(text)
        key, line, date = self._transcript.key, self._record.line, self._date()
        for part, voice in _voices(text, speaker):
            for _, piece in turns.pieces(part):
                noise: Literal["", "order"] = "order" if is_order(piece) else ""
                self._passages.append(
                    Passage(key, line, line, piece, "", "turn", date, speaker=voice, noise=noise)
                )


def _voices(text: str, speaker: Speaker) -> Iterator[tuple[str, Speaker]]:
    """What the owner pastes in a fence or a block quote is somebody else's words."""
    done = 0
    if speaker == "owner" and ("```" in text or ">" in text):
        for pasted in _PASTED.finditer(text):
            yield text[done : pasted.start()], speaker
            yield pasted[0], "other"
            done = pasted.end()
    yield text[done:], speaker


def _bounded(text: str) -> str:
    """The start and the end of a long text. Redaction is first, as a cut could part label and secret."""
    if len(text) <= _HEAD + _TAIL:
        return text
    text = redact(text)
    return f"{text[:_HEAD]}\n…\n{text[-_TAIL:]}" if len(text) > _HEAD + _TAIL else text


def _main_argument(arguments: Any) -> str:
    if isinstance(arguments, dict):
        arguments = next((arguments[name] for name in _MAIN_ARGUMENTS if arguments.get(name)), "")
    if isinstance(arguments, list):
        wrapped = len(arguments) == 3 and arguments[1] in ("-c", "-lc")
        return str(arguments[2]) if wrapped else " ".join(map(str, arguments))
    return without_private(str(arguments or ""))


def _telling_lines(output: str) -> str:
    lines = [line.strip() for line in redact(_bounded(without_private(plain(output)))).split("\n")]
    lines = [
        line.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>") for line in lines if line
    ]
    said = [line for line in lines if not _FRAME.match(line)]
    telling = [line for line in said if _TELLING.search(line)]
    chosen = dict.fromkeys([*telling[:2], *telling[-1:]] or said[-2:] or lines[:1] or ["failed"])
    return shorten("\n".join(shorten(line, _ERROR_LENGTH // 2) for line in chosen), _ERROR_LENGTH)
