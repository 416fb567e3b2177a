"""Tools that are used again and again."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from curator_tui.pipeline.daily.commands import (
    commands_of,
    is_generic,
    narrated_tools,
    tools_called,
    tools_of,
)
from curator_tui.pipeline.daily.sightings import Recurrence, Sighting, from_passage, occasions
from curator_tui.pipeline.daily.terms import STOP_WORDS
from curator_tui.records import Evidence, Passage, ToolCall

_NAME = re.compile(r"(?<![A-Za-z0-9_./-])[a-z][a-z0-9_-]{2,39}(?:\.(?:sh|py|js))?(?![A-Za-z0-9_/-]|\.\w)")
_TOOL_LIKE = re.compile(r"(?:ctl|cli|\.sh|\.py|\.js)$")
# Lines this close under one heading are one piece of work.
_LINES_APART = 3


def tool_uses(notes: Sequence[Passage], calls: Sequence[ToolCall]) -> dict[str, list[Sighting]]:
    """Every line and call that uses a tool worth a skill, by tool."""
    typed = [{tool for command in commands_of(one) for tool in tools_of(command)} for one in notes]
    narrated = [set() if one.kind == "code" else set(narrated_tools(one.text)) for one in notes]
    uses: dict[str, list[Sighting]] = defaultdict(list)
    for call in calls:
        for tool in tools_called(call) if call.evidence.date else ():
            uses[tool].append(Sighting(call.command, call.evidence, call=call))
    names = {*uses, *(tool for tools in typed for tool in tools), *_never_typed(notes, narrated)}
    for passage, tools, told in zip(notes, typed, narrated, strict=True):
        quoted = re.findall(r"`([\w.-]+)`", passage.text)
        for tool in tools | names.intersection((*told, *quoted)):
            uses[tool].append(from_passage(passage))
    return {tool: seen for tool, seen in sorted(uses.items()) if not is_generic(tool)}


def _never_typed(notes: Sequence[Passage], narrated: Sequence[set[str]]) -> Iterator[str]:
    """A word is a tool's name if it looks like one, or if it hardly ever stands anywhere else."""
    as_tool = Counter(name for names in narrated for name in names)
    anywhere = Counter(
        name for one in notes for name in set(_NAME.findall(one.text.lower())) if name in as_tool
    )
    for name, count in as_tool.items():
        ordinary = name in STOP_WORDS or name.endswith(("s", "ing", "ed"))
        if _TOOL_LIKE.search(name) or (count >= 0.8 * anywhere[name] and not ordinary):
            yield name


def recurring_tools(uses: dict[str, list[Sighting]], at_least: int) -> list[Recurrence]:
    found = []
    for tool, seen in uses.items():
        # A tool that has only ever failed is a fault, not a method.
        worked = [one for one in seen if not (one.call and one.call.error)]
        separate = occasions(worked, _separate_work)
        if len(separate) >= at_least:
            days = len({one.day for one in separate})
            found.append(Recurrence("tool", tool, separate, min(0.95, 0.55 + 0.05 * days)))
    return found


def _separate_work(seen: Sequence[Sighting]) -> list[Sighting]:
    def continues(before: Evidence, line: Evidence) -> bool:
        same_section = (before.path, before.heading) == (line.path, line.heading)
        return same_section and line.start - before.end < _LINES_APART

    return [one for n, one in enumerate(seen) if not (n and continues(seen[n - 1].evidence, one.evidence))]
