"""The one search behind every interface, and the list of memories, under the same filters."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

from msgspec.structs import replace

from curator_tui.api import Depth
from curator_tui.errors import CuratorError
from curator_tui.records import Memory
from curator_tui.service.core import Core
from curator_tui.service.library import NOTE_ID, text_of_note
from curator_tui.service.parts import Parts
from curator_tui.text import fingerprint, fold
from curator_tui.views import Filters, Hit
from curator_tui.workspace import git
from curator_tui.workspace.declined import is_distinctive

MOST_HITS = 1000
SPARE = 3
"""Extra hits, to take the place of notes that turn out to be a shown memory's source."""
SAVED_NOTE_SECONDS = 0.05


def search(
    parts: Parts, query: str, top_k: int, depth: Depth, filters: Filters, injectable_only: bool = False
) -> list[Hit]:
    core, settings = parts.core, parts.core.desk.settings
    if not 1 <= top_k <= MOST_HITS:
        raise CuratorError(f"The number of results is from 1 to {MOST_HITS:,}.")
    filters = _with_days(core, filters)
    if depth == "keywords":
        parts.typed_at = time.monotonic()
    _catch_up(parts, notes=not injectable_only)
    memories, links = core.store.memories, core.links()
    cites, outdated = core.memo("sources", memories, lambda: _sources(memories))

    def allowed(id: str) -> bool:
        ended = outdated.get(text_of_note(id)) if id.startswith(NOTE_ID) else None
        return not ended or "" < filters.as_of < ended

    hits = core.index.search(
        query,
        top_k=top_k + (SPARE if cites and not injectable_only else 0),
        depth=depth,
        filters=filters,
        today=settings.today(),
        branch=git.current_branch(core.root),
        injectable_only=injectable_only,
        linked=lambda id: (other for other, link in links.get(id, ()) if link.kind == "related"),
        allowed=allowed,
    )
    told = {line for hit in hits if hit.origin == "memory" for line in cites.get(hit.id, ())}
    hidden = list(parts.forgetting.under_way)
    shown = (
        _placed(hit, memories.get(hit.id))
        for hit in hits
        if not (hit.origin == "note" and text_of_note(hit.id) in told)
        and not any(needles.found_in(hit.text) for needles in hidden)
    )
    return list(shown)[:top_k]


def _catch_up(parts: Parts, notes: bool) -> None:
    """What was just accepted or saved is found, without waiting behind background work."""
    core = parts.core
    if notes:
        parts.wait_for_first_look()
        if parts.lookout.watcher.due_in() is not None and core.turn.acquire(timeout=SAVED_NOTE_SECONDS):
            try:
                parts.worker.drain("watching", "indexing")
            finally:
                core.turn.release()
    with suppress(CuratorError):
        parts.library.index_records()


def _sources(memories: Mapping[str, Memory]) -> tuple[dict[str, set[str]], dict[str, str]]:
    """Fingerprints of the note lines that each memory came from, and when each was superseded."""
    cites = {
        id: {fingerprint(line) for piece in memory.evidence for line in _lines(piece.quote, memory.is_held)}
        for id, memory in memories.items()
        if memory.evidence
    }
    current = {line for id, lines in cites.items() if memories[id].is_held for line in lines}
    ended = ((lines - current, memories[id].valid_to) for id, lines in cites.items() if memories[id].valid_to)
    return cites, {line: day for lines, day in ended for line in lines}


def _lines(quote: str, short_too: bool) -> Iterable[str]:
    return (line for line in {quote, *quote.split("\n")} if short_too or is_distinctive(line))


def _placed(hit: Hit, memory: Memory | None) -> Hit:
    """Lines of the memory files move with every verdict, so the index does not hold them."""
    return replace(hit, path=memory.path, start=memory.start, end=memory.end) if memory else hit


def _with_days(core: Core, filters: Filters) -> Filters:
    if filters.importance > 5:
        raise CuratorError("Importance is a number from 1 to 5.")
    return replace(
        filters, **{name: core.day(getattr(filters, name)) for name in ("since", "until", "as_of")}
    )


def listed(core: Core, filters: Filters) -> list[Memory]:
    """Newest first, then as they stand in their files."""
    filters, memories = _with_days(core, filters), core.store.memories

    def in_order() -> list[Memory]:
        statements = (memory for memory in memories.values() if not memory.is_summary)
        placed = sorted(statements, key=lambda memory: (memory.path or "", memory.start or 0))
        return sorted(placed, key=lambda memory: memory.date, reverse=True)

    everything = core.memo("listed", memories, in_order)
    if filters == Filters():
        return [memory for memory in everything if memory.is_held]
    return [memory for memory in everything if _passes(memory, filters)]


def _passes(memory: Memory, filters: Filters) -> bool:
    if filters.as_of:
        held = memory.date <= filters.as_of and (memory.is_held or memory.valid_to > filters.as_of)
    else:
        held = memory.is_held
    return (
        held
        and filters.origin in (None, "memory")
        and filters.category in (None, memory.category)
        and memory.importance >= filters.importance
        and (not filters.tag or fold(filters.tag).lstrip("#") in map(fold, memory.tags))
        and (not filters.entity or fold(filters.entity) in fold(memory.text))
        and memory.date >= filters.since
        and (not filters.until or "" < memory.date <= filters.until)
    )
