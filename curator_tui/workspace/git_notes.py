"""Approved memories as git notes, where git-notes-memory reads them."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from curator_tui.errors import CuratorError
from curator_tui.records import Memory
from curator_tui.sources.stores import notes_layout as layout
from curator_tui.sources.stores.records import field
from curator_tui.sources.stores.repository import ask, locate
from curator_tui.text import fingerprint
from curator_tui.workspace.git import current_branch

MARK = "curator"
"""In an entry that we wrote, the key of its text's fingerprint."""
_TYPES = {"fact": "info", "lesson": "learning", "commitment": "task", "event": "progress"}
_LETTERS = {importance: letter for letter, importance in layout.IMPORTANCE.items()}


def mirror(root: Path, memories: Sequence[Memory]) -> None:
    """Make our entries in every branch's note these memories. Other tools' entries stay."""
    if not locate(root):
        raise CuratorError(f"git.notes is on, but {root} is not in a git repository")
    active = [memory for memory in memories if memory.status == "active"]
    notes = {note: layout.read_entries(root, note) for note in layout.find_notes(root)}
    inherited = next((entries for note, entries in notes.items() if note.branch in layout.TRUNKS), {})
    here = current_branch(root) or "main"
    new = {
        layout.Note(name, commit): inherited
        for branch in sorted({memory.branch or here for memory in active})
        if (name := layout.ref_spelling(branch)) not in {note.branch for note in notes}
        and (commit := _root_commit(root, branch, here))
    }
    for note, before in (notes | new).items():
        wanted = [memory for memory in active if layout.ref_spelling(memory.branch) in ("", note.branch)]
        after = _mirrored(before, wanted, note.branch)
        if after != before or note in new:
            layout.write_entries(root, note, after)


def erase(root: Path, texts: Sequence[str]) -> None:
    """Remove the entries with these texts from every branch's note, whoever wrote them."""
    gone = {fingerprint(text) for text in texts}
    for note in layout.find_notes(root) if gone and locate(root) else ():
        try:
            before = layout.read_entries(root, note)
        except CuratorError:
            continue  # Forgetting goes on; `commits_with` reports a text that a damaged note holds.
        after = {id: entry for id, entry in before.items() if not gone & _fingerprints(entry)}
        if after != before:
            layout.write_entries(root, note, after)


def _fingerprints(entry: Any) -> set[str]:
    """Of the entry as an import reads it, and of each string in its data."""
    if not isinstance(entry, dict):
        return set()
    data = entry.get("d")
    parts = data.values() if isinstance(data, dict) else data if isinstance(data, list) else [data]
    texts = [part for part in parts if isinstance(part, str)]
    if not _is_ours(entry) or entry.get("ev"):
        texts += [layout.entry_text(entry), layout.entry_text({"d": data})]
    return set(map(fingerprint, texts))


def _is_ours(entry: Any) -> bool:
    """An entry of ours that another tool has since reworded is theirs."""
    return field(entry, MARK) == fingerprint(field(entry, "d"))


def _mirrored(before: layout.Entries, memories: Sequence[Memory], branch: str) -> layout.Entries:
    after = {id: entry for id, entry in before.items() if not _is_ours(entry)}
    theirs = {fingerprint(layout.entry_text(entry)) for entry in after.values()}
    for memory in memories:
        id, mark = layout.entry_id(memory.text), fingerprint(memory.text)
        if id in after or mark in theirs:
            continue
        earlier = before.get(id, {})
        made = field(earlier, "c") or f"{memory.date or date.today()}T00:00:00"
        names = (memory.subject, *(entity.name for entity in memory.entities))
        after[id] = {"b": memory.branch or branch, "c": made, "u": made, "a": 0} | earlier
        after[id] |= {
            "d": memory.text,
            "e": list(dict.fromkeys(name.lower() for name in names if name)),
            "t": _TYPES.get(memory.category, memory.category),
            "g": list(memory.tags),
            "i": _LETTERS.get(memory.importance, "l"),
            MARK: mark,
        }
    return after


def _root_commit(root: Path, branch: str, here: str) -> str:
    """Empty for a branch that no longer exists."""
    tip = "HEAD" if branch == here else f"refs/heads/{branch}"
    commit = ask(root, "rev-list", "--max-parents=0", "--first-parent", tip, "--")
    if not commit and branch == here:
        raise CuratorError("git notes attach to a commit, and this repository has none yet")
    return commit
