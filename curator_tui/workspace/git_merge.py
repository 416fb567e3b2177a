"""Merging another machine's commits away from the work tree, which only ever sees a finished merge."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.sources.stores.repository import GitRefused, ask, git, identity
from curator_tui.workspace.git_lines import merge_lines


class Blob(NamedTuple):
    mode: str
    id: str


Guard = Callable[[], AbstractContextManager[object]]


def merge(top: Path, theirs: str, workspace: Path, derived: Sequence[str], guard: Guard) -> None:
    """Bring `theirs` into the current branch, or raise with nothing changed."""
    ours = ask(top, "rev-parse", "--verify", "--quiet", "HEAD")
    base = ask(top, "merge-base", ours, theirs) if ours else ""
    if base == theirs:
        return
    if ours and not base:
        raise CuratorError("Not shared: this branch and its upstream have no commit in common")
    merged = theirs
    if base != ours:
        tree = _merged_tree(top, (base, ours, theirs), workspace, derived)
        parents = ("-p", ours, "-p", theirs)
        merged = git(top, "commit-tree", tree, *parents, "-m", "Merge shared memory", env=identity(top))
    try:
        with guard():
            git(top, "merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "-q", merged.strip())
    except GitRefused as error:
        raise CuratorError(f"Not shared, and nothing was changed: {error}") from error


def _merged_tree(top: Path, commits: Sequence[str], workspace: Path, derived: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": f"{scratch}/index"}
        git(top, "read-tree", "-i", "-m", "--aggressive", *commits, env=env)
        unmerged: dict[str, dict[str, Blob]] = {}
        for row in git(top, "ls-files", "--unmerged", "-z", env=env).split("\0")[:-1]:
            facts, path = row.split("\t", 1)
            mode, id, stage = facts.split()
            unmerged.setdefault(path, {})[stage] = Blob(mode, id)

        resolved: dict[str, Blob | None] = {}
        for path, sides in unmerged.items():
            base, ours, theirs = sides.get("1"), sides.get("2"), sides.get("3")
            if any(Path(path) == workspace / name for name in derived):
                resolved[path] = ours or theirs
            elif ours and theirs and ours.mode == theirs.mode and ours.mode.startswith("100"):
                texts = [
                    git(top, "cat-file", "blob", side.id) if side else "" for side in (base, ours, theirs)
                ]
                text = (
                    merge_lines(*texts) if _lists_entries(path, workspace) else _as_git_would(texts, scratch)
                )
                if text is not None:
                    id = git(top, "hash-object", "-w", "--stdin", stdin=text).strip()
                    resolved[path] = Blob(ours.mode, id)
        if conflicts := [path for path in unmerged if not resolved.get(path)]:
            raise CuratorError(
                f"Not shared: both sides changed the same part of {', '.join(conflicts)}. Nothing was"
                " changed or lost; choose a side with git pull --no-rebase -X ours, or -X theirs"
            )
        rows = "".join(f"{blob.mode} {blob.id}\t{path}\0" for path, blob in resolved.items() if blob)
        git(top, "update-index", "-z", "--index-info", stdin=rows, env=env)
        return git(top, "write-tree", env=env).strip()


def _lists_entries(path: str, workspace: Path) -> bool:
    file = Path(path)
    in_memory = file.is_relative_to(workspace / "memory") and file.suffix in (".md", ".jsonl")
    return in_memory or file == workspace / paths.MEMORY


def _as_git_would(texts: Sequence[str], scratch: str) -> str | None:
    for name, text in zip(("base", "ours", "theirs"), texts, strict=True):
        Path(scratch, name).write_bytes(text.encode(errors="surrogateescape"))
    try:
        return git(Path(scratch), "merge-file", "--stdout", "ours", "base", "theirs")
    except GitRefused:
        return None
