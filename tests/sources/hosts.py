"""Writes a conversation under HOME as each host stores it, and as each service exports it.

A step is ("user" | "assistant", text), or ("run" | "fail", command).
"""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import zstandard

HOSTS = ("openclaw-sqlite", "openclaw", "pi", "claude-code", "codex")
TIME = "2026-09-30T11:00:00.000Z"
FAILURE = "make: no rule to make target"
SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS transcript_events (session_id TEXT, seq INT, event_json TEXT, event_zstd BLOB,
    PRIMARY KEY (session_id, seq)) STRICT;
CREATE TABLE IF NOT EXISTS session_windows (session_id TEXT PRIMARY KEY,
    session_key TEXT, chat_type TEXT) STRICT;
CREATE TABLE IF NOT EXISTS transcript_rewrite_watermarks (session_id TEXT,
    generation TEXT, updated_at INT) STRICT;
"""


def pi(cwd, talk, output="ok"):
    yield {"type": "session", "version": 3, "id": "s", "timestamp": TIME, "cwd": str(cwd)}
    for number, (step, text) in enumerate(talk):
        messages = [{"role": step, "content": [{"type": "text", "text": text}]}]
        if step in ("run", "fail"):
            call = {"type": "toolCall", "id": f"c{number}", "name": "exec", "arguments": {"command": text}}
            result = {
                "role": "toolResult",
                "toolCallId": call["id"],
                "content": [{"type": "text", "text": FAILURE if step == "fail" else output}],
                "details": {"status": "completed", "exitCode": 2 if step == "fail" else 0},
                "isError": False,
            }
            messages = [{"role": "assistant", "content": [call]}, result]
        for part, message in enumerate(messages):
            yield {"type": "message", "id": f"e{number}.{part}", "timestamp": TIME, "message": message}


def claude_code(cwd, talk, output="ok"):
    yield {"type": "summary", "summary": "Earlier"}
    for number, (step, text) in enumerate(talk):
        messages = [(step, text if step == "user" else [{"type": "text", "text": text}])]
        if step in ("run", "fail"):
            call = {"type": "tool_use", "id": f"c{number}", "name": "Bash", "input": {"command": text}}
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
            failure = {"content": f"Exit code 2\n{FAILURE}", "is_error": True} if step == "fail" else {}
            messages = [("assistant", [call]), ("user", [result | failure])]
        for role, content in messages:
            place = {"uuid": f"u{number}{role}", "cwd": str(cwd), "timestamp": TIME, "isSidechain": False}
            yield place | {"type": role, "message": {"role": role, "content": content}}


def codex(cwd, talk, output="ok"):
    yield {"timestamp": TIME, "type": "session_meta", "payload": {"cwd": str(cwd), "source": "cli"}}
    for number, (step, text) in enumerate(talk):
        kind = "input_text" if step == "user" else "output_text"
        items = [{"type": "message", "role": step, "content": [{"type": kind, "text": text}]}]
        if step in ("run", "fail"):
            result = "Process exited with code " + (f"2\n{FAILURE}" if step == "fail" else f"0\n{output}")
            call = {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": text})}
            items = [call, {"type": "function_call_output", "output": result}]
        for item in items:
            yield {"timestamp": TIME, "type": "response_item", "payload": item | {"call_id": f"c{number}"}}


def as_lines(events):
    return [json.dumps(event).encode() + b"\n" for event in events]


def write(host, cwd, talk, count=None, session="s1", key="agent:main:main", output="ok"):
    """The first `count` records. For OpenClaw, the workspace is its default one whatever `cwd` is."""
    events = {"claude-code": claude_code, "codex": codex}.get(host, pi)
    lines = as_lines(events(cwd, talk, output))[:count]
    places = {
        "openclaw-sqlite": ".openclaw/agents/main/agent/openclaw-agent.sqlite",
        "openclaw": f".openclaw/agents/main/sessions/{session}.jsonl",
        "pi": f".pi/agent/sessions/-{str(cwd).replace('/', '-')}--/{session}.jsonl",
        "claude-code": f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(cwd))}/{session}.jsonl",
        "codex": f".codex/sessions/2026/09/30/rollout-{session}.jsonl",
    }
    file = Path.home() / places[host]
    file.parent.mkdir(parents=True, exist_ok=True)
    if host == "openclaw-sqlite":
        _insert(file, session, key, lines)
    else:
        file.write_bytes(b"".join(lines))
    if host == "openclaw":
        file.with_name("sessions.json").write_text(json.dumps({key: {"sessionId": session}}))
    return file


def _insert(file, session, key, lines):
    rows = (
        (session, seq, None, zstandard.compress(line))
        if len(line) > 1024
        else (session, seq, line.decode(), None)
        for seq, line in enumerate(lines)
    )
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(SCHEMA)
        database.execute("REPLACE INTO session_windows VALUES (?, ?, NULL)", (session, key))
        database.executemany("REPLACE INTO transcript_events VALUES (?, ?, ?, ?)", rows)


def chatgpt_chat(name, texts, **fields):
    mapping = {"n0": {"parent": None, "message": None}}
    for number, text in enumerate(texts, 1):
        author = {"role": "user" if number % 2 else "assistant"}
        message = {"author": author, "content": {"content_type": "text", "parts": [text]}}
        mapping[f"n{number}"] = {"parent": f"n{number - 1}", "message": message}
    times = {"create_time": 1790766000.5, "update_time": 1790766100}
    return {"id": name, "title": name, "current_node": f"n{len(texts)}", "mapping": mapping} | times | fields


def claude_chat(name, texts, **fields):
    messages = [
        {
            "sender": "human" if number % 2 else "assistant",
            "text": text,
            "content": [{"type": "text", "text": text}],
        }
        for number, text in enumerate(texts, 1)
    ]
    return {
        "uuid": name,
        "name": name,
        "created_at": TIME,
        "updated_at": TIME,
        "chat_messages": messages,
    } | fields
