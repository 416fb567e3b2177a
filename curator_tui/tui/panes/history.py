"""Every verdict, with the change that it made."""

from collections.abc import Iterable, Iterator

from curator_tui.tui import parts
from curator_tui.tui.lines import Line, Span, highlighted, say
from curator_tui.tui.panes.base import Hints, Pane
from curator_tui.views import Decision

PAGE = 200
ROLES = {"accept": "success", "reject": "error", "forget": "error", "later": "muted"}


def _describe(decision: Decision) -> Iterator[Line]:
    yield say(decision.text, "bold")
    yield say(f"{parts.day(decision.time)} {decision.time[11:16]}", "muted")
    if decision.automatic:
        yield say("Made without review, by your auto-accept setting.", "accent")
    if decision.undone:
        yield parts.callout("This was undone.", "warning")
    elif decision.permanent:
        yield parts.callout("This cannot be undone.", "warning")
    yield from parts.diff(decision.edits)


class HistoryPane(Pane[Decision]):
    ABOUT = "Every verdict and the change that it made. Any but forgetting can be undone from here."
    limit = PAGE

    def load(self) -> None:
        limit = self.limit
        self.shell.then(self.shell.backend.in_order(lambda api: api.history(limit), "history"), self.show)

    def redraw(self) -> None:
        super().redraw()
        # Older verdicts are fetched as the cursor, or a filter, comes near the end of those at hand.
        if len(self.items or ()) == self.limit and len(self.rows.items) - self.rows.cursor < PAGE // 2:
            self.limit *= 4
            self.load()

    def key(self, item: Decision) -> str:
        return item.id

    def row(self, item: Decision) -> Line:
        today = self.shell.status and self.shell.status.today
        when = item.time[11:16] if item.time[:10] == today else parts.day(item.time, year=False)
        gutter = [
            Span(f"{when:>6} ", "muted"),
            Span(f"{item.action:<9} ", ROLES.get(item.action, "secondary")),
        ]
        right = [Span(" auto" * item.automatic, "accent"), Span(" undone" * item.undone, "muted")]
        return Line(highlighted(item.text, self.phrase.split(), "muted strike" * item.undone), gutter, right)

    def haystack(self, item: Decision) -> str:
        return (
            f"{item.time} {item.action} {item.text}{' automatic' * item.automatic}{' undone' * item.undone}"
        )

    def heading(self) -> str:
        return "Verdicts, newest first"

    def detail(self, item: Decision) -> tuple[str, Iterable[Line]]:
        return item.action.capitalize(), _describe(item)

    def location(self, item: Decision) -> tuple[str, int] | None:
        return (item.edits[0].path, max(item.edits[0].line, 1)) if item.edits else None

    def empty(self) -> Iterable[Line]:
        return parts.advice(
            "No verdicts yet",
            "Whatever you accept, reject or edit is listed here, and can be undone from here.",
            self.step("inbox", "review the inbox"),
        )

    def hints(self) -> Hints:
        item = self.rows.current
        reversible = bool(item and not item.undone and not item.permanent)
        return [*[("undo", "undo this")] * reversible, ("open", "open"), ("search", "filter")]

    def do_undo(self) -> None:
        item = self.rows.current
        if item and (item.undone or item.permanent):
            self.shell.explain("That was undone already." if item.undone else "That cannot be undone.")
        elif item:
            self.shell.do_undo(item.id)
