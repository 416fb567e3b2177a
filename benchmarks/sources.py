"""How fast notes and transcripts are read, and how well secrets and quoted orders are caught.

    python -m benchmarks.sources

Times are CPU seconds. The text is drawn from the demo workspace's notes.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import table
from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.sources import transcripts
from curator_tui.sources.markdown import parse, parse_memory
from curator_tui.sources.redact import redact
from tests.sources import hosts
from tests.sources.samples import leaks, obeyed, samples

Row = tuple[str, str, str]
NOTES = [
    file.read_text(encoding="utf-8") for file in sorted(Path(paths.bundled("fixtures/demo")).rglob("20*.md"))
]
LINES = [line[2:] for note in NOTES for line in note.split("\n") if line.startswith("- ")]
dice = random.Random(0)


def cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def prose(lines: int, between: str = "\n") -> str:
    return between.join(dice.choices(LINES, k=lines))


def notes() -> Iterator[Row]:
    parse("\n".join(NOTES), "warm-up")
    days = ["- " + prose(22, "\n- ") for _ in range(5882 // 22 + 1)]
    memory = "".join(f"## Topic {topic}\n- " + prose(100, "\n- ") + "\n\n" for topic in range(100))
    year = ["\n".join(dice.choices(NOTES, k=7000 * len(NOTES) // sum(map(len, NOTES)))) for _ in range(365)]
    yield "5,882 bullets", "1 s", f"{cpu(lambda: [parse(day, 'a') for day in days]):.2f} s"
    yield "MEMORY.md of 10,000 entries", "1 s", f"{cpu(lambda: parse_memory(memory, 'a')):.2f} s"
    seconds = cpu(lambda: [parse(day, "a", "2026-01-01") for day in year])
    yield f"a year of notes, {sum(map(len, year)) / 1e6:.1f} MB", "2 s", f"{seconds:.2f} s"


def sessions(home: Path) -> Iterator[Row]:
    workspace = home / ".openclaw/workspace"
    workspace.mkdir(parents=True)
    exchange = [("user", 2), ("assistant", 2), *[("run", 1)] * 4, ("fail", 1), ("assistant", 12)]
    talk = [(step, prose(lines)) for _ in range(1000) for step, lines in exchange]
    output = prose(60)
    megabytes = sum(map(len, hosts.as_lines(hosts.pi(workspace, talk, output)))) / 1e6
    for host in hosts.HOSTS:
        file = hosts.write(host, workspace, talk, output=output)
        size = megabytes if host == "openclaw-sqlite" else file.stat().st_size / 1e6
        seconds = cpu(lambda: [transcripts.read(found) for found in transcripts.discover(workspace)])
        yield f"{host} transcript, {size:.0f} MB", "30 MB/s", f"{size / seconds:.0f} MB/s"
        file.unlink()
    dialogue = [(step, text) for step, text in talk if step in ("user", "assistant")]
    size = hosts.write("claude-code", workspace, dialogue * 3).stat().st_size / 1e6
    seconds = cpu(lambda: [transcripts.read(found) for found in transcripts.discover(workspace)])
    yield f"a transcript with no tool calls, {size:.0f} MB", "30 MB/s", f"{size / seconds:.0f} MB/s"


def limits() -> Iterator[Row]:
    def attempt(text: str) -> None:
        try:
            parse(text, "a")
        except CuratorError:
            return

    cases = {
        "199,000 nested bullets": "- a\n  - b\n" * 99_500,
        "a 1 MB line of password labels": "password: a " * 83_000,
        "a 1 MB line of open tags and quotes": '<!-- <curator-memory> "[(' * 39_000,
        "100,000 levels of quotation (refused)": "> " * 100_000 + "a",
        "4 million lines (refused)": "- a\n" * 4_000_000,
    }
    for name, text in cases.items():
        yield name, "", f"{cpu(partial(attempt, text)):.2f} s"


def start_up() -> Iterator[Row]:
    modules = ", ".join(f"curator_tui.sources.{name}" for name in ("markdown", "chats", "transcripts"))
    timer = "import time, curator_tui.views; t = time.process_time()"
    code = f"{timer}; import {modules}; print(time.process_time() - t)"
    yield (
        "import the readers",
        "",
        f"{float(subprocess.check_output([sys.executable, '-c', code])) * 1000:.0f} ms",
    )


def quality() -> Iterator[Row]:
    checks = {
        ("secrets", "secrets removed"): lambda text, marked: not leaks(text, marked, redact(text)),
        ("innocent", "look-alikes left alone"): lambda text, _: redact(text) == text,
        ("orders", "quoted orders marked"): lambda text, marked: not obeyed(parse(text, "a"), marked),
        ("rules", "owners' rules left alone"): lambda text, _: not any(p.noise for p in parse(text, "a")),
    }
    for (name, measure), check in checks.items():
        results = [check(text, marked) for text, marked in samples(name)]
        yield measure, "all", f"{sum(results)} of {len(results)}"


def main() -> None:
    os.environ["CURATOR_CACHE"] = paths.cache_dir()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        for name in [
            name for name in os.environ if name.startswith(("OPENCLAW_", "CLAUDE_", "CODEX_", "PI_"))
        ]:
            del os.environ[name]
        rows = [*notes(), *sessions(Path(folder)), *limits()]
    table(("Measure", "Target", "Result"), [*rows, *start_up(), *quality()])


if __name__ == "__main__":
    main()
