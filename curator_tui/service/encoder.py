"""Picks the encoder that suits the workspace's language, and has it fetched."""

import os
import threading
import time
from itertools import islice

from curator_tui.inference.contract import Encoder
from curator_tui.inference.local import pick_encoder
from curator_tui.service.core import ENCODER, Core
from curator_tui.service.library import Library
from curator_tui.sources.secrets.vendors import scanner
from curator_tui.views import Progress
from curator_tui.workspace import layout

PICKED_AT = "encoder:size"
GROWTH = 1.3
"""The choice is made again each time that the workspace has grown by this factor."""
SAMPLED_FILES, SAMPLED_BYTES, SAMPLED_CARDS = 40, 3000, 200
RETRY_SECONDS = 600.0
CACHED_SECONDS = 0.5
"""Long enough to find the models in the cache, so that no note is read without them for nothing."""
MEANWHILE = "Until the local models are here, Curator works on keywords and structure alone."


class EncoderChoice:
    def __init__(self, core: Core, library: Library) -> None:
        self._core, self._library = core, library
        self._fetching: threading.Thread | None = None
        self._ready: Encoder | None = None
        self._retry_at = 0.0

    def choose(self) -> None:
        core = self._core
        if not core.desk.settings.search.local_models or (self._fetching and self._fetching.is_alive()):
            return
        wanted = self._wanted()
        if wanted != self._ready and time.monotonic() >= self._retry_at:
            self._fetching = threading.Thread(target=self._fetch, args=(wanted,), daemon=True)
            self._fetching.start()
            self._fetching.join(CACHED_SECONDS)

    def wait(self) -> None:
        """Until the models are here, or have failed once more."""
        with self._core.turn:
            self._retry_at = 0.0
            self.choose()
        if self._fetching:
            self._fetching.join()

    def _wanted(self) -> Encoder:
        core, files = self._core, self._library.files
        size = core.memo("size", files, lambda: self._library.size(files)) + 100 * len(core.store.cards)
        if ENCODER not in core.ledger or size > GROWTH * int(core.ledger.get(PICKED_AT, 0)):
            core.store.write(ledger={ENCODER: pick_encoder(self._sample()), PICKED_AT: str(size)})
        return "english" if core.ledger[ENCODER] == "english" else "multilingual"

    def _sample(self) -> list[str]:
        core, files = self._core, self._library.files
        # A project's README and docs say little about the language of its owner's notes.
        paths = sorted(path for path in files if layout.in_memory(path) or layout.is_note(path))
        texts = []
        for path in paths[:: len(paths) // SAMPLED_FILES + 1]:
            if os.access(core.root / path, os.R_OK):
                with (core.root / path).open(encoding="utf-8-sig", errors="ignore") as file:
                    texts.append(file.read(SAMPLED_BYTES))
        for table in (core.store.memories, core.store.cards):
            texts += [r.text for r in islice(table.values(), 0, None, len(table) // SAMPLED_CARDS + 1)]
        return texts

    def _fetch(self, encoder: Encoder) -> None:
        core = self._core

        def report(label: str, done: int, total: int) -> None:
            core.progress("models", Progress(label, done, total))
            core.notice("models", "" if core.local.encoder else MEANWHILE)
            core.wake.set()

        self._retry_at = time.monotonic() + RETRY_SECONDS
        with core.surviving("fetching models"):
            core.local.prepare(encoder, report)
            self._ready, self._retry_at = encoder, 0.0
        core.notice("models", "" if core.local.encoder else MEANWHILE)
        if "models" in core.work:
            core.progress("models", None)
            # This is a first run, and the secret rules too take seconds to build, once for a machine.
            threading.Thread(target=scanner, daemon=True).start()
        core.wake.set()
        threading.Thread(target=core.local.warm, daemon=True).start()
