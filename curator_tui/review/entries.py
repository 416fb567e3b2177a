"""Keeps the stored memories in step with MEMORY.md and its topic files, whoever edits them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from itertools import count
from typing import Any

from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.pipeline.facts import describe
from curator_tui.records import Bookmark, Memory, Passage, Statement
from curator_tui.review.desk import FOLLOWED, Desk
from curator_tui.sources.files import decode
from curator_tui.text import PLACEHOLDER, REDACTED, fingerprint, normalise
from curator_tui.workspace import files, layout
from curator_tui.workspace.document import refuse_conflict, split_lines
from curator_tui.workspace.outline import SUMMARY, summary_spans
from curator_tui.workspace.patch import Patch, reread

EDIT_SIMILARITY = 70
MOST_EDITS_COMPARED = 1_000_000
RETURNED = "(a line that was forgotten)"
"""Stands for such a line when it is written into a memory file again, since its words may not be stored."""
WIPED = 3
"""Losing this many hand-written entries at once looks like an overwrite rather than an edit."""


def as_memory(statement: Statement, **fields: Any) -> Memory:
    shared = {name: getattr(statement, name) for name in Statement.__struct_fields__}
    return Memory(**(shared | fields))


def follow(desk: Desk, seen: Mapping[str, bytes | None] | None = None, ours: bool = False) -> None:
    """Take in changes to the memory files. `seen` is content already read; `ours` says that we wrote it."""
    marks = desk.store.bookmarks
    unchanged = (
        (mark := marks.get(FOLLOWED + path)) and mark.stamp == files.stamp(desk.root / path)
        for path in desk.memory_files
    )
    if not seen and all(unchanged):
        return
    with desk.store.lock:
        contents, patches, marks = _read_changed(desk, seen or {})
        if not patches:
            desk.store.adjust(bookmarks=marks)
            return
        changes = _Matching(desk, contents, patches, ours).changes()
        known = desk.store.memories
        moved = {
            id: m for id, m in changes.items() if m and id in known and _placeless(m) == _placeless(known[id])
        }
        desk.store.write(memories={id: memory for id, memory in changes.items() if id not in moved})
        desk.store.adjust(memories=moved, bookmarks=marks)


def _placeless(memory: Memory) -> Memory:
    return replace(memory, start=None, end=None)


def _read_changed(
    desk: Desk, seen: Mapping[str, bytes | None]
) -> tuple[dict[str, str], dict[str, Patch], dict[str, Bookmark]]:
    contents: dict[str, str] = {}
    patches: dict[str, Patch] = {}
    marks: dict[str, Bookmark] = {}
    queue = sorted({*desk.memory_files, *seen}, key=lambda path: (path != desk.memory_path, path))
    for path in queue:
        mark = desk.store.bookmarks.get(FOLLOWED + path)
        stamp = "unchecked" if path in seen else files.stamp(desk.root / path)
        if mark and mark.stamp == stamp and path not in seen:
            continue
        try:
            raw = seen[path] if path in seen else files.read(desk.root / path)
            contents[path] = decode(raw or b"", path)
            refuse_conflict(path, contents[path])
            if not (mark and mark.cursor == files.digest(raw)):
                before = desk.last_read.get(path)
                is_current = mark and before and mark.cursor == files.digest(before)
                patches[path] = reread(
                    path, contents[path], decode(before or b"", path) if is_current else None
                )
        except CuratorError as error:
            desk.unreadable[path] = str(error)
            continue
        desk.unreadable.pop(path, None)
        marks[FOLLOWED + path], desk.last_read[path] = Bookmark(stamp, files.digest(raw)), raw
        if path == desk.memory_path and path in patches:
            named = {topic for passage in patches[path].passages for topic in layout.pointers(passage.text)}
            queue += sorted(named - set(queue))
    desk.memory_files = frozenset(queue)
    return contents, patches, marks


class _Matching:
    """Pairs the entries now in some files with the memories that were there."""

    def __init__(self, desk: Desk, contents: dict[str, str], patches: dict[str, Patch], ours: bool) -> None:
        self.desk, self.contents, self.ours = desk, contents, ours
        self.known = desk.store.memories
        self._lines = cache(lambda path: split_lines(contents[path]))
        self._summaries = cache(lambda path: summary_spans(self._lines(path)).values())
        found = (passage for patch in patches.values() for passage in patch.passages)
        said = (p for p in found if p.kind != "heading" and normalise(p.text) not in ("", PLACEHOLDER))
        self.entries = list(map(self._outside_summaries, said))
        self.pool: dict[str, Memory] = {}
        self.result: dict[str, Memory | None] = {}
        for memory in self.known.values():
            patch = patches.get(memory.path or "") if memory.is_held else None
            if memory.status == "vanished" or (
                patch and patch.first <= (memory.start or patch.first) <= patch.last
            ):
                self.pool[memory.id] = memory
            elif patch and patch.shift and memory.start and memory.end and memory.start > patch.last:
                start, end = memory.start + patch.shift, memory.end + patch.shift
                self.result[memory.id] = replace(memory, start=start, end=end)

    def _outside_summaries(self, passage: Passage) -> Passage:
        """What was appended below a summary's closing rule stands under its heading, but is no part of it."""
        if _is_summary(passage) and not any(
            a <= passage.start <= b for a, b in self._summaries(passage.path)
        ):
            return replace(passage, headings=())
        return passage

    def changes(self) -> dict[str, Memory | None]:
        unknown = [self._unless_forgotten(passage) for passage in self._match_same(self.entries)]
        for passage in self._match_edited(self._match_same(unknown)):
            self._add(passage)
        self._settle_missing()
        return {id: memory for id, memory in self.result.items() if memory != self.known.get(id)}

    def _unless_forgotten(self, passage: Passage) -> Passage:
        if not self.desk.declined.has("forgotten", passage.text):
            return passage
        return replace(passage, text=RETURNED, quote=f"- {RETURNED}", noise="promoted")

    def _match_same(self, entries: Collection[Passage]) -> list[Passage]:
        if not entries:
            return []
        by_text = defaultdict(list)
        for memory in self.pool.values():
            by_text[normalise(memory.text)].append(memory)
        unmatched = []
        for passage in entries:
            if same := by_text.get(normalise(passage.text)):
                best = max(same, key=lambda m: (m.approved, m.is_summary == _is_summary(passage), m.is_held))
                same.remove(best)
                self._place(best, passage)
            else:
                unmatched.append(passage)
        return unmatched

    def _match_edited(self, entries: list[Passage]) -> list[Passage]:
        missing = {m.id: m.text for m in self.pool.values() if m.is_held}
        if not 0 < len(missing) * len(entries) <= MOST_EDITS_COMPARED:
            return entries
        from rapidfuzz import fuzz, process

        unmatched = []
        for passage in entries:
            if found := process.extractOne(
                passage.text, missing, scorer=fuzz.ratio, score_cutoff=EDIT_SIMILARITY
            ):
                del missing[found[2]]
                entities = describe(passage.text, passage.context).entities
                self._place(replace(self.pool[found[2]], entities=entities), passage)
            else:
                unmatched.append(passage)
        return unmatched

    def _place(self, memory: Memory, passage: Passage) -> None:
        self.pool.pop(memory.id, None)
        # The lines above can make redaction see a secret in words that were approved as they stand.
        is_masked = memory.approved and REDACTED in passage.text
        written = self._lines(passage.path)[passage.start - 1].strip()[2:] if is_masked else passage.text
        is_same = written.replace("\\", "") == memory.text.replace("\\", "")
        needs_context = not memory.approved or memory.context or passage.lead_in or passage.parents
        self.result[memory.id] = replace(
            memory,
            text=memory.text if is_same else passage.text,
            status="archived" if passage.path in layout.ARCHIVES else "active",
            path=passage.path,
            start=passage.start,
            end=passage.end,
            heading=passage.headings[-1] if passage.headings else "",
            context=passage.context if needs_context else "",
            lines=_framed(passage),
            promoted=passage.noise == "promoted" and not memory.approved,
        )

    def _add(self, passage: Passage) -> None:
        ids = (fingerprint(f"{passage.text} {n}" if n else passage.text) for n in count())
        id = next(id for id in ids if id not in self.known and id not in self.result)
        described = describe(passage.text, passage.context)
        day = next((found[1] for title in passage.headings if (found := SUMMARY.match(title))), "")
        source = "curator" if day else "owner"
        memory = as_memory(
            described, id=id, text=passage.text, approved=False, date=day, source=source, evidence=()
        )
        self._place(memory, passage)

    def _settle_missing(self) -> None:
        missing = [memory for memory in self.pool.values() if memory.is_held]
        if not missing:
            return
        held = [
            m for m in (dict(self.known) | self.result).values() if m and m.is_held and m.id not in self.pool
        ]
        twins = {normalise(m.text): m for m in held if not m.is_summary}
        lost = [m for m in missing if not (m.promoted or m.is_summary or normalise(m.text) in twins)]
        wiped = not self.ours and (len(lost) >= WIPED or len(lost) > max(1, len(self.entries) - len(lost)))
        offered = {memory.id for memory in lost if memory.approved or wiped}
        lines = {
            (path, normalise(line)): number
            for path in self.contents
            for number, line in enumerate(self._lines(path), 1)
        }
        for memory in missing:
            twin = twins.get(normalise(memory.text))
            if memory.approved and twin and not twin.approved:
                # Moved by hand to a file that was read first.
                self.result[twin.id] = None
                self.result[memory.id] = replace(memory, path=twin.path, start=twin.start, end=twin.end)
            elif (
                memory.approved
                and not twin
                and (at := lines.get((memory.path or "", normalise(memory.text))))
            ):
                # Still there, in words that the note parser passes over.
                self.result[memory.id] = replace(memory, start=at, end=at)
            elif memory.id in offered:
                self.result[memory.id] = replace(memory, status="vanished")
            else:
                self.result[memory.id] = None


def _framed(passage: Passage) -> tuple[str, ...]:
    frame = [f"{passage.lead_in}:"] if passage.lead_in else []
    frame += [f"{'  ' * depth}- {parent}" for depth, parent in enumerate(passage.parents)]
    frame += (
        [f"| {' | '.join(passage.header)} |", "|---" * len(passage.header) + "|"] if passage.header else []
    )
    return () if not frame and passage.quote == f"- {passage.text}" else (*frame, *passage.quote.split("\n"))


def _is_summary(passage: Passage) -> bool:
    return any(map(SUMMARY.match, passage.headings))
