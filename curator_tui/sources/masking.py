"""Blanks what must not be read. Every function keeps the line count, so line numbers stay true."""

import re
from collections.abc import Callable

from curator_tui.text import OWN_TAG

# A code span, or an escaped bracket.
_LITERAL = r"`[^`\n]{1,200}`|\\<"
_TAG = re.compile(rf"{_LITERAL}|<(/?)(private|{OWN_TAG})(?:\s[^<>\n]{{0,200}})?>", re.IGNORECASE)
_OWN_OPENER = re.compile(f"<+(?={OWN_TAG})", re.IGNORECASE)
_COMMENT = re.compile(rf"{_LITERAL}|(<!--)")
_FRONT_MATTER = re.compile(
    r"\s{0,20}---[ \t]*\n[\w-]+:.*\n(?:.*\n){0,200}?(?:---|\.\.\.)[ \t]*$", re.MULTILINE
)
_DREAM_MARK = re.compile(r"<!--\s*openclaw:dreaming:\w+:(start|end)\s*-->")
_DREAM_START = re.compile(
    r"^#{1,3} (?:Light|REM|Deep) Sleep[ \t]*\n(?=\s{0,20}(?:<!--\s*openclaw:dreaming|- Candidate:"
    r"|### Reflections))"
    r"|<!--\s*openclaw:dreaming:\w+:start\s*-->|^- Candidate: (?=.*\n\s{1,8}- confidence:)",
    re.MULTILINE,
)
_AFTER_DREAM = re.compile(r"^#{1,6} (?!Reflections|Possible Lasting Truths)", re.MULTILINE)
_BRIEFING = re.compile(
    r"^[> ]*(?:#{1,4} Briefing[\s>]{1,12})?\*?Written by Curator on \d{4}-\d\d-\d\d"
    r"|^[> ]*#{1,4} Briefing[\s>]{1,12}#{2,5} (?:Persona|Owner|Critical rules)$",
    re.MULTILINE,
)
_BRIEFING_HEADING = re.compile(
    r"#{1,5} (?:Briefing|Persona|Owner|Critical rules|Active projects|Recent decisions|Open todos)\s*$"
)
_BRIEFING_END = re.compile(r"\d+ cards? waits? for the owner's review.*|^(?=[^-#>*\s])", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6} .*", re.MULTILINE)


def blank(text: str) -> str:
    return "\n" * text.count("\n")


def _blank_spans(text: str, next_span: Callable[[int], tuple[int, int] | None]) -> str:
    pieces, done = [], 0
    while span := next_span(done):
        pieces += [text[done : span[0]], blank(text[span[0] : span[1]])]
        done = span[1]
    return "".join(pieces) + text[done:]


def without_private(text: str) -> str:
    """Without `<private>` blocks and what we handed to the agent ourselves."""
    if "<" in text:
        text = _without_tags(text)
    return _without_briefings(text) if "Briefing" in text or "by Curator" in text else text


def _without_tags(text: str) -> str:
    pieces, done, depth, name, opened = [], 0, 0, "", 0
    for tag in _TAG.finditer(text):
        if not tag[2] or (depth and tag[2].lower() != name):
            continue
        if not tag[1]:
            if not depth:
                name, opened = tag[2].lower(), tag.start()
            depth = depth + 1 if name == "private" else 1
        elif depth and not (depth := depth - 1):
            pieces += [text[done:opened], blank(text[opened : tag.end()])]
            done = tag.end()
    if depth:
        pieces += [text[done:opened]]
        if name == "private":
            return "".join(pieces) + blank(text[opened:])
        # Our own block was cut short, or its tag is only being talked about.
        end = _next_section(text, opened) if text[opened - 1 : opened] in ("", "\n") else opened
        return "".join(pieces) + blank(text[opened:end]) + _without_tags(_OWN_OPENER.sub("", text[end:]))
    return "".join(pieces) + text[done:]


def _next_section(text: str, start: int) -> int:
    """Where the first heading stands that is not one of the briefing's."""
    others = (
        heading for heading in _HEADING.finditer(text, start) if not _BRIEFING_HEADING.match(heading[0])
    )
    return next((heading.start() for heading in others), len(text))


def _without_briefings(text: str) -> str:
    def next_span(at: int) -> tuple[int, int] | None:
        if not (title := _BRIEFING.search(text, at)):
            return None
        last = _BRIEFING_END.search(text, title.end(), title.end() + 4000)
        end = last.end() if last else title.end() + 2000
        return title.start(), title.end() + _next_section(text[title.end() : end], 0)

    return _blank_spans(text, next_span)


def without_front_matter(text: str) -> str:
    match = _FRONT_MATTER.match(text)
    return blank(match[0]) + text[match.end() :] if match else text


def without_dreams(text: str) -> str:
    """A block that lost its end mark runs to the next heading that is not dreaming's own."""
    if "openclaw:dreaming" not in text and "- Candidate:" not in text:
        return text
    marks = list(_DREAM_MARK.finditer(text))[::-1]

    def next_span(at: int) -> tuple[int, int] | None:
        if not (start := _DREAM_START.search(text, at)):
            return None
        while marks and marks[-1].start() < start.end():
            marks.pop()
        if marks and marks[-1][1] == "end":
            return start.start(), marks[-1].end()
        limit = marks[-1].start() if marks else len(text)
        heading = _AFTER_DREAM.search(text, start.end(), limit)
        return start.start(), heading.start() if heading else limit

    return _blank_spans(text, next_span)


def without_comments(text: str) -> str:
    def next_span(at: int) -> tuple[int, int] | None:
        for opener in _COMMENT.finditer(text, at):
            if opener[1]:
                end = text.find("-->", opener.end())
                return (opener.start(), end + 3) if end >= 0 else None
        return None

    return _blank_spans(text, next_span) if "<!--" in text else text
