"""`memory/AFTER_ACTION.md`: one bounded note for each recent session."""

import re
from collections import Counter
from collections.abc import Sequence

from curator_tui.text import one_line, shorten, words
from curator_tui.workspace.outline import as_text

TITLE = "## After Action Review"
MOST_NOTES, MOST_LINES, LONGEST_LINE, MOST_TOOLS, KEYWORDS = 30, 8, 180, 20, 6


def note(session: str, time: str, lines: Sequence[str], tools: Sequence[str], outcomes: Sequence[str]) -> str:
    telling = Counter(word for word in words(" ".join(lines[:MOST_LINES])) if len(word.encode()) > 5)
    parts = [TITLE, "", f"session: {shorten(one_line(session), 120) or 'unknown'}", f"time: {time}"]
    parts.append(f"keywords: {', '.join(shorten(word, 40) for word, _ in telling.most_common(KEYWORDS))}")
    used = [
        f"{tool} ×{count}" if count > 1 else tool for tool, count in Counter(tools).most_common(MOST_TOOLS)
    ]
    for title, items in (
        ("What happened", lines[:MOST_LINES]),
        ("Tools used", used),
        ("Outcomes", outcomes[:MOST_LINES]),
    ):
        if items:
            parts += ["", f"### {title}", *(f"- {as_text(shorten(item, LONGEST_LINE))}" for item in items)]
    return "\n".join(parts) + "\n"


def with_note(text: str, new: str) -> str:
    """Replaces the session's earlier note and drops our oldest. Other tools' notes, with no time, stay."""
    blocks = [
        block.strip() for block in re.split(r"(?m)^(?=## )", text.replace("\r\n", "\n")) if block.strip()
    ]
    ours = [block for block in blocks if block.startswith(TITLE) and "\ntime: " in block]
    session = new.split("\n")[2]
    others = [block for block in ours if f"\n{session}\n" not in block]
    dropped = set(ours) - set(others[1 - MOST_NOTES :])
    return "\n\n".join([*(block for block in blocks if block not in dropped), new])
