"""Times every command, hook, MCP tool and API call on three sizes of workspace.

    python -m benchmarks.scale [SIZE ...]        small, usual and large by default

A cell is the median of seven runs in milliseconds, with the service running. Commands are whole processes.
"""

import asyncio
import json
import random
import statistics
import subprocess
import sys
import time

import psutil
from mcp import Client, StdioServerParameters

from benchmarks import workspaces
from benchmarks.measure import CURATOR, command, scratch_workspace, table, timed
from curator_tui import connect
from curator_tui.client.wire import Connection

SIZES = {"small": (14, 50), "usual": (365, 1000), "large": (3650, 10_000)}
"""Days of notes, and memories."""
RUNS = 7


def median(call):
    return statistics.median(timed(call) for _ in range(RUNS))


def in_turn(*calls):
    """Calls that take each other back, timed one by one."""
    return map(statistics.median, zip(*([timed(call) for call in calls] for _ in range(RUNS)), strict=True))


def commands(root, api, rng):
    def run(*words, **options):
        return lambda: command(
            root, *(word() if callable(word) else word for word in words), "--json", **options
        )

    card, memories = first_fact(api), [memory.id for memory in api.memories()]
    query = lambda: workspaces.question(rng)  # noqa: E731
    text = lambda: workspaces.sentence(rng)  # noqa: E731
    rows = {"--version": median(run("--version"))}
    rows |= {
        name: median(run(name)) for name in ("inbox", "list", "history", "brief", "sync", "stats", "doctor")
    }
    rows["get"] = median(run("get", memories[0]))
    rows["recall"] = median(run("recall", query))
    rows["recall --fast"] = median(run("recall", query, "--fast"))
    rows["accept"], rows["undo"] = in_turn(run("accept", card), run("undo"))
    rows["reject"], _ = in_turn(run("reject", card), api.undo)
    rows["remember"] = median(run("remember", text))
    rows["update"] = median(run("update", memories[0], text))
    rows["forget"] = median(run("forget", memories.pop, "--yes"))
    rows["curate, nothing new"] = median(run("curate"))
    events = {
        "SessionStart": {"source": "startup"},
        "UserPromptSubmit": {"prompt": query()},
        "PreToolUse": {"tool_name": "Bash", "tool_input": {"command": "ls"}},
        "PostToolUse": {"tool_name": "Bash", "tool_response": {"stdout": "ok"}},
        "Stop": {"session_id": "one", "last_assistant_message": "Mended the boiler report."},
    }
    for event, payload in events.items():
        rows[f"hook claude-code {event}"] = median(
            run("hook", "claude-code", event, stdin=json.dumps(payload))
        )
    bare = {"`python -c pass`": median(lambda: subprocess.run([sys.executable, "-c", "pass"]))}
    return bare | {f"`curator {name}`": value for name, value in rows.items()}


def first_fact(api):
    return next(card.id for card in api.inbox(True, ["fact"]))


def calls(api, rng):
    card, memory = first_fact(api), api.memories(limit=1)[0].id
    plain = ("status", "inbox", "history", "reports", "skills", "stats", "destinations")
    rows = {name: median(getattr(api, name)) for name in plain}
    rows["memories, 200"] = median(lambda: api.memories(limit=200))
    rows["get"] = median(lambda: api.get(memory))
    rows["preview"] = median(lambda: api.preview(card))
    rows["accept"], rows["undo"] = in_turn(lambda: api.accept([card]), api.undo)
    rows["remember"] = median(lambda: api.remember(workspaces.sentence(rng)))
    for depth in ("keywords", "fast", "full"):
        rows[f"recall, {depth}"] = median(
            lambda depth=depth: api.recall(workspaces.question(rng), depth=depth)
        )
    return {f"Python: {name}": value for name, value in rows.items()}


async def tools(root, api, rng):
    memory, rows = api.memories(limit=1)[0].id, {}
    arguments = {
        "recall": lambda: {"query": workspaces.question(rng)},
        "remember": lambda: {"text": workspaces.sentence(rng)},
        "get": lambda: {"id": memory},
        "list": dict,
        "briefing": dict,
        "save_summary": lambda: {"summary": "Mended the boiler report."},
        "request_update": lambda: {"id": memory, "text": workspaces.sentence(rng)},
        "request_forget": lambda: {"id": memory},
    }
    async with Client(StdioServerParameters(command=CURATOR, args=["-w", str(root), "mcp"])) as client:
        for name, make in arguments.items():
            times = []
            for _ in range(RUNS):
                began = time.perf_counter()
                assert not (await client.call_tool(name, make())).is_error
                times.append(1000 * (time.perf_counter() - began))
            rows[f"MCP: {name}"] = statistics.median(times)
    return rows


def judge_a_note(root, api, rng):
    (root / "memory/2020-01-01-extra.md").write_text(workspaces.note(rng, "2020-01-01", sections=14))
    # The event for the file must have arrived.
    return timed(time.sleep, 0.05) + timed(api.settle, 60)


def measure(days, memories):
    rng = random.Random(11)
    with scratch_workspace() as root:
        workspaces.build(root, days, memories)
        api = connect(root)
        rows = {"First curation, with embedding": timed(api.curate)}
        Connection(str(root)).stop()
        rows["`curator recall`, no service running"] = timed(
            command, root, "recall", workspaces.question(rng)
        )
        rows["Daily run, after a restart"] = timed(api.curate)
        rows["One new 4 KB note, fully judged"] = judge_a_note(root, api, rng)
        rows |= calls(api, rng) | commands(root, api, rng) | asyncio.run(tools(root, api, rng))
        service = psutil.Process(api.settle(60).pid)
        time.sleep(5)
        rows["Idle, % of a core"] = f"{service.cpu_percent(interval=25):.1f}"
        return rows | {"Service memory, MB": service.memory_info().rss / 1e6}


def main():
    results = {size: measure(*SIZES[size]) for size in sys.argv[1:] or SIZES}
    names = next(iter(results.values()))
    table(["", *results], [[name, *(rows[name] for rows in results.values())] for name in names])


if __name__ == "__main__":
    main()
