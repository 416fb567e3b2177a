"""Charts made of characters."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from rich.cells import cell_len

from curator_tui.tui.lines import Line, Span
from curator_tui.tui.parts import day
from curator_tui.views import Gauge, Progress

BLOCKS = "▁▂▃▄▅▆▇█"
CHART_WIDTH = 44


def meter(share: float, size: int, role: str) -> list[Span]:
    full = min(math.ceil(share * size - 0.25), size)
    return [Span("▰" * full, role), Span("▱" * (size - full), "faint")]


def gauge_meter(gauge: Gauge, size: int) -> list[Span]:
    share = gauge.used / max(gauge.limit, 1)
    role = "error" if share >= 1 else "warning" if share >= 0.85 else "success"
    return [*meter(share, size, role), Span(f" {share:.0%}", role if share >= 0.85 else "muted")]


def progress(work: Progress, size: int) -> list[Span]:
    if not work.total:
        return [Span(f"{work.label}…", "secondary")]
    share = work.done / work.total
    return [*meter(share, size, "secondary"), Span(f" {share:.0%} {work.label}", "secondary")]


def daily(counts: dict[str, int], end: str, days: int) -> list[int]:
    """A count for each of the days up to `end`."""
    last = date.fromisoformat(end)
    return [counts.get((last - timedelta(back)).isoformat(), 0) for back in reversed(range(days))]


def sparkline(values: Sequence[int], role: str) -> list[Span]:
    top = max([*values, 2])
    # Never a full block, which would run into the row above.
    return [Span(BLOCKS[math.ceil(value / top * 6)], role if value else "faint") for value in values]


def timeline(counts: dict[str, int], end: str, days: int, role: str) -> Iterator[Line]:
    """A column two rows high for each day, over the first and the last date."""
    values, gap = daily(counts, end, days), " " * (2 * days <= CHART_WIDTH)
    eighths = [math.ceil(value / max([*values, 2]) * 16) for value in values]
    yield Line([Span(f" {BLOCKS}"[max(height - 8, 0)] + gap, role) for height in eighths], wrap=False)
    feet = (
        Span(BLOCKS[min(height, 8) - 1] + gap, role) if height else Span("·" + gap, "faint")
        for height in eighths
    )
    yield Line(list(feet), wrap=False)
    first, last = day((date.fromisoformat(end) - timedelta(days - 1)).isoformat(), year=False), day(end)
    width = days + len(gap) * (days - 1)
    yield Line([Span(first + last.rjust(width - len(first)), "muted")], wrap=False)


def bar_chart(counts: dict[str, int], role: str, size: int = 16) -> Iterator[Line]:
    top, indent = max([*counts.values(), 1]), max(map(cell_len, counts), default=0)
    for label, count in counts.items():
        bar = Span("■" * math.ceil(count / top * size), role)
        yield Line([Span(f"{label:<{indent}}  ", "muted"), bar, Span(f" {count:,}")], wrap=False)
