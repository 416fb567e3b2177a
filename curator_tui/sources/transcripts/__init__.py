"""Agents' own transcripts, read as they grow. Each host has a module with `find` and `take`."""

import os
from datetime import tzinfo
from pathlib import Path

from msgspec.structs import replace

from curator_tui.sources.machine_text import strip_machine_text
from curator_tui.sources.transcripts import claude_code, codex, jsonl, openclaw, openclaw_sqlite, pi
from curator_tui.sources.transcripts.claude_code import auto_memory_files
from curator_tui.sources.transcripts.conversation import Conversation, Reading, Transcript

__all__ = ["Reading", "Transcript", "auto_memory_files", "discover", "read", "strip_machine_text"]

_FINDERS = (openclaw.find, pi.find, claude_code.find, codex.find)
_FORMATS = {
    "openclaw-sqlite": (openclaw_sqlite.records, pi.take),
    "openclaw": (jsonl.records, pi.take),
    "pi": (jsonl.records, pi.take),
    "claude-code": (jsonl.records, claude_code.take),
    "codex": (jsonl.records, codex.take),
}


def discover(workspace: Path) -> list[Transcript]:
    """The transcripts of conversations that were held in this workspace."""
    root = os.path.realpath(workspace)
    return [transcript for find in _FINDERS for transcript in find(root)]


def read(transcript: Transcript, cursor: str = "", zone: tzinfo | None = None) -> Reading:
    """What was added since the reading that returned `cursor`. Raises CuratorError if it cannot be read."""
    records, take = _FORMATS[transcript.format]
    conversation = Conversation(transcript, cursor, zone)
    conversation.follow(records(transcript, conversation.cursor), take)
    if conversation.took_back:
        return replace(read(transcript, "", zone), restarted=True)
    return conversation.reading()
