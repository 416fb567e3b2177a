"""Each day's report, with its patterns beneath it."""

from collections.abc import Iterable, Iterator

from curator_tui import paths
from curator_tui.records import Card
from curator_tui.tui import parts
from curator_tui.tui.charts import daily, sparkline
from curator_tui.tui.lines import BLANK, Line, Span, say
from curator_tui.tui.panes.base import Hints
from curator_tui.tui.panes.review import ReviewPane
from curator_tui.views import Report

TREND_DAYS = 14


def _days(card: Card) -> dict[str, int]:
    return card.pattern.days if card.pattern else {}


def _trends(report: Report) -> dict[str, list[Span]]:
    """By card, all over the same days."""
    end = max((day for card in report.cards for day in _days(card)), default="")
    return {
        card.id: sparkline(daily(_days(card), end, TREND_DAYS), "accent") if end else []
        for card in report.cards
    }


def _report(report: Report) -> Iterator[Line]:
    trends = _trends(report)
    for card in report.cards:
        if card.status == "pending":
            yield say(card.text, "bold")
            yield Line([*trends[card.id], Span(f"  {parts.sureness(card)} · waiting", "muted")])
            yield from (say(card.pattern.recommendation if card.pattern else "", "muted"), BLANK)
    yield from parts.document(report.text)


class PatternsPane(ReviewPane[Report]):
    ABOUT = "Events, errors and tools that keep coming up. Accepted ones go into the day's report."

    def __init__(self) -> None:
        super().__init__()
        self.trends: dict[str, list[Span]] = {}

    def load(self) -> None:
        def loaded(reports: list[Report]) -> None:
            items: list[Card | Report] = []
            for report in reports:
                items += [report, *report.cards]
                self.trends |= _trends(report)
            self.arrived(items)

        self.shell.then(self.shell.backend.in_order(lambda api: api.reports(), "reports"), loaded)

    def key(self, item: Card | Report) -> str:
        return item.id if isinstance(item, Card) else item.date

    def row(self, item: Card | Report) -> Line:
        if isinstance(item, Report):
            return Line([Span(parts.day(item.date), "bold secondary")])
        row = self.card_row(item)
        width = self.rows.size.width
        trend = self.trends[item.id][-(width // 4) :] if width > 36 else []
        times = "".join(span.text for span in row.right)
        return row._replace(
            gutter=[Span(" "), *row.gutter], right=[Span(" "), *trend, Span(f"{times:>4}", "muted")]
        )

    def heading(self) -> str:
        return "Reports"

    def detail(self, item: Card | Report) -> tuple[str, Iterable[Line]]:
        return (
            self.card_detail(item)
            if isinstance(item, Card)
            else (f"Report of {parts.day(item.date)}", _report(item))
        )

    def location(self, item: Card | Report) -> tuple[str, int] | None:
        if isinstance(item, Report) and item.text:
            return f"{paths.REPORTS}/{item.date}.md", 1
        return super().location(item)

    def empty(self) -> Iterable[Line]:
        return parts.advice(
            "No patterns yet",
            "The daily curation looks for events, errors and tools that keep coming up in the notes.",
            self.step("curate", "curate now"),
        )

    def hints(self) -> Hints:
        item = self.rows.current
        waiting = bool(self.rows.marked) or (isinstance(item, Card) and item.status == "pending")
        verdicts = [("accept", "accept"), ("reject", "dismiss")] * waiting
        return [*verdicts, ("undo", "undo"), ("open", "open"), ("search", "filter")]
