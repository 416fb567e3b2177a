"""Codex CLI's rollouts. `event_msg` lines repeat the dialogue, so only `response_item` lines are read."""

import os
import re
from collections.abc import Iterator
from typing import Any

from curator_tui.sources.machine_text import is_boot_text
from curator_tui.sources.transcripts import jsonl
from curator_tui.sources.transcripts.conversation import Conversation, Json, Transcript, decode
from curator_tui.sources.turns import text_of

_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.MULTILINE)
_REFUSED = "Command blocked by PreToolUse hook"
_FAILED = re.compile(r"(?:\w+ ){0,3}(?:failed|error)\b", re.IGNORECASE)


def find(root: str) -> Iterator[Transcript]:
    home = os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex"))
    days = [f"{home}/sessions"]
    for _ in ("year", "month", "day"):
        days = [entry.path for folder in days for entry in jsonl.entries(folder)]
    for folder in (*days, f"{home}/archived_sessions"):
        yield from jsonl.held_in(root, folder, "codex", lambda event: event.get("payload", {}).get("cwd"))


def take(event: Json, conversation: Conversation) -> None:
    item = event["payload"]
    if event["type"] == "session_meta" and "subagent" in str(item.get("source")).lower():
        conversation.cursor.shared = True
    if event["type"] != "response_item":
        return
    match item["type"]:
        case "message" if item["role"] == "user":
            said = [block for block in item["content"] if not is_boot_text(block.get("text") or "")]
            conversation.prompt(text_of(said, "input_text"))
        case "message" if item["role"] == "assistant":
            conversation.reply(text_of(item["content"], "output_text"))
        case "function_call":
            conversation.call(
                item["call_id"], item["name"], decode(item["arguments"].encode(errors="replace"))
            )
        case "custom_tool_call":
            edited = re.search(r"^\*\*\* \w+ File: (.+)", item["input"], re.MULTILINE)
            conversation.call(item["call_id"], item["name"], edited[1] if edited else item["input"])
        case "local_shell_call":
            conversation.call(item["call_id"], "shell", item["action"])
        case "function_call_output" if str(item["output"]).startswith(_REFUSED):
            conversation.withdraw(item["call_id"])
        case "function_call_output" | "custom_tool_call_output":
            conversation.result(item["call_id"], _failure(item["output"]))


def _failure(result: Any) -> str | None:
    """Codex stores no status: it stands in the text."""
    output = text_of(
        result.get("content") if isinstance(result, dict) else result, "input_text", "output_text", "text"
    )
    if output.startswith('{"output"'):
        wrapped = decode(output.encode(errors="replace"))
        return str(wrapped["output"]) if wrapped.get("metadata", {}).get("exit_code") else None
    code = _EXIT_CODE.search(output, 0, 300)
    return output if (code[1] != "0" if code else _FAILED.match(output)) else None
