import json
import subprocess
import time

import pytest

from benchmarks.measure import CURATOR
from tests.core.inside import Inside


@pytest.fixture
def app(ws):
    """The service's parts in this process, with no background thread: work happens on `curate`."""
    inside = Inside(ws.root)
    yield inside
    inside.close()


@pytest.fixture
def cli(ws):
    def run(*words, ok=True, **options):
        done = subprocess.run(
            [CURATOR, "-w", str(ws.root), *words], capture_output=True, text=True, **options
        )
        assert (done.returncode == 0) == ok, done.stderr
        assert "Traceback" not in done.stderr
        if not ok:
            return done.stderr
        return json.loads(done.stdout) if "--json" in words else done.stdout

    return run


@pytest.fixture
def eventually():
    def wait(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return result

    return wait
