"""Times the screen from outside: a real process on a pseudo-terminal, from a key's byte to the frame's last.

python -m benchmarks.tui [--memories 10000] [--pending 1000] [--days 365]
"""

import argparse
import os
import pty
import re
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from benchmarks.workspaces import build

from curator_tui import connect
from curator_tui.client.wire import Connection
from curator_tui.tui.backend import INBOX_KINDS

CURATOR = "import sys, pathlib; from curator_tui.tui.app import run; run(pathlib.Path(sys.argv[1]))"
BARE = """
from textual.app import App
from textual.widgets import OptionList
class Bare(App):
    def compose(self):
        yield OptionList(*(f"Card number {number}" for number in range(20)))
Bare().run()
"""
ESCAPE = re.compile(rb"\x1b\[[0-9;?<>$ ]*[a-zA-Z]")
# Textual ends every frame by putting the cursor back.
FRAME_END = re.compile(rb"\x1b\[\d+;\d+H$")
BETWEEN_KEYS = 0.12


class Terminal:
    def __init__(self, *arguments: str) -> None:
        self.master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (40, 140))
        env = os.environ | {
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "COLUMNS": "140",
            "LINES": "40",
        }
        self.began = time.perf_counter()
        self.process = subprocess.Popen(
            [sys.executable, "-c", *arguments], stdin=slave, stdout=slave, stderr=slave, env=env
        )
        os.close(slave)

    def until(self, pattern: str) -> float:
        """Milliseconds from the last key, or the launch, until a whole frame shows this."""
        output = b""
        while select.select([self.master], [], [], 60)[0]:
            output += os.read(self.master, 1 << 20)
            now = time.perf_counter()
            if FRAME_END.search(output[-16:]) and re.search(pattern.encode(), ESCAPE.sub(b"", output)):
                return (now - self.began) * 1000
        raise TimeoutError(f"{pattern!r} was never painted")

    def rest(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if select.select([self.master], [], [], left)[0]:
                os.read(self.master, 1 << 20)

    def press(self, keys: str) -> None:
        self.began = time.perf_counter()
        os.write(self.master, keys.encode())


@contextmanager
def terminal(*arguments: str) -> Iterator[Terminal]:
    screen = Terminal(*arguments)
    try:
        yield screen
    finally:
        screen.process.kill()
        screen.process.wait()
        os.close(screen.master)


def report(name: str, times: list[float], target: str) -> None:
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"{name:<42} median {statistics.median(times):6.1f} ms   p95 {p95:6.1f} ms   {target}", flush=True)


def launches(root: Path, rounds: int) -> None:
    ours, bare = [], []
    for _ in range(rounds):
        with terminal(CURATOR, str(root)) as screen:
            ours.append(screen.until("Today: [1-9]"))
        with terminal(BARE) as screen:
            bare.append(screen.until("Card number 0"))
    report("launch of a bare Textual list", bare, "")
    ratio = statistics.median(ours) / statistics.median(bare)
    report("launch to first card", ours, f"{ratio:.2f} times that; target 1.5")


def verdicts(screen: Terminal, root: Path, number: int) -> list[float]:
    times = []
    for turn in range(number):
        # Reading the list waits for nothing on the screen's side, and says which frame to expect.
        before = len(connect(root).inbox(True, INBOX_KINDS))
        screen.rest(BETWEEN_KEYS)
        screen.press("ar"[turn % 2])
        times.append(screen.until(f"Backlog: (?!{before:,} )[0-9]"))
        screen.rest(BETWEEN_KEYS)
    return times


def keystrokes(screen: Terminal, queries: list[str]) -> list[float]:
    screen.press("4")
    screen.until("Newest first|memories")
    times = []
    for query in queries:
        screen.press("/")
        screen.rest(0.5)
        for end, character in enumerate(query, 1):
            screen.press(character)
            if character != " ":
                times.append(screen.until(f"for “{re.escape(query[:end])}”"))
            screen.rest(BETWEEN_KEYS)
        screen.press("\x1b")
        screen.rest(0.5)
    return times


def idle(screen: Terminal, seconds: float) -> float:
    screen.rest(5)
    process = psutil.Process(screen.process.pid)
    before = sum(process.cpu_times()[:2])
    screen.rest(seconds)
    return (sum(process.cpu_times()[:2]) - before) / seconds


def measure(root: Path, rounds: int) -> None:
    api = connect(root)
    api.curate()
    status = api.status()
    print(f"{status.memories:,} memories, {sum(status.pending.values()):,} pending cards", flush=True)
    queries = [
        " ".join(re.findall(r"[a-z]{4,}", memory.text.lower())[:2]) for memory in api.memories(limit=8)
    ]
    launches(root, rounds)
    with terminal(CURATOR, str(root)) as screen:
        screen.until("Today: [1-9]")
        print(f"{'idle':<42} {idle(screen, 15):.2%} of a core   target 1%", flush=True)
        screen.press("B")
        screen.until("Backlog: [1-9][0-9,]{2}")
        screen.rest(1)
        report("verdict to next card", verdicts(screen, root, 60), "target 50")
        done = threading.Event()

        def keep_busy() -> None:
            while not done.is_set():
                api.curate(dry_run=True)

        pipeline = threading.Thread(target=keep_busy)
        pipeline.start()
        try:
            report("verdict to next card, pipeline busy", verdicts(screen, root, 60), "target 50")
        finally:
            done.set()
            pipeline.join()
        report("keystroke to results", keystrokes(screen, queries), "target 50")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("memories", 10_000), ("pending", 1000), ("days", 365), ("launches", 7)):
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="curator-") as folder:
        root = Path(folder).resolve()
        try:
            build(root, arguments.days, arguments.memories, pending=arguments.pending)
            measure(root, arguments.launches)
        finally:
            Connection(str(root)).stop()


if __name__ == "__main__":
    main()
