"""The row of tabs at the top, and the rows of state and keys at the bottom."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from curator_tui.tui import parts
from curator_tui.tui.charts import gauge_meter, progress
from curator_tui.tui.keys import TABS
from curator_tui.tui.lines import Line, Span, cells

if TYPE_CHECKING:
    from curator_tui.tui.shell import Shell

NARROW = 70
# From this width on, there is room for the name and the key of the palette.
WIDE = 100
# From this one, the workspace stands beside the tabs rather than in the footer.
ROOMY = 116


def _workspace(shell: "Shell", room: int) -> str:
    path = parts.place(str(shell.backend.workspace))
    if len(path) <= room:
        return path
    tail = path[1 - room :]
    return "…" + tail[max(tail.find("/"), 0) :]


def tabs(shell: "Shell", width: int) -> Line:
    counts = {"inbox": shell.inbox.total()}
    if status := shell.status:
        counts |= {"patterns": status.pending.get("pattern", 0), "skills": status.pending.get("skill", 0)}
        counts["memory"] = status.memories
    spans: list[Span] = []
    for tab in TABS:
        number = f"{counts[tab]:,} " if counts.get(tab) else ""
        labels = (f" {shell.keymap.first(tab)} ", f"{tab.title()} ", number)
        if width < NARROW and tab != shell.tab:
            labels = labels[0], "", ""
        roles = ("tab",) * 3 if tab == shell.tab else ("muted", "", "muted" if tab == "memory" else "primary")
        spans += [Span(label, role, tab) for label, role in zip(labels, roles, strict=True)]
    name = [Span(" curator ", "bold primary")]
    if width >= ROOMY:
        return Line([*name, Span(f" {_workspace(shell, width - cells(spans) - 13)}", "muted")], right=spans)
    return Line(name, right=spans) if width >= WIDE else Line(spans, wrap=False)


def _activity(shell: "Shell") -> list[Span]:
    if shell.message:
        return shell.message
    if shell.outage:
        return [Span(shell.outage, "error")]
    if work := shell.status and shell.status.work:
        return progress(work, 8)
    if shell.busy:
        return [Span(f"{shell.busy[-1]}…", "secondary")]
    return (
        [Span(f"! {notice}", "warning", "status") for notice in shell.status.notices[:1]]
        if shell.status
        else []
    )


def state(shell: "Shell", width: int) -> Line:
    right = [Span(f"  {_workspace(shell, 20)}", "muted")] if width < ROOMY else []
    if shell.lost or not shell.status:
        right.append(Span("  ○ reconnecting", "error") if shell.lost else Span("  ○ starting", "muted"))
    elif shell.status.watching:
        right += [Span("  ● ", "success"), Span("watching", "muted", "status")]
    else:
        right += [Span("  ◐ ", "warning"), Span("rescanning", "muted", "status")]
    if shell.status:
        right.append(Span("  MEMORY.md " if width >= ROOMY else "  ", "muted"))
        right += [span._replace(action="status") for span in gauge_meter(shell.status.gauge, 5)]
    return Line(_activity(shell), [Span(" ")], [*right, Span(" ")])


def hint_spans(hints: Iterable[tuple[str, str, str]], room: int) -> list[Span]:
    """Each hint is a key, its label and the action of a click. Those that do not fit are left out."""
    spans: list[Span] = []
    for key, label, action in hints:
        pair = [Span(f" {key} ", "bold primary", action), Span(f"{label} ", "muted", action)]
        if key and cells([*spans, *pair]) <= room:
            spans += pair
    return spans


def keys(shell: "Shell", width: int) -> Line:
    if shell.typing:
        return Line(hint_spans([("↑↓", "move", ""), ("enter", "done", ""), ("esc", "clear", "back")], width))
    always = [("palette", "commands"), ("help", "help"), ("quit", "quit")]
    if width < ROOMY:
        always = always[:2] if width >= WIDE else always[1:2]
    right = hint_spans(((shell.keymap.first(id), label, id) for id, label in always), width)
    hints = ((shell.keymap.first(id), label, id) for id, label in shell.pane.hints())
    return Line(hint_spans(hints, width - cells(right)), right=right)
