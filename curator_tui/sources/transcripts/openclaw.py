"""The sessions of the OpenClaw agents that work in a workspace, in the current store and the old one."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from curator_tui.client.locate import openclaw_agents, openclaw_state
from curator_tui.sources.machine_text import is_shared_session
from curator_tui.sources.transcripts import jsonl, openclaw_sqlite
from curator_tui.sources.transcripts.conversation import Transcript, decode

_SESSION_FILE = re.compile(r"([^.]+?)(-topic-[^.]+)?\.jsonl(?:\.reset\..+|\.zst)?")


def find(root: str) -> Iterator[Transcript]:
    for agent, workspace in openclaw_agents().items():
        if os.path.realpath(workspace) == root:
            folder = os.path.abspath(openclaw_state() / "agents" / agent)
            current = openclaw_sqlite.find(f"{folder}/agent/openclaw-agent.sqlite")
            yield from current
            migrated = {transcript.session for transcript in current}
            yield from (old for old in _files(f"{folder}/sessions") if old.session not in migrated)


def _files(folder: str) -> Iterator[Transcript]:
    index = f"{folder}/sessions.json"
    shared = _shared_sessions(index, jsonl.stamp(index))
    for entry in jsonl.entries(folder):
        if name := _SESSION_FILE.fullmatch(entry.name):
            file, session = entry.path, name[1]
            yield Transcript(file, jsonl.stamp(file), "openclaw", file, session, session in shared)


@lru_cache(maxsize=8)
def _shared_sessions(index: str, _stamp: str) -> frozenset[str]:
    try:
        return frozenset(
            entry.get("sessionId")
            for key, entry in decode(Path(index).read_bytes()).items()
            if is_shared_session(key)
            or entry.get("chatType") in ("group", "channel")
            or entry.get("spawnedBy")
        )
    except (OSError, ValueError, AttributeError):
        return frozenset()
