"""Tool calls that fail in the same way in several sessions."""

import re
from collections import defaultdict
from collections.abc import Sequence

from curator_tui.pipeline.daily.commands import tools_called
from curator_tui.pipeline.daily.markup import clip
from curator_tui.pipeline.daily.sightings import Recurrence, Sighting, occasions
from curator_tui.pipeline.daily.terms import terms
from curator_tui.pipeline.daily.trouble import trouble
from curator_tui.records import ToolCall
from curator_tui.text import one_line

_EXIT_LINE = re.compile(
    r"(?i)\W*(?:(?:process|command) )?(?:exit(?:ed)?(?: with)? (?:code|status):? -?\d+|failed)\W*"
)
_VARYING = re.compile(r"\S*[/\\\d]\S*")
# A red test or lint run is work in progress, and a call that the owner stopped is no fault.
_ROUTINE = re.compile(
    r"(?i)\d+ (?:failed|failing|passed|problems?|errors?)\b|assert"
    r"|\buser (?:doesn't|denied|rejected)|interrupted"
)


def complaint(call: ToolCall) -> str:
    """The line of a failure that says most; "" when the call worked or said nothing of use."""
    lines = [one_line(line[:300]) for line in call.error.splitlines() if not _EXIT_LINE.fullmatch(line)]
    if _ROUTINE.search(call.error):
        return ""
    telling = (line for line in lines if line and not line.startswith("Traceback"))
    return max(telling, key=lambda line: (bool(trouble(line).faults), trouble(line).error), default="")


def recurring_failures(calls: Sequence[ToolCall], at_least: int) -> list[Recurrence]:
    alike: dict[tuple[str, frozenset[str]], list[Sighting]] = defaultdict(list)
    for call in calls:
        said = complaint(call) if call.error and call.evidence.date else ""
        tools = tools_called(call) if said else []
        # An exception's name alone would join unrelated bugs; a named fault has many wordings.
        kind = {fault for fault in trouble(said).faults if fault.islower()} or terms(_VARYING.sub(" ", said))
        if tools and kind:
            alike[tools[0], frozenset(kind)].append(Sighting(said, call.evidence, call=call))
    return [
        Recurrence("error", clip(f"{tool}: {seen[-1].text}", 100), seen, min(0.95, 0.5 + 0.1 * len(seen)))
        for (tool, _), failures in alike.items()
        if len(seen := occasions(failures)) >= at_least
    ]
