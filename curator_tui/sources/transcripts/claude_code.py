"""Claude Code's transcripts and its own auto-memory."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from curator_tui.sources.transcripts import jsonl
from curator_tui.sources.transcripts.conversation import Conversation, Json, Transcript, decode
from curator_tui.sources.turns import text_of

_NOT_DIALOGUE = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage")
_DECLINED = (
    "The user doesn't want to",
    "[Request interrupted",
    "PreToolUse:",
    "<tool_use_error>Sibling tool call",
)
_LONGEST_NAME = 200


def _home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def _project_name(folder: str) -> str:
    # JavaScript counts an emoji as two characters.
    return re.sub(r"[^A-Za-z0-9]", lambda other: "-" * (1 + (other[0] > "\uffff")), folder)[:_LONGEST_NAME]


def find(root: str) -> Iterator[Transcript]:
    """Different paths can share a project name, so the records decide."""
    name = _project_name(root)
    for project in jsonl.entries(f"{_home()}/projects"):
        if project.name.startswith(name):
            yield from jsonl.held_in(root, project.path, "claude-code", lambda event: event.get("cwd"))


def take(event: Json, conversation: Conversation) -> None:
    kind = event.get("type")
    if kind not in ("user", "assistant") or any(map(event.get, _NOT_DIALOGUE)):
        return
    if conversation.is_repeat(event.get("uuid")):
        return
    content = event["message"]["content"]
    text = text_of(content, "text")
    if kind == "assistant":
        conversation.reply(text)
    elif text:
        conversation.prompt(text, relayed=bool(event.get("teamName")))
    for block in content if isinstance(content, list) else ():
        if block.get("type") == "tool_use":
            conversation.call(block["id"], block["name"], block.get("input"))
        elif block.get("type") == "tool_result":
            failure = text_of(block.get("content"), "text") if block.get("is_error") else None
            if failure and failure.startswith(_DECLINED):
                conversation.withdraw(block["tool_use_id"])
            else:
                conversation.result(block["tool_use_id"], failure)


def auto_memory_files(workspace: Path) -> list[Path]:
    """The Markdown that Claude Code keeps for this project by itself."""
    root = os.path.realpath(workspace)
    name = _project_name(_main_checkout(root))
    folders = [
        f"{project.path}/memory"
        for project in jsonl.entries(f"{_home()}/projects")
        if project.name == name or (len(name) == _LONGEST_NAME and project.name.startswith(name))
        if not _is_another_project(project.path, root)
    ]
    for settings in (f"{_home()}/settings.json", f"{root}/.claude/settings.local.json"):
        # Not the project's shared settings: a cloned repository could point those at any folder.
        with suppress(OSError, ValueError, LookupError, TypeError):
            folders = [os.path.expanduser(decode(Path(settings).read_bytes())["autoMemoryDirectory"])]
    files = (entry for folder in folders for entry in jsonl.entries(folder))
    return sorted(Path(entry) for entry in files if entry.name.lower().endswith(".md") and entry.is_file())


def _is_another_project(project: str, root: str) -> bool:
    """`/src/my-app` and `/src/my/app` get the same name; the transcripts tell whose the folder is."""
    if not any(entry.name.endswith(".jsonl") for entry in jsonl.entries(project)):
        return False
    return not any(jsonl.held_in(_main_checkout(root), project, "", lambda event: event.get("cwd")))


def _main_checkout(root: str) -> str:
    """Worktrees share their repository's memory."""
    with suppress(OSError, ValueError):
        if link := re.match(r"gitdir: (/.*)/\.git/worktrees/", Path(root, ".git").read_text()):
            return link[1]
    return root
