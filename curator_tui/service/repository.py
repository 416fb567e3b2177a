"""Keeps the workspace's git repository in step with approved changes, where the settings ask for it."""

import threading
import time

from curator_tui import paths
from curator_tui.service.core import Core, Debounce
from curator_tui.service.derived import GRAPH_FILES, Derived
from curator_tui.service.lookout import Lookout
from curator_tui.workspace import git, git_notes

QUIET_SECONDS = 5.0
SHARE_SECONDS = 15 * 60
OURS = (*GRAPH_FILES, paths.DECLINED, paths.REPORTS, paths.SKILL_DRAFTS)


class Repository:
    def __init__(self, core: Core, derived: Derived, lookout: Lookout) -> None:
        self._core, self._derived, self._lookout = core, derived, lookout
        self._running = threading.Lock()
        self._debounce = Debounce(core, QUIET_SECONDS)
        self._shared_at = 0.0

    def _key(self) -> object:
        return self._core.store.verdicts, self._core.desk.settings.git

    def step(self) -> bool:
        settings = self._core.desk.settings.git
        wants_sharing = settings.push and time.monotonic() - self._shared_at > SHARE_SECONDS
        if not self._running.locked() and (wants_sharing or self._debounce.is_due(self._key(), hurry=False)):
            threading.Thread(target=self.sync, args=(True,), daemon=True).start()
        return False

    def sync(self, share: bool) -> None:
        core, settings = self._core, self._core.desk.settings.git
        with self._running, core.surviving("git"):
            is_changed = self._debounce.is_due(key := self._key(), hurry=True)
            self._debounce.done(key)
            if is_changed and settings.notes:
                git_notes.mirror(
                    core.root, [m for m in core.store.memories.values() if m.approved and m.is_held]
                )
            if is_changed and (settings.commit or settings.push):
                self._derived.write()
                git.commit(core.root, [*sorted(core.desk.memory_files), *OURS], "Update approved memory")
            if share and settings.push:
                self._shared_at = time.monotonic()
                git.share(core.root, GRAPH_FILES[1:])
                self._lookout.rescan_soon()
