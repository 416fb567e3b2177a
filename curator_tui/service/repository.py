"""Keeps the workspace's git repository in step with approved changes, where the settings ask for it."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from curator_tui import paths
from curator_tui.records import Card, Memory
from curator_tui.review.entries import follow
from curator_tui.service.core import Core, Debounce
from curator_tui.service.derived import GRAPH_FILES, Derived
from curator_tui.service.forgetting import Forgetting
from curator_tui.text import normalise
from curator_tui.workspace import files, git, git_notes, graph_files

QUIET_SECONDS = 5.0
PATIENCE_SECONDS = 3.0
RETRY_SECONDS = 60.0
SHARE_SECONDS = 15 * 60
OURS = (*GRAPH_FILES, paths.DECLINED, paths.REPORTS, paths.SKILL_DRAFTS)
TOPICS = ("git", "git notes")


class Repository:
    def __init__(self, core: Core, derived: Derived, forgetting: Forgetting) -> None:
        self._core, self._derived, self._forgetting = core, derived, forgetting
        self._running = threading.Lock()
        self._debounce = Debounce(core, QUIET_SECONDS)
        self._thread = threading.Thread()
        self._mirrored: object = None
        self._synced_at = 0.0
        self._unshared = False
        self._declined = ""

    def _key(self) -> object:
        store, settings = self._core.store, self._core.desk.settings.git
        notes = settings.notes and (store.memories, git.current_branch(self._core.root))
        return settings, (settings.commit or settings.push) and store.verdicts, notes

    def step(self) -> bool:
        self._forget_as_others_did()
        waited = time.monotonic() - self._synced_at
        retries = waited > RETRY_SECONDS and any(topic in self._core.notices for topic in TOPICS)
        shares = self._core.desk.settings.git.push and (self._unshared or waited > SHARE_SECONDS)
        if not self._thread.is_alive() and (retries or shares or self._debounce.is_due(self._key(), False)):
            self._thread = threading.Thread(target=self.sync, args=(True,), daemon=True)
            self._thread.start()
        return False

    def sync(self, share: bool) -> None:
        """Without `share` it stays off the network, and leaves the work for later if a push is slow."""
        core, settings = self._core, self._core.desk.settings.git
        if not self._running.acquire(timeout=-1 if share else PATIENCE_SECONDS):
            return
        try:
            key = self._key()
            with core.surviving("git"):
                if settings.commit or settings.push:
                    self._unshared |= self._commit()
                if settings.push and share:
                    self._unshared = False
                    git.share(core.root, GRAPH_FILES[1:], self._pulling)
            with core.surviving("git notes"):
                if settings.notes and self._mirrored != key:
                    # Under the turn, or a memory that is being forgotten could be written back.
                    with core.turn:
                        git_notes.mirror(core.root, [m for m in core.store.memories.values() if m.approved])
                    self._mirrored = key
            self._debounce.done(key)
            self._synced_at = time.monotonic()
        finally:
            self._running.release()

    def _commit(self) -> bool:
        core = self._core
        self._forget_as_others_did()
        self._derived.write()
        changes = (change for verdict in core.store.verdicts.values() for change in verdict.files)
        edited = {path for change in changes for path in (change.path, change.moved_to) if path}
        inside = (path for path in {*OURS, *core.desk.memory_files, *edited} if not os.path.isabs(path))
        return git.commit(core.root, sorted(inside), "Update approved memory")

    @contextmanager
    def _pulling(self) -> Iterator[None]:
        """What another machine rewrote or undid is its verdict, not an accident to offer back."""
        core, store, declined = self._core, self._core.store, self._core.desk.declined
        with core.turn, store.lock:
            before = self._extracted()
            yield
            after = self._extracted()
            declined.refresh()
            old, new = ({memory.id: memory for memory in side.memories} for side in (before, after))
            changed = {id: new.get(id) for id in old.keys() & store.memories.keys() if old[id] != new.get(id)}
            # Erasing needs their text. Following the files brings back any that still stand there.
            forgotten = (
                m for m in store.memories.values() if m.is_held and declined.has("forgotten", m.text)
            )
            changed |= {memory.id: replace(memory, status="vanished") for memory in forgotten}
            unlinked = {link.id for link in before.links} - {link.id for link in after.links}
            store.write(memories=changed, links=dict.fromkeys(unlinked & store.links.keys()))
            core.desk.distrust_positions()
            self._derived.take_in()
            follow(core.desk)
        self._forget_as_others_did()

    def _extracted(self) -> graph_files.Extracted:
        return graph_files.parse_extracted(files.read(self._core.root / paths.EXTRACTED) or b"")

    def _forget_as_others_did(self) -> None:
        """Else this machine would offer back what another one forgot, and share it again."""
        core, declined = self._core, self._core.desk.declined
        if (stamp := files.stamp(core.root / paths.DECLINED)) == self._declined:
            return
        with core.turn:
            declined.refresh()
            if declined.any_forgotten:
                follow(core.desk)
                records: dict[str, Card | Memory] = {**core.store.cards, **core.store.memories}
                standing = {normalise(m.text) for m in core.store.memories.values() if m.is_held}
                loose = (record for record in records.values() if normalise(record.text) not in standing)
                if ids := [record.id for record in loose if declined.has("forgotten", record.text)]:
                    self._forgetting.forget(ids, sources=False, dry_run=False)
            self._declined = stamp
