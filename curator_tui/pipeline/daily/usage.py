"""When each skill was last used."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from curator_tui.pipeline.daily.commands import commands_in, commands_of, is_generic, tools_called, tools_of
from curator_tui.records import Passage, Skill, ToolCall
from curator_tui.text import CJK, fold

UNUSED_AFTER = timedelta(days=30)


def skill_tools(skill: Skill) -> set[str]:
    """The tools whose commands a skill teaches."""
    fences = re.findall(
        r"^ *```(?:bash|sh|shell|zsh|console)\n(.*?)^ *```", skill.body, re.DOTALL | re.MULTILINE
    )
    commands = [*commands_in(skill.body), *(line for fence in fences for line in fence.splitlines())]
    return {tool for command in commands for tool in tools_of(command) if not is_generic(tool)}


def with_usage(
    inventory: Sequence[Skill], passages: Sequence[Passage], calls: Sequence[ToolCall], newest_day: str
) -> list[Skill]:
    """A skill counts as used when it is loaded or named, or when one of its own commands is run.
    Archiving a skill in use costs more than keeping an idle one, so any of these will do."""
    if not inventory:
        return []
    texts: dict[str, list[str]] = defaultdict(list)
    last_run: dict[str, str] = defaultdict(str)
    for passage in passages:
        if passage.date and passage.noise in ("", "heartbeat") and passage.checked is not False:
            texts[passage.date] += (passage.text, *passage.headings[-1:])
            for command in commands_of(passage):
                for tool in tools_of(command):
                    last_run[tool] = max(last_run[tool], passage.date)
    for call in calls:
        texts[call.evidence.date].append(call.command)
        for tool in tools_called(call):
            last_run[tool] = max(last_run[tool], call.evidence.date)
    days = [(day, _spaced("\n".join(texts[day]))) for day in sorted(texts, reverse=True)]
    idle_before = (date.fromisoformat(newest_day) - UNUSED_AFTER).isoformat() if newest_day else ""
    used = []
    for skill in inventory:
        name = _spaced(skill.name)
        named = next((day for day, text in days if day > skill.last_used and name in text), "")
        last = max(skill.last_used, named, *(last_run[tool] for tool in skill_tools(skill)))
        used.append(replace(skill, last_used=last, unused=not skill.draft and last < idle_before))
    return used


def _spaced(text: str) -> str:
    """So that `stack-update` is found in "Stack update" and in a path, and `pdf` is not in "pdfium"."""
    spaced = re.sub(rf"[\W_]+|(?<=[{CJK}])|(?=[{CJK}])", " ", fold(text))
    return f" {' '.join(spaced.split())} "
