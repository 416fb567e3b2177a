"""Opens the screen."""

import gc
import os
from pathlib import Path

from curator_tui.errors import CuratorError
from curator_tui.settings import load_settings
from curator_tui.tui.backend import Backend


def run(workspace: Path) -> None:
    settings = load_settings(workspace).tui
    # The service starts, and the first cards arrive, while Textual is being imported.
    backend = Backend(workspace)
    # A frame is painted only after a change, so this shortens the wait for one and costs nothing at rest.
    os.environ.setdefault("TEXTUAL_FPS", "120")
    gc.disable()
    from curator_tui.tui.shell import Shell

    # What has been imported lives for good. Unscanned, it costs no pause between two keys.
    gc.freeze()
    gc.set_threshold(10_000)
    gc.enable()
    shell = Shell(backend, settings)
    if problem := shell.run():
        raise CuratorError(problem)
    if shell.return_code:
        raise SystemExit(shell.return_code)
