"""Which lines of a note make one fact together.

Only structure and the words head decide, so a card keeps its id when the encoder arrives or changes.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from curator_tui.pipeline.facts.wording import LABEL, plain, topic, width
from curator_tui.records import Passage

# Widths, in English characters.
_FRAGMENT = 20
TERSE = 80
LISTED = 110
LONG = 180
_WIDEST_LIST = 320
WIDEST = 520
_MOST_LINES = 8
# A terse line that the words head rates lower than this logit does not join its neighbours.
_JOINS = -1.2

_ROLES = [
    re.compile(rf"(?i)(?:\w+ )?(?:{names})(?: (?:made|applied|found|learned|learnt|identified|required))?$")
    for names in (
        "problem|issue|symptoms?|bug|error|mistake|what happened|问题|問題|现象|現象|症状|故障|проблема"
        "|ошибка",
        "cause|why|diagnosis|(?:根本)?原因|根因|причина",
        "fix|solution|workaround|resolution|修复|修復|解决|解決|(?:解决|解決|修复)(?:方案|办法|方法)|решение",
        "lesson|learning|takeaway|prevention|教训|教訓|урок|вывод",
    )
]
_BINDING = {"always", "must", "forbid", "standing", "rule", "prefer", "wants", "decision", "lesson", "change"}
# A line with one of these is a fact of its own, to be accepted or rejected alone.
OWN_FACT = frozenset(place + cue for cue in _BINDING for place in ("", "above:"))
LEANS_BACK = re.compile(
    r"(?i)(?:it|its|this|that|these|those|they|so|both|otherwise|instead|but|then|same)\b"
    r"|[这這那它]|所以|否则|不然|但|это|поэтому"
)
_EXPLAINS = re.compile(r"(?i)(?:why|reason|rationale|because|原因|理由|因为)(?:[:：]| (?=[a-z]))")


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


def stories(lines: Sequence[Line]) -> Iterator[list[tuple[Line, str, int]]]:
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
        too_wide = sum(width(other.text) for other, _, _ in told) + width(line.text) > WIDEST
        # Without a heading, only closeness says that two lines are about the same thing.
        apart = not here and told and line.passage.start - told[-1][0].passage.end > 4
        if here != section or apart or role <= last or (role == len(_ROLES) - 1 and too_wide):
            if len(told) > 1:
                yield told
            told = []
        told.append((line, name, depth))
        last, section = role, here
    if len(told) > 1:
        yield told


def runs(lines: Sequence[Line]) -> Iterator[list[Line]]:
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
        or here.kind == "row"
        or here.headings != before.headings
        or here.start != before.end + 1
        or len(run) == _MOST_LINES
    ):
        return False
    if len(run) == 1 and completes(last, line):
        return True
    if (
        width(line.text) > LISTED
        or sum(width(other.text) for other in (*run, line)) > _WIDEST_LIST
        or here.checked != before.checked
        or _is_own_fact(line)
    ):
        return False
    if len(run) == 1 and introduces(last, line):
        return last.leads or (width(line.text) <= TERSE and line.logit > _JOINS)
    if (here.lead_in, here.parents, here.kind) != (before.lead_in, before.parents, before.kind):
        return False
    if ("cross" in last.features) != ("cross" in line.features):
        # The cross would seem to cover both.
        return False
    if len(run) == 2 and completes(*run):
        return False
    if width(last.text) > LISTED or here.kind == "heading" or _is_own_fact(last):
        return False
    if any(topic(title) for title in (here.lead_in, *here.parents)):
        return max(width(last.text), width(line.text)) <= TERSE or min(last.logit, line.logit) > _JOINS
    return bool(here.headings and topic(here.headings[-1])) and all(
        width(other.text) <= TERSE and other.logit > _JOINS for other in (last, line)
    )


def completes(first: Line, second: Line) -> bool:
    """Whether the second line gives the first one's reason, or cannot be read without it."""
    return (
        first.passage.lead_in == second.passage.lead_in
        and (first.passage.parents == second.passage.parents or introduces(first, second))
        and max(width(first.text), width(second.text)) <= LONG
        and bool(_EXPLAINS.match(second.text) or LEANS_BACK.match(second.text))
    )


def _is_own_fact(line: Line) -> bool:
    if "numbered" in line.features:
        return False
    if (
        line.text.endswith((".", "。"))
        and width(line.text) > 2 * _FRAGMENT
        and "labelled" not in line.features
    ):
        return True
    return width(line.text) > _FRAGMENT and bool(line.features & OWN_FACT)


def introduces(first: Line, second: Line) -> bool:
    titles = (second.passage.lead_in, *second.passage.parents[-1:])
    return first.text.rstrip(":： ") in (plain(title).rstrip(":： ") for title in titles)
