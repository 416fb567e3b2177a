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

ROW_DAYS = 7
REPORT_DAYS = 14


def _trend(card: Card, days: int) -> list[Span]:
    seen = card.pattern.days if card.pattern else {}
    return sparkline(daily(seen, max(seen), days), "accent") if any(seen) else []


def _report(report: Report) -> Iterator[Line]:
    for card in report.cards:
        if card.status == "pending":
            yield say(card.text, "bold")
            yield Line([*_trend(card, REPORT_DAYS), Span(f"  {card.confidence:.0%} sure · waiting", "muted")])
            yield from (say(card.pattern.recommendation if card.pattern else "", "muted"), BLANK)
    yield from parts.document(report.text)


class PatternsPane(ReviewPane[Report]):
    def load(self) -> None:
        def loaded(reports: list[Report]) -> None:
            items: list[Card | Report] = []
            for report in reports:
                items += [report, *report.cards]
            self.arrived(items)

        self.shell.then(self.shell.backend.in_order(lambda api: api.reports(), "reports"), loaded)

    def key(self, item: Card | Report) -> str:
        return item.id if isinstance(item, Card) else item.date

    def row(self, item: Card | Report) -> Line:
        if isinstance(item, Report):
            return Line([Span(parts.day(item.date), "bold secondary")])
        row = self.card_row(item)
        trend = _trend(item, ROW_DAYS) if self.rows.size.width > 40 else []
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
            self.step("palette", "curate now"),
        )

    def hints(self) -> Hints:
        item = self.rows.current
        waiting = bool(self.rows.marked) or (isinstance(item, Card) and item.status == "pending")
        verdicts = [("accept", "accept"), ("reject", "dismiss")] * waiting
        return [*verdicts, ("undo", "undo"), ("open", "open"), ("search", "filter")]
