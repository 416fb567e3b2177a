"""Words each group of lines as one statement that reads on its own, with its evidence."""

import re
from collections.abc import Sequence
from itertools import accumulate

from msgspec import Struct, structs

from curator_tui.pipeline.facts import features, grouping, wording
from curator_tui.pipeline.facts.entities import entities_in
from curator_tui.pipeline.facts.grouping import LEANS_BACK, LISTED, LONG, OWN_FACT, TERSE, WIDEST, Line
from curator_tui.pipeline.facts.lexicon import cues_in, prose
from curator_tui.pipeline.facts.ranker import Head
from curator_tui.pipeline.facts.screening import is_bookkeeping
from curator_tui.pipeline.facts.wording import LABEL, plain, topic, whole_sentences, width
from curator_tui.records import Evidence, Passage
from curator_tui.text import sentences

# Without a title that holds one of these, a line would claim more than the note does.
_FRAMES = frozenset({"rejected", "forbid", "always", "advice", "plan", "pending", "hedge"})
_PERSONAL = re.compile(r"(?i)\b(?:she|he|her|his|him)\b|(?<!其)[他她]")
_NARRATES = frozenset({"someone_did", "opens_past", "asked", "work", "first_person", "passing"})
_NAMES_SOMETHING = re.compile(r"`|\s[A-Z][a-zA-Z]|^[A-Z][a-z]+(?:'s| [a-z]+s)\b|[^\x00-\u2fff]")


class Draft(Struct, frozen=True):
    lines: tuple[Line, ...]
    text: str
    evidence: tuple[Evidence, ...]
    story: bool = False
    cut: str = ""
    """What is left of a line that lost some of its sentences."""


def draft(lines: Sequence[Line], head: Head) -> list[Draft]:
    found = [_story(told) for told in grouping.stories(lines)]
    taken = {line.index for story in found for line in story.lines}
    for run in grouping.runs([line for line in lines if line.index not in taken]):
        if len(run) > 1:
            found.append(_list(run))
        elif not run[0].leads or len(whole_sentences(run[0].passage.text)) > 1:
            found.append(_single(run[0], head))
    return sorted(found, key=lambda made: made.lines[0].index)


def _story(told: Sequence[tuple[Line, str, int]]) -> Draft:
    parts = [
        line.text if line.text.startswith(name) else wording.prefixed([name], line.text)
        for line, name, _ in told
    ]
    parts[0] = wording.without_generic_label(parts[0])
    first, _, depth = told[0]
    above = structs.replace(first.passage, headings=first.passage.headings[:depth])
    lines = tuple(line for line, _, _ in told)
    return Draft(
        lines, _with_subject(above, wording.joined(parts, as_sentences=True)), _spans(lines), story=True
    )


def _list(run: Sequence[Line]) -> Draft:
    parts = [line.text for line in run]
    if grouping.completes(run[0], run[1]) and not run[0].leads:
        parts[0] = wording.without_generic_label(parts[0])
        text = _with_subject(run[0].passage, wording.joined(parts, as_sentences=True))
        return Draft(tuple(run), text, _spans(run))
    if grouping.introduces(run[0], run[1]):
        title = parts[0].rstrip(":：.。 ")
        text = wording.prefixed([title] if topic(title) else [], wording.joined(parts[1:]))
    else:
        text = wording.joined(parts)
    return Draft(tuple(run), _with_subject(run[0].passage, text, needed=True), _spans(run))


def _single(line: Line, head: Head) -> Draft:
    said, evidence = line.passage.text, line.passage.evidence()
    parts = whole_sentences(said)
    start, end = 0, len(parts) - 1
    if end and (line.leads or is_bookkeeping(parts[end])):
        end -= 1
    if end and width(said) > LONG:
        start, end = _lasting(parts[: end + 1], head)
    if end - start + 1 < len(parts):
        ends = list(accumulate(parts, lambda at, part: said.index(part, at) + len(part), initial=0))
        said = said[ends[start] : ends[end + 1]].strip()
        evidence = structs.replace(evidence, quote=said)
    text = wording.without_generic_label(plain(said))
    if start and (label := LABEL.match(line.text)) and not wording.is_generic(label[1]):
        # It may name the speaker or the subject of every sentence.
        text = wording.prefixed([label[1]], text)
    elif start and _PERSONAL.search(text):
        people = [one.name for one in entities_in(" ".join(parts[:start])) if one.kind == "person"]
        text = wording.prefixed(people if len(people) == 1 and people[0] not in text else [], text)
    cut = said if said != line.passage.text else ""
    return Draft((line,), _with_subject(line.passage, text), (evidence,), cut=cut)


def _lasting(parts: Sequence[str], head: Head) -> tuple[int, int]:
    """The first and last of the sentences that last, where the rest is narration."""
    found = [features.of_text(part) for part in parts]
    logits = [head.weigh(one) - 1.5 * bool(one & _NARRATES and not one & OWN_FACT) for one in found]
    start = end = logits.index(max(logits))
    enough = min(logits[start] - 0.7, 0)

    def fits(first: int, last: int) -> bool:
        return sum(map(width, parts[first : last + 1])) <= WIDEST

    # A second rule in the same line is worth the narration in between.
    for at in range(len(parts)):
        if logits[at] > 0 and found[at] & OWN_FACT and fits(min(start, at), max(end, at)):
            start, end = min(start, at), max(end, at)
    while end + 1 < len(parts) and logits[end + 1] > enough and fits(start, end + 1):
        end += 1
    while start and fits(start - 1, end):
        if logits[start - 1] <= enough and width(parts[start]) >= 30 and not LEANS_BACK.match(parts[start]):
            break
        start -= 1
    return start, end


def _with_subject(passage: Passage, text: str, *, needed: bool = False) -> str:
    """Puts in front of the text what it needs from its parents, lead-in and headings."""
    needed = (
        needed
        or width(text) <= TERSE
        or bool(LABEL.match(text) or LEANS_BACK.match(text) or _PERSONAL.match(text))
        or not _NAMES_SOMETHING.search(text)
    )
    subjects: list[str] = []
    for title in reversed((passage.lead_in, *passage.parents)):
        name = topic(sentences(title)[-1]) if title.strip() else ""
        if name and (_frames(name) or (width(name) <= LISTED and not wording.mentions(text, name))):
            subjects.insert(0, name)
    has_subject = False
    for name in reversed(wording.heading_topics(passage)):
        so_far = " ".join((*subjects, text))
        if _frames(name):
            subjects.insert(0, name)
        elif not has_subject:
            if needed and width(so_far) < WIDEST and not wording.mentions(so_far, name):
                subjects.insert(0, name)
            # One word, such as "Stack", is seldom a subject.
            has_subject = width(name) > 12
    return wording.prefixed(subjects, text if subjects else wording.capitalised(text))


def _frames(title: str) -> bool:
    return bool(cues_in(prose(title)) & _FRAMES) and width(title) <= LISTED


def _spans(lines: Sequence[Line]) -> tuple[Evidence, ...]:
    """One piece of evidence for each stretch of adjacent lines."""
    spans: list[Evidence] = []
    for line in lines:
        piece = line.passage.evidence()
        if spans and spans[-1].end + 1 == piece.start:
            spans[-1] = structs.replace(spans[-1], end=piece.end, quote=f"{spans[-1].quote}\n{piece.quote}")
        else:
            spans.append(piece)
    return tuple(spans)
