"""BRIEFING.md: what the agent should know before anything else."""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest
from operator import attrgetter

from curator_tui.records import Category, Memory, Passage
from curator_tui.text import OWN_TAG, REDACTED, one_line, shorten
from curator_tui.workspace.layout import ACTIVE_CONTEXT

LIMIT = 1990
LONGEST_LINE = 220
LINES_A_SECTION = 8
_OWN = re.compile(r"(?i)(?:the )?(?:user|owner)\b|my |i |我|用户")


def sources(paths: Collection[str]) -> dict[str, list[str]]:
    """The owner's files that each section draws on."""

    def named(wanted: Callable[[str], bool]) -> list[str]:
        return sorted(path for path in paths if wanted(path.lower()))

    return {
        "Persona": named("soul.md".__eq__),
        "Owner": named("user.md".__eq__),
        "Active projects": named(ACTIVE_CONTEXT.__eq__),
        "Open todos": named(lambda path: path.removeprefix("memory/").startswith("todo")),
    }


def render(passages: dict[str, list[Passage]], memories: Sequence[Memory], waiting: int, today: str) -> str:
    """Sections take turns adding a line, so that a long one cannot crowd out the rest."""

    by_category = defaultdict(list)
    for memory in memories:
        by_category[memory.category].append(memory)
    by_category["person"] = [memory for memory in by_category["person"] if _OWN.match(memory.text)]

    def best(*categories: Category, by_date: bool = False) -> list[str]:
        found = (memory for category in categories for memory in by_category[category])
        order = attrgetter("date", "importance") if by_date else attrgetter("importance", "date")
        return [memory.standalone for memory in heapq.nlargest(LINES_A_SECTION, found, key=order)]

    def prose(section: str) -> list[str]:
        return [
            ": ".join(filter(None, (p.lead_in, *p.parents, p.text)))
            for p in passages[section]
            if _says_something(p) and not p.checked
        ]

    offered = {
        "Persona": prose("Persona")[:3],
        "Owner": prose("Owner")[:5] or best("person"),
        "Critical rules": best("rule", "preference"),
        "Active projects": prose("Active projects")[:4] + best("project", by_date=True),
        "Recent decisions": best("decision", by_date=True),
        "Lessons": best("lesson")[:3],
        "Open todos": [p.text for p in passages["Open todos"] if p.checked is False],
    }
    head = f"# Briefing\n\n*Written by Curator on {today}.*\n"
    cards = "1 card waits" if waiting == 1 else f"{waiting} cards wait"
    tail = f"\n{cards} for the owner's review in `curator`.\n"
    chosen: dict[str, list[str]] = {title: [] for title in offered}
    room = LIMIT - _length(head + tail)
    # Rules get two turns a round.
    rules = offered["Critical rules"]
    turns = [("Critical rules", rules[::2]), *(offered | {"Critical rules": rules[1::2]}).items()]
    for texts in zip_longest(*(texts[:LINES_A_SECTION] for _, texts in turns)):
        for (title, _), text in zip(turns, texts, strict=True):
            line = f"- {shorten(one_line(text or ''), LONGEST_LINE)}\n".replace(OWN_TAG, "curator")
            cost = _length(line if chosen[title] else f"\n## {title}\n{line}")
            if text and cost <= room:
                chosen[title].append(line)
                room -= cost
    return (
        head + "".join(f"\n## {title}\n{''.join(lines)}" for title, lines in chosen.items() if lines) + tail
    )


def _says_something(passage: Passage) -> bool:
    """Templates leave empty labels and italic instructions behind."""
    text = passage.text.strip()
    unfilled = text.rstrip("* ").endswith((":", "：", ")_")) or (text[:1] == text[-1:] == "_")
    return passage.kind in ("item", "paragraph", "row") and not (
        unfilled or passage.noise or REDACTED in text
    )


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
