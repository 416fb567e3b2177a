"""OpenClaw: a copy of our plugin in its state folder, and the entries that load it."""

import os
from pathlib import Path

from curator_tui.agents.install.settings_file import SettingsFile
from curator_tui.agents.install.steps import Setup, curator, own_file, read
from curator_tui.client.locate import openclaw_agents, openclaw_state
from curator_tui.errors import CuratorError

PLUGIN = Path(__file__).parent.parent / "openclaw_plugin"
FILES = ("package.json", "openclaw.plugin.json", "index.js")
ENTRY = ("plugins", "entries", "curator")


def setup(workspace: Path, remove: bool) -> Setup:
    state = Path(openclaw_state())
    folder = state / "curator-plugin"
    config = SettingsFile(
        Path(os.environ.get("OPENCLAW_CONFIG_PATH") or state / "openclaw.json").expanduser()
    )
    served = config.items(*ENTRY, "config", "workspaces")
    result = Setup(present=str(workspace) in served)
    if remove and not result.present:
        return result
    if config.get("plugins", "$include"):
        raise CuratorError(f"{config.path} takes `plugins` from another file, so it was left alone")
    served = _listed(served, str(workspace), not remove)
    wanted = bool(served)

    if wanted:
        config.put(*ENTRY, "enabled", value=True)
        config.put(*ENTRY, "hooks", "allowConversationAccess", value=True)
        config.put(*ENTRY, "config", value={"command": curator(), "workspaces": served})
    else:
        config.put(*ENTRY, value=None)
    loaded = _listed(config.items("plugins", "load", "paths"), str(folder), wanted)
    config.put("plugins", "load", "paths", value=loaded)
    # An empty list allows every plugin, so ours neither starts one nor empties one.
    allowed = config.items("plugins", "allow")
    if allowed and (changed := _listed(allowed, "curator", wanted)):
        config.put("plugins", "allow", value=changed)

    copies = [own_file(folder / name, read(PLUGIN / name) if wanted else "", show=False) for name in FILES]
    result.add(*copies, config.step()) if wanted else result.add(config.step(), *copies)
    result.notes.append(
        "This lets the plugin read conversations and add to prompts. Load it with `openclaw gateway restart`."
    )
    switched_off = (
        config.get("plugins", "enabled") is False
        or "curator" in config.items("plugins", "deny")
        or config.get(*ENTRY, "hooks", "allowPromptInjection") is False
    )
    if switched_off:
        result.obstacles.append(f"`plugins` in {config.path} shuts it out: see enabled, deny and hooks.")
    if not remove and workspace not in [Path(path).resolve() for path in openclaw_agents().values()]:
        result.obstacles.append(f"No OpenClaw agent works in {workspace}: set agents.defaults.workspace.")
    return result


def _listed(items: list[str], item: str, wanted: bool) -> list[str]:
    if not wanted:
        return [other for other in items if other != item]
    return items if item in items else [*items, item]
