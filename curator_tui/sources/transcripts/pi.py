"""pi's sessions. OpenClaw's events have the same shape."""

import os
import re
from collections.abc import Iterator

from curator_tui.sources.transcripts import jsonl
from curator_tui.sources.transcripts.conversation import Conversation, Json, Transcript
from curator_tui.sources.turns import text_of

_FAILED = ("error", "failed", "timeout", "timed_out", "blocked", "denied", "forbidden", "unavailable")
_EXITED = re.compile(r"Command exited with code -?[1-9]\d*\)?\s*$")


def find(root: str) -> Iterator[Transcript]:
    home = os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent")
    prefix = f"-{re.sub(r'[/:]', '-', root)}-"
    for folder in jsonl.entries(f"{home}/sessions"):
        if folder.name.startswith(prefix):
            yield from jsonl.held_in(root, folder.path, "pi", lambda event: event.get("cwd"))


def take(event: Json, conversation: Conversation) -> None:
    if event.get("type") != "message" or conversation.is_repeat(event.get("id")):
        return
    message = event["message"]
    content = message.get("content")
    match message["role"]:
        case "user":
            origin = (message.get("provenance") or {}).get("kind", "external_user")
            stranger = (message.get("__openclaw") or {}).get("senderIsOwner") is False
            conversation.prompt(text_of(content, "text"), relayed=stranger or origin != "external_user")
        case "assistant":
            conversation.reply(text_of(content, "text"))
            for block in content if isinstance(content, list) else ():
                if block.get("type") == "toolCall":
                    conversation.call(block["id"], block["name"], block.get("arguments"))
        case "toolResult" if _details(message).get("deniedReason"):
            conversation.withdraw(message["toolCallId"])
        case "toolResult":
            conversation.result(message["toolCallId"], _failure(message))


def _details(message: Json) -> Json:
    details = message.get("details")
    return details if isinstance(details, dict) else {}


def _failure(message: Json) -> str | None:
    """`isError` is false for a command that ran and failed."""
    details = _details(message)
    output = text_of(message.get("content"), "text")
    failed = (
        message.get("isError")
        or details.get("exitCode")
        or details.get("error")
        or details.get("status") in _FAILED
        or details.get("ok") is False
        or _EXITED.search(output[-60:])
    )
    return output or str(details.get("error") or details.get("status") or "") if failed else None
