"""A skill that teaches any agent the commands."""

import os
import shlex
from pathlib import Path
from string import Template

from curator_tui.agents.install.steps import Setup, curator, own_file, read
from curator_tui.errors import CuratorError

MARK = "written-by: curator install skill"


def setup(workspace: Path, remove: bool) -> Setup:
    text = Template(read(Path(__file__).with_name("SKILL.md.in"))).substitute(command=shlex.join(curator()))
    # OpenClaw, Codex and pi read the first; Claude Code reads only its own.
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    result = Setup(notes=["The skill serves every workspace."])
    for root in [Path.home() / ".agents", *([claude] if claude.is_dir() else [])]:
        file = root / "skills/curator/SKILL.md"
        ours = MARK in read(file)
        result.present |= ours
        if ours or not file.exists():
            result.add(own_file(file, "" if remove else text, show=not result.steps))
        elif not remove:
            raise CuratorError(f"{file} is another skill named curator; rename it first")
    return result
