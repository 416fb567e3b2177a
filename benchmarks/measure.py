"""What the benchmarks share: timing, percentiles, a running service and Markdown tables."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from curator_tui import paths
from curator_tui.client.wire import Connection

CURATOR = str(Path(sys.executable).with_name("curator"))


def percentile(values, share):
    ordered = sorted(values)
    return ordered[min(len(ordered) - 1, int(share * len(ordered)))]


def timed(call, *args, **kwargs):
    """Milliseconds."""
    began = time.perf_counter()
    call(*args, **kwargs)
    return 1000 * (time.perf_counter() - began)


def command(root, *words, stdin=None):
    done = subprocess.run([CURATOR, "-w", str(root), *words], input=stdin, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"curator {words[0]}: {done.stderr.strip()}")
    return done.stdout


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print(
            "| " + " | ".join(f"{cell:,.0f}" if isinstance(cell, float) else str(cell) for cell in row) + " |"
        )


@contextmanager
def scratch_workspace():
    """An empty folder, with a scratch HOME so that no agent's files are read. Its service is stopped."""
    os.environ["CURATOR_CACHE"] = paths.cache_dir()
    home = os.environ.get("HOME", "")
    with tempfile.TemporaryDirectory(prefix="curator-") as folder:
        root = Path(folder).resolve() / "workspace"
        (root / "memory").mkdir(parents=True)
        os.environ["HOME"] = folder
        try:
            yield root
        finally:
            Connection(str(root)).stop()
            os.environ["HOME"] = home
