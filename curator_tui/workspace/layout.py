"""Which files of a workspace are read, and as what."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from curator_tui import paths
from curator_tui.sources.files import is_daily_note
from curator_tui.workspace import files

MOST_FOLDERS = 20_000
DEEPEST = 12
ACTIVE_CONTEXT = "memory/active-context.md"
ARCHIVED_ENTRIES = f"{paths.ARCHIVE}/entries.md"
ARCHIVED_SUMMARIES = f"{paths.ARCHIVE}/summaries.md"
ARCHIVES = (ARCHIVED_ENTRIES, ARCHIVED_SUMMARIES)
_FOREIGN_FOLDERS = {"node_modules", "__pycache__", "site-packages", "bower_components"}
_BUILD_FOLDERS = {"target", "dist", "build", "vendor"}
_NEVER_LEARNED = {
    path.lower()
    for path in (
        *(paths.BRIEFING, paths.GRAPH_SUMMARY, paths.AFTER_ACTION, paths.REPORTS, paths.SKILL_DRAFTS),
        *("DREAMS.md", "memory/dreaming"),
    )
}
_POINTER = re.compile(r"\]\(<?([^()<>]+\.md)>?\)|`([^`]+\.md)`|([\w./-]+\.md)\b", re.IGNORECASE)


def memory_file(root: Path) -> str:
    """MEMORY.md, in the letter case that it has here."""
    spellings = sorted(name for name in os.listdir(root) if name.lower() == paths.MEMORY.lower())
    return spellings[0] if spellings else paths.MEMORY


def walk(root: Path, exclude: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each folder worth reading, shallowest first, with its Markdown files; all relative to the root."""
    queue, seen = [""], set()
    for folder in queue:
        try:
            entries = list(os.scandir(root / folder))
            real = os.path.realpath(root / folder)
        except OSError:
            continue
        if real in seen or any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
            continue
        seen.add(real)
        found = []
        for entry in entries:
            path = f"{folder}/{entry.name}" if folder else entry.name
            if entry.name.lower().endswith(".md"):
                if os.path.isfile(entry) and not _is_left_out(path, exclude):
                    found.append(path)
            elif _may_enter(entry, path) and not _is_left_out(path, exclude) and len(queue) < MOST_FOLDERS:
                queue.append(path)
        yield folder, found


def _may_enter(entry: os.DirEntry[str], path: str) -> bool:
    # Only notes are followed through links: one to a home folder would bring in everything.
    if in_memory(f"{path}/"):
        return os.path.isdir(entry) and path.count("/") < DEEPEST
    return (
        entry.is_dir(follow_symlinks=False) and entry.name not in _BUILD_FOLDERS and path.count("/") < DEEPEST
    )


def _is_left_out(path: str, exclude: Sequence[str]) -> bool:
    name = path.rpartition("/")[2]
    return (
        name.startswith(".")
        or name in _FOREIGN_FOLDERS
        or path.lower() in _NEVER_LEARNED
        or any(fnmatch(path, pattern.rstrip("/")) for pattern in exclude)
    )


def scan(root: Path, exclude: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The stamp of every Markdown file, and the folders that were read."""
    listing = list(walk(root, exclude))
    stamps = {path: files.stamp(f"{root}/{path}") for _, found in listing for path in found}
    return stamps, [folder for folder, _ in listing]


def in_memory(path: str) -> bool:
    return path.lower().startswith("memory/")


def is_import(path: str) -> bool:
    return path.startswith((f"{paths.IMPORTS}/", "memory/imports/"))


def is_note(path: str) -> bool:
    """Facts are proposed from it. Other Markdown is only searched."""
    if os.path.isabs(path):
        return True
    wanted = in_memory(path) or path.lower() == "rules.md"
    return wanted and not is_import(path) and path.lower() != ACTIVE_CONTEXT


def is_daily(path: str) -> bool:
    return in_memory(path) and is_note(path) and is_daily_note(path)


def may_hold_memories(path: str) -> bool:
    parts = PurePosixPath(path).parts
    hidden = any(part.startswith(".") for part in parts) or os.path.isabs(path)
    ours = any(f"{path.lower()}/".startswith(f"{never}/") for never in _NEVER_LEARNED)
    return path.lower().endswith(".md") and is_note(path) and not (hidden or ours or is_daily_note(path))


def pointers(text: str) -> list[str]:
    """The topic files that a line of MEMORY.md names."""
    if ".md" not in text.lower():
        return []
    named = (os.path.normpath(match[match.lastindex or 0]) for match in _POINTER.finditer(text))
    return [path for path in named if may_hold_memories(path)]


def own_topic_files(root: Path) -> list[str]:
    """The topic files and archives that we write."""
    found = (f"{paths.TOPICS}/{file.name}" for file in (root / paths.TOPICS).glob("*.md"))
    return [*filter(may_hold_memories, found), *(path for path in ARCHIVES if (root / path).is_file())]


def is_read(path: str, folders: Sequence[str], exclude: Sequence[str]) -> bool:
    """Whether `scan`, having found these folders, would list a file at this path."""
    return (
        path.lower().endswith(".md")
        and path.rpartition("/")[0] in folders
        and not _is_left_out(path, exclude)
    )
