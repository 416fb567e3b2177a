"""Applies a draft, all or nothing, and keeps what it takes to reverse it."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from contextvars import ContextVar

import msgspec
from msgspec.structs import replace

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.records import Bookmark, Edit, FileChange, Memory, Records, Verdict
from curator_tui.review.desk import FOLLOWED, Desk, find
from curator_tui.review.documents import withdraw_patterns
from curator_tui.review.draft import Draft, shifted
from curator_tui.review.entries import follow
from curator_tui.text import normalise, shorten
from curator_tui.views import Decision
from curator_tui.workspace import files, layout
from curator_tui.workspace.document import Document, bare, is_scaffold

request_token: ContextVar[str] = ContextVar("request_token", default="")
INTENT = "intent"
MOST_EDITS_TRACKED = 12


def new_verdict(desk: Desk, action: str, text: str, cards: Sequence[str] = ()) -> Verdict:
    """Ids sort by time."""
    now = desk.settings.now().isoformat(timespec="seconds")
    return Verdict(f"{time.time_ns() // 1000:x}", now, action, shorten(text, 300), tuple(cards))


def given(desk: Desk) -> Verdict | None:
    """The verdict that the current request has already made, if a service died before it could answer."""
    token = request_token.get()
    return next(
        (verdict for verdict in desk.store.verdicts.values() if token and verdict.token == token), None
    )


def commit(desk: Desk, verdict: Verdict, plan: Callable[[Draft], None]) -> Decision:
    def entry(draft: Draft, changes: list[FileChange]) -> Verdict:
        draft.check()
        done = replace(verdict, memories=tuple(draft.reported))
        if draft.masked is not None:
            return replace(done, permanent=True)
        store, after = desk.store, draft.records
        before = Records(
            {id: store.cards.get(id) for id in after.cards},
            {id: store.memories.get(id) for id in after.memories},
            {id: store.links.get(id) for id in after.links},
        )
        return replace(done, files=tuple(changes), before=before, after=after)

    return _run(desk, plan, entry)


def undo(desk: Desk, id: str) -> Decision:
    with desk.store.lock:
        verdicts = desk.store.verdicts
        id = id or max((v.id for v in verdicts.values() if not v.undone), default="")
        if not id:
            raise CuratorError("There is nothing to undo.")
        verdict = find(verdicts, id, "verdict")
        if verdict.undone:
            raise CuratorError("That verdict has been undone already.")
        if verdict.permanent:
            raise CuratorError(
                "Forgetting and removing a credential cannot be undone. History lists the rest."
            )
        return _run(desk, lambda draft: _plan_undo(draft, verdict), lambda *_: replace(verdict, undone=True))


def _plan_undo(draft: Draft, verdict: Verdict) -> None:
    store = draft.desk.store
    for id, memory in verdict.after.memories.items():
        now = store.memories.get(id)
        if memory and now and (now.text != memory.text or now.status not in (memory.status, "vanished")):
            raise CuratorError(
                f"“{shorten(memory.text, 60)}” has been changed since. Undo that change first."
            )
    for id, card in verdict.after.cards.items():
        if card and store.cards.get(id, card).status not in (card.status, "retired"):
            raise CuratorError("That card has been decided since. Undo the later verdict first.")
    for change in reversed(verdict.files):
        if change.moved_to:
            draft.moves.append(replace(change, path=change.moved_to, moved_to=change.path))
        elif not withdraw_patterns(draft, change, verdict.cards):
            missing_ok = bool(verdict.after.memories) or change.path == paths.DECLINED
            changes = (change for other in store.verdicts.values() for change in other.files)
            draft.document(change.path).revert(change, missing_ok, _headings(changes, change.path))
    draft.records = verdict.before


def _headings(changes: Iterable[FileChange], path: str) -> set[str]:
    edits = (edit for change in changes if change.path == path for edit in change.edits if is_scaffold(edit))
    return {line.rstrip() for edit in edits for line in edit.added if line.strip()}


def _run(
    desk: Desk, plan: Callable[[Draft], None], entry: Callable[[Draft, list[FileChange]], Verdict]
) -> Decision:
    def attempt() -> Decision:
        draft = Draft(desk)
        plan(draft)
        documents = draft.edited()
        changes = [*(document.change() for document in documents), *draft.moves]
        verdict = replace(entry(draft, changes), token=request_token.get())
        _apply(draft, documents, changes, verdict)
        return as_decision(verdict)

    with desk.store.lock:
        return files.replanning(attempt)


def _apply(draft: Draft, documents: list[Document], changes: list[FileChange], verdict: Verdict) -> None:
    """The intent goes to the database first, so that a crash before the last write is rolled back."""
    desk, records = draft.desk, draft.records
    if changes and not verdict.permanent:
        desk.store.write(ledger={INTENT: msgspec.json.encode(changes).decode()})
    written: list[FileChange] = []
    try:
        for document, change in zip(documents, changes, strict=False):
            write(desk, document)
            written.append(change)
        for move in draft.moves:
            _move(desk, move.path, move.moved_to)
            written.append(move)
        desk.store.write(
            cards=records.cards,
            memories=records.memories,
            links=records.links,
            verdicts={verdict.id: verdict},
            ledger={INTENT: None},
        )
    except CuratorError:
        with suppress(CuratorError):
            _roll_back(desk, written)
        raise
    desk.declined.refresh()
    track(desk, documents, records)


def write(desk: Desk, document: Document) -> None:
    file = desk.root / document.path
    desk.shared.replace(file, document.raw, document.data())
    if not file.exists() and file.name == "SKILL.md":
        with suppress(OSError):
            file.parent.rmdir()


def edit(desk: Desk, path: str, plan: Callable[[Document], None]) -> None:
    """Change one file, with no journal entry."""

    def attempt() -> None:
        document = Document.read(desk.root, path)
        plan(document)
        if any(change.added or change.removed for change in document.edits):
            write(desk, document)

    files.replanning(attempt)


def _move(desk: Desk, source: str, target: str) -> None:
    if (desk.root / target).exists():
        raise CuratorError(f"{target} exists already.")
    with files.explained(desk.root / source, "moved"):
        os.rename(desk.root / source, desk.root / target)


def recover(desk: Desk) -> None:
    """Take back the file edits of a verdict that a crash cut short. It was never acknowledged."""
    if intent := desk.store.ledger.get(INTENT):
        _roll_back(desk, msgspec.json.decode(intent, type=list[FileChange]))


def _roll_back(desk: Desk, changes: Sequence[FileChange]) -> None:
    for change in reversed(changes):
        # A file that has moved on too far to revert is followed like any hand edit.
        with suppress(CuratorError):
            if change.moved_to:
                _move(desk, change.moved_to, change.path)
                continue
            files.temporary(desk.root / change.path).unlink(missing_ok=True)
            document = Document.read(desk.root, change.path)
            if _was_applied(document, change):
                document.revert(change, True, _headings([change], change.path))
                write(desk, document)
    desk.store.write(ledger={INTENT: None})
    desk.declined.refresh()


def _was_applied(document: Document, change: FileChange) -> bool:
    if (now := files.digest(document.raw)) in (change.before, change.after):
        return now == change.after
    lines = set(bare(document.lines))
    added = {line for edit in change.edits for line in bare(edit.added) if line.strip()}
    removed = {line for edit in change.edits for line in bare(edit.removed) if line.strip()}
    return added <= lines and (bool(added) or not removed <= lines)


def track(desk: Desk, documents: Iterable[Document], records: Records) -> None:
    """Bring line numbers up to date from our own edits, which spares parsing the file again."""
    changed = [memory for memory in records.memories.values() if memory and memory.is_held]
    unsure: dict[str, bytes | None] = {}
    for document in documents:
        key = FOLLOWED + document.path
        placed = [memory for memory in changed if memory.path == document.path]
        if document.path not in (*desk.memory_files, *layout.ARCHIVES) and not placed:
            continue
        mark = desk.store.bookmarks.get(key)
        current = mark and mark.cursor == files.digest(document.raw)
        moved = _moved(desk, document, placed) if current else None
        if moved is None:
            unsure[document.path] = document.data()
            desk.last_read.pop(document.path, None)
        else:
            # No stamp: the next look compares digests, and so sees what others have added meanwhile.
            data = desk.last_read[document.path] = document.data()
            desk.store.adjust(memories=moved, bookmarks={key: Bookmark("unchecked", files.digest(data))})
    if unsure:
        follow(desk, unsure, ours=True)


def _moved(desk: Desk, document: Document, placed: list[Memory]) -> dict[str, Memory] | None:
    """The file's memories whose lines changed; None if the edits are more than whole entries."""
    edits = document.edits
    if len(edits) > MOST_EDITS_TRACKED:
        return None
    by_text = {normalise(memory.text): memory for memory in placed}
    moved = {}
    for index, edit in enumerate(edits):
        for number, line in enumerate(edit.added, edit.line):
            if memory := by_text.pop(normalise(line), None):
                at = shifted(number, edits[index + 1 :])
                moved[memory.id] = replace(memory, start=at, end=at)
            elif line.strip() and not line.startswith("#"):
                return None
    if by_text:
        return None
    first = min(edit.line for edit in edits)
    for memory in desk.store.memories.values():
        if (
            memory.path == document.path
            and memory.start
            and memory.start >= first
            and memory.is_held
            and memory.id not in moved
        ):
            at = memory.start
            for edit in edits:
                if at >= edit.line + len(edit.removed):
                    at += len(edit.added) - len(edit.removed)
                elif at >= edit.line:
                    return None
            if at != memory.start:
                moved[memory.id] = replace(memory, start=at, end=(memory.end or 0) + at - memory.start)
    return moved


def shown(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """Edits as people see them: without line endings, and without our bookkeeping."""
    return tuple(
        replace(edit, removed=tuple(bare(edit.removed)), added=tuple(bare(edit.added)))
        for edit in edits
        if edit.path != paths.DECLINED
    )


def as_decision(verdict: Verdict) -> Decision:
    return Decision(
        verdict.id,
        verdict.time,
        verdict.action,
        verdict.text,
        verdict.cards,
        verdict.memories,
        shown(edit for change in verdict.files for edit in change.edits),
        verdict.automatic,
        verdict.undone,
        verdict.permanent,
    )
