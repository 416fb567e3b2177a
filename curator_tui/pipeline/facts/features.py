"""What the ranker sees of a line: its cues, its shape, its words and those of what stands above it."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from curator_tui.pipeline.facts.lexicon import cues_in, prose
from curator_tui.pipeline.facts.wording import LABEL, plain, topic, width
from curator_tui.records import Passage
from curator_tui.text import CJK

_SHAPES = {
    name: re.compile(pattern)
    for name, pattern in {
        "code": r"`",
        "path": r"(?:^|[\s`(])[~.]?/\w|\w/\w+\.\w",
        "url": r"https?://",
        "address": r"\w@\w|\b\d+\.\d+\.\d+\.\d+|\w:\d{4,5}\b",
        "clock": r"\b\d{1,2}:\d\d",
        "stamped": r"^\W{0,3}\d{1,2}:\d\d",
        "date": r"\d{4}-\d\d|\d月\d",
        "percent": r"\d ?%",
        "ratio": r"\b\d+/\d+\b",
        "money": r"[$€£¥₽]\d|\d ?[元块万]",
        "ticket": r"#\d|\b(?=[a-f]*\d)[0-9a-f]{7,12}\b",
        "question": r"[?？]",
        "exclamation": r"[!！]",
        "tick": r"[✅✓✔☑]",
        "cross": r"[❌🚫⛔✗]",
        "alarm": r"[⚠🚨🔴❗‼⭐]",
        "shout": r"\b(?:NEVER|ALWAYS|NOT|MUST|ONLY|ALL|NO|CRITICAL|IMPORTANT)\b",
        "bold": r"\*\*",
        "arrow": r"→|->",
        "new_value": r"\d\w{0,3} ?(?:→|->) ?\d|\bnow [a-z]+s\b|\(was \w",
        "equals": r" = ",
        "quoted": r"[\"“「«]",
        "dash": r" [—–] |——",
        "contrast": r", (?:not|never) |\((?:not|NOT|never) |，不[是要用]",
        "consequence": r"[,;] so |所以|, поэтому",
        "sentences": r"[a-z][.!] [A-Z]|。.",
    }.items()
}
_OPENINGS = {
    name: re.compile(pattern)
    for name, pattern in {
        "opens_past": r"(?:I |We )?(?:[A-Za-z][a-z]+ed|[Ss]ent|[Rr]an|[Ww]rote|[Bb]uilt|[Mm]ade|[Ss]et"
        r"|[Tt]old)\b|已",
        "opens_doing": r"[A-Z][a-z]+ing\b",
        "opens_number": r"~?\d",
        "opens_code": r"`",
        "opens_order": r"(?i)(?:always|never|don't|do not|use|keep|avoid|only|no|prefer|ask|when|if|any"
        r"|all)\b"
        r"|不要|必须|禁止|以后|所有|别",
        "someone_does": r"[A-Z][a-z]+ (?:[a-z]+s|does not|doesn't|can't|cannot)\b",
        "someone_did": r"[A-Z][a-z]+ [a-z]+ed\b",
    }.items()
}
# The first few words, where a cue says what the whole line is: "Odile prefers…", "Decided to…".
_FIRST_WORDS = re.compile(rf"[{CJK}]{{2,7}}|(?:\S+ ?){{1,3}}")
_WILL = frozenset({"prefer", "wants", "decision", "change", "standing", "personal"})
# Under such a title, what sounds like a rule is an author's or the agent's, and not the owner's.
_SECOND_HAND = frozenset({"above:news", "above:study", "above:advice", "outer:news", "outer:study"})
_BINDING = frozenset(
    {"always", "must", "forbid", "standing", "rule", "prefer", "wants", "decision", "lesson", "limit"}
) | {"opens_order"}
_TERM = re.compile(rf"[{CJK}]+|[a-z]+(?:'[a-z]+)?|[а-яё]+")
_DIGITS = re.compile(r"[\d\W]+")
_WIDTHS = (15, 25, 40, 60, 90, 140, 220)
# Features that start with this are single words: too many to keep on a card.
WORD = "="


def terms(folded: str) -> list[str]:
    """English words, Russian stems, and CJK characters alone and in pairs."""
    found: list[str] = []
    for run in _TERM.findall(folded):
        if run.isascii():
            found.append(run)
        elif run[0] <= "ё":
            found.append(run[:5])
        else:
            found += [*run, *(run[i : i + 2] for i in range(len(run) - 1))]
    return found


def of_text(text: str) -> set[str]:
    """The features of a line or sentence taken alone."""
    line = plain(text)
    folded = prose(line)
    found = cues_in(folded)
    found.update(name for name, shape in _SHAPES.items() if shape.search(text))
    found.update(f"longer_{step}" for step in _WIDTHS[: bisect(_WIDTHS, width(line))])
    found.update(WORD + term for term in terms(folded))
    value = line
    if label := LABEL.match(line):
        value = line[label.end() :]
        found.update(("labelled", *(f"label:{cue}" for cue in cues_in(prose(label[1])))))
        if width(value) < 20:
            found.add("short_value")
    found.update(name for name, opening in _OPENINGS.items() if opening.match(value))
    if (opening := _FIRST_WORDS.match(value)) and cues_in(prose(opening[0])) & _WILL:
        found = found - {"opens_past"} | {"opens_will"}
    if 8 * sum(map(str.isdigit, line)) > len(line) and "address" not in found:
        found.add("numeric")
    if 2 * len(folded) < len(line):
        found.add("literal")
    return found


@lru_cache(maxsize=4096)
def _of_title(title: str, place: str) -> frozenset[str]:
    folded = prose(plain(title))
    found = cues_in(folded) | {
        name for name in ("clock", "alarm", "shout", "tick") if _SHAPES[name].search(title)
    }
    if not topic(title):
        found.add("generic")
    named = {f"{place}:{name}" for name in found}
    return frozenset(named | {f"{WORD}^{term}" for term in terms(folded)} if place == "above" else named)


def of_passage(passage: Passage) -> set[str]:
    found = of_text(passage.text) | {f"kind:{passage.kind}"}
    if passage.kind == "row":
        # Its labels are only the table's header.
        found = {name for name in found if not name.startswith("label")}
    for title in (*passage.headings[-1:], passage.lead_in, *passage.parents[-1:]):
        if title:
            found |= _of_title(title, "above")
    for title in (*passage.headings[-3:-1], *passage.parents[:-1]):
        found |= _of_title(title, "outer")
    flags = {
        "second_hand": found & _SECOND_HAND and found & _BINDING,
        "nested": passage.parents,
        "led_in": passage.lead_in,
        "checkbox": passage.checked is not None,
        "numbered": passage.quote.lstrip()[:1].isdigit(),
    }
    return found | {name for name, present in flags.items() if present}


def of_note(passages: Sequence[Passage]) -> list[set[str]]:
    """For each passage, whether it, its heading or its label is a form that the note keeps filling in.

    Only distinct fillings count, so a day that was appended twice makes no difference.
    """
    forms = [list(_forms(passage)) for passage in passages]
    fillings: dict[tuple[str, str], set[object]] = defaultdict(set)
    for each in forms:
        for name, form, filling in each:
            fillings[name, form].add(filling)
    return [{name for name, form, _ in each if len(fillings[name, form]) > 2} for each in forms]


def _forms(passage: Passage) -> Iterator[tuple[str, str, object]]:
    yield "recurring", _DIGITS.sub("", passage.text), (passage.headings, passage.text)
    for heading in passage.headings[-1:]:
        yield "above:recurring", _DIGITS.sub("", heading), heading
    label = LABEL.match(passage.text) if passage.kind != "row" else None
    if label and not cues_in(prose(label[1])):
        # Within one section, such a label is somebody talking.
        yield "speaker", f"{passage.headings} {label[1]}", passage.text
