"""OpenClaw: a copy of our plugin in its state folder, and the entries that load it."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from curator_tui.agents.install.settings_file import SettingsFile
from curator_tui.agents.install.steps import Setup, Step, command, curator, file_step, own_file, read
from curator_tui.client.locate import openclaw_agents, openclaw_state
from curator_tui.errors import CuratorError

PLUGIN = Path(__file__).parent.parent / "openclaw_plugin"
FILES = ("package.json", "openclaw.plugin.json", "index.js")
ENTRY = ("plugins", "entries", "curator")


def setup(workspace: Path, remove: bool) -> Setup:
    folder = openclaw_state() / "curator-plugin"
    path = Path(os.environ.get("OPENCLAW_CONFIG_PATH") or openclaw_state() / "openclaw.json").expanduser()
    config = SettingsFile(path)
    served = config.items(*ENTRY, "config", "workspaces")
    result = Setup(present=str(workspace) in served)
    if remove and not result.present:
        return result
    if config.get("plugins", "$include"):
        raise CuratorError(f"{path} takes `plugins` from another file, so it was left alone")
    served = _listed(served, str(workspace), not remove)
    _configure(config, folder, served)
    edit = config.step()
    copies = [own_file(folder / name, read(PLUGIN / name) if served else "", show=False) for name in FILES]
    # Without its own record of an install, OpenClaw loads a plugin but warns of its origin.
    if any(copies) and shutil.which("openclaw"):
        link = ("install", "--link", str(folder), "--force", "--accept-capabilities")
        arguments = link if served else ("uninstall", "curator", "--force", "--keep-files")
        record = command("openclaw", "plugins", *arguments, may_fail=not served)
        edit = _through(record, edit, path, lambda written: _configure(written, folder, served))
    result.add(*((*copies, edit) if served else (edit, *copies)))

    result.notes.append(
        "This lets the plugin read conversations and add to prompts. Load it with `openclaw gateway restart`."
    )
    if (
        config.get("plugins", "enabled") is False
        or "curator" in config.items("plugins", "deny")
        or config.get(*ENTRY, "hooks", "allowPromptInjection") is False
    ):
        result.obstacles.append(f"`plugins` in {path} shuts it out: see enabled, deny and hooks.")
    if not remove and workspace not in [place.resolve() for place in openclaw_agents().values()]:
        result.obstacles.append(f"No OpenClaw agent works in {workspace}: set agents.defaults.workspace.")
    return result


def _configure(config: SettingsFile, folder: Path, served: list[str]) -> None:
    if served:
        config.put(*ENTRY, "enabled", value=True)
        config.put(*ENTRY, "hooks", "allowConversationAccess", value=True)
        config.put(*ENTRY, "config", value={"command": curator(), "workspaces": served})
    else:
        config.put(*ENTRY, value=None)
    loaded = _listed(config.items("plugins", "load", "paths"), str(folder), bool(served))
    config.put("plugins", "load", "paths", value=loaded)
    # An empty list allows every plugin, so ours neither starts one nor empties one.
    allowed = config.items("plugins", "allow")
    if allowed and (changed := _listed(allowed, "curator", bool(served))):
        config.put("plugins", "allow", value=changed)


def _through(record: Step, edit: Step | None, path: Path, configure: Callable[[SettingsFile], None]) -> Step:
    """OpenClaw's command drops comments, so its changes and ours go into the text as the owner typed it."""

    def run() -> None:
        config = SettingsFile(path)
        record.run()
        config.value = SettingsFile(path).value
        configure(config)
        if restore := file_step(path, read(path), config.text(), ""):
            restore.run()

    return Step(record.action, record.subject, f"and edit {path}\n{edit.diff}" if edit else "", run)


def _listed(items: list[str], item: str, wanted: bool) -> list[str]:
    if not wanted:
        return [other for other in items if other != item]
    return items if item in items else [*items, item]
