"""`curator install TARGET`: plan, show, apply, check.

A target is a module whose `setup(workspace, remove)` compares what is there with what should be.
"""

import sys
import textwrap
from pathlib import Path

from msgspec import Struct

from curator_tui.agents.install import claude_code, codex, openclaw, schedule, skill
from curator_tui.agents.install.steps import Setup
from curator_tui.errors import CuratorError
from curator_tui.text import printable
from curator_tui.views import Finding

TARGETS = {
    "claude-code": claude_code.setup,
    "openclaw": openclaw.setup,
    "codex": codex.setup,
    "skill": skill.setup,
    "schedule": schedule.setup,
}
_DONE = {"create": "Created", "edit": "Edited", "delete": "Deleted", "run": "Ran"}


class Change(Struct, frozen=True):
    action: str
    subject: str
    """A path or a command."""
    diff: str


class Plan(Struct, frozen=True):
    """Safe to print: it holds nothing of other programs' settings."""

    target: str
    workspace: str
    remove: bool
    changes: tuple[Change, ...]
    summary: str


def _setup(target: str, workspace: Path, remove: bool) -> Setup:
    if target not in TARGETS:
        raise CuratorError(f"there is no target {target!r}; choose from {', '.join(TARGETS)}")
    return TARGETS[target](workspace.resolve(), remove)


def plan(target: str, workspace: Path, remove: bool = False) -> Plan:
    setup = _setup(target, workspace, remove)
    changes = tuple(Change(step.action, step.subject, step.diff) for step in setup.steps)
    parts = [
        f"{change.action.capitalize()} {change.subject}\n{textwrap.indent(change.diff, '  ')}".rstrip()
        for change in changes
    ]
    if remove:
        parts = parts or [f"Nothing to remove: {target} is not installed."]
    else:
        if not changes and setup.present:
            parts = [f"Nothing to change: {target} is installed."]
        parts += setup.obstacles + (setup.notes if changes or not setup.present else [])
        if Path(sys.prefix).parent.name.startswith("archive-v"):
            parts.append("This curator runs from uv's cache: for a lasting one, use `uv tool install`.")
    return Plan(target, str(workspace), remove, changes, printable("\n\n".join(parts)))


def apply(plan: Plan) -> list[str]:
    """Files are read again, so what their programs wrote while the plan was on screen is kept."""
    done = []
    for step in _setup(plan.target, Path(plan.workspace), plan.remove).steps if plan.changes else ():
        try:
            step.run()
        except OSError as error:
            raise CuratorError(f"cannot {step.action} {step.subject}: {error.strerror}") from error
        done.append(f"{_DONE[step.action]} {step.subject}")
    return done


def check(workspace: Path) -> list[Finding]:
    return [_check(target, workspace) for target in TARGETS]


def _check(target: str, workspace: Path) -> Finding:
    name, install = f"install {target}", f"curator install {target}"
    try:
        if not _setup(target, workspace, remove=True).present:
            return Finding(name, "ok", f"not installed (`{install}`)")
        setup = _setup(target, workspace, remove=False)
    except CuratorError as error:
        return Finding(name, "warning", str(error), f"mend that, then run `{install}`")
    if setup.steps:
        stale = ", ".join(step.subject for step in setup.steps)
        return Finding(name, "warning", f"incomplete or out of date: {stale}", install)
    if setup.obstacles:
        return Finding(name, "warning", "installed, but not in use", " ".join(setup.obstacles))
    return Finding(name, "ok", "installed")
