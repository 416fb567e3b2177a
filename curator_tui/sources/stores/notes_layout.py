"""git-notes-memory's layout: for each branch three JSON notes on the root commit.

`mem` maps ids to entries, and `ent` and `idx` index them. An entry has `d` data, `e` entities, `t` type,
`g` tags, `i` importance, `b` branch, `c` created, `u` updated, `a` recall count and `ev` later notes.
"""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from curator_tui.errors import CuratorError
from curator_tui.sources.stores.records import clean, field, listed
from curator_tui.sources.stores.repository import ask, git, identity

Entries = dict[str, Any]
IMPORTANCE = {"c": 5, "h": 4, "n": 3, "l": 2}
TRUNKS = ("main", "master")
"""A branch that has no notes starts from those of the first of these that has."""


class Note(NamedTuple):
    branch: str
    """As spelled in the ref."""
    commit: str

    def ref(self, part: str = "mem") -> str:
        return f"refs/notes/{part}-{self.branch}"


def ref_spelling(branch: str) -> str:
    return branch.replace("/", "-")


def entry_id(data: Any) -> str:
    return hashlib.md5(json.dumps(data, sort_keys=True).encode(), usedforsecurity=False).hexdigest()[:8]


def entry_text(entry: Any) -> str:
    """The entry as one redacted line, with its later notes."""
    if not isinstance(entry, dict):
        return ""
    later = [field(note, "n") for note in listed(entry.get("ev"))]
    return clean("; ".join(filter(None, [_phrase(entry.get("d")), *later])))


def _phrase(data: Any, depth: int = 0) -> str:
    if data is None or depth > 20:
        return ""
    if isinstance(data, list):
        return ", ".join(filter(None, (_phrase(item, depth + 1) for item in data)))
    if not isinstance(data, dict):
        return data if isinstance(data, str) else json.dumps(data)
    return "; ".join(
        said if key in ("text", "content", "summary") else f"{key}: {said}"
        for key, value in data.items()
        if not key.startswith("_") and (said := _phrase(value, depth + 1))
    )


def find_notes(root: Path) -> list[Note]:
    """Every branch's note, the trunk's first."""
    refs = git(root, "for-each-ref", "--format=%(refname)", "refs/notes/mem-*").split()
    notes = [
        Note(ref.removeprefix("refs/notes/mem-"), commit)
        for ref in refs
        for commit in git(root, "notes", "--ref", ref, "list").split()[1::2]
    ]
    return sorted(notes, key=lambda note: note.branch not in TRUNKS)


def read_entries(root: Path, note: Note) -> Entries:
    entries = _parsed(git(root, "notes", "--ref", note.ref(), "show", note.commit))
    if entries is None:
        raise CuratorError(f"The git note {note.ref()} is damaged: it is not a JSON object")
    return entries


def write_entries(root: Path, note: Note, entries: Entries) -> None:
    """The indexes are made afresh, so nothing of a removed entry stays in them."""
    before = _parsed(ask(root, "notes", "--ref", note.ref("idx"), "show", note.commit)) or {}
    sound = {id: entry for id, entry in entries.items() if isinstance(entry, dict)}
    author = identity(root)
    # Entries go last: after a crash they still differ, and all three are written again.
    for part, content in (("ent", _entities(sound)), ("idx", _index(sound, before)), ("mem", entries)):
        command = ("notes", "--ref", note.ref(part), "add", "--force", "--file=-", note.commit)
        git(root, *command, stdin=json.dumps(content, separators=(",", ":")), env=author)


def _parsed(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _names(entry: dict[str, Any]) -> list[str]:
    return [name for name in listed(entry.get("e")) if isinstance(name, str)]


def _entities(entries: Entries) -> dict[str, Any]:
    mentions: dict[str, list[str]] = {}
    for id, entry in entries.items():
        for name in _names(entry):
            mentions.setdefault(name, []).append(id)
    return {"e": {name: {"m": ids, "n": len(ids)} for name, ids in mentions.items()}}


def _index(entries: Entries, before: dict[str, Any]) -> dict[str, Any]:
    known = before["m"] if isinstance(before.get("m"), dict) else {}
    topics: dict[str, list[str]] = {}
    summaries = {}
    for id, entry in sorted(entries.items(), key=lambda item: field(item[1], "c"), reverse=True):
        names, kind = _names(entry), field(entry, "t") or "info"
        topics.setdefault(names[0] if names else kind, []).append(id)
        summaries[id] = {
            "s": field(known.get(id), "s") or _phrase(entry.get("d"))[:50],
            "e": names[:3],
            "t": kind,
            "i": field(entry, "i") or "n",
            "u": field(entry, "u")[:10],
        }
    return before | {
        "t": {topic: {"n": len(ids), "r": ids[:5]} for topic, ids in topics.items()},
        "m": summaries,
        "c": [id for id, summary in summaries.items() if summary["i"] == "c"][:5],
        "s": before.get("s", {}),
    }
