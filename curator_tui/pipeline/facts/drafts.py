"""Groups the lines of a note into whole facts and words them.

Only structure and the words head decide, so a card keeps its id when the encoder arrives or changes.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from curator_tui.pipeline.facts import features, wording
from curator_tui.pipeline.facts.lexicon import cues_in, prose
from curator_tui.pipeline.facts.ranker import Head
from curator_tui.pipeline.facts.wording import LABEL, plain, topic, width
from curator_tui.records import Evidence, Passage
from curator_tui.text import sentences

FRAGMENT = 20
TERSE = 70
LISTED = 110
LONG = 220
MOST_LINES = 8
WIDEST_LIST = 320
WIDEST_STORY = 520
# A terse line that the words head rates lower than this logit does not join its neighbours.
JOINS = -1.2

_ROLES = [
    re.compile(rf"(?i)(?:\w+ )?(?:{names})(?: (?:made|applied|found|learned|learnt|identified|required))?$")
    for names in (
        "problem|issue|symptoms?|bug|error|mistake|what happened|问题|問題|现象|現象|症状|故障|проблема|ошибка",
        "cause|why|diagnosis|(?:根本)?原因|根因|причина",
        "fix|solution|workaround|resolution|修复|修復|解决|解決|(?:解决|解決|修复)(?:方案|办法|方法)|решение",
        "lesson|learning|takeaway|prevention|教训|教訓|урок|вывод",
    )
]
# Without a title that holds one of these, a line would claim more than the note does.
_FRAMES = frozenset({"rejected", "forbid", "always", "advice", "plan", "pending", "hedge"})
# A line with one of these is a fact of its own, to be accepted or rejected alone.
_OWN_FACT = frozenset(
    place + cue
    for cue in (
        "always",
        "must",
        "forbid",
        "standing",
        "rule",
        "prefer",
        "wants",
        "decision",
        "lesson",
        "change",
    )
    for place in ("", "above:")
)
_LEANS_BACK = re.compile(
    r"(?i)(?:it|its|this|that|these|those|they|she|he|her|his|so|both|otherwise|instead|but|then|same)\b"
    r"|[这這那它他她]|所以|否则|不然|但|это|поэтому"
)
_NAMES_SOMETHING = re.compile(r"`|\s[A-Z][a-zA-Z]|^[A-Z][a-z]+(?:'s| [a-z]+s)\b|[^\x00-\u2fff]")


class Line(Struct, frozen=True):
    index: int
    passage: Passage
    text: str
    logit: float
    """By the words head."""
    features: set[str]

    @property
    def leads(self) -> bool:
        return self.text.endswith((":", "："))


class Draft(Struct, frozen=True):
    lines: tuple[Line, ...]
    text: str
    evidence: tuple[Evidence, ...]
    story: bool = False


def draft(lines: Sequence[Line], head: Head) -> list[Draft]:
    found = [_story(told) for told in _stories(lines)]
    taken = {line.index for story in found for line in story.lines}
    for run in _runs([line for line in lines if line.index not in taken]):
        if len(run) > 1:
            found.append(_list(run))
        elif not run[0].leads or len(whole_sentences(run[0].passage.text)) > 1:
            found.append(_single(run[0], head))
    return sorted(found, key=lambda made: made.lines[0].index)


def _role(line: Line) -> tuple[int, str, int] | None:
    """Its part in a problem-cause-fix story, the title naming that part, and the story's heading depth."""
    passage = line.passage
    depth = len(passage.headings)
    label = LABEL.match(line.text)
    titles = [(label[1] if label else "", depth), (passage.lead_in, depth)]
    titles += [(title, depth) for title in passage.parents[-1:]]
    titles += [(title, depth - 1) for title in passage.headings[-1:]]
    for title, level in titles:
        name = plain(title).rstrip(":： ") if 0 < len(title) < 40 else ""
        for role, names in enumerate(_ROLES if name else ()):
            if names.match(name):
                return role, name, level
    return None


def _stories(lines: Sequence[Line]) -> Iterator[list[tuple[Line, str, int]]]:
    """The first line of each part, for every problem that goes on to a cause, a fix or a lesson."""
    told: list[tuple[Line, str, int]] = []
    last, section = -1, None
    for line in lines:
        if line.leads or not (part := _role(line)):
            continue
        role, name, depth = part
        here = line.passage.headings[:depth]
        if here == section and role == last and not line.text.startswith(name):
            continue
        too_wide = sum(width(other.text) for other, _, _ in told) + width(line.text) > WIDEST_STORY
        if here != section or role <= last or (role == len(_ROLES) - 1 and too_wide):
            if len(told) > 1:
                yield told
            told = []
        told.append((line, name, depth))
        last, section = role, here
    if len(told) > 1:
        yield told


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


def _runs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Terse siblings that say one thing together; every other line alone."""
    run: list[Line] = []
    for line in lines:
        if run and not _continues(run, line):
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def _continues(run: Sequence[Line], line: Line) -> bool:
    last, here = run[-1], line.passage
    before = last.passage
    if (
        line.leads
        or here.headings != before.headings
        or here.start != before.end + 1
        or len(run) == MOST_LINES
        or width(line.text) > LISTED
        or sum(width(other.text) for other in (*run, line)) > WIDEST_LIST
        or here.checked != before.checked
        or _is_own_fact(line)
    ):
        return False
    if len(run) == 1 and _introduces(last, line):
        return last.leads or (width(line.text) <= TERSE and line.logit > JOINS)
    if (here.lead_in, here.parents, here.kind) != (before.lead_in, before.parents, before.kind):
        return False
    if width(last.text) > LISTED or here.kind == "heading" or _is_own_fact(last):
        return False
    if any(topic(title) for title in (here.lead_in, *here.parents)):
        return max(width(last.text), width(line.text)) <= TERSE or min(last.logit, line.logit) > JOINS
    return bool(here.headings and topic(here.headings[-1])) and all(
        width(other.text) <= TERSE and other.logit > JOINS for other in (last, line)
    )


def _is_own_fact(line: Line) -> bool:
    return width(line.text) > FRAGMENT and "numbered" not in line.features and bool(line.features & _OWN_FACT)


def _introduces(first: Line, second: Line) -> bool:
    titles = (second.passage.lead_in, *second.passage.parents[-1:])
    return first.text.rstrip(":： ") in (plain(title).rstrip(":： ") for title in titles)


def _list(run: Sequence[Line]) -> Draft:
    parts = [line.text for line in run]
    if _introduces(run[0], run[1]):
        title = parts[0].rstrip(":：.。 ")
        text = wording.prefixed([title] if topic(title) else [], wording.joined(parts[1:]))
    else:
        text = wording.joined(parts)
    return Draft(tuple(run), _with_subject(run[0].passage, text, needed=True), _spans(run))


def _single(line: Line, head: Head) -> Draft:
    said, evidence = line.passage.text, line.passage.evidence()
    if line.leads:
        said = said[: said.rindex(whole_sentences(said)[-1])].rstrip()
    if width(said) > LONG and (cut := _cut(said, head)):
        said, evidence = cut, structs.replace(evidence, quote=cut)
    text = wording.without_generic_label(plain(said))
    return Draft((line,), _with_subject(line.passage, text), (evidence,))


def whole_sentences(text: str) -> list[str]:
    """Never cut inside a quotation, brackets, bold or code: a piece of one would lose who said it."""
    found: list[str] = []
    is_open = False
    position = start = 0
    for sentence in sentences(text):
        at = text.index(sentence, position)
        position = at + len(sentence)
        if is_open:
            found.pop()
        else:
            start = at
        found.append(piece := text[start:position])
        is_open = any(piece.count(mark) % 2 for mark in ('"', "`", "**")) or any(
            piece.count(left) > piece.count(right) for left, right in ("“”", "「」", "«»", "()", "（）")
        )
    return found


def _cut(text: str, head: Head) -> str:
    """The sentences of a long line that last, when the rest is narration; otherwise ""."""
    parts = whole_sentences(text)
    if len(parts) < 2:
        return ""
    logits = [head.weigh(features.of_text(part)) for part in parts]
    start = end = logits.index(max(logits))
    enough = min(logits[start] - 0.7, 0.3)
    while end + 1 < len(parts) and logits[end + 1] > enough:
        end += 1
    while start and (logits[start - 1] > enough or _needs_previous(parts[start])):
        start -= 1
    if end - start + 1 == len(parts):
        return ""
    begins = text.index(parts[start])
    return text[begins : text.index(parts[end], begins) + len(parts[end])]


def _needs_previous(sentence: str) -> bool:
    personal = re.match(r"(?i)(?:she|he|her|his)\b|[他她]", sentence)
    return width(sentence) < 30 or bool(_LEANS_BACK.match(sentence) and not personal)


def _with_subject(passage: Passage, text: str, *, needed: bool = False) -> str:
    """Puts in front of the text what it needs from its parents, lead-in and headings."""
    needed = (
        needed
        or width(text) <= TERSE
        or bool(LABEL.match(text) or _LEANS_BACK.match(text))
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
            if needed and width(so_far) < WIDEST_STORY and not wording.mentions(so_far, name):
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
