"""Running git so that it never prompts and never hangs."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from curator_tui.errors import CuratorError
from curator_tui.text import one_line, shorten

TIMEOUT = 60.0
# A service that a git hook started would otherwise work on that hook's repository and index.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}


class GitRefused(CuratorError):
    """git ran, and ended with a failure."""


def locate(start: Path) -> tuple[Path, Path] | None:
    """The top of the work tree that holds `start`, and its git folder."""
    folder = start.resolve()
    for top in (folder, *folder.parents):
        entry = top / ".git"
        if os.path.isfile(entry):  # A linked work tree or a submodule.
            return top, top / os.fsdecode(entry.read_bytes()).removeprefix("gitdir:").strip()
        if os.path.isfile(entry / "HEAD"):
            return top, entry
    return None


def require(start: Path) -> tuple[Path, Path]:
    if found := locate(start):
        return found
    raise CuratorError(f"{start} is not in a git repository")


@contextmanager
def running(
    root: Path, *args: str, timeout: float, env: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """A git process with no terminal to ask on. When time is up, it and its children are ended."""
    inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        process = subprocess.Popen(
            ["git", "-C", root, *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=inherited | _UNATTENDED | dict(env or {}),
            start_new_session=True,
        )
    except OSError as error:
        raise CuratorError(f"git cannot be run ({error.strerror}): is it installed?") from error

    def end(how: signal.Signals) -> None:
        with suppress(OSError):
            os.killpg(process.pid, how)

    # SIGTERM first, so that git removes its lock files.
    timers = [
        threading.Timer(timeout, end, [signal.SIGTERM]),
        threading.Timer(timeout + 2, end, [signal.SIGKILL]),
    ]
    for timer in timers:
        timer.daemon = True
        timer.start()
    try:
        with process:
            yield process
    finally:
        for timer in timers:
            timer.cancel()


def git(root: Path, *args: str, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """What the command printed. Bytes that are not UTF-8 survive the trip out and back in."""
    with running(root, *args, timeout=TIMEOUT, env=env) as process:
        output, errors = process.communicate(stdin.encode(errors="surrogateescape"))
    if process.returncode < 0:
        raise CuratorError(f"git {args[0]} did not finish within {TIMEOUT:g} seconds")
    if process.returncode:
        from curator_tui.sources.redact import redact

        lines = (errors or output).decode(errors="replace").splitlines()
        said = one_line(redact(" ".join(line for line in lines if not line.startswith("hint:"))))
        raise GitRefused(f"git {args[0]} failed: {shorten(said, 300) or f'status {process.returncode}'}")
    return output.decode(errors="surrogateescape")


def ask(root: Path, *args: str) -> str:
    """The answer to a question that git may have none for."""
    try:
        return git(root, *args).strip()
    except GitRefused:
        return ""


def identity(root: Path) -> dict[str, str]:
    """Environment that names us as the author where the owner has set no name."""
    if ask(root, "var", "GIT_COMMITTER_IDENT"):
        return {}
    return {
        f"GIT_{role}_{field}": value
        for role in ("AUTHOR", "COMMITTER")
        for field, value in (("NAME", "Curator"), ("EMAIL", "curator@localhost"))
    }
