"""Kills the service mid-verdict, writes against it and crowds it, then checks that nothing was lost.

python -m benchmarks.faults [--kills 500] [--commits 1000] [--seed 1]
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.measure import CURATOR, scratch_workspace, table
from benchmarks.tui import FIRST_CARD, terminal
from curator_tui import CuratorError, connect
from curator_tui.client.wire import Connection

SETTINGS = "[search]\nlocal_models = false\n"
APPENDER = """
import os, sys, time
file, stop, kept_open = sys.argv[1], sys.argv[2], open(sys.argv[1], "a")
for number in range(10**9):
    if os.path.exists(stop):
        print(number)
        break
    with open(file, "a") as reopened:
        print(f"- theirs {number}", file=kept_open if number % 3 == 0 else reopened, flush=True)
    time.sleep(0.02)
"""


def fresh(rng):
    """Unlike any other, so that it is never a repeat or a correction."""
    return " ".join("".join(rng.choices("bdfgklmnprstvz", k=7)) for _ in range(4))


def entries(root):
    files = (root / "MEMORY.md", *root.glob("memory/topics/*.md"))
    lines = (line for file in files if file.exists() for line in file.read_text().splitlines())
    return [line[2:] for line in lines if line.startswith("- ") and ".md" not in line]


class Victim:
    """Runs one operation after another while a timer kills the service."""

    def __init__(self, root, seed):
        self.root, self.rng, self.wire = root, random.Random(seed), Connection(str(root))
        self.held, self.forgotten, self.undoable = set(), set(), []
        self.unsure = set()
        """Texts of the operation that was cut short: it happened whole or not at all."""

    def call(self, method, **params):
        return self.wire.call(method, params, start=False)

    def accept(self):
        self.unsure = {text := fresh(self.rng)}
        verdict = self.call("accept", ids=[self.call("remember", text=text)["id"]])
        self.held.add(text)
        self.undoable.append((verdict["id"], {text}))

    def undo(self):
        if self.undoable:
            id, self.unsure = self.undoable.pop(self.rng.randrange(len(self.undoable)))
            self.call("undo", id=id)
            self.held -= self.unsure

    def forget(self):
        if self.undoable and len((last := self.undoable[-1])[1]) == 1:
            self.unsure = self.undoable.pop()[1]
            self.call("forget", ids=[m["id"] for m in self.call("memories") if m["text"] in last[1]])
            self.held -= self.unsure
            self.forgotten |= self.unsure

    def bring_in(self):
        self.unsure = {fresh(self.rng) for _ in range(3)}
        source = self.root.parent / "extracted.jsonl"
        source.write_text("".join(json.dumps({"content": text}) + "\n" for text in self.unsure))
        card = self.call("import_from", kind="memory-pipeline", path=str(source))["card"]
        self.undoable.append((self.call("accept", ids=[card])["id"], self.unsure))
        self.held |= self.unsure

    def kill_at_work(self):
        pid = self.wire.call("status", {})["pid"]
        killer = threading.Timer(self.rng.uniform(0, 0.4), os.kill, (pid, signal.SIGKILL))
        killer.start()
        try:
            while True:
                self.rng.choices([self.accept, self.undo, self.forget, self.bring_in], [5, 3, 1, 1])[0]()
                self.unsure = set()
        except CuratorError as error:
            assert "not running" in str(error), error
        killer.join()

    def kill_while_migrating(self):
        """Without its state folder a service builds the schema, and takes everything back from the files."""
        self.wire.stop()
        for file in self.root.glob(".curator/curator.duckdb*"):
            file.unlink()
        self.undoable, self.unsure = [], set()
        command = [sys.executable, "-m", "curator_tui.service", str(self.root)]
        with subprocess.Popen(command) as service:
            while not any(self.root.glob(".curator/*.duckdb")):
                time.sleep(0.001)
            time.sleep(self.rng.uniform(0, 0.08))
            service.kill()

    def check(self):
        api = connect(self.root)
        api.sync()
        memories, in_files = api.memories(), entries(self.root)
        now = {memory.text for memory in memories}
        assert now - self.unsure == self.held - self.unsure, "an acknowledged verdict did not hold"
        assert now & self.unsure in (set(), self.unsure), "a verdict was applied in part"
        assert sorted(in_files) == sorted(memory.text for memory in memories), "files and database differ"
        self.held, self.unsure = now, set()
        for memory in memories:
            assert memory.approved, "an entry lost its record"
            assert (self.root / memory.path).read_text().splitlines()[memory.start - 1] == f"- {memory.text}"
        if (extracted := self.root / "memory/extracted.jsonl").exists():
            assert {json.loads(line)["content"] for line in extracted.read_text().splitlines()} == now
            assert json.loads((self.root / "memory/knowledge-graph.json").read_text())["metadata"][
                "total_facts"
            ] == len(now)
        for memory in memories[:3] + memories[-3:]:
            assert api.recall(memory.text, 1, "keywords")[0].id == memory.id, "the index is behind"
        stored = b"".join(read(file) for file in self.root.rglob("*") if file.is_file())
        assert not any(text.split()[0].encode() in stored for text in self.forgotten), (
            "forgotten text is on disk"
        )


def read(file):
    """The index merges its segments as we look."""
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return b""


def kills(root, count, seed):
    (root / "curator.toml").write_text(SETTINGS)
    victim = Victim(root, seed)
    for number in range(1, count + 1):
        victim.kill_at_work() if number % 10 != 3 else victim.kill_while_migrating()
        victim.check()
    return f"{len(victim.held)} memories whole, {len(victim.forgotten)} forgotten"


def appender(root, commits, seed):
    """Two lines in three go through a fresh handle, the third through one opened before the first commit."""
    (root / "curator.toml").write_text(SETTINGS + "[memory]\nbudget = 100000000\n")
    (memory := root / "MEMORY.md").write_text("# Memory\n\n## Facts\n- first\n\n## Theirs\n")
    rng, api, stop = random.Random(seed), connect(root), root.parent / f"{root.name}.stop"
    ours = [fresh(rng) for _ in range(commits)]
    api.status()
    with subprocess.Popen([sys.executable, "-c", APPENDER, memory, stop], stdout=subprocess.PIPE) as writer:
        try:
            for text in ours:
                assert api.remember(text, accept=True).status == "accepted"
        finally:
            stop.touch()
        theirs = [f"theirs {number}" for number in range(int(writer.stdout.read()))]
    stop.unlink()
    api.settle(60)
    assert sorted(entries(root)) == sorted(["first", *ours, *theirs]), "a line was lost or doubled"
    assert sorted(memory.text for memory in api.memories()) == sorted(entries(root)), (
        "files and database differ"
    )
    return f"{len(ours)} of ours and {len(theirs)} of theirs, none lost or doubled"


def stale_copy(root, commits, seed):
    (root / "curator.toml").write_text(SETTINGS)
    rng, api = random.Random(seed), connect(root)
    texts = [fresh(rng) for _ in range(commits)]
    for number, text in enumerate(texts):
        api.remember(text, accept=True)
        if number % 5 == 0:
            copy = (root / "MEMORY.md").read_text()
        elif number % 5 == 3:
            (root / "MEMORY.md").write_text(copy)
    api.settle(60)
    (card,) = (card for card in api.inbox() if card.cleanup and card.cleanup.action == "restore")
    api.accept([card.id])
    assert sorted(entries(root)) == sorted(texts)
    return f"{len(card.cleanup.targets)} dropped entries offered back"


def crowd(root, rounds, seed):
    """Six programs and two apps race for the same cards, and the service is killed among them."""
    (root / "curator.toml").write_text(f"{SETTINGS}[review]\ndaily_cap = 1000\n")
    rng, api, done = random.Random(seed), connect(root), threading.Event()
    texts = [fresh(rng) for _ in range(rounds)]
    cards = [api.remember(text).id for text in texts]

    def program(number):
        for at, card in enumerate(cards):
            if (number, at) == (0, rounds // 2):
                os.kill(api.status().pid, signal.SIGKILL)
            try:
                api.accept([card])
            except CuratorError as error:
                assert "accepted already" in str(error), error
            assert api.recall(texts[at], 1, "fast")[0].origin == "memory"

    def person(app):
        while not done.is_set():
            app.press("a")
            app.rest(0.3)

    command = CURATOR, "-w", str(root)
    with terminal(*command) as first, terminal(*command) as second, ThreadPoolExecutor(8) as pool:
        for app in (first, second):
            app.until(FIRST_CARD)
        people = [pool.submit(person, app) for app in (first, second)]
        try:
            list(pool.map(program, range(6)))
        finally:
            done.set()
        for app, pressing in zip((first, second), people, strict=True):
            pressing.result()
            app.press("4")
            app.until(f"{rounds} memories")
    assert sorted(entries(root)) == sorted(texts)
    assert sorted(card for verdict in api.history(1000) for card in verdict.cards) == sorted(cards)
    return f"each of {rounds} cards accepted exactly once"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("kills", 500), ("commits", 1000), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    args, rows = parser.parse_args(), []
    for trial, size in ((appender, args.commits), (stale_copy, 50), (crowd, 100), (kills, args.kills)):
        with scratch_workspace() as root:
            rows.append((trial.__name__, size, trial(root, size, args.seed)))
            print(*rows[-1], file=sys.stderr)
    table(("Trial", "Size", "Result"), rows)


if __name__ == "__main__":
    main()
