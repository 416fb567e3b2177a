"""git-notes-memory: the notes of every branch in a repository."""

from collections.abc import Iterator
from pathlib import Path

from curator_tui.errors import CuratorError
from curator_tui.sources.stores import notes_layout as layout
from curator_tui.sources.stores.records import Record, field, tags
from curator_tui.sources.stores.repository import git, require


def read(source: Path) -> Iterator[Record]:
    root, _ = require(source)
    notes = layout.find_notes(root)
    if not notes:
        raise CuratorError(
            f"{root} has no refs/notes/mem-* notes; a clone gets them by"
            " git fetch origin 'refs/notes/*:refs/notes/*'"
        )
    heads = git(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    branches = {layout.ref_spelling(head): head for head in heads}
    has_trunk = notes[0].branch in layout.TRUNKS
    shared: set[tuple[str, str]] = set()
    for note in notes:
        try:
            entries = layout.read_entries(root, note)
        except CuratorError:
            yield Record(path=root, name=note.ref(), problem="not a JSON object")
            continue
        # What a deleted branch knew would never be recalled if it stayed scoped.
        scope = branches.get(note.branch, "") if has_trunk and note.branch not in layout.TRUNKS else ""
        for id, entry in entries.items():
            text = layout.entry_text(entry)
            if (id, text) in shared:
                continue
            if not scope:
                shared.add((id, text))
            yield Record(
                path=root,
                name=f"{note.ref()} {id}",
                text=text,
                category=field(entry, "t"),
                importance=layout.IMPORTANCE.get(field(entry, "i").lower()[:1], 3),
                tags=tags(entry.get("g")) if text else (),
                stamp=field(entry, "c") or field(entry, "u"),
                branch=scope,
            )
