"""Opens a file at a line in the owner's editor."""

import os
import shlex
import subprocess
from pathlib import Path

from curator_tui.errors import CuratorError

GOTO_FLAG = ("code", "code-insiders", "codium", "cursor", "windsurf")
LINE_SUFFIX = ("subl", "zed", "hx", "helix")


def command(file: Path, line: int) -> list[str]:
    if not file.is_file():
        raise CuratorError(f"{file} is no longer there.")
    try:
        editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "") or ["vi"]
    except ValueError as error:
        raise CuratorError(f"$EDITOR is not a command: {error}") from error
    name = Path(editor[0]).name
    if name in GOTO_FLAG:
        return [*editor, "--goto", f"{file}:{line}"]
    return [*editor, f"{file}:{line}"] if name in LINE_SUFFIX else [*editor, f"+{line}", str(file)]


def launch(arguments: list[str]) -> str:
    """Wait for the editor, and return what went wrong, if anything did."""
    try:
        subprocess.run(arguments, check=False)
    except OSError as error:
        return f"Cannot start {arguments[0]}: {error.strerror}. Set $EDITOR to your editor."
    return ""
