"""Proposed skills, approved drafts, and the inventory."""

from asyncio import wrap_future
from collections.abc import Iterable, Iterator
from functools import partial

from curator_tui.api import Curator
from curator_tui.errors import CuratorError
from curator_tui.records import Card, Skill
from curator_tui.tui import parts
from curator_tui.tui.dialogs import Answer, Reader
from curator_tui.tui.lines import BLANK, Line, Span, highlighted, say
from curator_tui.tui.panes.base import Hints
from curator_tui.tui.panes.review import ReviewPane
from curator_tui.views import Decision


def _describe(skill: Skill) -> Iterator[Line]:
    yield from (say(skill.name, "bold"), say(skill.description, "muted"))
    used = f"Last used {parts.day(skill.last_used)}." if skill.last_used else "No use on record."
    if skill.draft:
        yield say("No agent loads this draft until you install it.", "secondary")
    else:
        yield parts.callout(f"Unused for a month. {used}", "warning") if skill.unused else say(used, "muted")
    yield from parts.section("File", parts.place(skill.path))
    yield from parts.document(skill.body)


class SkillsPane(ReviewPane[Skill]):
    ABOUT = (
        "Methods worth reusing. Approving writes a draft that no agent loads; installing is a second step."
    )

    def load(self) -> None:
        def job(api: Curator) -> list[Card | Skill]:
            return [*api.inbox(True, ("skill",)), *sorted(api.skills(), key=lambda skill: not skill.draft)]

        self.shell.then(self.shell.backend.in_order(job, "skills"), self.arrived)

    def key(self, item: Card | Skill) -> str:
        return item.id if isinstance(item, Card) else item.path

    def row(self, item: Card | Skill) -> Line:
        if isinstance(item, Card):
            state = Span(" update" if item.skill and item.skill.updates else " proposed", "accent")
            return self.card_row(item)._replace(right=[state])
        mark, state = Span("● ", "success"), Span(" installed", "muted")
        if item.draft:
            mark, state = Span("◐ ", "secondary"), Span(" draft", "secondary")
        elif item.unused:
            mark, state = Span("○ ", "warning"), Span(" unused", "warning")
        return Line(highlighted(item.name, self.phrase.split()), [mark], [state])

    def heading(self) -> str:
        return "Skills"

    def detail(self, item: Card | Skill) -> tuple[str, Iterable[Line]]:
        if isinstance(item, Card):
            revised = item.skill and item.skill.updates
            bodies = (
                each.body for each in self.items or () if isinstance(each, Skill) and each.path == revised
            )
            return self.card_detail(item, next(bodies, ""))
        return "Approved draft" if item.draft else "Installed skill", _describe(item)

    def location(self, item: Card | Skill) -> tuple[str, int] | None:
        return (item.path, 1) if isinstance(item, Skill) else super().location(item)

    def empty(self) -> Iterable[Line]:
        return parts.advice(
            "No skills yet",
            "When the notes show one method used again and again, a draft appears here for approval.",
            self.step("curate", "curate now"),
        )

    def hints(self) -> Hints:
        item, hints = self.rows.current, []
        if isinstance(item, Card):
            hints = [("accept", "approve"), ("reject", "reject"), ("edit", "edit")]
        elif item:
            hints = (
                [("install", "install"), ("share", "install shared")]
                if item.draft
                else [("archive", "archive")]
            )
        return [*hints, ("undo", "undo"), ("open", "open"), ("search", "filter")]

    async def do_install(self, shared: bool = False) -> None:
        draft = self.rows.current
        if not (isinstance(draft, Skill) and draft.draft):
            return self.shell.explain("Only an approved draft can be installed.")

        def overwrite() -> None:
            self.shell.decide(lambda api: api.install_skill(draft.name, shared, overwrite=True), "Installed")

        try:
            decision = await wrap_future(
                self.shell.backend.decide(lambda api: api.install_skill(draft.name, shared))
            )
        except CuratorError as refusal:
            # Only the service knows where a draft goes, so its refusal is what raises the question.
            if "overwrite" not in str(refusal).lower():
                raise
            lines = [say(str(refusal)), BLANK, say("Undo brings the old one back.", "muted")]
            return await self.shell.push_screen(
                Reader(f"Overwrite {draft.name}?", lines, Answer("y", "overwrite", overwrite))
            )
        return self.shell.succeed("Installed", decision.text)

    async def do_share(self) -> None:
        await self.do_install(shared=True)

    def do_archive(self) -> None:
        def archive(path: str, api: Curator) -> Decision:
            return api.archive_skill(path)

        installed = [item for item in self.targets() if isinstance(item, Skill) and not item.draft]
        for skill in installed:
            self.shell.decide(partial(archive, skill.path), "Archived")
        if not installed:
            self.shell.explain("Only an installed skill can be archived.")
