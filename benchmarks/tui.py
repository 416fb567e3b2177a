"""Times the screen from outside: `curator` on a pseudo-terminal, from a key's byte to the frame's last.

    python -m benchmarks.tui [review] [first] [search] [--no-models] [--memories 10000] [--pending 1000]

`review` has a year of notes besides those memories and cards, `first` is a first launch on 60 notes, and
`search` types into 100,000 passages while their vectors are still being made.
"""

import argparse
import os
import pty
import random
import re
import select
import statistics
import subprocess
import sys
import termios
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from datetime import date

import psutil

from benchmarks.measure import CURATOR, percentile, scratch_workspace, table
from benchmarks.workspaces import NAMES, build, note
from curator_tui import connect, paths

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
FIRST_CARD = "Today: [1-9]"
SCREENS = {
    "Patterns": ("2", "Recommendation|No patterns yet"),
    "Skills": ("3", "% sure|No skills yet"),
    "Memory": ("4", "Memory · "),
    "History": ("5", "─ (Accept|Reject) ─"),
    "Status": ("6", "Next run"),
    "Inbox": ("1", FIRST_CARD),
    "editor": ("e", "Edit, then accept"),
    "palette": (":", "Curate now"),
    "help": ("?", "Help: Inbox"),
}


class Terminal:
    def __init__(self, command):
        self.master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (40, 140))
        env = os.environ | {
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "COLUMNS": "140",
            "LINES": "40",
        }
        self.began = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, env=env)
        os.close(slave)

    def until(self, pattern):
        """Milliseconds from the last key, or the launch, until a whole frame shows this."""
        output = b""
        while select.select([self.master], [], [], 60)[0]:
            output += os.read(self.master, 1 << 20)
            now = time.perf_counter()
            if FRAME_END.search(output[-16:]) and re.search(pattern.encode(), ESCAPE.sub(b"", output)):
                self.frame = output
                return (now - self.began) * 1000
        raise TimeoutError(
            f"{pattern!r} is not in: {' '.join(ESCAPE.sub(b'', output).decode().split())[-1500:]}"
        )

    def rest(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if select.select([self.master], [], [], left)[0]:
                os.read(self.master, 1 << 20)

    def press(self, keys):
        self.began = time.perf_counter()
        os.write(self.master, keys.encode())


@contextmanager
def terminal(*command):
    screen = Terminal(command)
    try:
        yield screen
    finally:
        screen.process.kill()
        screen.process.wait()
        os.close(screen.master)


def row(name, times, target):
    return name, statistics.median(times), percentile(times, 0.95), target


def launches(root, rounds):
    ours, bare, opened = [], [], defaultdict(list)
    for _ in range(rounds):
        with terminal(sys.executable, "-c", BARE) as screen:
            bare.append(screen.until("Card number 0"))
        with terminal(CURATOR, "-w", root) as screen:
            ours.append(screen.until(FIRST_CARD))
            screen.rest(1)
            for name, (key, shown) in SCREENS.items():
                screen.press(key)
                opened[name].append(screen.until(shown))
                screen.press("" if key.isdigit() else "\x1b")
                screen.rest(0.3)
    ratio = statistics.median(ours) / statistics.median(bare)
    yield row("launch of a bare Textual list", bare, "")
    yield row(f"launch to first card: {ratio:.2f} times that", ours, "1.5 times")
    yield from (row(f"opening {name}", times, "100") for name, times in opened.items())


def verdicts(screen, number):
    times = []
    for turn in range(number):
        screen.rest(2 * BETWEEN_KEYS)
        screen.press("ar"[turn % 2])
        # The list's title is painted only when its count changes, in one frame with the next card.
        elapsed = screen.until("Backlog: [0-9]|has just changed")
        # A key is refused, not slow, when the card under the cursor has changed by itself.
        times += [elapsed] * (b"has just changed" not in screen.frame)
    return times


@contextmanager
def busy(api):
    done = threading.Event()

    def curate():
        while not done.is_set():
            api.curate(dry_run=True)

    thread = threading.Thread(target=curate)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def saved_notes(screen, root):
    screen.press("/zeppelin\r")
    times = []
    for rule in ("Never moor the zeppelin at night", "Always pay the zeppelin crew in cash on Fridays",
                 "Never wash a zeppelin with bleach, because it eats the seams"):  # fmt: skip
        screen.rest(2)
        with open(root / f"memory/{date.today()}.md", "a", encoding="utf-8") as file:
            file.write(f"\n## Rules\n- Rule: {rule}\n")
        screen.press("")
        times.append(screen.until(rule[:20]))
    return times


def idle(screen, api, seconds):
    screen.rest(5)
    processes = [psutil.Process(pid) for pid in (screen.process.pid, api.status().pid)]
    before = sum(sum(process.cpu_times()[:2]) for process in processes)
    screen.rest(seconds)
    return (sum(sum(process.cpu_times()[:2]) for process in processes) - before) / seconds


def review(root, args):
    build(root, args.days, args.memories, pending=args.pending)
    api = connect(root)
    api.curate()
    with terminal(CURATOR, "-w", root) as screen:
        screen.until(FIRST_CARD)
        yield f"idle, screen and service: {idle(screen, api, 15):.2%} of a core", "", "", "1%"
        screen.press("B")
        screen.until("Backlog: [1-9]")
        screen.rest(1)
        yield row("verdict to next card", verdicts(screen, 40), "p95 50")
        with busy(api):
            yield row("verdict to next card, pipeline busy", verdicts(screen, 40), "p95 50")
        yield row("note saved to card on screen", saved_notes(screen, root), "1,000")
    yield from launches(root, args.launches)


def first(root, args):
    build(root, 60, 0)
    with terminal(CURATOR, "-w", root) as screen:
        yield row("first launch on 60 notes, to a card", [screen.until(FIRST_CARD)], "3,000")


def search(root, args):
    build(root, 1, args.passages // 100)
    rng, times = random.Random(7), []
    (root / "library").mkdir()
    for number in range(args.passages // 100):
        (root / f"library/{number}.md").write_text(note(rng, number, sections=20), encoding="utf-8")
    api = connect(root)
    while (work := api.settle(60).work) and work.label != "Embedding":
        time.sleep(0.5)
    with terminal(CURATOR, "-w", root) as screen:
        screen.until("watching")
        screen.press("4")
        screen.until("Memory · ")
        for thing in ("boiler report", "timed out", "contract", "Porto ferry", "port", "rows above"):
            query = f"{thing} {rng.choice(NAMES)}"
            screen.press("/")
            screen.rest(0.5)
            for end, character in enumerate(query, 1):
                screen.press(character)
                if character != " ":
                    times.append(screen.until(f"for “{query[:end]}”"))
                screen.rest(BETWEEN_KEYS)
            screen.press("\x1b")
            screen.rest(0.5)
    yield row(f"keystroke to results, {args.passages:,} passages", times, "p95 50")


def main():
    parts = {part.__name__: part for part in (review, first, search)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--no-models", action="store_true")
    sizes = {"memories": 10_000, "pending": 1000, "days": 365, "passages": 100_000, "launches": 5}
    for name, default in sizes.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args, rows = parser.parse_args(), []
    for name in args.parts:
        with scratch_workspace() as root:
            (root / paths.SETTINGS).write_text("[search]\nlocal_models = false\n" * args.no_models)
            rows += parts[name](root, args)
    table(("Measure", "Median, ms", "p95, ms", "Target"), rows)


if __name__ == "__main__":
    main()
