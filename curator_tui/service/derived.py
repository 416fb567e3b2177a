"""The files that are made from memory: extracted.jsonl, the graph, its summary and the briefing."""

import threading
from collections.abc import Collection

import msgspec

from curator_tui import paths
from curator_tui.records import Link, Memory
from curator_tui.review.forgetting import BACKUPS
from curator_tui.review.needles import Needles
from curator_tui.service import importing
from curator_tui.service.core import Core, Debounce
from curator_tui.service.library import Library
from curator_tui.service.tray import Tray
from curator_tui.sources.redact import redact
from curator_tui.text import fingerprint
from curator_tui.workspace import briefing, files, graph_files, layout

QUIET_SECONDS = 1.0
WRITTEN = "written:"
"""Starts the ledger key of the digests that a file had, or was about to have, when we last wrote it.
The graph's is that of the extracted.jsonl from which it was made."""
GRAPH_FILES = (paths.EXTRACTED, paths.GRAPH, paths.GRAPH_SUMMARY)


class Derived:
    def __init__(self, core: Core, library: Library, tray: Tray) -> None:
        self._core, self._library, self._tray = core, library, tray
        self._lock = threading.RLock()
        self._debounce = Debounce(core, QUIET_SECONDS)
        self._seen = ""
        self._foreign: list[str] = []
        self._unstaged = False
        self._graph_of: object = None

    def take_in(self) -> None:
        """Approved memories come back from extracted.jsonl after a pull, or once `.curator/` is deleted."""
        file = self._core.root / paths.EXTRACTED
        if files.stamp(file) == self._seen:
            return
        with self._lock:
            stamp, data = files.stamp(file), files.read(file)
            is_ours = self._wrote(paths.EXTRACTED, data)
            if not (is_ours and self._seen):
                self._foreign = graph_files.foreign_lines(data or b"")
            if data and not is_ours:
                found = graph_files.parse_extracted(data)
                self._adopt(found.memories, found.links)
                self._foreign, self._unstaged = found.foreign, bool(found.foreign)
                if found.foreign:
                    self._back_up(paths.EXTRACTED, data)
            self._seen = stamp

    def _adopt(self, memories: Collection[Memory], links: Collection[Link]) -> None:
        desk, store = self._core.desk, self._core.store

        def is_news(memory: Memory) -> bool:
            if memory.path and memory.path != desk.memory_path and not layout.may_hold_memories(memory.path):
                return False
            known = store.memories.get(memory.id)
            if not known:
                return not desk.declined.has("forgotten", memory.text)
            return known.status != "superseded" and (
                memory.status == "superseded" or memory.approved > known.approved
            )

        with store.lock:
            news = {memory.id: memory for memory in memories if is_news(memory)}
            store.write(memories=news, links={link.id: link for link in links if link.id not in store.links})
            if news:
                desk.memory_files |= {memory.path for memory in news.values() if memory.path}
                desk.distrust_positions()

    def _key(self) -> tuple[object, ...]:
        store, stamps = self._core.store, self._library.files
        sources = self._core.memo("briefing's sources", stamps.keys(), lambda: briefing.sources(stamps))
        read = [stamps.get(path) for found in sources.values() for path in found]
        return (
            store.memories,
            store.links,
            store.cards,
            read,
            self._core.desk.settings.today(),
        )

    def step(self, hurry: bool) -> bool:
        if self._unstaged:
            self._unstaged = False
            importing.stage_store(
                self._core, self._tray, "memory-pipeline", self._core.root / paths.EXTRACTED
            )
        if self._debounce.is_due(self._key(), hurry):
            self.write()
        return False

    def write(self, vectors: bool = False, erased: Needles | None = None) -> list[str]:
        """Bring the files up to date, and name those that exist. After forgetting, none is passed over."""
        with self._lock:
            key = self._key()
            if vectors or erased or self._debounce.is_due(key, hurry=True):
                files.replanning(lambda: self._write_graph(vectors, erased))
                if self._wants_briefing() or (erased and (self._core.root / paths.BRIEFING).exists()):
                    self.brief()
                self._debounce.done(key)
        return [path for path in (*GRAPH_FILES, paths.BRIEFING) if (self._core.root / path).exists()]

    def refresh(self, vectors: bool) -> list[str]:
        """As `write`, and what was deleted is made again."""
        if not all((self._core.root / path).exists() for path in (*GRAPH_FILES, paths.BRIEFING)):
            self._graph_of = None
            self._debounce.done(None)
        return self.write(vectors)

    def _write_graph(self, vectors: bool, erased: Needles | None) -> None:
        core, store = self._core, self._core.store
        old = files.read(core.root / paths.EXTRACTED)
        self.take_in()
        memories, all_links = store.memories, store.links
        if (memories, all_links) == self._graph_of and not (vectors or erased):
            return
        links = [link for link in all_links.values() if link.source in memories and link.target in memories]
        kept = graph_files.worth_keeping(memories.values(), links)
        # Another tool's files stay as they are until there is something of ours to put in them.
        if not (kept or vectors or WRITTEN + paths.EXTRACTED in core.ledger or (erased and old)):
            return
        if erased:
            self._foreign = [line for line in self._foreign if erased.blank_json(line) == line]
        data = graph_files.render_extracted(kept, links, list(filter(self._is_unaccepted, self._foreign)))
        self._replace(paths.EXTRACTED, old, data)
        is_whole = all((core.root / path).exists() for path in GRAPH_FILES)
        if vectors or erased or not is_whole or not self._wrote(paths.GRAPH, data):
            now = core.desk.settings.now().isoformat(timespec="seconds")
            embedded = core.index.vectors_for(memory.id for memory in kept) if vectors else {}
            self._overwrite(paths.GRAPH, graph_files.render_graph(kept, links, now, embedded))
            self._overwrite(paths.GRAPH_SUMMARY, graph_files.render_summary(kept, links, now))
            core.ledger[WRITTEN + paths.GRAPH] = files.digest(data)
        self._graph_of = memories, all_links

    def _is_unaccepted(self, line: str) -> bool:
        try:
            text = str(msgspec.json.decode(line, type=dict).get("content", ""))
        except msgspec.DecodeError:
            text = line
        card = self._core.store.cards.get(fingerprint(text))
        return not (card and card.status == "accepted")

    def _wants_briefing(self) -> bool:
        core = self._core
        if WRITTEN + paths.BRIEFING in core.ledger or any(m.approved for m in core.store.memories.values()):
            return True
        return bool(core.store.memories or core.store.cards) and not (core.root / paths.BRIEFING).exists()

    def brief(self) -> str:
        core, library = self._core, self._library
        with self._lock:
            sources = briefing.sources(library.files).items()
            passages = {
                title: [p for path in found for p in library.passages(path)] for title, found in sources
            }
            memories = [m for m in core.store.memories.values() if m.is_injectable and not m.branch]
            text = briefing.render(passages, memories, len(core.queue()[0]), core.desk.settings.today())
            files.replanning(lambda: self._write_briefing(text.encode()))
            return text

    def _write_briefing(self, data: bytes) -> None:
        old = files.read(self._core.root / paths.BRIEFING)
        if old and not self._wrote(paths.BRIEFING, old):
            self._back_up(paths.BRIEFING, old)
        self._replace(paths.BRIEFING, old, data)

    def _wrote(self, path: str, data: bytes | None) -> bool:
        return files.digest(data) in self._core.ledger.get(WRITTEN + path, "").split()

    def _replace(self, path: str, old: bytes | None, data: bytes) -> None:
        if data != old:
            self._core.ledger[WRITTEN + path] = f"{files.digest(old)} {files.digest(data)}"
            self._core.desk.shared.replace(self._core.root / path, old, data)

    def _overwrite(self, path: str, data: bytes) -> None:
        old = files.read(self._core.root / path)
        if old and graph_files.SIGNATURE.encode() not in old:
            self._back_up(path, old)
        files.overwrite(self._core.root / path, data)

    def _back_up(self, path: str, data: bytes) -> None:
        name = f"{files.digest(data)[:8]}-{path.rpartition('/')[2]}"
        files.overwrite(
            self._core.desk.state / BACKUPS / name, redact(data.decode(errors="replace")).encode()
        )
