"""What accepting a summary, a pattern or a skill writes, and installing and archiving skills."""

import re
from collections.abc import Collection
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.pipeline.daily import render_report
from curator_tui.records import Card, FileChange, Skill
from curator_tui.review import placing
from curator_tui.review.draft import Draft
from curator_tui.sources.skills import check_skill
from curator_tui.text import printable
from curator_tui.views import Choice
from curator_tui.workspace import files, layout
from curator_tui.workspace.document import Document, bare, split_lines
from curator_tui.workspace.outline import RULE, insert_block, sections, summary_spans

SUMMARIES_KEPT = 3


def accept_summary(draft: Draft, card: Card, choice: Choice) -> None:
    # Deeper headings only, so that the whole summary stays one section.
    body = re.sub(r"(?m)^#{1,2} ", "### ", printable(card.text).strip()).replace("<!--", "\\<!--")
    title = f"{card.date} — Summary"
    block = [f"## {title}", "", *(line for line in bare(split_lines(body)) if line.strip() != RULE), "", RULE]
    main = draft.document(draft.desk.memory_path)
    if span := summary_spans(main.lines).get(card.date):
        _cut(main, span, title)
    archive_summaries(draft, incoming=card.date)
    if placing.index_pointers(main) or not placing.has_room(draft, [f"{line}\n" for line in block]):
        draft.notice = f"{main.path} has no room for summaries, so this goes in the archive."
    elif sum(day > card.date for day in summary_spans(main.lines)) < SUMMARIES_KEPT:
        if not main.lines:
            main.append(["# Memory"])
        later = [start - 1 for day, (start, _) in summary_spans(main.lines).items() if day > card.date]
        insert_block(main, min(later, default=sections(main.lines)[-1].end), block, title)
        return
    _archive(draft, block)


def archive_summaries(draft: Draft, incoming: str = "") -> None:
    main = draft.document(draft.desk.memory_path)
    days = sorted({*summary_spans(main.lines), incoming} - {""})
    for day in days[:-SUMMARIES_KEPT]:
        if span := summary_spans(main.lines).get(day):
            _archive(draft, _cut(main, span, f"{day} — Summary"))


def _cut(document: Document, span: tuple[int, int], title: str) -> list[str]:
    start, end = span
    block = bare(document.lines[start - 1 : end])
    document.replace(start, end - start + 1, [], title)
    while not block[-1].strip():
        block.pop()
    return block


def _archive(draft: Draft, block: list[str]) -> None:
    archive = draft.document(layout.ARCHIVED_SUMMARIES)
    if not archive.lines:
        archive.append(["# Earlier summaries"])
    insert_block(archive, len(archive.lines), block, block[0].lstrip("# "))


def report_path(day: str) -> str:
    return f"{paths.REPORTS}/{day}.md"


def accept_pattern(draft: Draft, card: Card, choice: Choice) -> None:
    """A pattern belongs to the report of the day on which it is accepted."""
    day = draft.today
    card = replace(card, created=day)
    draft.put(card)
    earlier = [other for other in _reported(draft, day) if other.id != card.id]
    report = draft.document(report_path(day))
    if not report.lines or _is_as_rendered(report, day, earlier):
        report.become(render_report(day, [*earlier, card]))
    else:
        # Someone else wrote or edited this report, so it is only added to.
        report.append(bare(split_lines(render_report(day, [card])))[1:])


def withdraw_patterns(draft: Draft, change: FileChange, ids: Collection[str]) -> bool:
    """For an undo: write the report again without these cards. False if it is to be reverted instead."""
    day = Path(change.path).stem
    if change.path != report_path(day):
        return False
    report, cards = draft.document(change.path), _reported(draft, day)
    if files.digest(report.raw) == change.after or not _is_as_rendered(report, day, cards):
        return False
    if left := [card for card in cards if card.id not in ids]:
        report.become(render_report(day, left))
    else:
        report.delete()
    return True


def _reported(draft: Draft, day: str) -> list[Card]:
    cards = (dict(draft.desk.store.cards) | draft.records.cards).values()
    return [c for c in cards if c and c.pattern and c.status == "accepted" and c.created == day]


def _is_as_rendered(report: Document, day: str, cards: list[Card]) -> bool:
    return sorted(bare(report.lines)) == sorted(bare(split_lines(render_report(day, cards))))


def accept_skill(draft: Draft, card: Card, choice: Choice) -> None:
    if card.skill:
        if not card.skill.updates:
            check_skill(card.skill.name, card.skill.body)
        draft.document(f"{paths.SKILL_DRAFTS}/{card.skill.name}.md").become(card.skill.body)


def install_skill(draft: Draft, skill: Skill, shared: bool, overwrite: bool) -> None:
    name = Path(skill.path).stem
    approved = (card.skill for card in draft.desk.store.cards.values() if card.status == "accepted")
    updates = next((s.updates for s in approved if s and s.name == name and s.updates), "")
    if not updates:
        check_skill(name, skill.body)
    path = (
        str(Path.home() / ".agents/skills" / name / "SKILL.md")
        if shared
        else updates or f"skills/{name}/SKILL.md"
    )
    target = draft.document(path)
    if target.raw is not None and not overwrite:
        raise CuratorError(f"{path} exists already. Overwrite it to install the draft.")
    target.become(skill.body)


def archive_skill(draft: Draft, skill: Skill) -> None:
    """Under another name no host loads it, and its scripts and assets stay where they are."""
    names = (f"{skill.path}.archived{n or ''}" for n in count())
    free = next(name for name in names if not (draft.desk.root / name).exists())
    draft.moves.append(FileChange(skill.path, (), "", "", moved_to=free))
