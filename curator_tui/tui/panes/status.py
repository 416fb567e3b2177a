"""How the workspace is doing, beside the briefing that the agent gets."""

from collections.abc import Iterator

from textual.app import ComposeResult

from curator_tui.records import Run
from curator_tui.tui import parts
from curator_tui.tui.charts import bar_chart, daily, gauge_meter, meter, timeline
from curator_tui.tui.lines import Line, Span, say
from curator_tui.tui.panes.base import Hints, Pane
from curator_tui.tui.widgets import Page
from curator_tui.views import Stats, Status

RECENT = 6
VERDICT_DAYS = 22


def _when(iso: str) -> str:
    return f"{parts.day(iso, year=False)} {iso[11:16]}"


def _health(stats: Stats, status: Status) -> Iterator[Line]:
    yield from (parts.callout(notice, "warning") for notice in status.notices)
    gauge = status.gauge
    yield parts.field("MEMORY.md", *gauge_meter(gauge, 16), Span(f" {gauge.host}", "muted"))
    yield parts.field("", Span(f"{gauge.used:,} of {gauge.limit:,} {gauge.unit}", "muted"))
    yield parts.field(
        "Memories",
        Span(f"{status.memories:,}"),
        Span(f" · {sum(status.pending.values()):,} waiting", "muted"),
    )
    if stats.acceptance is not None:
        yield parts.field(
            "Accepted", *meter(stats.acceptance, 16, "secondary"), Span(f" {stats.acceptance:.0%}")
        )
    if stats.compression is not None:
        yield parts.field(
            "Compression", Span(f"{stats.compression:,.1f} to 1"), Span(" notes to memory", "muted")
        )
    yield parts.field("Watcher", Span("watching" if status.watching else "periodic rescans only"))
    usage = f" · {status.provider_requests} of {status.provider_cap} requests today"
    yield parts.field(
        "Provider", Span(status.provider or "none"), Span(usage if status.provider else "", "muted")
    )
    yield parts.field("Next run", Span(_when(stats.next_run)))


def _run(run: Run) -> Iterator[Line]:
    mark = Span("✗ ", "error") if run.failures else Span("✓ ", "success")
    cards = parts.count(sum(run.proposed.values()), "card")
    facts = parts.dotted(parts.count(run.notes, "note"), cards, run.trigger)
    yield Line([Span(f"{_when(run.id)}  "), Span(facts, "muted")], [mark], wrap=False)
    yield from (Line([Span(failure, "error")], [Span("  ")]) for failure in run.failures)
    if run.no_data:
        yield Line(
            [Span("No notes for " + ", ".join(map(parts.day, run.no_data)), "muted")],
            [Span("  ")],
            wrap=False,
        )


def figures(stats: Stats, status: Status) -> Iterator[Line]:
    yield from _health(stats, status)
    if any(verdicts := daily(stats.verdicts_by_day, status.today, VERDICT_DAYS)):
        yield from parts.section("Verdicts", f"{sum(verdicts):,}")
        yield from timeline(stats.verdicts_by_day, status.today, VERDICT_DAYS, "primary")
    yield from parts.section("Runs")
    for run in stats.runs[:RECENT]:
        yield from _run(run)
    if not stats.runs:
        yield say("None yet.", "muted")
    for title, counts, role in (
        ("Memories by category", sorted(stats.categories.items(), key=lambda pair: -pair[1]), "secondary"),
        ("Patterns a week", sorted(stats.patterns_by_week.items())[-RECENT:], "accent"),
        ("Skills a month", sorted(stats.skills_by_month.items())[-RECENT:], "success"),
    ):
        if counts:
            yield from parts.section(title)
            yield from bar_chart(dict(counts), role)


class StatusPane(Pane[None]):
    """Two pages and no list: the keys that move a cursor scroll the first."""

    ABOUT = "How the workspace is doing, beside the briefing that your agent reads first."

    def __init__(self) -> None:
        super().__init__()
        self.stats: Stats | None = None
        self.figures = Page("down").add_class("figures")

    def compose(self) -> ComposeResult:
        self.figures.entitle("Workspace")
        self.page.entitle("Briefing")
        yield from (self.figures, self.page)

    def load(self) -> None:
        def loaded(stats: Stats) -> None:
            self.stats = stats
            self.redraw()

        self.shell.then(self.shell.backend.aside("stats", lambda api: api.stats()), loaded)

    def redraw(self) -> None:
        if stats := self.stats:
            self.figures.show(figures(stats, self.shell.status or stats.status))
            missing = parts.advice(
                "No briefing yet",
                "It is what your agent reads first.",
                self.step("brief", "write it now"),
            )
            self.page.show(parts.document(stats.briefing) if stats.briefing else missing)
        self.shell.update_bars()

    def hints(self) -> Hints:
        return [
            ("curate", "curate now"),
            ("provider", "provider"),
            ("import_from", "import"),
            ("doctor", "doctor"),
            ("brief", "write briefing"),
            ("theme", "theme"),
        ]

    def move(self, step: int) -> None:
        self.figures.move(step)

    async def do_search(self) -> None:
        await self.shell.show_tab("memory")
        await self.shell.pane.do_search()
