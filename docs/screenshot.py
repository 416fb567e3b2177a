"""Takes screenshot.svg, of the demo's inbox on a contradiction: `python docs/screenshot.py`."""

import asyncio
import html
import os
import re
import shutil
import tempfile
from pathlib import Path

from rich.cells import cell_len

from curator_tui import connect, paths
from curator_tui.client.wire import Connection
from curator_tui.settings import TuiSettings
from curator_tui.tui.backend import Backend
from curator_tui.tui.shell import Shell

SIZE = 118, 25
CELL_WIDTH = 12.2


def in_cells(text: re.Match[str]) -> str:
    """Rich gives each character one cell, which squeezes Chinese."""
    return f'textLength="{cell_len(html.unescape(text[2])) * CELL_WIDTH:.1f}"{text[1]}{text[2]}'


async def photograph(workspace: Path) -> str:
    app = Shell(Backend(workspace), TuiSettings())
    async with app.run_test(size=SIZE) as pilot:
        await pilot.pause(2)
        row = next(
            row
            for row, card in enumerate(app.inbox.rows.items)
            if card.old and card.old.evidence[0].path == paths.MEMORY
        )
        await pilot.press(*"j" * row)
        await pilot.pause(2)
        return re.sub(r'textLength="[\d.]+"([^>]*>)([^<]*)', in_cells, app.export_screenshot())


def main() -> None:
    os.environ["CURATOR_CACHE"] = paths.cache_dir()
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = home = os.path.realpath(folder)
        workspace = Path(shutil.copytree(paths.bundled("fixtures/demo"), f"{home}/demo"))
        try:
            connect(workspace).curate()
            Path(__file__).with_suffix(".svg").write_text(
                asyncio.run(photograph(workspace)), encoding="utf-8"
            )
        finally:
            Connection(str(workspace)).stop()


if __name__ == "__main__":
    main()
