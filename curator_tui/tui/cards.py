"""What a card looks like, as a row and in full."""

from collections.abc import Iterator

from curator_tui.records import Card, Evidence, Pattern
from curator_tui.tui import parts
from curator_tui.tui.charts import daily, sparkline
from curator_tui.tui.lines import BLANK, Line, Span, highlighted, say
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
CHART_DAYS = 21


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
    kind = {"fact": card.category.title(), "cleanup": "Clean-up"}.get(card.kind, card.kind.title())
    return parts.dotted(kind, card.subject)


def row(card: Card, words: list[str], failed: bool) -> Line:
    mark = KIND_MARKS.get(card.kind) or parts.category_mark(card.category)
    if failed:
        mark = Span("! ", "bold error")
    elif card.status == "accepted":
        mark = Span("✓ ", "success")
    times = sum(card.pattern.days.values()) if card.pattern else len(card.evidence) * (card.kind == "fact")
    right = [Span(f" ×{times}", "muted")] if times > 1 else []
    return Line(highlighted(headline(card), words), [mark], right)


def _side(label: str, role: str, text: Span, date: str, evidence: tuple[Evidence, ...]) -> Iterator[Line]:
    yield Line([text], [Span(f"{label:<5}", role)])
    if origin := parts.dotted(parts.day(date), *(f"{at.path}:{at.start}" for at in evidence[:1])):
        yield Line([Span(origin, "muted")], [Span(" " * 5)], wrap=False)


def _occasions(pattern: Pattern) -> Iterator[Line]:
    if days := sorted(filter(None, pattern.days)):
        times = parts.count(sum(pattern.days.values()), "time")
        yield from parts.section("Seen", f"{times} on {parts.count(len(days), 'day')}")
        yield Line(sparkline(daily(pattern.days, days[-1], CHART_DAYS), "accent", 2), wrap=False)
        yield say(f"{CHART_DAYS} days to {parts.day(days[-1])}".rjust(2 * CHART_DAYS), "muted")
    yield from parts.section("Recommendation")
    yield say(pattern.recommendation)


def _claim(card: Card, choice: Choice) -> Iterator[Line]:
    text = card.text if card.skill or card.cleanup else wording(card, choice)
    if card.old:
        yield from _side("was", "error", Span(card.old.text), card.old.date, card.old.evidence)
        yield from _side("now", "bold success", Span(text, "bold"), card.date, card.evidence)
        yield BLANK
    elif card.kind == "link" and card.links:
        for label, end in zip(("╭", "╰"), card.links, strict=False):
            yield Line([Span(end.text, "bold")], [Span(f"{label} ", "secondary")])
    else:
        yield say(headline(card) if card.kind == "summary" else text, "bold")
    if card.kind in ("fact", "contradiction"):
        yield from parts.traits(card)
    elif card.kind in ("pattern", "skill"):
        state = "accepted" if card.status == "accepted" else ""
        yield say(parts.dotted(f"{card.confidence:.0%} sure", state), "muted")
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


def detail(card: Card, choice: Choice, preview: Preview | None, failure: str) -> Iterator[Line]:
    """One source comes before the change and the others after it, so that a glance shows both."""
    preview = preview or Preview()
    if problem := failure or preview.problem:
        yield from (parts.callout(problem, "error"), BLANK)
    yield from _claim(card, choice)
    if preview.notice:
        yield parts.callout(preview.notice, "warning")
    if preview.permanent:
        yield parts.callout("Accepting cannot be undone.", "warning")
    if card.pattern:
        yield from _occasions(card.pattern)
    excerpts = preview.excerpts or tuple(map(parts.as_excerpt, card.evidence))
    leading = 0 if card.kind in ("summary", "skill", "cleanup") else len(excerpts) if card.pattern else 1
    yield from parts.sources(excerpts[:leading])
    if card.skill and not (card.skill.updates and preview.edits):
        yield from parts.section("Draft", parts.place(preview.edits[0].path) if preview.edits else "")
        yield from parts.document(wording(card, choice))
    elif card.kind == "summary" and not preview.edits:
        yield from (BLANK, *parts.document(wording(card, choice)))
    else:
        yield from parts.diff(preview.edits)
    yield from _links(card, choice)
    yield from parts.sources(excerpts[leading:])
