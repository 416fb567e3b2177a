"""The workspace's git repository. Paths are relative to the workspace, which may be a folder inside it."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from curator_tui.errors import CuratorError
from curator_tui.sources.redact import redact
from curator_tui.sources.stores.repository import GitRefused, ask, git, identity, locate, require, running
from curator_tui.workspace import files
from curator_tui.workspace.git_merge import Guard, merge

SEARCH_SECONDS = 1.5
UNSEARCHED = "perhaps older ones, which were not searched"
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def current_branch(root: Path) -> str:
    """Empty outside a repository and on a detached HEAD. It reads one file and starts no process."""
    try:
        found = locate(root)
        head = os.fsdecode((found[1] / "HEAD").read_bytes()).strip() if found else ""
    except OSError:
        return ""
    if head == "ref: refs/heads/.invalid":  # A reftable repository keeps HEAD where only git can read it.
        return ask(root, "branch", "--show-current")
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else ""


def keep_out_of_history(root: Path, paths: Sequence[str]) -> None:
    """Have git ignore these paths, in this clone only. Outside a repository there is nothing to do."""
    if not (found := locate(root)):
        return
    file = root / git(root, "rev-parse", "--git-path", "info/exclude").removesuffix("\n")
    folder = root.resolve().relative_to(found[0])
    wanted = [os.fsencode("/" + re.sub(r"([\\*?\[ ])", r"\\\1", str(folder / path))) for path in paths]
    try:
        file.parent.mkdir(exist_ok=True)
        before = file.read_bytes() if file.exists() else b""
        if missing := [line for line in dict.fromkeys(wanted) if line not in before.splitlines()]:
            with file.open("ab") as exclude:
                exclude.write(b"\n".join([b"", b"# curator", *missing, b""]))
    except OSError as error:
        raise CuratorError(f"{file} cannot be written: {error.strerror}") from error


def tracked(root: Path, paths: Sequence[str]) -> list[str]:
    """Those files at these paths that ignoring cannot hide."""
    return git(root, "ls-files", "-z", "--", *paths).split("\0")[:-1] if locate(root) else []


def commit(root: Path, paths: Sequence[str], message: str) -> bool:
    """Commit the changes in these files and folders, and no others. False if there were none."""
    top, _ = require(root)
    if not paths:
        return False
    listing = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--")
    changes = git(root, *listing, *(f":(literal){path}" for path in paths)).split("\0")[:-1]
    if not changes:
        return False
    _ready_branch(root)
    if unmerged := [change[3:] for change in changes if "U" in change[:2] or change[:2] in ("AA", "DD")]:
        raise CuratorError(f"Not committed: resolve the conflict in {', '.join(unmerged)} first")
    for change in changes:
        _check_fit_for_history(top, change[3:])
    untracked = [change[3:] for change in changes if change.startswith("??")]
    if untracked:
        _on_files(top, untracked, "add", "--intent-to-add")
    try:
        _on_files(top, [change[3:] for change in changes], "commit", "--only", f"--message={message}")
    except CuratorError:
        if untracked:
            _on_files(top, untracked, "rm", "--cached", "--force")
        raise
    return True


def share(root: Path, derived: Sequence[str], guard: Guard = nullcontext) -> None:
    """Pull and push the current branch. In a conflict over a `derived` file, our side stays.

    `guard` is entered for the moment in which the work tree changes.
    """
    top, _ = require(root)
    branch = _ready_branch(root)
    remote, target = (ask(top, "config", f"branch.{branch}.{key}") for key in ("remote", "merge"))
    if not remote or not target:
        raise CuratorError(f"Nowhere to share {branch}: run git push --set-upstream REMOTE {branch} once")
    folder = root.resolve().relative_to(top)
    refused: GitRefused | None = None
    seen = None
    for _ in range(3):
        git(top, "fetch", "--quiet", "--", remote)
        theirs = ask(top, "rev-parse", "--verify", "--quiet", "@{upstream}")
        if theirs == seen:
            break  # Nobody pushed first, so the refusal has another cause.
        seen = theirs
        if theirs:
            merge(top, theirs, folder, derived, guard)
        if ask(top, "rev-parse", "--verify", "--quiet", "HEAD") == theirs:
            return
        try:
            git(top, "push", "--quiet", "--no-follow-tags", "--", remote, f"HEAD:{target}")
            return
        except GitRefused as error:
            refused = error
    raise CuratorError(f"Committed here, but not shared: {refused}")


def commits_with(root: Path, texts: Sequence[str]) -> list[str]:
    """Commits that wrote one of the texts to a Markdown or JSON file, a git note or their message.

    Newest first. If time runs out, the last item is `UNSEARCHED`.
    """
    # Without backslashes, a text is the same as it stands in Markdown and in JSON.
    spellings = {form.replace("\\", "") for text in texts for form in (text, json.dumps(text)[1:-1])}
    needles = [form.encode(errors="replace") for form in spellings if form.strip()]
    if not needles or not locate(root):
        return []
    log = ("log", "--format=#%h%n%w(0,1,1)%B", "--patch", "--unified=0", "--text", "--no-renames")
    plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-notes")
    found: dict[str, None] = {}
    finished = True
    for scope in (
        ("--all", "--reflog", "--full-history", "--", ":(icase)*.md", "*.json", "*.jsonl"),
        ("--glob=refs/notes/*", "--no-relative"),
    ):
        with running(root, *log, *plain, *scope, timeout=SEARCH_SECONDS) as process:
            id = ""
            for line in process.stdout or ():
                if line.startswith(b"#"):
                    id = line[1:].strip().decode()
                elif line.startswith((b"+", b" ")) and id not in found:
                    bare = line.replace(b"\\", b"")
                    if any(needle in bare for needle in needles):
                        found[id] = None
        finished &= process.returncode >= 0
    return [*found] if finished else [*found, UNSEARCHED]


def _ready_branch(root: Path) -> str:
    """The current branch, unless the owner is in the middle of something."""
    _, folder = require(root)
    for marker, work in _UNFINISHED.items():
        if (folder / marker).exists():
            raise CuratorError(f"git is in the middle of a {work}: finish it, or run git {work} --abort")
    if branch := current_branch(root):
        return branch
    raise CuratorError("git is on no branch (a detached HEAD): switch to one")


def _check_fit_for_history(top: Path, path: str) -> None:
    """Agents and people write in these files too, and a commit cannot be taken back once it is shared."""
    file = top / path
    if file.suffix.lower() != ".md" or not file.is_file():
        return
    text = (files.read(file) or b"").decode(errors="replace")
    if all(f"\n{mark} " in f"\n{text}" for mark in ("<<<<<<<", ">>>>>>>")):
        raise CuratorError(f"Not committed: resolve the conflict in {path} first")
    lines = zip(text.splitlines(), redact(text).splitlines(), strict=False)
    for number, line in ((n, line) for n, (line, shown) in enumerate(lines, 1) if line != shown):
        if line.strip() not in ask(top, "show", f"HEAD:{path}"):
            raise CuratorError(f"Not committed: {path}:{number} holds a credential. Take it out first")


def _on_files(top: Path, paths: Sequence[str], *command: str) -> None:
    names = "".join(f":(literal){path}\0" for path in paths)
    git(top, *command, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=names, env=identity(top))
