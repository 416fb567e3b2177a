"""Claude Code: hooks in the project's local settings, and an MCP server in its local scope."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

from curator_tui.agents.hooks.claude_code import EVENTS
from curator_tui.agents.install.settings_file import Json, SettingsFile, set_mcp_server
from curator_tui.agents.install.steps import Setup, attempt, curator, is_tracked, keep_out_of_git
from curator_tui.errors import CuratorError

LOCAL_SETTINGS = ".claude/settings.local.json"
_OURS = re.compile(r"curator.* hook claude-code \w+$", re.DOTALL)


def setup(workspace: Path, remove: bool) -> Setup:
    local = SettingsFile(workspace / LOCAL_SETTINGS)
    if not remove and is_tracked(local.path, workspace):
        raise CuratorError(
            f"git tracks {local.path}, and hooks hold this machine's paths: `git rm --cached` it first"
        )
    result = Setup(notes=["Claude Code uses this from its next session in the workspace."])
    for event, (_, seconds) in EVENTS.items():
        groups = local.items("hooks", event)
        others = [rest for group in groups if (rest := _without_ours(group)) is not None]
        result.present |= others != groups
        ours = _group(workspace, event, seconds)
        if remove or ours not in groups or len(groups) != len(others) + 1:
            local.put("hooks", event, value=others if remove else [*others, ours])
    if local.get("disableAllHooks"):
        result.obstacles.append(f"Hooks are switched off: remove disableAllHooks from {local.path}.")

    user = SettingsFile(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"))
    keys = ("projects", _project(workspace), "mcpServers")
    result.present |= set_mcp_server(user, keys, workspace, remove)
    result.add(keep_out_of_git(workspace, LOCAL_SETTINGS, wanted=not remove), local.step(), user.step())
    return result


def _project(workspace: Path) -> str:
    """Claude Code files a project under its repository's main work tree."""
    listed = attempt("git", "-C", workspace, "worktree", "list", "--porcelain").stdout
    return listed.partition("\n")[0].removeprefix("worktree ") or str(workspace)


def _group(workspace: Path, event: str, seconds: float) -> Json:
    command = shlex.join(curator("-w", workspace, "hook", "claude-code", event))
    hook: Json = {"type": "command", "command": command, "timeout": int(seconds) + 2}
    # Nobody waits for the after-action note.
    return {"hooks": [{**hook, "async": True} if event == "Stop" else hook]}


def _without_ours(group: Any) -> Any:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    if not hooks or not isinstance(hooks, list):
        return group
    rest = [hook for hook in hooks if not (isinstance(hook, dict) and _OURS.search(str(hook.get("command"))))]
    return {**group, "hooks": rest} if rest else None
