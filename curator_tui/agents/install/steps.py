"""What an installation is made of: edits to files that others own, and commands."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import unified_diff
from pathlib import Path

from curator_tui.errors import CuratorError

BOM = "\ufeff"


@dataclass(frozen=True)
class Step:
    action: str
    subject: str
    diff: str
    """Only what is ours: the rest of a settings file may hold secrets."""
    run: Callable[[], object]


@dataclass
class Setup:
    """What is left to do for one target."""

    present: bool = False
    """Some of ours is there already."""
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    """What keeps it from working, and is the owner's to change."""

    def add(self, *steps: Step | None) -> None:
        self.steps += [step for step in steps if step]


def curator(*arguments: str | Path) -> list[str]:
    """Needs no PATH. `-P` keeps a project's own modules from standing in for ours."""
    return [sys.executable, "-P", "-m", "curator_tui", *map(str, arguments)]


def read(path: Path) -> str:
    try:
        return path.read_bytes().decode() if path.exists() else ""
    except (OSError, UnicodeError) as error:
        raise CuratorError(f"{path} cannot be read as UTF-8 text, so it was left alone: {error}") from error


def _write(path: Path, old: str, new: str) -> None:
    if read(path) != old:
        raise CuratorError(f"{path} changed meanwhile and was left alone; run the command again")
    if not new and not path.is_symlink():
        path.unlink()
        if path.parent.name in ("curator", "curator-plugin", ".codex"):
            with suppress(OSError):
                path.parent.rmdir()
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".curator-") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(new.encode())
        shutil.copymode(path, draft) if path.exists() else draft.chmod(0o600)
        os.replace(draft, path)


def file_step(path: Path, old: str, new: str, diff: str) -> Step | None:
    action = "delete" if not new else "edit" if path.exists() else "create"
    return Step(action, str(path), diff, lambda: _write(path, old, new)) if new != old else None


def line_diff(old: str, new: str) -> str:
    lines = list(unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm=""))[2:]
    return "\n".join(f"{line[0]} {line[1:]}" for line in lines if line[0] != "@")


def own_file(path: Path, text: str, *, show: bool = True) -> Step | None:
    """A file that is ours alone; no text deletes it."""
    old = read(path)
    return file_step(path, old, text, line_diff(old, text) if show and text else "")


def with_block(text: str, begin: str, end: str, body: str) -> str:
    """The text with our marked block set to `body`, or without it."""
    newline = "\r\n" if "\r\n" in text and f"{begin}\n" not in text else "\n"
    block = f"{begin}\n{body}\n{end}\n".replace("\n", newline) if body else ""
    before, found, rest = text.partition(begin + newline)
    if not found:
        return text + (newline if block and text.strip(BOM) and not text.endswith("\n") else "") + block
    if end not in rest:
        raise CuratorError(f"the line {begin!r} has lost its {end!r}; remove the block by hand")
    return before + block + rest.partition(end)[2].removeprefix(newline)


def shared_text(path: Path, begin: str, end: str, body: str) -> Step | None:
    old = read(path)
    new = with_block(old, begin, end, body)
    return file_step(path, old, new, line_diff(old, new))


def attempt(*argv: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in argv]
    try:
        return subprocess.run(
            words, input=stdin, capture_output=True, text=True, errors="surrogateescape", timeout=120
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(words, 127, "", str(error))


def command(*argv: str, stdin: str = "", diff: str = "", may_fail: bool = False) -> Step:
    def run() -> None:
        result = attempt(*argv, stdin=stdin)
        if result.returncode and not may_fail:
            raise CuratorError(f"`{shlex.join(argv)}` failed: {' '.join(result.stderr.split())}")

    return Step("run", shlex.join(argv), diff, run)


def is_tracked(path: Path, workspace: Path) -> bool:
    return attempt("git", "-C", workspace, "ls-files", "--error-unmatch", "--", path).returncode == 0


def keep_out_of_git(workspace: Path, *names: str, wanted: bool) -> Step | None:
    """Lists files that hold this machine's paths in the repository's own, unshared ignore file."""
    found = attempt("git", "-C", workspace, "rev-parse", "--git-path", "info/exclude")
    if found.returncode:
        return None
    exclude = (workspace / found.stdout.rstrip("\n")).resolve()
    prefix = attempt("git", "-C", workspace, "rev-parse", "--show-prefix").stdout.rstrip("\n")
    patterns = ["/" + re.sub(r"[*?[\\]", r"\\\g<0>", prefix + name) for name in names]
    return shared_text(exclude, f"# curator: {patterns[0]}", "# curator: end", "\n".join(patterns) * wanted)
