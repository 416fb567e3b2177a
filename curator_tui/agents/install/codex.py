"""Codex: an MCP server in the project's settings, and instructions in the user's own AGENTS.md."""

import os
import shlex
from pathlib import Path

from curator_tui import paths
from curator_tui.agents.install.settings_file import SettingsFile, set_mcp_server
from curator_tui.agents.install.steps import Setup, curator, is_tracked, keep_out_of_git, read, shared_text

CONFIG = ".codex/config.toml"
INSTRUCTIONS = """\
## Memory for {workspace}
This applies only while you work in that folder.
- Before your first answer, call the `briefing` tool of the `curator` MCP server, and follow its rules.
- Before each task, call `recall` with its topic. Hits of origin `memory` are the owner's standing word.
- When the owner states a lasting rule, preference or decision, call `remember`. They review it later.
- Without those tools, read {briefing} and {memory} there, and use `{command} recall QUERY`.
- Never edit those files, and never run curator's accept, reject, undo, update, forget or `--accept`."""


def setup(workspace: Path, remove: bool) -> Setup:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    result = Setup(notes=["Codex uses this from its next session in the workspace."])
    config = SettingsFile(workspace / CONFIG)
    if not remove and is_tracked(config.path, workspace):
        result.notes.append(f"Git tracks {CONFIG}, so Codex gets the files and commands but no MCP server.")
    else:
        result.present = set_mcp_server(config, ("mcp_servers",), workspace, remove)
        result.add(keep_out_of_git(workspace, CONFIG, wanted=not remove), config.step())
        if not remove and not _is_trusted(home, workspace):
            result.obstacles.append("Codex starts the MCP server once you tell it to trust this folder.")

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


def _is_trusted(home: Path, workspace: Path) -> bool:
    user = SettingsFile(home / "config.toml")
    levels = (user.get("projects", str(folder), "trust_level") for folder in (workspace, *workspace.parents))
    return next(filter(None, levels), "") == "trusted"
