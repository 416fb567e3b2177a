"""Finds forgotten text inside other text. Only its fingerprint is known, so every likely span is tried."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from curator_tui.text import CJK, stands_out
from curator_tui.workspace.declined import Declined

LONGEST_SPAN = 400
_WORD_STARTS = re.compile(rf"(?<!\w)\S|[{CJK}]|(?<=[{CJK}])\S")
_WORD_ENDS = re.compile(rf"\S(?!\w)|[^\s{CJK}](?=[{CJK}])")
# After what `grep -n`, `cat -n`, a diff or JSON puts in front of a line, or after a sentence.
_FIELD_STARTS = re.compile(r"(?:^[+>\s-]*|[:\t→|\"。]|[.!?\]] |\\n)\s*")
_FIELD_ENDS = re.compile(r"[.!?](?!\S)|[。！？]|\S(?=\s*$|[\"\t|]|\\n| \()")
_MOST_FIELDS = 6


def in_prose(declined: Declined, text: str) -> bool:
    """Between any two words. That is thorough and slow, so it is for a sentence or two."""
    if not declined.any_forgotten:
        return False
    starts = [match.start() for match in _WORD_STARTS.finditer(text)]
    ends = [match.end() for match in _WORD_ENDS.finditer(text)]
    return any(declined.has("forgotten", span) for span in _spans(text, starts, ends, len(ends)))


def in_output(declined: Declined, text: str) -> bool:
    """As a line, a sentence or a field of what a program printed."""
    if not declined.any_forgotten:
        return False
    for line in text.split("\n"):
        starts = [match.end() for match in _FIELD_STARTS.finditer(line)]
        ends = [match.end() for match in _FIELD_ENDS.finditer(line)]
        if any(declined.has("forgotten", span) for span in _spans(line, starts, ends, _MOST_FIELDS)):
            return True
    return False


def _spans(text: str, starts: list[int], ends: list[int], most: int) -> Iterator[str]:
    yield text
    for start in starts:
        first = bisect_left(ends, start + 1)
        for end in ends[first : first + most]:
            if end - start > LONGEST_SPAN:
                break
            if stands_out(span := text[start:end]):
                yield span
