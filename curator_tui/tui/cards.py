"""What a card looks like, as a row and in full."""

import re
from collections.abc import Iterator
from datetime import date

from curator_tui import paths
from curator_tui.records import Card, Evidence, Pattern
from curator_tui.text import normalise
from curator_tui.tui import parts
from curator_tui.tui.charts import CHART_WIDTH, timeline
from curator_tui.tui.lines import BLANK, Line, Span, compared, cut, highlighted, inline, say
from curator_tui.views import Choice, Preview

KIND_MARKS = {
    "contradiction": Span("⇄ ", "bold warning"),
    "link": Span("∞ ", "secondary"),
    "summary": Span("≡ ", "secondary"),
    "cleanup": Span("✂ ", "error"),
    "pattern": Span("↻ ", "accent"),
    "skill": Span("✦ ", "accent"),
}
PATTERN_KINDS = {"event": "Recurring event", "error": "Systemic issue", "tool": "Skill candidate"}
LEAST_DAYS = 22
_LEAD = re.compile(r"(.{1,160}?)(?: — |: )(?=\S)")


def wording(card: Card, choice: Choice | None = None) -> str:
    """The text that editing starts from."""
    if choice and choice.text is not None:
        return choice.text
    if card.cleanup:
        return card.cleanup.replacement
    return card.skill.body if card.skill else card.text


def editable(card: Card) -> bool:
    return card.cleanup.action == "update" if card.cleanup else card.kind != "link"


def headline(card: Card) -> str:
    if card.kind == "summary" and card.date:
        return f"Summary of {parts.day(card.date)}"
    return card.skill.name if card.skill else card.text


def title(card: Card) -> str:
    if card.pattern:
        return PATTERN_KINDS[card.pattern.kind]
    if card.skill:
        return "Update to a skill" if card.skill.updates else "Proposed skill"
    if card.kind == "summary":
        return "Daily summary"
    kind = {"fact": card.category.title(), "cleanup": "Clean-up"}.get(card.kind, card.kind.title())
    return parts.dotted(kind, card.subject)


def _split(card: Card, text: str) -> tuple[str, str]:
    """What was put in front so that the fact reads on its own, and the fact in the note's words."""
    quoted, end = normalise(" ".join(piece.quote for piece in card.evidence)), 0
    while card.kind in ("fact", "contradiction") and (lead := _LEAD.match(text, end)):
        if normalise(lead[1]) in quoted:
            break
        end = lead.end()
    return (text[:end], text[end:]) if normalise(text[end:])[:8] in quoted else ("", text)


def row(card: Card, words: list[str], failed: bool, width: int) -> Line:
    mark = KIND_MARKS.get(card.kind) or parts.category_mark(card.category)
    if failed:
        mark = Span("! ", "bold error")
    elif card.status == "accepted":
        mark = Span("✓ ", "success")
    notes = {piece.path for piece in card.evidence if card.kind == "fact"}
    times = sum(card.pattern.days.values()) if card.pattern else len(notes)
    right = [Span(f" ×{times}", "muted")] if times > 1 else []
    # Cards from one section share their lead, which would fill every row alike.
    lead, text = _split(card, headline(card))
    brief = [*cut([Span(lead.rstrip(" —:") + ":", "muted")], max(width // 4, 2)), Span(" ")] if lead else []
    return Line([*brief, *highlighted(text, words)], [mark], right)


def _side(label: Span, text: list[Span], day: str, evidence: tuple[Evidence, ...]) -> Iterator[Line]:
    yield Line(text, [label])
    for at in evidence[:1]:
        origin = parts.dotted(parts.day(day), parts.place(f"{at.path}:{at.start}"))
        yield Line([Span(origin, "muted")], [Span(" " * 5)], wrap=False, action=f"visit {at.start}:{at.path}")


def _occasions(pattern: Pattern) -> Iterator[Line]:
    if days := sorted(filter(None, pattern.days)):
        times = parts.count(sum(pattern.days.values()), "time")
        yield from parts.section("Seen", f"{times} on {parts.count(len(days), 'day')}")
        span = (date.fromisoformat(days[-1]) - date.fromisoformat(days[0])).days + 1
        yield from timeline(pattern.days, days[-1], min(max(span, LEAST_DAYS), CHART_WIDTH), "accent")
    yield from parts.section("Recommendation")
    yield Line(inline(pattern.recommendation))


def _claim(card: Card, choice: Choice) -> Iterator[Line]:
    text = card.text if card.skill or card.cleanup else wording(card, choice)
    if card.old:
        was, now = compared(card.old.text, text, ("", "bold"))
        yield from _side(Span("was  ", "error"), was, card.old.date, card.old.evidence)
        yield from _side(Span("now  ", "bold success"), now, card.date, card.evidence)
        yield BLANK
    elif card.kind == "link" and card.links:
        for label, end in zip(("link ", "with "), card.links, strict=False):
            yield from _side(Span(label, "secondary"), inline(end.text, "bold"), end.date, end.evidence)
        yield BLANK
    else:
        lead, text = _split(card, headline(card) if card.kind == "summary" else text)
        yield Line([*inline(lead), *inline(text, "bold")])
    if card.kind == "fact":
        yield parts.traits(card, parts.sureness(card), parts.day(card.date))
    elif card.kind == "contradiction":
        yield parts.traits(card)
    elif card.kind in ("pattern", "skill"):
        yield say(parts.dotted(parts.sureness(card), "accepted" * (card.status == "accepted")), "muted")
    if card.reason:
        yield say(card.reason, "italic muted")


def _links(card: Card, choice: Choice) -> Iterator[Line]:
    if card.links and card.kind != "link":
        yield from parts.section("Links")
        for link in card.links:
            kept = choice.links is None or link.id in choice.links
            mark = Span("[x] ", "secondary") if kept else Span("[ ] ", "faint")
            text = Span(link.text, "" if kept else "muted strike")
            yield Line([text], [mark], wrap=False, action=f"toggle {link.id}")


def _change(card: Card, choice: Choice, preview: Preview, installed: str) -> Iterator[Line]:
    text = wording(card, choice)
    if card.skill:
        yield from parts.section("Draft", parts.place(preview.edits[0].path) if preview.edits else "")
        if installed:
            yield say(f"Compared with {parts.place(card.skill.updates)}", "muted")
        yield from (
            parts.changes(installed.splitlines(), text.splitlines()) if installed else parts.document(text)
        )
    elif card.kind == "link":
        yield from (*parts.section("Change", paths.GRAPH), say("One new link; neither entry changes."))
    elif card.kind == "summary" and not preview.edits:
        yield from (BLANK, *parts.document(text))
    else:
        yield from parts.diff(preview.edits)


def detail(card: Card, choice: Choice, preview: Preview, failure: str, installed: str) -> Iterator[Line]:
    """One source comes before the change and the others after it, so that a glance shows both.

    `installed` is the text of the skill that the card revises.
    """
    if problem := failure or preview.problem:
        yield from (parts.callout(problem, "error"), BLANK)
    yield from _claim(card, choice)
    if preview.notice:
        yield parts.callout(preview.notice, "warning")
    if preview.permanent:
        yield parts.callout("Accepting cannot be undone.", "warning")
    later, title = () if card.kind == "link" else card.evidence, "Evidence"
    if card.pattern:
        yield from (*_occasions(card.pattern), *parts.quotes(title, later))
        later = ()
    elif card.kind in ("fact", "contradiction"):
        yield from parts.sources(preview.excerpts[:1] or map(parts.as_excerpt, card.evidence[:1]))
        later, title = later[1:], "More evidence"
    yield from _change(card, choice, preview, installed)
    yield from _links(card, choice)
    yield from parts.quotes(title, later)
