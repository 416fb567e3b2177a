"""The start packet. It is built from files, so it needs no service."""

import os
import re

from curator_tui import paths
from curator_tui.agents.hooks.options import Options
from curator_tui.agents.tagging import tagged
from curator_tui.sources.redact import redact

READ_CHARS = 200_000
CUT = "\n[cut]"
# Private blocks, comments, and what OpenClaw's dreaming promoted without review.
_WITHHELD = re.compile(
    r"<private>.*?(?:</private>|\Z)"
    r"|^## (?:Promoted From Short-Term Memory|Consolidated Memory) \([^\n]*\n"
    r"|<!-- openclaw-memory-promotion:[^\n]*\s*[^\n]*\n?"
    r"|<!--.*?(?:-->|\Z)",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)


def files(workspace: str, options: Options) -> list[str]:
    """Everything that the packet depends on."""
    return [os.path.join(workspace, name) for name in (paths.SETTINGS, paths.BRIEFING, *options.memory_files)]


def build(workspace: str, options: Options, limit: int) -> str:
    """The briefing and the checklist come first; the memory files share the room that is left."""
    checklist = "".join(f"\n- {item}" for item in options.checklist)
    first = [_read(workspace, paths.BRIEFING), checklist and redact(f"## Checklist{checklist}")]
    texts = {name: _read(workspace, name) for name in options.memory_files if name != paths.BRIEFING}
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
        return redact(_WITHHELD.sub("", file.read(READ_CHARS))).strip()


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
