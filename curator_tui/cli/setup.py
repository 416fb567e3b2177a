"""Commands that open, start or connect something: the app, demo, init, install, hook, mcp, serve and stop."""

import os
import shutil
import sys
import tempfile
from argparse import Namespace
from datetime import datetime
from pathlib import Path

from curator_tui import paths
from curator_tui.cli.terminal import Terminal, short_path
from curator_tui.client.wire import service_command, service_environment
from curator_tui.errors import CuratorError

DEMO_SKILLS_INSTALLED = datetime(2026, 1, 15).timestamp()
"""Copying dates a file today, and a new skill is never called unused."""


def _has_screen(terminal: Terminal) -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and not terminal.as_json


def open_app(terminal: Terminal, args: Namespace) -> None:
    workspace = Path(terminal.workspace)
    if not _has_screen(terminal):
        raise CuratorError("The app needs a terminal. `curator --help` lists the commands for programs.")
    from curator_tui.tui.app import run

    run(workspace)


def demo(terminal: Terminal, args: Namespace) -> None:
    scratch = Path(tempfile.mkdtemp(prefix="curator-")).resolve()
    folder = shutil.copytree(paths.bundled("fixtures/demo"), scratch / "demo", copy_function=shutil.copyfile)
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    for skill in folder.glob("skills/*/SKILL.md"):
        os.utime(skill, (DEMO_SKILLS_INSTALLED, DEMO_SKILLS_INSTALLED))
    terminal.workspace = str(folder)
    if not _has_screen(terminal):
        terminal.show(
            {"workspace": str(folder)}, lambda _: [f"There is no terminal. Try `curator -w {folder} inbox`."]
        )
        return
    try:
        open_app(terminal, args)
    finally:
        terminal.connection.stop()
        shutil.rmtree(scratch)


def init(terminal: Terminal, args: Namespace) -> None:
    from curator_tui.workspace.project import set_up

    root = Path(terminal.named or os.environ.get("CURATOR_WORKSPACE") or ".").expanduser().resolve()
    result = {"workspace": str(root), "created": set_up(root, args.track)}
    steps = [
        f"Memory is set up in {short_path(str(root))}" + ("." if args.track else ", out of git's sight."),
        "  curator                      review what your agents' transcripts hold",
        "  curator install claude-code  have Claude Code use what you approve (or: codex, openclaw)",
    ]
    terminal.show(result, lambda _: steps)


def install(terminal: Terminal, args: Namespace) -> None:
    import msgspec

    from curator_tui.agents import install

    plan = install.plan(args.target, Path(terminal.workspace), args.remove)
    asks = (
        bool(plan.changes) and terminal.is_interactive and not (args.yes or args.dry_run or terminal.as_json)
    )
    if asks:
        terminal.confirm([plan.summary], "Go ahead?")
    done = [] if args.dry_run else install.apply(plan)
    result = msgspec.to_builtins(plan) | {"done": done, "dry_run": args.dry_run}
    terminal.show(result, lambda _: done if asks else [plan.summary, *done])


def hook(terminal: Terminal, args: Namespace) -> int:
    from curator_tui.agents import hooks

    return hooks.main([args.host, args.event, *["--json"] * terminal.as_json], terminal.named)


def mcp(terminal: Terminal, args: Namespace) -> None:
    from curator_tui.agents.mcp import serve

    serve(Path(terminal.workspace))


def serve(terminal: Terminal, args: Namespace) -> None:
    terminal.show(
        {"workspace": terminal.workspace, "pid": os.getpid()}, lambda _: ["Ctrl-C stops the service."]
    )
    sys.stdout.flush()
    os.execve(sys.executable, service_command(terminal.workspace), service_environment())


def stop(terminal: Terminal, args: Namespace) -> None:
    stopped = terminal.connection.stop()
    terminal.show({"stopped": stopped}, lambda _: ["Stopped." if stopped else "No service was running."])
