import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CURATOR = Path(sys.executable).with_name("curator")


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
def curator(ws):
    """Runs the command in the workspace, and returns its JSON."""

    def run(*words, stdin=""):
        done = subprocess.run(
            [CURATOR, *words, "--json"], cwd=ws.root, input=stdin, capture_output=True, text=True, check=True
        )
        assert words[0] != "hook" or done.stderr == ""
        return json.loads(done.stdout)

    return run


@pytest.fixture
def hook(curator):
    """Runs a hook as a process, and returns its `hookSpecificOutput`."""

    def run(event, host="claude-code", **payload):
        return curator("hook", host, event, stdin=json.dumps(payload)).get("hookSpecificOutput")

    return run
