"""The pieces that details are made of: sections, sources and diffs."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from difflib import SequenceMatcher

from curator_tui.records import Edit, Evidence, Statement
from curator_tui.tui.lines import BLANK, Line, Span, compared, inline, say
from curator_tui.views import Excerpt

CONTEXT_LINES = 2
_ITEM = re.compile(r" {0,8}(?:[-*]|\d{1,2}\.) ")
CATEGORY_MARKS = {
    "rule": Span("★ ", "primary"),
    "preference": Span("♥ ", "accent"),
    "decision": Span("◆ ", "secondary"),
    "lesson": Span("✎ ", "success"),
    "commitment": Span("⚑ ", "warning"),
    "person": Span("@ ", "accent"),
    "project": Span("▲ ", "secondary"),
    "event": Span("◇ ", "muted"),
    "pattern": Span("↻ ", "accent"),
}


def category_mark(category: str | None) -> Span:
    return CATEGORY_MARKS.get(category or "", Span("• ", "secondary"))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def day(iso: str, year: bool = True) -> str:
    try:
        when = date.fromisoformat(iso[:10])
    except ValueError:
        return iso
    return f"{when.day} {when:%b %Y}" if year else f"{when.day} {when:%b}"


def dotted(*parts: object) -> str:
    return " · ".join(str(part) for part in parts if part)


def place(path: str | None, heading: str = "") -> str:
    home = os.path.expanduser("~") + os.sep
    shown = "~/" + path.removeprefix(home) if path and path.startswith(home) else path
    return " › ".join(part for part in (shown, heading.lstrip("# ")) if part)


def section(title: str, note: str = "", action: str = "") -> Iterator[Line]:
    yield BLANK
    spans = [Span(f"{title} ", "bold secondary"), Span(note and f"{note} ", "muted")]
    yield Line(spans, wrap=False, fill="─", action=action)


def callout(text: str, role: str) -> Line:
    return Line([Span(text, role)], [Span("! ", f"bold {role}")])


def field(label: str, *spans: Span, indent: int = 13) -> Line:
    return Line(spans, [Span(label.ljust(indent), "muted")])


def traits(statement: Statement, *remarks: str) -> Line:
    return Line(
        [
            Span(f"{statement.category}  ", category_mark(statement.category).role),
            Span("●" * statement.importance, "primary"),
            Span("○" * (5 - statement.importance), "faint"),
            Span("  " + dotted(*remarks, statement.branch and f"on {statement.branch}"), "muted"),
            *(Span(f" #{tag}", "accent") for tag in statement.tags),
        ]
    )


def sureness(statement: Statement) -> str:
    return f"{min(statement.confidence, 0.99):.0%} sure"


def as_excerpt(evidence: Evidence) -> Excerpt:
    lines = tuple(evidence.quote.splitlines())
    end = evidence.start + len(lines) - 1
    return Excerpt(evidence.path, evidence.heading, evidence.start, lines, evidence.start, end)


def sources(excerpts: Iterable[Excerpt]) -> Iterator[Line]:
    for excerpt in excerpts:
        action = f"visit {excerpt.start}:{excerpt.path}"
        yield from section("Source", place(excerpt.path, excerpt.heading), action)
        digits = len(str(excerpt.first + len(excerpt.lines)))
        for number, text in enumerate(excerpt.lines, excerpt.first):
            if excerpt.start <= number <= excerpt.end:
                gutter = [Span("▎", "primary"), Span(f"{number:>{digits}} ", "primary")]
                yield Line(inline(text), gutter, tint="quoted", action=action)
            elif text.strip():
                yield Line([Span(text, "muted")], [Span(f" {number:>{digits}} ", "faint")], wrap=False)


def quotes(title: str, evidence: Sequence[Evidence]) -> Iterator[Line]:
    """Sources in brief, without the lines around them."""
    if evidence:
        yield from section(title)
    for piece in evidence:
        action, where = (
            f"visit {piece.start}:{piece.path}",
            place(f"{piece.path}:{piece.start}", piece.heading),
        )
        yield Line([Span(where, "muted")], wrap=False, action=action)
        yield Line(inline(piece.quote), [Span("▎", "primary")], tint="quoted", action=action)


def _unchanged(lines: Sequence[str]) -> Iterator[Line]:
    if len(lines) > 2 * CONTEXT_LINES + 1:
        lines = [*lines[:CONTEXT_LINES], "⋯", *lines[-CONTEXT_LINES:]]
    return (Line([Span(text, "muted")], [Span("  ")], wrap=False) for text in lines)


def changes(removed: Sequence[str], added: Sequence[str]) -> Iterator[Line]:
    for tag, i, j, k, m in SequenceMatcher(None, removed, added).get_opcodes():
        if tag == "equal":
            yield from _unchanged(removed[i:j])
            continue
        old = [[Span(text, "error")] for text in removed[i:j]]
        new = [[Span(text, "success")] for text in added[k:m]]
        if len(old) == len(new) == 1:
            old[0], new[0] = compared(removed[i], added[k], ("error", "success"))
        yield from (Line(spans, [Span("− ", "bold error")], tint="removed") for spans in old)
        yield from (Line(spans, [Span("+ ", "bold success")], tint="added") for spans in new)


def diff(edits: Sequence[Edit]) -> Iterator[Line]:
    last = ""
    for edit, following in zip(edits, (*edits[1:], *edits[-1:]), strict=True):
        # A new file's title belongs with the entry that it is made for.
        heading = edit.heading or following.heading * (following.path == edit.path)
        if (where := place(edit.path, heading)) != last:
            yield from section("Change", last := where)
        yield from changes(edit.removed, edit.added)


def document(text: str) -> Iterator[Line]:
    """Markdown as it was written, with its headings and code set off."""
    fenced = False
    for line in text.splitlines():
        if line.lstrip().startswith("```"):
            fenced = not fenced
            yield say(line, "faint")
        elif fenced:
            yield Line([Span(line)], tint="quoted")
        elif item := _ITEM.match(line):
            yield Line(inline(line[item.end() :]), [Span(item[0], "muted")])
        else:
            role = "bold secondary" if line.startswith("#") else "faint" if line == "---" else ""
            yield Line(inline(line, role))


def advice(headline: str, text: str, *steps: tuple[str, str]) -> Iterator[Line]:
    """An empty state: what is so, and the keys that lead on."""
    yield from (say(headline, "bold primary"), BLANK, say(text, "muted"), BLANK)
    indent = max((len(key) for key, _ in steps), default=0) + 2
    for key, label in steps:
        yield Line([Span(label)], [Span(key.ljust(indent), "bold primary")])
