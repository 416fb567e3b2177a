"""After a tool has run: a long result keeps its head and tail, and the whole is saved."""

import os
import time
from collections.abc import Iterator

from curator_tui import paths
from curator_tui.agents.hooks import Json

HEAD, TAIL = 0.6, 0.3
KEEP_SECONDS = 7 * 24 * 3600
KEEP_FILES = 200
MAX_CHARS = 10_000_000
FORGOTTEN = "[forgotten]"

# Where tools put the text that the model reads, and where they nest it. Nothing else is touched.
_TEXT_KEYS = ("stdout", "stderr", "output", "result", "text", "content")
_NESTING_KEYS = ("content", "file")


def is_wanted_whole(arguments: Json) -> bool:
    """The agent is fetching what an earlier cut left out, or has asked for exact lines."""
    return "offset" in arguments or any(paths.TOOL_OUTPUT in str(value) for value in arguments.values())


def cut(workspace: str, result: object, limit: int) -> object | None:
    """The result in its own shape with its texts cut as one, or None if it can stay."""
    holder = {"content": result}
    slots = list(_slots(holder))
    texts: list[str] = [owner[key] for owner, key in slots]
    total = sum(map(len, texts))
    if not limit < total <= MAX_CHARS:
        return None
    head, tail = int(limit * HEAD), total - int(limit * TAIL)
    whole = "\n".join(texts)
    first, last = whole.count("\n", 0, head) + 1, whole.count("\n", 0, tail + len(texts) - 1) + 1
    marker = (
        f"\n[curator cut {tail - head:,} characters from line {first} on; what follows is line {last}. "
        f"The whole output is in {_save(workspace, whole)}]\n"
    )
    start = 0
    for (owner, key), text in zip(slots, texts, strict=True):
        middle = marker if start <= head < start + len(text) else ""
        owner[key] = text[: max(head - start, 0)] + middle + text[max(tail - start, 0) :]
        if not owner[key] and key == "text":
            owner[key] = "…"  # Models' APIs refuse an empty text block.
        start += len(text)
    return holder["content"]


def _slots(value: object) -> Iterator[tuple[Json, str]]:
    if isinstance(value, list):
        for item in value:
            yield from _slots(item)
    elif isinstance(value, dict) and not value.get("isImage") and value.get("type") != "image":
        for key, inner in value.items():
            if key in _TEXT_KEYS and isinstance(inner, str) and inner:
                yield value, key
            elif key in _NESTING_KEYS:
                yield from _slots(inner)


def _save(workspace: str, text: str) -> str:
    from pathlib import Path

    from curator_tui.sources.redact import redact
    from curator_tui.workspace import echoes
    from curator_tui.workspace.declined import Declined

    paths.state_dir(workspace)
    folder = os.path.join(workspace, paths.TOOL_OUTPUT)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    _prune(folder)
    declined = Declined(Path(workspace))
    declined.refresh()
    # Lines keep their numbers, which the cut names.
    lines = redact(text).split("\n")
    safe = "\n".join(FORGOTTEN if echoes.in_output(declined, line) else line for line in lines)
    path = os.path.join(folder, f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}.txt")
    with open(path, "x", encoding="utf-8", errors="replace", newline="") as file:
        file.write(safe)
    return path


def _prune(folder: str) -> None:
    expired = time.time() - KEEP_SECONDS
    for age, name in enumerate(sorted(os.listdir(folder), reverse=True), 1):
        path = os.path.join(folder, name)
        try:
            if age >= KEEP_FILES or os.path.getmtime(path) < expired:
                os.remove(path)
        except FileNotFoundError:
            continue  # Tools run in parallel, and so do their hooks.
