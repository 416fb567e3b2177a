"""What is never proposed, whatever the ranker would think of it."""

import re

from curator_tui.pipeline.facts.lexicon import cues_in, prose
from curator_tui.pipeline.facts.wording import LABEL, plain, width
from curator_tui.records import Passage
from curator_tui.text import REDACTED, words

_COMMAND = re.compile(
    r"(?:\./|sudo )\S|`[^`]*`\W*$"
    r"|(?:git|npm|npx|pnpm|yarn|pip3?|uv|python3?|node|docker|kubectl|curl|wget|ssh|scp|rsync|cd|ls|cat|rm"
    r"|cp|mv"
    r"|mkdir|chmod|export|systemctl|brew|apt|make|cargo|bash|sh|grep|openclaw)(?: [!-~]+){1,2}$"
    r"|[a-z][\w.-]*(?: [\w./:@=-]+){0,2} (?:--?[a-zA-Z]|&&|\|)[ -~]*$"
)
_PROSE_WORD = re.compile(r"\b(?:the|is|are|was|not|only|when|because|so|must|never|always|needs|fails)\b")
_BOOKKEEPING = re.compile(
    r"(?i)(?=.*\b(?:MEMORY|AGENTS|TOOLS|SOUL|USER|IDENTITY)\.md)"
    r".*(?:\b(?:saved|written|wrote|added|noted|updated|recorded|documented)\b|写入|更新|记录|记到|同步)"
)
_STRUCK = re.compile(r"~~[^~]+~~\W*$")
_LONGEST = 4000


def is_command(text: str) -> bool:
    return text.startswith("$ ") or (bool(_COMMAND.match(text)) and not _PROSE_WORD.search(prose(text)))


def is_bookkeeping(text: str) -> bool:
    """Such as "Added this to MEMORY.md", which says where something went and not what it was."""
    return width(text) < 50 and bool(_BOOKKEEPING.match(text))


def is_credential(text: str) -> bool:
    """Whether little is left to say once the redacted value is gone."""
    return REDACTED in text and (len(words(text)) < 14 or "credential" in cues_in(prose(text)))


def is_plausible(passage: Passage) -> bool:
    if passage.noise or passage.speaker or passage.kind in ("code", "turn") or len(passage.text) > _LONGEST:
        return False
    text = plain(passage.text)
    if passage.kind == "heading":
        label = LABEL.match(text)
        if width(text[label.end() :] if label else text) < (25 if label else 45):
            return False
    return (
        any(map(str.isalnum, text))
        and not _STRUCK.match(text)
        and not is_bookkeeping(text)
        and not is_command(text)
        and not is_credential(text)
    )
