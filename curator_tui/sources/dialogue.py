"""Finds the `user:` and `assistant:` turns of session dumps and of transcripts pasted into notes."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from curator_tui.sources.consent import withheld
from curator_tui.sources.machine_text import (
    blank_machine_text,
    is_from_others,
    is_shared_session,
    is_wake_up,
)
from curator_tui.sources.masking import blank

Speaker = Literal["", "owner", "agent", "other"]

_ROLE = re.compile(
    r"(?:\*\*)?(?:(user|human|用户)|(assistant|助手)|system|tool)(?:\*\*)?[:：](?:\*\*)? ?", re.IGNORECASE
)
_HAS_REPLY = re.compile(
    r"^(?:\*\*)?(?:assistant|助手)(?:\*\*)?[:：]|^# Session: ", re.IGNORECASE | re.MULTILINE
)
_DUMP_FIELD = re.compile(
    r"- \*\*(?:Session Key|Session ID|Source|Reason)(?:\*\*:|:\*\*) ?(.*)|## Conversation Summary"
)
_SECTION = re.compile(r"#{1,2} ")
_NEW_DAY_OR_ENTRY = re.compile(r"# Session: |# \d{4}-\d\d-\d\d|## \[?\d\d?:\d\d")


class Stretch(NamedTuple):
    """Consecutive lines that one speaker wrote; the note's own text has no speaker."""

    first: int
    lines: list[str]
    speaker: Speaker = ""
    woken: bool = False
    """The agent is answering a heartbeat or a cron prompt."""


def stretches(text: str) -> Iterator[Stretch]:
    if not _HAS_REPLY.search(text):
        yield Stretch(1, text.split("\n"))
        return
    found = [(stretch, "\n".join(stretch.lines)) for stretch in _split(text.split("\n"))]
    prompts = [blank_machine_text(said) for stretch, said in found if stretch.speaker in ("owner", "other")]
    hidden, exchange, woken = withheld(prompts), -1, False
    for (first, lines, speaker, _), said in found:
        if not speaker:
            yield Stretch(first, lines)
            continue
        if speaker != "agent":
            exchange, woken = exchange + 1, is_wake_up(said)
            speaker = "other" if is_from_others(said) else speaker
        kept = blank_machine_text(said) if speaker == "agent" else prompts[exchange]
        yield Stretch(first, (blank(said) if exchange in hidden else kept).split("\n"), speaker, woken)


def _split(lines: list[str]) -> Iterator[Stretch]:
    current = Stretch(1, [])
    dump = shared = fenced = False
    for number, line in enumerate(lines, 1):
        role = _ROLE.match(line)
        # A dump cuts long messages short, so a fence left open there must not swallow the next turn.
        if role and (not fenced or (dump and line.startswith(("user: ", "assistant: ")))):
            yield current
            speaker: Speaker = "agent" if role[2] else "owner" if role[1] and not shared else "other"
            is_event = line.startswith("System: [")
            current, fenced = Stretch(number, [], speaker), False
            line = line if is_event else line[role.end() :]
        elif current.speaker and not fenced and (_NEW_DAY_OR_ENTRY if dump else _SECTION).match(line):
            yield current
            current, dump = Stretch(number, []), False
        if not current.speaker:
            if line.startswith("# Session: "):
                dump, shared, line = True, False, ""
            elif dump and (field := _DUMP_FIELD.match(line)):
                shared, line = shared or is_shared_session(field[1] or ""), ""
        fenced ^= line.lstrip().startswith("```") and line.count("```") == 1
        current.lines.append(line)
    yield current
