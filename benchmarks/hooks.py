"""Times each hook, whole process, and each MCP tool against `python -c pass`: idle, then during an import.

python benchmarks/hooks.py [--memories 1000] [--runs 15] [--conversations 20000]
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters

from curator_tui import connect, paths
from curator_tui.agents.install.steps import curator

WORDS = (
    "invoice backup router sensor exporter calendar newsletter payroll staging archive printer greenhouse "
    "weekly nightly encrypted manual review upload renew migrate budget supplier contract dashboard"
)
QUESTION = "When does the encrypted backup of the payroll run?"
LOG = "".join(f"step {number} of the build has finished\n" for number in range(1000))
BARE = [sys.executable, "-c", "pass"]
HOOKS = {
    "SessionStart": ("SessionStart", {}),
    "UserPromptSubmit": ("UserPromptSubmit", {"prompt": QUESTION}),
    "PreToolUse": ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "ls"}}),
    "PreToolUse, refused": ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "curator undo"}}),
    "PostToolUse": ("PostToolUse", {"tool_name": "Bash", "tool_response": {"stdout": "ok"}}),
    "PostToolUse, cut": ("PostToolUse", {"tool_name": "Bash", "tool_response": {"stdout": LOG}}),
    "Stop": ("Stop", {"session_id": "s", "last_assistant_message": "The backup is moved."}),
}


def sentence(rng):
    return " ".join(rng.sample(WORDS.split(), 8)).capitalize() + f" on day {rng.randrange(10**6)}."


def write_export(file, conversations, rng):
    def conversation(number):
        senders = ("human", "assistant") * 3
        messages = [{"sender": who, "text": " ".join(sentence(rng) for _ in range(6))} for who in senders]
        about = {"uuid": str(number), "name": f"Chat {number}", "created_at": "2025-03-01T08:00:00Z"}
        return {**about, "chat_messages": messages}

    file.write_text(json.dumps([conversation(number) for number in range(conversations)]))


def timed(argv, payload=""):
    start = time.perf_counter()
    output = subprocess.run(argv, input=payload, capture_output=True, text=True, check=True)
    assert not output.stderr, output.stderr
    return (time.perf_counter() - start) * 1000, output.stdout


def report(name, times, bare):
    print(f"  {name:24}{median(times):8.1f} ms{max(times):8.1f} ms at worst{median(times) / bare:6.1f}x")


def time_hooks(workspace, runs):
    for name, (event, payload) in HOOKS.items():
        argv = curator("-w", workspace, "hook", "claude-code", event)
        # In turns, so that both meet the same load.
        pairs = [(timed(BARE), timed(argv, json.dumps(payload))) for _ in range(runs)]
        assert event != "UserPromptSubmit" or all(output for _, (_, output) in pairs), "no memories came"
        report(name, [hook[0] for _, hook in pairs], median(bare[0] for bare, _ in pairs))


async def time_tools(client, known, runs):
    bare = median(timed(BARE)[0] for _ in range(runs))
    report("python -c pass", [bare], bare)
    rng = random.Random()
    tools = {
        "recall": lambda: {"query": sentence(rng)},
        "get": lambda: {"id": known},
        "list": dict,
        "briefing": dict,
        "remember": lambda: {"text": sentence(rng)},
        "save_summary": lambda: {"summary": sentence(rng)},
        "request_update": lambda: {"id": known, "text": sentence(rng)},
        "request_forget": lambda: {"id": known},
    }
    for tool, arguments in tools.items():
        times = []
        for _ in range(runs):
            start = time.perf_counter()
            result = await client.call_tool(tool, arguments())
            times.append((time.perf_counter() - start) * 1000)
            assert not result.is_error, result.content
        report(f"MCP {tool}", times, bare)


async def measure(workspace, export, runs):
    api = connect(workspace)
    api.curate()
    known = api.memories(limit=1)[0].id
    program, *arguments = curator("-w", workspace, "mcp")
    async with Client(StdioServerParameters(command=program, args=arguments, env=dict(os.environ))) as client:
        print("Idle")
        time_hooks(workspace, runs)
        await time_tools(client, known, runs)
        print("During an import")
        importing = asyncio.create_task(asyncio.to_thread(api.import_from, "claude", str(export)))
        await asyncio.sleep(1)
        time_hooks(workspace, runs)
        await time_tools(client, known, runs)
        print("  still busy at the end:", api.status().work is not None)
        await importing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--conversations", type=int, default=20000)
    options = parser.parse_args()
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        workspace, export = Path(folder, "workspace"), Path(folder, "conversations.json")
        workspace.mkdir()
        entries = [sentence(rng) for _ in range(options.memories)]
        entries.append("The encrypted payroll backup runs nightly at 02:30.")
        (workspace / paths.MEMORY).write_text("".join(f"- {entry}\n" for entry in entries))
        write_export(export, options.conversations, rng)
        try:
            asyncio.run(measure(workspace, export, options.runs))
        finally:
            subprocess.run(curator("-w", workspace, "stop"), capture_output=True)


if __name__ == "__main__":
    main()
