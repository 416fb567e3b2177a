"""Which workspace is meant. Hooks import this on every prompt, so it starts with `os` alone."""

from __future__ import annotations

import os

from curator_tui import paths
from curator_tui.errors import CuratorError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path
    from typing import Any

_SIGNS = (paths.STATE, paths.SETTINGS, paths.MEMORY, "SOUL.md")


def find_workspace(given: str | os.PathLike[str] | None = None, cwd: str | None = None) -> str:
    """The real path of the workspace: the one named, the nearest one upward, or OpenClaw's."""
    named = given or os.environ.get("CURATOR_WORKSPACE")
    if named:
        folder = os.path.realpath(os.path.expanduser(named))
        if not os.path.isdir(folder):
            raise CuratorError(f"The workspace {os.fspath(named)} is not a folder.")
        return folder
    folders = list(_upward(os.path.realpath(cwd or os.getcwd())))
    for folder in folders:
        if _is_workspace(folder):
            return folder
    home = os.path.realpath(os.path.expanduser("~"))
    for folder in folders:
        # A home folder under git holds dotfiles; it is not a project.
        if folder != home and os.path.exists(os.path.join(folder, ".git")):
            raise CuratorError(f"The repository {folder} has no memory yet. Run `curator init` there.")
    agents = openclaw_agents()
    for workspace in (agents.get("main"), *agents.values(), os.path.join(home, "clawd")):
        if workspace and os.path.isdir(workspace):
            return os.path.realpath(workspace)
    raise CuratorError("No workspace found. Name one with -w DIR, or try `curator init` or `curator demo`.")


def _upward(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def _is_workspace(folder: str) -> bool:
    # memory/ itself sometimes holds a second MEMORY.md.
    signs = _SIGNS[:2] if os.path.basename(folder) == "memory" else _SIGNS
    if any(os.path.exists(os.path.join(folder, sign)) for sign in signs):
        return True
    notes = os.path.join(folder, "memory")
    names = os.listdir(notes) if os.access(notes, os.R_OK) and os.path.isdir(notes) else []
    return any(name[:4].isdigit() and name.lower().endswith(".md") for name in names)


def _openclaw_path(path: str) -> Path:
    from pathlib import Path

    home = os.environ.get("OPENCLAW_HOME")
    return Path(home + path[1:] if home and path.startswith("~") else path).expanduser()


def openclaw_state() -> Path:
    if moved := os.environ.get("OPENCLAW_STATE_DIR"):
        return _openclaw_path(moved)
    if (profile := os.environ.get("OPENCLAW_PROFILE", "default")) != "default":
        return _openclaw_path(f"~/.openclaw-{profile}")
    names = [_openclaw_path(f"~/.{name}") for name in ("openclaw", "clawdbot", "moltbot", "moldbot")]
    return next((folder for folder in names if folder.is_dir()), names[0])


_configs: dict[bytes, dict[str, Any]] = {}


def openclaw_config() -> dict[str, Any]:
    """OpenClaw's settings; empty if it has none that can be read."""
    named = os.environ.get("OPENCLAW_CONFIG_PATH")
    try:
        data = (_openclaw_path(named) if named else openclaw_state() / "openclaw.json").read_bytes()
    except OSError:
        return {}
    # JSON5 is slow to parse, and the service asks often.
    if data not in _configs:
        import json5

        config, _, _ = json5.parse(data.decode("utf-8-sig", "replace").strip() or "{}")
        _configs.clear()
        _configs[data] = config if isinstance(config, dict) else {}
    return _configs[data]


def openclaw_setting(dotted: str) -> Any:
    value: Any = openclaw_config()
    for key in dotted.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def openclaw_agents() -> dict[str, Path]:
    """Each agent's workspace, by agent id."""
    state = openclaw_state()
    root = openclaw_setting("agents.defaults.workspace")
    default = root or os.environ.get("OPENCLAW_WORKSPACE_DIR") or str(state / "workspace")
    listed = {agent.get("id", "main"): agent for agent in openclaw_setting("agents.list") or []}
    entries = openclaw_setting("agents.entries") or listed or {"main": {}}

    def place(name: str) -> str:
        own = f"{root}/{name}" if root else f"{state}/workspace-{name}"
        shares = len(entries) == 1 or (name == "main" and not _openclaw_path(own).is_dir())
        return str(entries[name].get("workspace") or (default if shares else own))

    return {name: _openclaw_path(place(name)) for name in entries}
