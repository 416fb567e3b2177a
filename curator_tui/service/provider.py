"""Hands notes and pending cards to the provider, on a thread of its own, and stages what comes back."""

import threading
import time
from collections import ChainMap, defaultdict
from collections.abc import MutableMapping, Sequence

from msgspec.structs import replace

from curator_tui.pipeline.refining import USAGE, Job, Refined, Refiner
from curator_tui.pipeline.refining.prompt import Relation
from curator_tui.records import Card
from curator_tui.service.core import Core
from curator_tui.service.intake import NOTE
from curator_tui.service.library import Library
from curator_tui.service.tray import Changes, Tray
from curator_tui.sources.files import note_date
from curator_tui.views import Progress

REFINED = "refined:"
"""Starts the ledger key that holds a note's state once the provider has seen all of it."""
NOTES_A_ROUND = 60
DAY_SECONDS = 24 * 3600
_REWORDED = ("text", "subject", "category", "importance", "pattern", "skill")


class ProviderWork:
    def __init__(self, core: Core, library: Library, tray: Tray) -> None:
        self._core, self._library, self._tray = core, library, tray
        self._running = threading.Lock()
        self._thread = threading.Thread()
        self._next_at = 0.0
        self._occasion: object = None
        self._seen: object = None
        self._erasures = 0

    def _refiner(self, ledger: MutableMapping[str, str]) -> Refiner:
        return Refiner(self._core.desk.settings.provider, ledger, self._core.models)

    def used(self) -> int:
        settings = self._core.desk.settings
        return self._refiner(self._core.ledger).used(settings.today()) if settings.provider.name else 0

    def cap(self) -> int:
        return self._refiner(self._core.ledger).cap if self._core.desk.settings.provider.name else 0

    def discard_replies(self) -> None:
        """A reply that is on its way may hold what is now being forgotten."""
        self._erasures += 1

    def step(self) -> bool:
        """A new choice of provider and a daily curation are taken up at once; a saved note waits its turn."""
        core, settings = self._core, self._core.desk.settings.provider
        if not settings.name:
            self._occasion = None
            core.notice("provider", "")
        elif not (self._running.locked() or self._thread.is_alive()):
            has_news = self._state() != self._seen or "provider" in core.notices
            if (settings, core.store.runs) != self._occasion or (
                has_news and time.monotonic() >= self._next_at
            ):
                self._thread = threading.Thread(target=self.run, daemon=True)
                self._thread.start()
        return False

    def _state(self) -> object:
        return self._core.store.cards.keys(), self._library.files

    def run(self) -> None:
        """Until all is done, or the provider fails."""
        core = self._core
        self._occasion, self._seen = (core.desk.settings.provider, core.store.runs), self._state()
        with self._running, core.surviving("asking the provider"):
            try:
                while core.desk.settings.provider.name and self._round():
                    pass
            finally:
                core.progress("provider", None)

    def _round(self) -> bool:
        """One request at most, so that changed settings and forgetting hold from the very next."""
        core, settings, used = self._core, self._core.desk.settings, self.used()
        # The cache is written together with the cards, once it is known that nothing was forgotten meanwhile.
        written: dict[str, str] = {}
        with core.turn:
            erasures, due = self._erasures, self._due_notes()
            jobs = self._jobs(list(due)[:NOTES_A_ROUND])
            refiner = self._refiner(ChainMap(written, core.ledger))
        core.progress("provider", Progress(f"Asking {settings.provider.name}"))
        refined = refiner.refine(jobs, settings.today())
        with core.turn:
            if erasures != self._erasures:
                core.store.write(ledger={key: value for key, value in written.items() if key == USAGE})
                return True
            written |= {REFINED + path: due[path] for path in refined.done if path in due}
            found = [card for card in refined.found if card.id not in self._tray.cards]
            self._tray.offer(found, self._changes(refined, jobs), ledger=written)
        core.notice("provider", refined.notice)
        if refined.notice:
            self._next_at = time.monotonic() + refined.retry_after
        elif self.used() != used:
            # A note is saved many times a day, so the day's requests are spread out.
            self._next_at = time.monotonic() + DAY_SECONDS / refiner.cap
        return not refined.notice and (len(refined.done) < len(jobs) or len(due) > NOTES_A_ROUND)

    def _due_notes(self) -> dict[str, str]:
        """The state of each note that has been read for cards since the provider saw it, newest first."""
        marks, ledger = self._core.store.bookmarks, self._core.store.ledger
        read = {key[len(NOTE) :]: f"{m.stamp} {m.cursor}" for key, m in marks.items() if key.startswith(NOTE)}
        due = (path for path, state in read.items() if ledger.get(REFINED + path) != state)
        return {
            path: read[path] for path in sorted(due, key=lambda path: (note_date(path), path), reverse=True)
        }

    def _jobs(self, notes: Sequence[str]) -> list[Job]:
        """Cards that no note accounts for come first: summaries, patterns, skills, transcripts' facts."""
        by_note: dict[str, list[Card]] = defaultdict(list)
        for card in self._core.queue()[0]:
            from_note = card.kind in ("fact", "contradiction") and card.source in ("note", "provider")
            if card.source != "import":
                by_note[card.evidence[0].path if from_note and card.evidence else ""].append(card)
        return [Job("", (), by_note[""]), *(Job(p, self._library.passages(p), by_note[p]) for p in notes)]

    def _changes(self, refined: Refined, jobs: Sequence[Job]) -> Changes:
        changes: Changes = {}
        for sent in (card for job in jobs for card in job.cards):
            card = self._tray.cards.get(sent.id)
            if not card or card.status != "pending" or _said(card) != _said(sent):
                continue
            if better := refined.rewritten.get(card.id):
                card = replace(card, **{name: getattr(better, name) for name in _REWORDED})
            changes[card.id] = _related(card, refined.relations.get(card.id))
        return changes


def _said(card: Card) -> object:
    """An answer holds only for the card as it was sent."""
    return card.text, card.pattern, card.skill, card.old, card.links[:1]


def _related(card: Card, relation: Relation | None) -> Card:
    """What is already shown as a contradiction is never taken for a repeat."""
    if relation == "duplicate" and not card.old:
        return replace(card, status="retired")
    if relation == "conflict" and not card.old:
        reason = "The provider finds that it differs from what memory holds"
        return replace(card, kind="contradiction", old=card.links[0], links=card.links[1:], reason=reason)
    if relation == "compatible" and card.old:
        reason = "The provider finds that this and its first link can both be true"
        return replace(card, kind="fact", old=None, links=(card.old, *card.links), reason=reason)
    return card
