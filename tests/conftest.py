import os
import shutil
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import settings

from curator_tui import connect, paths

# Models are fetched once for the machine, not once for each scratch HOME.
os.environ["CURATOR_CACHE"] = paths.cache_dir()
os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))

# Expected days are written for UTC. Tests of other zones name theirs.
os.environ["TZ"] = "UTC"
time.tzset()

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

OUTSIDE = ("OPENCLAW_", "CLAUDE_", "CODEX_", "CURATOR_WORKSPACE", "XDG_CONFIG", "BAIDU_")
NO_MODELS = "[search]\nlocal_models = false\n"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch HOME, with none of the machine's agents or keys in sight."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    for name in list(os.environ):
        if name.startswith(OUTSIDE) or name.endswith(("_API_KEY", "_BASE_URL")):
            monkeypatch.delenv(name)
    return folder


class Workspace:
    def __init__(self, root):
        self.root = root

    @property
    def api(self):
        return connect(self.root)

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def stop(self):
        from curator_tui.client.wire import Connection

        Connection(str(self.root)).stop()


@pytest.fixture
def ws():
    """An empty workspace without local models (remove curator.toml for them); its service is stopped."""
    workspace = Workspace(Path(tempfile.mkdtemp(prefix="curator-")).resolve())
    (workspace.root / "memory").mkdir()
    workspace.write(paths.SETTINGS, NO_MODELS)
    yield workspace
    workspace.stop()
    shutil.rmtree(workspace.root)
