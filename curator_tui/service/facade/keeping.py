"""Status, curation, derived files, imports and the doctor."""

import os
import time
from collections import Counter
from pathlib import Path

from curator_tui.api import ImportKind
from curator_tui.errors import CuratorError
from curator_tui.records import Run
from curator_tui.service import curation, doctor, importing, stats
from curator_tui.service.facade.base import Base
from curator_tui.service.tray import Tray
from curator_tui.views import Finding, Imported, ImportOptions, Progress, Stats, Status

LONGEST_WAIT = 300.0
_SHOWN_FIRST = ("import", "staging", "models", "index", "warming", "notes")


class Keeping(Base):
    def status(self) -> Status:
        core, settings, memories = self._core, self._desk.settings, self._store.memories
        revision, (backlog, batch) = core.revision, core.queue()
        held = core.memo(
            "held", memories, lambda: sum(m.is_held and not m.is_summary for m in memories.values())
        )
        return Status(
            str(core.root),
            os.getpid(),
            revision,
            settings.today(),
            len(batch),
            core.memo("pending", backlog, lambda: dict(Counter(card.kind for card in backlog))),
            held,
            core.gauge(),
            self._parts.lookout.watcher.watching,
            self._work(),
            tuple(filter(None, (*core.notices.values(), core.index.notice))),
            settings.provider.name,
            self._parts.provider.used(),
            self._parts.provider.cap(),
        )

    def _work(self) -> Progress | None:
        work = self._core.work
        starting = None if self._parts.looked.is_set() else Progress("Reading the workspace")
        return next((work[job] for job in _SHOWN_FIRST if job in work), next(iter(work.values()), starting))

    def wait(self, revision: int, timeout: float = 30.0) -> Status:
        with self._core.news:
            if self._core.revision == revision:
                self._core.news.wait(min(timeout, LONGEST_WAIT))
        return self.status()

    def settle(self, timeout: float = 3.0) -> Status:
        core, worker, deadline = self._core, self._parts.worker, time.monotonic() + timeout
        self._follow()
        if core.turn.acquire(timeout=max(timeout, 0)):
            try:
                self._parts.lookout.rescan_if_quick()
                worker.drain("reading memory", "watching")
                worker.caught_up.clear()
                core.wake.set()
            finally:
                core.turn.release()
            if worker.caught_up.wait(deadline - time.monotonic()):
                worker.drain("tidying")
        return self.status()

    def stats(self) -> Stats:
        self._parts.wait_for_first_look()
        return stats.stats(self._parts, self.status())

    def curate(self, date: str = "", dry_run: bool = False) -> Run:
        return curation.curate(self._parts, self._core.day(date), dry_run)

    def brief(self) -> str:
        self._parts.wait_for_first_look()
        self._follow()
        return self._parts.derived.brief()

    def sync(self, embeddings: bool = False) -> list[str]:
        parts = self._parts
        parts.wait_for_first_look()
        parts.follow()
        if embeddings:
            parts.encoder.wait()
            if not self._core.local.encoder and self._desk.settings.search.embeddings == "local":
                raise CuratorError(
                    "There are no vectors without the local models. `curator doctor` says why."
                )
            parts.worker.drain("indexing", "embedding")
        written = parts.derived.refresh(embeddings)
        parts.repository.sync(share=False)
        return written

    def import_from(self, kind: ImportKind, path: str, options: ImportOptions | None = None) -> Imported:
        parts, options = self._parts, options or ImportOptions()
        if not os.path.isabs(path):
            raise CuratorError("The path to import must be absolute.")
        parts.worker.drain(*curation.READING)
        tray = Tray(self._core, dry=True) if options.dry_run else parts.tray
        imported = importing.run(self._core, tray, kind, Path(path), options)
        if not options.dry_run:
            parts.lookout.rescan_soon()
            parts.worker.drain("watching", "indexing", "indexing imports")
        return imported

    def doctor(self, mend: bool = False) -> list[Finding]:
        self._parts.wait_for_first_look()
        self._follow()
        return doctor.examine(self._parts, mend)
