"""Hands notes and pending cards to the provider, on a thread of its own, and stages what comes back."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from curator_tui.pipeline.refining import Job, Refined, Refiner
from curator_tui.records import Card
from curator_tui.service.core import Core
from curator_tui.service.library import Library
from curator_tui.service.tray import Changes, Tray
from curator_tui.sources.files import note_date
from curator_tui.views import Progress
from curator_tui.workspace import layout

REFINED = "refined:"
"""Starts the ledger key that holds a note's stamp once the provider has seen all of it."""
NOTES_A_ROUND = 60
DAY_SECONDS = 24 * 3600


class ProviderWork:
    def __init__(self, core: Core, library: Library, tray: Tray) -> None:
        self._core, self._library, self._tray = core, library, tray
        self._running = threading.Lock()
        self._next_at = 0.0
        self._done_for: object = None
        self._erasures = 0

    def _refiner(self) -> Refiner:
        return Refiner(self._core.desk.settings.provider, self._core.ledger, self._core.models)

    def used(self) -> int:
        settings = self._core.desk.settings
        return self._refiner().used(settings.today()) if settings.provider.name else 0

    def cap(self) -> int:
        return self._refiner().cap if self._core.desk.settings.provider.name else 0

    def discard_replies(self) -> None:
        """A reply that is on its way may hold what is now being forgotten."""
        self._erasures += 1

    def step(self) -> bool:
        core, settings = self._core, self._core.desk.settings.provider
        if not settings.name:
            core.notice("provider", "")
            return False
        is_new_choice = not isinstance(self._done_for, tuple) or self._done_for[0] != settings
        key = settings, core.store.cards.keys(), self._library.files
        is_due = time.monotonic() >= self._next_at and (key != self._done_for or "provider" in core.notices)
        if (is_new_choice or is_due) and not self._running.locked():
            self._done_for = key
            # A note is saved many times a day, so the day's requests are spread out.
            self._next_at = time.monotonic() + DAY_SECONDS / self.cap()
            threading.Thread(target=self.run, daemon=True).start()
        return False

    def run(self) -> None:
        """Until all is done, or the provider fails."""
        core = self._core
        if not core.desk.settings.provider.name:
            return
        with self._running, core.surviving("asking the provider"):
            core.progress("provider", Progress(f"Asking {core.desk.settings.provider.name}"))
            try:
                while self._round():
                    pass
            finally:
                core.progress("provider", None)

    def _round(self) -> bool:
        core, erasures, stamps = self._core, self._erasures, self._library.files
        due = (p for p in stamps if layout.is_note(p) and core.ledger.get(REFINED + p) != stamps[p])
        notes = sorted(
            set(due) - core.desk.memory_files, key=lambda path: (note_date(path), path), reverse=True
        )
        refined = self._refiner().refine(list(self._jobs(notes)), core.desk.settings.today())
        with core.turn:
            if erasures != self._erasures:
                core.store.erase(ledger={key: None for key in core.ledger if key.startswith("reply:")})
                return False
            done = {REFINED + path: stamps[path] for path in refined.done if path in stamps}
            self._tray.offer(refined.found, self._changes(refined), ledger=done)
        core.notice("provider", refined.notice)
        if refined.notice:
            self._next_at = time.monotonic() + refined.retry_after
        return not refined.notice and len(notes) > NOTES_A_ROUND and bool(done)

    def _jobs(self, notes: list[str]) -> Iterator[Job]:
        by_note: dict[str, list[Card]] = defaultdict(list)
        for card in self._core.queue()[0]:
            is_fact = card.kind in ("fact", "contradiction") and card.source in ("note", "provider")
            if card.source != "import":
                by_note[card.evidence[0].path if is_fact and card.evidence else ""].append(card)
        for path in notes[:NOTES_A_ROUND]:
            yield Job(path, self._library.passages(path), by_note[path])
        yield Job("", (), by_note[""])

    def _changes(self, refined: Refined) -> Changes:
        changes: Changes = {}
        for id in refined.rewritten.keys() | refined.relations.keys():
            card = self._tray.cards.get(id)
            if not card or card.edited:
                continue
            if better := refined.rewritten.get(id):
                said = {name: getattr(better, name) for name in ("text", "subject", "category", "importance")}
                card = replace(card, pattern=better.pattern, skill=better.skill, **said)
            match refined.relations.get(id):
                case "duplicate":
                    card = replace(card, status="retired")
                case "conflict" if card.links and not card.old:
                    reason = "The provider finds that it differs from what memory holds"
                    card = replace(
                        card, kind="contradiction", old=card.links[0], links=card.links[1:], reason=reason
                    )
                case "compatible" if card.old:
                    card = replace(
                        card, kind="fact", old=None, reason="The provider finds that both can be true"
                    )
            changes[id] = card
        return changes
