"""Claude Code: hooks in the project's local settings, and an MCP server in its local scope."""

import os
from pathlib import Path

from curator_tui.agents.install.hook_entries import set_hooks
from curator_tui.agents.install.settings_file import SettingsFile, set_mcp_server
from curator_tui.agents.install.steps import Setup, attempt, is_tracked, keep_out_of_git
from curator_tui.errors import CuratorError

LOCAL_SETTINGS = ".claude/settings.local.json"


def setup(workspace: Path, remove: bool) -> Setup:
    local = SettingsFile(workspace / LOCAL_SETTINGS)
    if not remove and is_tracked(local.path, workspace):
        raise CuratorError(
            f"git tracks {local.path}, and hooks hold this machine's paths: `git rm --cached` it first"
        )
    result = Setup(notes=["Claude Code uses this from its next session in the workspace."])
    # Nobody waits for the after-action note.
    result.present = set_hooks(local, "claude-code", workspace, remove, background=["Stop"])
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
