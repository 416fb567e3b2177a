"""Codex: hooks and an MCP server in the project's settings, and instructions in the user's own AGENTS.md."""

import os
import shlex
from pathlib import Path

from curator_tui import paths
from curator_tui.agents.install.hook_entries import set_hooks
from curator_tui.agents.install.settings_file import SettingsFile, set_mcp_server
from curator_tui.agents.install.steps import Setup, curator, is_tracked, keep_out_of_git, read, shared_text

CONFIG, HOOKS = ".codex/config.toml", ".codex/hooks.json"
INSTRUCTIONS = """\
## Memory for {workspace}
This applies only while you work in that folder.
- Follow the rules of the briefing. If you were given none, call the `curator` MCP server's `briefing` tool.
- Call `recall` before you rely on earlier decisions. Hits of origin `memory` are the owner's standing word.
- When the owner states a lasting rule, preference or decision, call `remember`. They review it later.
- Without those tools, read {briefing} and {memory} there, and use `{command} recall QUERY`.
- Never edit those files, and never run curator's accept, reject, undo, update, forget or `--accept`."""


def setup(workspace: Path, remove: bool) -> Setup:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    result = Setup()
    result.add(keep_out_of_git(workspace, HOOKS, CONFIG, wanted=not remove))
    for name, part in ((HOOKS, "hooks"), (CONFIG, "MCP server")):
        if not remove and is_tracked(workspace / name, workspace):
            result.notes.append(f"Git tracks {name}, which may not hold this machine's paths: no {part}.")
            continue
        settings = SettingsFile(workspace / name)
        if name == HOOKS:
            result.present |= set_hooks(settings, "codex", workspace, remove)
        else:
            result.present |= set_mcp_server(settings, ("mcp_servers",), workspace, remove)
        result.add(settings.step())
    if not remove:
        result.obstacles = _untrusted(SettingsFile(home / "config.toml"), workspace)

    text = INSTRUCTIONS.format(
        workspace=workspace,
        briefing=paths.BRIEFING,
        memory=paths.MEMORY,
        command=shlex.join(curator("-w", workspace)),
    )
    begin, end = f"<!-- curator: {workspace} -->", "<!-- curator: end -->"
    plain, override = home / "AGENTS.md", home / "AGENTS.override.md"
    in_use = override if read(override).strip() else plain
    for file in (plain, override):
        result.present |= begin in read(file)
        result.add(shared_text(file, begin, end, text if file == in_use and not remove else ""))
    return result


def _untrusted(user: SettingsFile, workspace: Path) -> list[str]:
    """Trust is the owner's to give, in Codex."""
    levels = (user.get("projects", str(folder), "trust_level") for folder in (workspace, *workspace.parents))
    if next(filter(None, levels), "") != "trusted":
        return ["Start Codex in this folder, and tell it to trust the folder and the new hooks."]
    reviewed = any(key.startswith(f"{workspace / HOOKS}:") for key in user.get("hooks", "state") or ())
    if reviewed or is_tracked(workspace / HOOKS, workspace):
        return []
    return ["Start Codex in this folder, and tell it to trust the new hooks."]
