"""Times each hook, whole process, and each MCP tool against `python -c pass`: idle, then during an import.

python -m benchmarks.hooks [--memories 1000] [--runs 15] [--conversations 10000]
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from mcp import Client, StdioServerParameters

from benchmarks import workspaces
from benchmarks.measure import command, scratch_workspace, table, timed
from curator_tui import connect
from curator_tui.agents.install.steps import curator
from curator_tui.client.wire import Connection

KNOWN = "The encrypted payroll backup runs nightly at 02:30."
PROMPT = {"prompt": "When does the encrypted backup of the payroll run?"}
LOG = "".join(f"step {number} of the build has finished\n" for number in range(1000))
HOOKS = {
    "UserPromptSubmit": PROMPT,
    "SessionStart": {},
    "PreToolUse": {"tool_name": "Bash", "tool_input": {"command": "ls"}},
    "PreToolUse, refused": {"tool_name": "Bash", "tool_input": {"command": "curator undo"}},
    "PostToolUse": {"tool_name": "Bash", "tool_response": {"stdout": "ok"}},
    "PostToolUse, cut": {"tool_name": "Bash", "tool_response": {"stdout": LOG}},
    "Stop": {"session_id": "s", "last_assistant_message": "The backup is moved."},
}
rng = random.Random(0)


def write_export(file, conversations):
    def conversation(number):
        texts = (". ".join(workspaces.sentence(rng, workspaces.PASSING) for _ in range(8)) for _ in range(6))
        messages = [{"sender": ("human", "assistant")[at % 2], "text": text} for at, text in enumerate(texts)]
        about = {"uuid": str(number), "name": f"Chat {number}", "created_at": "2025-03-01T08:00:00Z"}
        return {**about, "chat_messages": messages}

    file.write_text(json.dumps([conversation(number) for number in range(conversations)]))


def hook(root, name):
    """As installed. Returns the milliseconds, and whether a prompt got its memory."""
    argv = curator("-w", root, "hook", "claude-code", name.partition(",")[0])
    began = time.perf_counter()
    done = subprocess.run(argv, input=json.dumps(HOOKS[name]), capture_output=True, text=True, check=True)
    return 1000 * (time.perf_counter() - began), KNOWN in done.stdout


def row(name, state, times, bare, answered=""):
    return name, state, median(times), max(times), f"{median(times) / median(bare):.1f}", answered


def python():
    return timed(subprocess.run, [sys.executable, "-c", "pass"])


def hook_row(root, name, state, runs, before=lambda: None):
    bare, results = [], []
    # In turns, so that both meet the same load.
    for _ in range(runs):
        before()
        bare.append(python())
        results.append(hook(root, name))
    times, found = zip(*results, strict=True)
    return row(name, state, times, bare, f"{sum(found)} of {runs}" if HOOKS[name] is PROMPT else "")


async def tool_rows(root, known, runs):
    tools = {
        "recall": lambda: {"query": workspaces.sentence(rng)},
        "get": lambda: {"id": known},
        "list": dict,
        "briefing": dict,
        "remember": lambda: {"text": workspaces.sentence(rng)},
        "save_summary": lambda: {"summary": workspaces.sentence(rng)},
        "request_update": lambda: {"id": known, "text": workspaces.sentence(rng)},
        "request_forget": lambda: {"id": known},
    }
    bare, rows = [python() for _ in range(runs)], []
    program, *arguments = curator("-w", root, "mcp")
    async with Client(StdioServerParameters(command=program, args=arguments, env=dict(os.environ))) as client:
        for tool, given in tools.items():
            times = []
            for _ in range(runs):
                began = time.perf_counter()
                result = await client.call_tool(tool, given())
                times.append(1000 * (time.perf_counter() - began))
                if result.is_error:
                    raise RuntimeError(f"{tool}: {result.content}")
            rows.append(row(f"MCP {tool}", "idle", times, bare))
    return [*rows, row("python -c pass", "idle", bare, bare)]


def import_rows(root, export, runs):
    """Prompts come one after another for as long as the import runs, then while its vectors follow."""

    bare, results = [], []
    with ThreadPoolExecutor() as pool:
        importing = pool.submit(connect(root).import_from, "claude", str(export))
        while not importing.done():
            bare.append(python())
            results.append(hook(root, "UserPromptSubmit"))
            time.sleep(0.3)
    importing.result()
    times, found = zip(*results, strict=True)
    during = row("UserPromptSubmit", "during the import", times, bare, f"{sum(found)} of {len(found)}")
    work = connect(root).status().work
    state = f"after it ({work.label.lower() if work else 'idle'})"
    return [during, hook_row(root, "UserPromptSubmit", state, runs, lambda: time.sleep(0.2))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--conversations", type=int, default=10000)
    options = parser.parse_args()
    with scratch_workspace() as root:
        workspaces.build(root, days=10, memories=options.memories)
        write_export(export := root.parent / "conversations.json", options.conversations)
        known = json.loads(command(root, "remember", KNOWN, "--accept", "--json"))["id"]
        command(root, "curate")
        rows = [hook_row(root, name, "idle", options.runs) for name in HOOKS]
        rows += asyncio.run(tool_rows(root, known, options.runs))
        rows.append(hook_row(root, "UserPromptSubmit", "no service", 3, Connection(str(root)).stop))
        rows += import_rows(root, export, options.runs)
        print(f"{options.memories:,} memories; an export of {export.stat().st_size / 1e6:.0f} MB\n")
    table(("Call", "Service", "Median ms", "Worst ms", "× python -c pass", "Memory came"), rows)


if __name__ == "__main__":
    main()
