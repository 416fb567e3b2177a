"""Reads only what changed in a long memory file, when that is no more than a few plain bullets."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from curator_tui.records import Passage
from curator_tui.sources.markdown import parse_memory

SHORTEST_FILE = 300
"""In lines. A shorter one is parsed whole in a few milliseconds."""
MARGIN = 4
_PLAIN_BULLET = re.compile(r"[-*+] \w[^<\r]*(?<![:：])\r?$")


class Patch(NamedTuple):
    """`passages` now stand where lines `first` to `last` stood, and what follows has moved by `shift`."""

    passages: list[Passage]
    first: int = 1
    last: float = float("inf")
    shift: int = 0


def reread(path: str, text: str, before: str | None) -> Patch:
    lines, old = text.split("\n"), (before or "").split("\n")
    if min(len(lines), len(old)) < SHORTEST_FILE:
        return Patch(parse_memory(text, path))
    head = _shared(old, lines)
    tail = _shared(old[head:][::-1], lines[head:][::-1])
    # An unchanged plain bullet on either side shows that no longer block reaches into the change.
    first, end = max(head - 1, 0), min(len(lines) - tail + 1, len(lines))
    plain = [bool(_PLAIN_BULLET.match(line)) for line in lines]
    around = (*old[first : len(old) - tail], *lines[first:end])
    follower = next(filter(str.strip, lines[end:]), "-")
    is_simple = all(_PLAIN_BULLET.match(line) or not line.strip() for line in around) and plain[first]
    if not is_simple or not (_PLAIN_BULLET.match(follower) or follower[0] in "#-"):
        return Patch(parse_memory(text, path))
    # Everything that gives a bullet its meaning stays: headings, lead-ins, fences, private blocks.
    kept = [
        at
        for at in range(len(lines))
        if first - MARGIN <= at < end + MARGIN or at == 0 or not all(plain[at - 1 : at + 2])
    ]
    found = parse_memory("\n".join(lines[at] for at in kept), path)
    placed = [replace(p, start=kept[p.start - 1] + 1, end=kept[p.end - 1] + 1) for p in found]
    inside = [passage for passage in placed if passage.end > first and passage.start <= end]
    if any(passage.start != passage.end for passage in inside):
        return Patch(parse_memory(text, path))
    shift = len(lines) - len(old)
    return Patch(inside, first + 1, end - shift, shift)


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    """How many lines they start with alike."""
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))
