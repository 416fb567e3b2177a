"""Our entries among a host's hooks. Claude Code and Codex lay them out alike."""

import re
import shlex
from collections.abc import Collection
from pathlib import Path
from typing import Any

from curator_tui.agents.hooks import events_of
from curator_tui.agents.install.settings_file import Json, SettingsFile
from curator_tui.agents.install.steps import curator

_OURS = re.compile(r"curator.* hook (?:claude-code|codex) \w+$", re.DOTALL)
SPARE_SECONDS = 2
"""A hook gives up by itself before its host ends it."""


def set_hooks(
    settings: SettingsFile, host: str, workspace: Path, remove: bool, background: Collection[str] = ()
) -> bool:
    """Returns whether any of ours was there."""
    present = False
    for event, (_, seconds) in events_of(host).items():
        command = shlex.join(curator("-w", workspace, "hook", host, event))
        hook: Json = {"type": "command", "command": command, "timeout": int(seconds) + SPARE_SECONDS}
        ours = {"hooks": [{**hook, "async": True} if event in background else hook]}
        groups = settings.items("hooks", event)
        others = [rest for group in groups if (rest := _without_ours(group)) is not None]
        present |= others != groups
        if remove or ours not in groups or len(groups) != len(others) + 1:
            settings.put("hooks", event, value=others if remove else [*others, ours])
    return present


def _without_ours(group: Any) -> Any:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    if not hooks or not isinstance(hooks, list):
        return group
    rest = [hook for hook in hooks if not (isinstance(hook, dict) and _OURS.search(str(hook.get("command"))))]
    return {**group, "hooks": rest} if rest else None
