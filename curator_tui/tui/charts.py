"""Charts made of characters."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from rich.cells import cell_len

from curator_tui.tui.lines import Line, Span
from curator_tui.views import Gauge

BLOCKS = "▁▂▃▄▅▆▇█"


def meter(share: float, size: int, role: str) -> list[Span]:
    full = min(math.ceil(share * size - 0.25), size)
    return [Span("▰" * full, role), Span("▱" * (size - full), "faint")]


def gauge_meter(gauge: Gauge, size: int) -> list[Span]:
    share = gauge.used / max(gauge.limit, 1)
    role = "error" if share >= 1 else "warning" if share >= 0.85 else "success"
    return [*meter(share, size, role), Span(f" {share:.0%}", role if share >= 0.85 else "muted")]


def daily(counts: dict[str, int], end: str, days: int) -> list[int]:
    """A count for each of the days up to `end`."""
    last = date.fromisoformat(end)
    return [counts.get((last - timedelta(back)).isoformat(), 0) for back in reversed(range(days))]


def sparkline(values: Sequence[int], role: str, each: int = 1) -> list[Span]:
    top = max([*values, 2])
    return [
        Span(BLOCKS[math.ceil(value / top * 7)] * each, role) if value else Span("▁" * each, "faint")
        for value in values
    ]


def bar_chart(counts: dict[str, int], role: str, size: int = 16) -> Iterator[Line]:
    top, indent = max([*counts.values(), 1]), max(map(cell_len, counts), default=0)
    for label, count in counts.items():
        bar = Span("■" * math.ceil(count / top * size), role)
        yield Line([Span(f"{label:<{indent}}  ", "muted"), bar, Span(f" {count:,}")], wrap=False)
