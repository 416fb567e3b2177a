"""What accepting or rejecting a clean-up card changes."""

from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.records import Card, Cleanup, Edit, Link, Memory
from curator_tui.review import facts, placing
from curator_tui.review.documents import archive_summaries
from curator_tui.review.draft import Draft
from curator_tui.review.entries import RETURNED
from curator_tui.review.restoring import restore
from curator_tui.sources.redact import redact
from curator_tui.text import REDACTED
from curator_tui.views import Choice
from curator_tui.workspace import layout
from curator_tui.workspace.document import bare, split_lines
from curator_tui.workspace.outline import remove_entry


def accept_cleanup(draft: Draft, card: Card, cleanup: Cleanup, choice: Choice) -> None:
    if cleanup.action == "unreadable":
        draft.notice = "This only dismisses the card. The file is read again when it changes."
        return
    wanted = ("vanished",) if cleanup.action == "restore" else ("active", "archived")
    targets = [memory for id in cleanup.targets if (memory := draft.memory(id)) and memory.status in wanted]
    if len(targets) < (2 if cleanup.action == "merge" else 1):
        raise CuratorError("The entries concerned have changed since this card was made.")
    match cleanup.action:
        case "update":
            facts.update(draft, targets[0].id, facts.checked(choice.text or cleanup.replacement))
        case "credential":
            _remove_credential(draft, targets[0])
        case "merge":
            _merge(draft, targets[0], targets[1:])
        case "restore":
            restore(draft, targets)
        case "archive" if targets[0].is_summary:
            archive_summaries(draft)
        case "archive":
            for memory in targets:
                remove(draft, memory)
                placing.add(
                    draft,
                    memory,
                    Choice(path=layout.ARCHIVED_ENTRIES, heading=memory.heading),
                )
        case "remove":
            for memory in targets:
                remove(draft, memory)
                if memory.text == RETURNED:
                    draft.masked = [
                        Edit(memory.path or "", memory.start or 0, (RETURNED,), (), memory.heading)
                    ]
        case "forget":
            draft.notice = "Forgetting takes the text out of every file of ours, and cannot be undone."
            draft.masked = [Edit(m.path or "", m.start or 0, (m.text,), (), m.heading) for m in targets]


def reject_cleanup(draft: Draft, cleanup: Cleanup) -> None:
    for memory in filter(None, map(draft.memory, cleanup.targets)):
        if cleanup.action == "restore" and memory.status == "vanished":
            draft.records.memories[memory.id] = None
        elif cleanup.action == "remove" and memory.promoted and memory.text != RETURNED:
            # Keeping what dreaming promoted is the review that it lacked.
            draft.put(replace(memory, promoted=False, approved=True))


def remove(draft: Draft, memory: Memory, secret_ok: bool = False) -> None:
    remove_entry(*draft.locate(memory, secret_ok), memory.heading)
    draft.records.memories[memory.id] = None


def _merge(draft: Draft, kept: Memory, repeats: list[Memory]) -> None:
    for repeat in repeats:
        remove(draft, repeat)
        for link in draft.desk.store.links.values():
            other = link.other_end(repeat.id)
            if other and other != kept.id:
                draft.put(Link(kept.id, other, link.kind, link.strength))
    if evidence := tuple(piece for repeat in repeats for piece in repeat.evidence):
        draft.put(replace(kept, evidence=kept.evidence + evidence))
    draft.reported.append(kept.id)


def _remove_credential(draft: Draft, memory: Memory) -> None:
    """Only the secret itself is cut; the rest of the line stays, and no mark takes its place."""
    document, start, count = draft.locate(memory, secret_ok=True)
    masked = bare(split_lines(redact("".join(document.lines)))[start - 1 : start - 1 + count])
    cleaned = [line.replace(f"`{REDACTED}`", "").replace(REDACTED, "").rstrip() for line in masked]
    document.replace(start, count, cleaned, memory.heading)
    draft.masked = [
        *(draft.masked or ()),
        Edit(document.path, start, tuple(masked), tuple(cleaned), memory.heading),
    ]
    draft.notice = (
        "No copy of the credential is kept, so this cannot be undone. Change it where it is used, too."
    )
