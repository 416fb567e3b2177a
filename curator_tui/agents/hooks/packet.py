"""The start packet. It is built from files, so it needs no service."""

import os
import re

from curator_tui import paths
from curator_tui.agents.hooks.options import Options
from curator_tui.agents.tagging import tagged
from curator_tui.sources.redact import redact

READ_CHARS = 200_000
CUT = "\n[cut]"


def files(workspace: str, options: Options) -> list[str]:
    """Everything that the packet depends on."""
    return [
        os.path.join(workspace, name)
        for name in (paths.SETTINGS, paths.BRIEFING, paths.DECLINED, *options.memory_files)
    ]


def build(workspace: str, options: Options, limit: int) -> str:
    """The briefing and the checklist come first; the memory files share the room that is left."""
    checklist = "".join(f"\n- {item}" for item in options.checklist)
    first = [
        redact(_read(workspace, paths.BRIEFING)).strip(),
        checklist and redact(f"## Checklist{checklist}"),
    ]
    texts = {name: _memory_file(workspace, name) for name in options.memory_files if name != paths.BRIEFING}
    rest = [f"## {name}\n{text}" for name, text in texts.items() if text]
    first = _fit([section for section in first if section], limit - len(tagged("")))
    rest = _fit(rest, limit - len(tagged("")) - sum(len(section) + 2 for section in first))
    return tagged("\n\n".join(first + rest)) if first or rest else ""


def _read(workspace: str, name: str) -> str:
    root = os.path.join(workspace, "")
    path = os.path.normpath(os.path.join(workspace, name))
    # The settings of a cloned repository may not name the user's other files.
    if not path.startswith(root) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(READ_CHARS)


def _memory_file(workspace: str, name: str) -> str:
    """Without private blocks, comments, quoted orders, what dreaming wrote and what was forgotten."""
    from pathlib import Path

    from curator_tui.sources import markdown, masking
    from curator_tui.workspace.declined import Declined

    text, declined = _read(workspace, name), Declined(Path(workspace))
    declined.refresh()
    unreviewed = [
        p for p in markdown.parse(text, name) if p.noise in ("promoted", "order") or declined.hides(p)
    ]
    withheld = {number for passage in unreviewed for number in range(passage.start, passage.end + 1)}
    lines = redact(masking.without_comments(masking.without_dreams(masking.without_private(text)))).split(
        "\n"
    )
    kept = "\n".join(line for number, line in enumerate(lines, 1) if number not in withheld)
    return re.sub(r"\n{3,}", "\n\n", kept).strip()


def _fit(sections: list[str], room: int) -> list[str]:
    """Short sections stay whole and long ones share alike, cut at a line's end where there is one."""
    fitted = {}
    for done, at in enumerate(sorted(range(len(sections)), key=lambda at: len(sections[at]))):
        text, share = sections[at], room // (len(sections) - done) - 2
        if len(text) > share:
            head = text[: max(share - len(CUT), 0)]
            whole_lines = head.rpartition("\n")[0]
            text = head and (whole_lines if len(whole_lines) > len(head) // 2 else head) + CUT
        fitted[at] = text
        room -= len(text) + 2
    return [fitted[at] for at in sorted(fitted) if fitted[at]]
