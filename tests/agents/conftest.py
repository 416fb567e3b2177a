import json
import shutil
import subprocess
import sys

import pytest


@pytest.fixture
def program(tmp_path_factory, monkeypatch):
    """Leaves only git on the PATH, and returns a function that puts a fake program beside it."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))

    def add(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return add


@pytest.fixture
def hook(ws):
    """Runs a Claude Code hook as a process, and returns its `hookSpecificOutput`."""

    def run(event, **payload):
        argv = [sys.executable, "-m", "curator_tui", "-w", ws.root, "hook", "claude-code", event]
        done = subprocess.run(argv, input=json.dumps(payload), capture_output=True, text=True, check=True)
        assert done.stderr == ""
        return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else None

    return run
