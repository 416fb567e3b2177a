"""Builds the service's parts, and closes them."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.review import journal
from curator_tui.review.entries import follow
from curator_tui.service.conversations import Conversations
from curator_tui.service.core import Core, Debounce
from curator_tui.service.daily import Daily
from curator_tui.service.derived import Derived
from curator_tui.service.encoder import EncoderChoice
from curator_tui.service.forgetting import Forgetting
from curator_tui.service.intake import Intake
from curator_tui.service.library import Library
from curator_tui.service.lookout import Lookout
from curator_tui.service.provider import ProviderWork
from curator_tui.service.repository import Repository
from curator_tui.service.tray import Tray
from curator_tui.service.upkeep import Upkeep
from curator_tui.service.worker import Chore, Worker
from curator_tui.settings import load_settings
from curator_tui.views import Progress
from curator_tui.workspace import files

FIRST_LOOK_SECONDS = 5.0
TYPING_SECONDS = 2.0
CLOSING_SECONDS = 20.0


class Parts:
    def __init__(self, root: Path) -> None:
        self._settings_stamp = files.stamp(root / paths.SETTINGS)
        self.settings_problem = ""
        self.core = core = Core(root)
        self._search_settings = core.desk.settings.search
        threading.Thread(target=core.local.warm, daemon=True).start()
        self.library = library = Library(core)
        self.tray = tray = Tray(core)
        self.encoder = EncoderChoice(core, library)
        self.intake = Intake(core, library, tray)
        self.conversations = Conversations(core, tray)
        self.lookout = Lookout(core, library, self.intake, self.conversations)
        self.upkeep = Upkeep(core, library, tray)
        self.derived = Derived(core, library, tray)
        self.daily = Daily(core, library, tray)
        self.provider = ProviderWork(core, library, tray)
        self.forgetting = Forgetting(core, library, self.derived, self.provider)
        self.repository = Repository(core, self.derived, self.forgetting)
        self.looked = threading.Event()
        """Set once memories and notes can be searched by keyword."""
        self.typed_at = 0.0
        """Embedding takes every core, so it waits while somebody types a search."""
        self._unembedded = 0
        self._indexing = Debounce(core, quiet=1.0)
        self.worker = Worker(core, self._chores(), self.lookout.watcher, lambda: bool(self.settings_problem))
        journal.recover(core.desk)
        self.derived.take_in()
        with core.surviving("forgetting"):
            self.forgetting.finish()

    def _chores(self) -> list[Chore]:
        """Most urgent first. The worker does one step of the first that has something to do."""
        return [
            Chore("reading memory", lambda _: self.follow()),
            Chore("forgetting", lambda _: self.forgetting.finish()),
            Chore("watching", self.lookout.look),
            Chore("indexing", self._index),
            Chore("choosing models", self._choose_models),
            Chore("tidying", self._tidy),
            Chore("writing derived files", self.derived.step),
            Chore("embedding memory", lambda _: self.tray.warm_up()),
            Chore("capturing", lambda _: self.conversations.capture()),
            Chore("reading notes", lambda _: self.intake.step()),
            Chore("reading transcripts", lambda _: self.conversations.step()),
            Chore("the daily curation", lambda _: self.daily.step()),
            Chore("indexing imports", lambda _: self.library.index_some(), slow=True),
            Chore("starting the provider", lambda _: self.provider.step(), slow=True),
            Chore("starting git", lambda _: self.repository.step(), slow=True),
            Chore("embedding", self._embed, slow=True),
        ]

    def _index(self, hurry: bool) -> bool:
        # A commit costs as much as reading a note, so a backlog's cards go in together.
        store = self.core.store
        key = store.cards, store.memories, self.core.index.emptied
        if self._indexing.is_due(key, hurry=not (self.intake.is_behind and self.looked.is_set())):
            self.library.index_records()
            self._indexing.done(key)
        return self.library.index_some(imports=False)

    def _choose_models(self, hurry: bool) -> bool:
        before = self.core.local.encoder
        self.encoder.choose()
        if not self.looked.is_set():
            self.looked.set()
            self.core.announce(revised=False)
        # Work that was planned for another encoder is planned again.
        return self.core.local.encoder != before

    def _tidy(self, hurry: bool) -> bool:
        # The cursor stays on the first card that arrives, which should not be a clean-up.
        is_first = not self.core.store.cards and self.intake.is_behind
        return (hurry or not is_first) and self.upkeep.step(hurry)

    def _embed(self, hurry: bool) -> bool:
        if not hurry and time.monotonic() - self.typed_at < TYPING_SECONDS:
            return False
        left = self.core.index.catch_up()
        if self._unembedded and not left:
            self.core.index.flush()
        total = self._unembedded = max(self._unembedded, left) if left else 0
        self.core.progress("embedding", Progress("Embedding", total - left, total) if left else None)
        return bool(left)

    def follow(self) -> bool:
        """Take in what other programs did to the memory files. Quick when they did nothing."""
        self.core.desk.shared.carry_over()
        self.core.desk.declined.refresh()
        self.derived.take_in()
        follow(self.core.desk)
        return False

    def wait_for_first_look(self) -> None:
        self.worker.wait_for(self.looked, FIRST_LOOK_SECONDS)

    def is_outdated(self) -> bool:
        """Take in changed settings. True if only a new process can go on."""
        core = self.core
        if (stamp := files.stamp(core.root / paths.SETTINGS)) != self._settings_stamp:
            try:
                core.desk.settings, self.settings_problem = load_settings(core.root), ""
            except CuratorError as error:
                self.settings_problem = str(error)
            self._settings_stamp = stamp
            self.lookout.rescan_soon()
            core.announce()
        return core.desk.settings.search != self._search_settings or not core.store.database.file.exists()

    def close(self) -> None:
        """The locks are kept: the process ends next."""
        core = self.core
        self.worker.stop()
        core.turn.acquire(timeout=CLOSING_SECONDS)
        if self.worker.has_begun and core.root.is_dir():
            with suppress(CuratorError):
                self.derived.write()
                self.repository.sync(share=False)
        self.lookout.watcher.stop()
        core.store.lock.acquire()
        core.desk.shared.carry_over()
        if core.store.database.file.exists():
            core.index.close()
            core.store.close()
