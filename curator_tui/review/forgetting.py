"""Takes text out of the store and out of every file that we write. Each step can safely run twice."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.pipeline.facts import describe
from curator_tui.records import Card, Evidence, Memory, Passage, Records, Statement, Verdict
from curator_tui.review import journal, tidying
from curator_tui.review.desk import Desk
from curator_tui.review.draft import Draft
from curator_tui.review.entries import RETURNED
from curator_tui.review.needles import Needles
from curator_tui.text import normalise
from curator_tui.workspace import after_action, files
from curator_tui.workspace.declined import as_title, in_context, is_distinctive
from curator_tui.workspace.document import Document, split_lines
from curator_tui.workspace.outline import remove_entry

BACKUPS = "backups"
_TITLE = re.compile(r"#{1,6} |[^\s|-].*[:：]\**\s*$")
ERASED = "(forgotten)"


class Erasure(Struct):
    """Kept on disk until the work is done, so that the next start finishes it after a crash."""

    ids: list[str]
    texts: list[str]
    evidence: list[Evidence]
    sources: bool
    verdict: Verdict
    query: str = ""
    excerpts: list[str] = []
    """Parts of the texts that patterns were named after."""

    def topic(self) -> Needles:
        """The query alone, for headings and names."""
        return Needles([], self.query)

    def needles(self) -> Needles:
        quoted = (line for piece in self.evidence for line in piece.quote.split("\n"))
        return Needles([*self.texts, *self.excerpts, *filter(is_distinctive, quoted)], self.query)


def erasure_of(desk: Desk, targets: Sequence[Statement], sources: bool, query: str) -> Erasure:
    """The targets, with their earlier wordings and the entries and cards that say exactly the same."""
    store = desk.store
    said = {normalise(in_context(getattr(target, "context", ""), target.text)) for target in targets}
    twins = [
        record
        for record in (*store.memories.values(), *store.cards.values())
        if normalise(in_context(getattr(record, "context", ""), record.text)) in said
    ]
    ids = dict.fromkeys(record.id for record in (*targets, *twins))
    versions: list[Statement] = [*targets, *twins, *(store.cards[id] for id in ids if id in store.cards)]
    for verdict in store.verdicts.values():
        for records in (verdict.before.cards, verdict.before.memories):
            versions += [record for id, record in records.items() if record and id in ids]
    cited = (v for v in versions if not isinstance(v, Card) or v.kind in ("fact", "contradiction"))
    texts = list(dict.fromkeys(version.text for version in versions))
    evidence = list(dict.fromkeys(piece for version in cited for piece in version.evidence))
    everything = normalise(" ".join((*texts, *(piece.quote for piece in evidence))))
    names = (card.pattern.name for card in store.cards.values() if card.pattern)
    excerpts = [name for name in names if is_distinctive(name) and normalise(name) in everything]
    verdict = journal.new_verdict(desk, "forget", "1 entry" if len(ids) == 1 else f"{len(ids)} entries")
    verdict = replace(verdict, permanent=True, token=journal.request_token.get())
    return Erasure(list(ids), texts, evidence, sources, verdict, query, excerpts)


def source_passages(erasure: Erasure, needles: Needles, passages: Sequence[Passage]) -> list[Passage]:
    """Those of one file's passages that hold the text, or that were its evidence."""
    cited = [piece for piece in erasure.evidence if passages and piece.path == passages[0].path]

    def is_cited(passage: Passage) -> bool:
        return any(
            normalise(passage.text) in normalise(piece.quote)
            and (piece.start <= passage.start <= piece.end or piece.heading in passage.headings[-1:])
            for piece in cited
        )

    topic = erasure.topic()
    return [
        p
        for p in passages
        if needles.found_in(f"{p.text}\n{p.quote}") or topic.found_in(p.context) or is_cited(p)
    ]


def check(desk: Desk, erasure: Erasure) -> None:
    """Raise now, while nothing has changed, if an entry's file cannot be edited."""
    with desk.store.lock:
        _remove_entries(Draft(desk), erasure, erasure.needles())


def decline(desk: Desk, erasure: Erasure, found: Collection[Passage]) -> None:
    keys = [*erasure.texts, *(in_context(passage.context, passage.text) for passage in found)]
    keys += [piece.quote for piece in erasure.evidence if is_distinctive(piece.quote)]
    # What held the text may be written again: by a repeated import, a hook, or under the same heading.
    needles, topic = erasure.needles(), erasure.topic()
    notes = (files.read(desk.root / paths.AFTER_ACTION) or b"").decode(errors="replace")
    lines = (line for text in (notes, *(passage.text for passage in found)) for line in text.split("\n"))
    keys += [line for line in lines if is_distinctive(line) and needles.found_in(line)]
    keys += [as_title(title) for passage in found for title in passage.headings if topic.found_in(title)]
    new = [key for key in keys if not desk.declined.has("forgotten", key)]
    journal.edit(
        desk, paths.DECLINED, lambda document: document.append(desk.declined.lines_for("forgotten", new))
    )
    desk.declined.refresh()


def readmit(desk: Desk, text: str) -> None:
    """The owner has typed in again what they once had forgotten."""
    is_its_line = partial(desk.declined.is_line_for, "forgotten", text)
    journal.edit(desk, paths.DECLINED, lambda document: _drop_lines(document, is_its_line))
    desk.declined.refresh()


def _remove_entries(draft: Draft, erasure: Erasure, needles: Needles) -> None:
    ids = set(erasure.ids)
    for memory in draft.desk.store.memories.values():
        is_back = memory.text == RETURNED and needles.found_in(_as_written(draft, memory))
        if memory.id in ids or is_back or (memory.is_summary and needles.found_in(memory.text)):
            if memory.is_held:
                tidying.remove(draft, memory, secret_ok=True)
            draft.records.memories[memory.id] = None
    for document in list(draft.documents.values()) if erasure.query else ():
        _drop_titles(document, erasure.topic())


def _as_written(draft: Draft, memory: Memory) -> str:
    document, start, count = draft.locate(memory)
    return "".join(document.lines[start - 1 : start - 1 + count])


def _drop_titles(document: Document, topic: Needles) -> None:
    """Headings and lead-ins that name the topic. What stood under them has gone with it."""
    _drop_lines(document, lambda line: bool(_TITLE.match(line)) and topic.found_in(line))


def erase_memory(desk: Desk, erasure: Erasure, needles: Needles) -> None:
    """The memory files and the database."""
    store = desk.store

    def remove_entries() -> Draft:
        draft = Draft(desk)
        _remove_entries(draft, erasure, needles)
        for document in draft.edited():
            journal.write(desk, document)
        return draft

    with store.lock:
        draft = files.replanning(remove_entries)
        ids = {*erasure.ids, *draft.records.memories}
        kept = (memory for memory in store.memories.values() if memory.id not in ids)
        memories = {m.id: clean for m in kept if (clean := _clean_memory(m, needles)) is not m}
        cards = {c.id: left for c in store.cards.values() if (left := _clean_card(c, ids, needles)) is not c}
        verdicts = {
            v.id: rest for v in store.verdicts.values() if (rest := _clean_verdict(v, ids, needles)) is not v
        }
        store.erase(
            memories=memories | dict.fromkeys(ids),
            cards=cards,
            links={id: None for id, link in store.links.items() if {link.source, link.target} & ids},
            verdicts=verdicts | {erasure.verdict.id: erasure.verdict},
            calls={id: None for id, call in store.calls.items() if needles.blank(call) is not call},
            ledger={key: None for key in store.ledger if key.startswith("reply:")},
        )
        journal.track(desk, draft.edited(), Records())


def _clean_memory(memory: Memory, needles: Needles) -> Memory:
    """Another entry's own words are the owner's, and stay; what we keep beside them does not."""
    blanked = needles.blank(memory)
    if blanked is memory:
        return memory
    evidence = tuple(piece for piece in memory.evidence if not needles.found_in(piece.quote))
    if blanked.context != memory.context:
        blanked = replace(blanked, subject="", entities=describe(memory.text).entities, tags=())
    return replace(blanked, text=memory.text, evidence=evidence)


def cards_that_go(desk: Desk, erasure: Erasure, needles: Needles) -> list[Card]:
    ids, waiting = set(erasure.ids), (card for card in desk.store.cards.values() if card.status == "pending")
    return [c for c in waiting if c.kind in ("fact", "contradiction") and not _clean_card(c, ids, needles)]


def _clean_card(card: Card, ids: set[str], needles: Needles) -> Card | None:
    refers = card.old and card.old.id in ids
    concerns = card.cleanup and card.cleanup.action != "import" and ids.intersection(card.cleanup.targets)
    if card.id in ids or concerns or (card.kind == "link" and any(link.id in ids for link in card.links)):
        return None
    blanked = needles.blank(card)
    if blanked is card and not refers:
        return card
    evidence = tuple(piece for piece in card.evidence if not needles.found_in(piece.quote))
    if card.status == "pending" and (blanked.text != card.text or (card.evidence and not evidence)):
        return None
    blanked = replace(
        blanked, evidence=evidence, links=tuple(link for link in blanked.links if link.id not in ids)
    )
    if card.old and (refers or needles.found_in(card.old.text)):
        return replace(blanked, kind="fact", old=None, reason="")
    return blanked


def _clean_verdict(verdict: Verdict, ids: set[str], needles: Needles) -> Verdict:
    """A verdict on several cards at once stays reversible for those that are not forgotten."""
    touched = ids.intersection((*verdict.after.cards, *verdict.after.memories))
    if not touched and needles.blank(verdict) is verdict:
        return verdict
    others = [id for id in verdict.cards if id not in ids]
    if touched and not (others and len(verdict.cards) > 1):
        time, action, undone = verdict.time, verdict.action, verdict.undone
        return Verdict(verdict.id, time, action, ERASED, undone=undone, permanent=True)

    def records(of: Records) -> Records:
        return Records(
            {id: card and _clean_card(card, ids, needles) for id, card in of.cards.items() if id not in ids},
            {id: memory and needles.blank(memory) for id, memory in of.memories.items() if id not in ids},
            of.links,
        )

    def lines(some: Sequence[str]) -> tuple[str, ...]:
        return tuple(line for line in some if not needles.found_in(line))

    changes = tuple(
        replace(
            change,
            edits=tuple(replace(e, removed=lines(e.removed), added=lines(e.added)) for e in change.edits),
        )
        for change in verdict.files
    )
    cleaned = replace(verdict, files=changes, before=records(verdict.before), after=records(verdict.after))
    return needles.blank(replace(cleaned, text=ERASED if needles.found_in(verdict.text) else verdict.text))


def erase_documents(desk: Desk, needles: Needles) -> list[str]:
    """Reports, drafts, notes of ours, backups, tool output and the log. Returns what could not be edited."""
    failures = []
    for path in written_documents(desk):
        try:
            journal.edit(desk, path, partial(_erase_lines, needles=needles))
        except CuratorError as error:
            failures.append(str(error))
    for file in (*(desk.state / BACKUPS).glob("*"), *(desk.root / paths.TOOL_OUTPUT).rglob("*")):
        if ".duckdb" in file.name:
            file.unlink()
        elif file.is_file():
            text = file.read_bytes().decode(errors="replace")
            if file.suffix == ".jsonl":
                clean = "".join(line for line in split_lines(text) if needles.blank_json(line) == line)
            else:
                clean = needles.without_lines(needles.blank_json(text))
            if clean != text:
                files.overwrite(file, clean.encode())
    for log in desk.state.glob("service.log*"):
        log.write_bytes(b"")
    return failures


def _erase_lines(document: Document, needles: Needles) -> None:
    if any(line.startswith(("name:", "description:")) and needles.found_in(line) for line in document.lines):
        # A skill is nothing without them.
        document.delete()
    elif document.path != paths.AFTER_ACTION:
        _drop_lines(document, needles.found_in)
    elif any(map(needles.found_in, document.lines)):
        document.become(after_action.without_lines("".join(document.lines), needles.found_in))


def written_documents(desk: Desk) -> Iterator[str]:
    yield paths.AFTER_ACTION
    for folder in (paths.REPORTS, paths.SKILL_DRAFTS):
        yield from (f"{folder}/{file.name}" for file in (desk.root / folder).glob("*.md"))
    installs = (v for v in desk.store.verdicts.values() if v.action == "install" and not v.undone)
    installed = {change.path for verdict in installs for change in verdict.files}
    yield from (name for path in installed for name in (path, f"{path}.archived"))


def erase_sources(desk: Desk, path: str, needles: Needles, find: Callable[[Document], list[Passage]]) -> None:
    def plan(document: Document) -> None:
        doomed: set[int] = set()
        passages = find(document)
        parents = {passage.start for passage in passages if passage.kind == "item"}
        for passage in passages:
            span = range(passage.start, passage.end + 1)
            holding = [number for number in span if needles.found_in(document.lines[number - 1])]
            doomed.update(holding if holding and passage.kind in ("turn", "code") else span)
        for number in sorted(doomed, reverse=True):
            remove_entry(document, number, 1, "") if number in parents else document.replace(number, 1, [])
        _drop_titles(document, Needles([], needles.query))

    journal.edit(desk, path, plan)


def _drop_lines(document: Document, doomed: Callable[[str], bool]) -> None:
    for number in range(len(document.lines), 0, -1):
        if doomed(document.lines[number - 1]):
            document.replace(number, 1, [])


def intent_file(desk: Desk) -> Path:
    return desk.state / "forgetting.json"
