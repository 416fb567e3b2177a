"""Users' text, made safe to stand inside the Markdown that we write."""

import re
from collections.abc import Iterable

from curator_tui.text import one_line, shorten

CODE_SPAN = re.compile(r"(?<![`\\])(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)")
_INLINE_MARK = re.compile(r"[\\`]|<(?=[A-Za-z/!?])|\[(?=[^\]]{0,200}\](?:\(|:))")
_BLOCK_MARK = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>+*_~-]|\[[ xX]\]))")


def clip(text: str, limit: int) -> str:
    """Shortened between words, where there are words."""
    short = shorten(text, limit)
    head = short.rpartition(" ")[0]
    return head.rstrip(",;:") + "…" if short != text and len(head) > limit // 2 else short


def inline(text: str) -> str:
    """One line that opens no block, tag, link or image. Code spans stay."""
    parts = CODE_SPAN.split(one_line(text))
    written = ""
    for position in range(0, len(parts), 3):
        written += _INLINE_MARK.sub(r"\\\g<0>", parts[position])
        if position + 2 < len(parts):
            written += code(parts[position + 2])
    # Claude Code runs !`command` when it loads a skill.
    return _BLOCK_MARK.sub(r"\1\\", written).replace("!`", "! `")


def code(text: str) -> str:
    """A code span. Backticks inside it would end it, so they become the shell's other spelling or quotes."""
    inside = re.sub(r"`([^`]+)`", r"$(\1)", one_line(text)).replace("`", "'")
    return f"`{inside}{' ' * inside.endswith('!')}`" if inside else ""


def section(heading: str, lines: Iterable[str]) -> str:
    """Empty without lines."""
    body = "\n".join(lines)
    return f"{heading}\n\n{body}\n" if body else ""


def document(*blocks: str) -> str:
    return "\n".join(block for block in blocks if block)
