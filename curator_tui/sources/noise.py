"""Marks passages that can be searched but must not be learned from."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from curator_tui.records import Passage
from curator_tui.sources.orders import is_order, is_set_off

_I = re.IGNORECASE
_TIME = r"\[?\d\d?[:：]\d\d(?:\s?[ap]m)?\]?"
_BEAT = r"(?:heartbeat|心跳|巡检|巡檢|巡查)"
_QUIET = (
    r"(?:nothing|no (?:new|change|action|alert|issue)|all (?:clear|quiet|good|ok)|无异常|無異常|一切正常"
    r"|无新|无事)"
)
_SILENT = re.compile(r"(?:^\W{0,3}|[:：;,，→—-] ?`?|\d `?)(?:HEARTBEAT_OK|NO_REPLY)\W{0,3}$")
_HEARTBEAT = re.compile(
    rf"^\W{{0,3}}{_TIME}\W{{1,4}}{_BEAT}|^\W{{0,3}}{_BEAT}(?: check| poll)?\W{{0,4}}(?:{_TIME}|ok\b"
    rf"|{_QUIET})"
    rf"|^\W{{0,3}}{_TIME}.{{0,30}}(?:check|poll|检查).{{0,40}}{_QUIET}",
    _I,
)
_BEAT_HEADING = re.compile(
    rf"(?:[\W\d]|[ap]m|utc|[上下]午|[早晚]上|深夜|凌晨|中午|{_BEAT}|check|poll|round|检查)+", _I
)
_BEAT_WORD = re.compile(_BEAT, _I)
_READING = re.compile(
    rf"\d|[✅❌⚠]|\b(?:ok|fine|green|up|clean|empty|none)\b|{_QUIET}|正常|[无無没]|^.{{0,15}}$", _I
)
_LASTING = re.compile(
    r"\b(?:always|never|must|should|lesson|rule|decided|cause|from now)\b|必须|不要|以后|教训|决定|原因", _I
)

_PASTED_HEADING = ("Pasted", "Copied", "Quoted", "Text of", "Text from", "摘自", "转载")
_PROMOTED_HEADING = ("Promoted From Short-Term Memory", "Consolidated Memory (")
_ANNOTATION = re.compile(r"\s?(?:\[score=\d[^\[\]]{0,400}\]|\bSource: \S{1,300}#L\d+(?:-L\d+)?)\s?$")


def marked(passages: list[Passage]) -> Iterator[Passage]:
    previous = ""
    for run in _quotations(passages):
        first = run[0]
        text = "\n".join(part.text for part in run) if len(run) > 1 else first.text
        if is_order(text, _introduction(first, previous), first.kind):
            yield from (replace(part, noise="order") for part in run)
        elif first.noise == "promoted" or _is_promoted(first):
            yield from (replace(part, noise="promoted", text=_ANNOTATION.sub("", part.text)) for part in run)
        elif _is_heartbeat(first):
            yield from (replace(part, noise="heartbeat") for part in run)
        else:
            yield from run
        previous = run[-1].text


def _introduction(passage: Passage, previous: str) -> str:
    """A quotation belongs to whatever stands above it; plain text only to what announces it."""
    if is_set_off(passage.text, passage.kind):
        return f"{previous[-300:]} {passage.context}"
    if passage.parents and passage.parents[-1].endswith((":", "：")):
        return passage.parents[-1]
    heading = passage.headings[-1] if passage.headings else ""
    return passage.lead_in or (heading if heading.startswith(_PASTED_HEADING) else "")


def _quotations(passages: list[Passage]) -> list[list[Passage]]:
    """The paragraphs of one block quote stand or fall together; every other passage is on its own."""
    runs: list[list[Passage]] = []
    for passage in passages:
        last = runs[-1][-1] if runs else None
        if last and last.kind == passage.kind == "quote" and passage.start - last.end <= 2:
            runs[-1].append(passage)
        else:
            runs.append([passage])
    return runs


def _is_promoted(passage: Passage) -> bool:
    return _section(passage.headings) == "promoted" or (
        "[score=" in passage.text and bool(_ANNOTATION.search(passage.text))
    )


def _is_heartbeat(passage: Passage) -> bool:
    text = passage.text
    if len(text) >= 200:
        return False
    if passage.kind == "heading":
        routine = _section((text,)) == "heartbeat"
    else:
        routine = _section(passage.headings) == "heartbeat" and bool(_READING.search(text))
    found = (routine and passage.date) or _HEARTBEAT.match(text) or ("_" in text and _SILENT.search(text))
    return bool(found) and not _LASTING.search(text)


@lru_cache(maxsize=1)
def _section(headings: tuple[str, ...]) -> str:
    if any(heading.startswith(_PROMOTED_HEADING) for heading in headings):
        return "promoted"
    last = headings[-1] if headings else ""
    return "heartbeat" if len(last) < 60 and _BEAT_WORD.search(last) and _BEAT_HEADING.fullmatch(last) else ""
