"""`memory/AFTER_ACTION.md`: one bounded note for each recent session."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from curator_tui.text import REDACTED, shorten, words
from curator_tui.workspace.outline import as_text

TITLE = "## After Action Review"
HAPPENED, TOOLS, OUTCOMES, LESSONS = "What happened", "Tools used", "Outcomes", "Lessons"
MOST_NOTES, MOST_LINES, LONGEST_LINE, KEYWORDS = 30, 8, 180, 6
_FILLER = {*words("should because before already instead without through another"), *words(REDACTED)}


def item(text: str) -> str:
    return f"- {as_text(shorten(text, LONGEST_LINE))}"


def note(session: str, time: str, sections: Mapping[str, Sequence[str]]) -> str:
    body = "".join(
        f"\n### {title}\n" + "".join(f"{item(text)}\n" for text in texts[:MOST_LINES])
        for title, texts in sections.items()
        if texts
    )
    return f"{TITLE}\n\nsession: {session}\ntime: {time}\n{_keywords(body)}\n{body}"


def _keywords(note: str) -> str:
    happened = note.partition(f"### {HAPPENED}\n")[2].partition("\n###")[0]
    telling = Counter(word for word in words(happened) if len(word.encode()) > 5 and word not in _FILLER)
    return f"keywords: {', '.join(shorten(word, 40) for word, _ in telling.most_common(KEYWORDS))}".rstrip()


def _blocks(text: str) -> list[str]:
    return re.split(r"(?m)^(?=## )", text.replace("\r\n", "\n"))


def _is_ours(block: str) -> bool:
    """memory-pipeline's notes have the same title, but no time."""
    return block.startswith(TITLE) and "\ntime: " in block


def with_note(text: str, session: str, new: str) -> str:
    """Replaces the session's earlier note, and drops our oldest. What others wrote stays."""
    blocks = _blocks(text)
    ours = list(filter(_is_ours, blocks))
    others = [block for block in ours if f"\nsession: {session}\n" not in block]
    dropped = set(ours) - set(others[1 - MOST_NOTES :])
    kept = "".join(block for block in blocks if block not in dropped).rstrip()
    return "\n".join(filter(None, (kept and f"{kept}\n", new)))


def without_lines(text: str, doomed: Callable[[str], bool]) -> str:
    """The keywords that came from those lines go with them."""

    def cleaned(block: str) -> str:
        kept = "\n".join(line for line in block.split("\n") if not doomed(line))
        return re.sub(r"(?m)^keywords:.*", lambda _: _keywords(kept), kept) if _is_ours(block) else kept

    return "".join(map(cleaned, _blocks(text)))
