"""A three-way merge for files that list one entry a line.

git's own union merge would bring back a forgotten line that stood next to a new one, keep both rewrites
of one entry, and file one side's entry under the other side's new heading.
"""

import re

from rapidfuzz.distance import Indel

_HEADING = re.compile(r"(#{1,6}) ")
_ENTRY = ("- ", "* ", "+ ", "{")


def merge_lines(base: str, ours: str, theirs: str) -> str | None:
    """Both sides' changes, or None if they changed the same line in different ways."""
    old = _lines(base)
    our_fates, our_additions = _changes(old, _lines(ours))
    their_fates, their_additions = _changes(old, _lines(theirs))
    merged: list[str] = []
    for place in range(len(old) + 1):
        merged += _interleave(our_additions.get(place, []), their_additions.get(place, []))
        fates = [side[place] for side in (our_fates, their_fates) if place in side]
        if len(fates) == 2 and fates[0] != fates[1]:
            return None
        merged += fates[0] if fates else old[place : place + 1]
    newline = "\r\n" if "\r\n" in ours else "\n"
    return "".join(line + newline for line in merged)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _changes(old: list[str], new: list[str]) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    """What became of each changed old line, and what was added in front of each."""
    fates: dict[int, list[str]] = {}
    additions: dict[int, list[str]] = {}
    start = new_start = 0
    for same in Indel.editops(old, new).as_matching_blocks():
        written = new[new_start : same.b]
        fates |= {place: written[place - start : place - start + 1] for place in range(start, same.a)}
        additions[same.a] = written[same.a - start :]
        start, new_start = same.a + same.size, same.b + same.size
    return fates, additions


def _interleave(ours: list[str], theirs: list[str]) -> list[str]:
    """Two additions at one place, each line staying under its own heading."""
    if not ours or not theirs or ours == theirs:
        return ours or theirs
    if any(line.lstrip().startswith(("```", "~~~")) for line in ours + theirs):
        return ours + theirs
    levels = [len(match[1]) for line in ours + theirs if (match := _HEADING.match(line))]
    if not levels:
        return _both(ours, theirs)
    mark = "#" * min(levels) + " "
    our_sections, their_sections = _sections(ours, mark), _sections(theirs, mark)
    merged: list[str] = []
    for key in our_sections | their_sections:
        if heading := key[0]:
            merged += ["", heading] if merged and merged[-1] else [heading]
        merged += _interleave(our_sections.get(key, []), their_sections.get(key, []))
    return merged


def _sections(lines: list[str], mark: str) -> dict[tuple[str, int], list[str]]:
    """By heading and its occurrence; what comes before the first heading is under ""."""
    key = ("", 0)
    sections: dict[tuple[str, int], list[str]] = {key: []}
    for line in lines:
        if line.startswith(mark):
            key = (line, sum(heading == line for heading, _ in sections))
            sections[key] = []
        else:
            sections[key].append(line)
    return sections


def _both(ours: list[str], theirs: list[str]) -> list[str]:
    """Ours, then theirs without the entries that ours has too, and no gap in the list."""
    known = set(ours)
    added = [
        line
        for line, following in zip(theirs, [*theirs[1:], ""], strict=True)
        if not (line in known and line.startswith(_ENTRY) and not following.startswith((" ", "\t")))
    ]
    if not any(ours):
        return added
    first = next((place for place, line in enumerate(added) if line), None)
    if first is None:
        return ours
    if not added[first].startswith(_ENTRY):
        return ours + added
    last = max(place for place, line in enumerate(ours) if line)
    return ours[: last + 1] + added[first:] + (ours[last + 1 :] if added[-1] else [])
