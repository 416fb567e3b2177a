"""The daily curation: patterns, skills, summaries, and link and merge cards."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal

from cronsim import CronSim

from curator_tui import paths
from curator_tui.pipeline.daily import draft_skills, find_patterns, summarise
from curator_tui.records import Card, Run, Statement
from curator_tui.review.cleanups import merge_card
from curator_tui.review.queue import days_before
from curator_tui.service.core import Core, log
from curator_tui.service.library import Library
from curator_tui.service.tray import Changes, Tray
from curator_tui.sources.skills import read_inventory

CURATED = "curated"
"""The ledger's record of the last full run: the notes' size then, and the encoder."""
RECENT_DAYS, MOST_CAUGHT_UP, MOST_MISSING = 3, 7, 31
RUNS_KEPT, CALLS_KEPT_DAYS = 200, 120
Trigger = Literal["manual", "schedule", "size"]


class Daily:
    def __init__(self, core: Core, library: Library, tray: Tray) -> None:
        self._core, self._library, self._tray = core, library, tray
        self.by_hand = threading.Lock()
        """Held through a curation that somebody asked for, which makes a scheduled one needless."""

    def _last(self) -> datetime | None:
        runs = self._core.store.runs
        return self._core.memo("last run", runs, lambda: max(map(datetime.fromisoformat, runs), default=None))

    def next_run(self) -> datetime:
        """In the past if one was missed."""
        settings, last = self._core.desk.settings, self._last()
        now = settings.now()
        return next(CronSim(settings.schedule.cron, last.astimezone(now.tzinfo))) if last else now

    def step(self) -> bool:
        core, settings = self._core, self._core.desk.settings
        if self.by_hand.locked():
            return False
        size, _, encoder = core.ledger.get(CURATED, "0").partition(" ")
        limit = settings.schedule.size_kb * 1000
        if self.next_run() <= settings.now() or encoder != str(core.local.encoder):
            trigger: Trigger = "schedule"
        elif self._library.notes_size() // limit > int(size) // limit:
            trigger = "size"
        else:
            return False
        self.run(trigger, self._tray, time.monotonic())
        return True

    def run(
        self, trigger: Trigger, tray: Tray, began: float, day: str = "", failures: Sequence[str] = ()
    ) -> Run:
        core, notes = self._core, self._library.daily_notes()
        now, dry = core.desk.settings.now(), tray is not self._tray
        missing = [one for one in ([day] if day else self._days_since_last_run()) if one not in notes]
        missing = missing if notes or day else []
        newest = day or self._library.newest_day()
        for topic, find in (("finding patterns", self._findings), ("relating memories", self._relations)):
            with core.surviving(topic):
                tray.put(find(tray, newest, day))
        fresh = filter(None, map(tray.cards.get, tray.fresh))
        run = Run(
            now.isoformat(timespec="microseconds"),
            trigger,
            round(time.monotonic() - began, 2),
            len(notes.get(day, ())) if day else sum(map(len, notes.values())),
            dict(Counter(card.kind for card in fresh if card.status == "pending")),
            sum(card.status == "pending" for card in tray.cards.values()),
            tuple(missing),
            (*failures, *core.desk.unreadable.values(), *self._problems()),
            dry,
        )
        if not dry:
            self._record(run, newest)
        return run

    def _problems(self) -> Iterator[str]:
        return filter(None, map(self._core.notices.get, ("finding patterns", "relating memories")))

    def _record(self, run: Run, newest: str) -> None:
        store, oldest = self._core.store, days_before(newest, CALLS_KEPT_DAYS)
        store.write(
            runs={**dict.fromkeys(sorted(store.runs)[:-RUNS_KEPT]), run.id: run},
            calls={id: None for id, call in store.calls.items() if "" < call.evidence.date < oldest},
            ledger={CURATED: f"{self._library.notes_size()} {self._core.local.encoder}"},
        )
        self._tray.fresh.clear()
        for day in run.no_data:
            log.info("No data for %s", day)

    def _days_since_last_run(self) -> list[str]:
        """The whole days that this run is the first to see."""
        today, last = self._core.desk.settings.today(), self._last()
        since = last.date().isoformat() if last else days_before(today, 1)
        return [day for back in range(MOST_MISSING, 0, -1) if (day := days_before(today, back)) >= since]

    def _findings(self, tray: Tray, newest: str, only: str) -> Changes:
        core, library = self._core, self._library
        settings, known = core.desk.settings.patterns, list(tray.cards.values())
        oldest = days_before(newest, settings.window_days)
        notes = {day: found for day, found in library.daily_notes().items() if oldest < day <= newest}
        by_day = {day: [p for path in found for p in library.passages(path)] for day, found in notes.items()}
        passages = [passage for found in by_day.values() for passage in found]
        calls = [call for call in core.store.calls.values() if oldest < call.evidence.date <= newest]
        facts = [
            card for card in known if card.kind in ("fact", "contradiction") and card.status == "pending"
        ]
        statements: list[Statement] = [
            *facts,
            *(memory for memory in tray.memories.values() if memory.is_held),
        ]
        lessons = [statement for statement in statements if statement.category == "lesson"]

        patterns = find_patterns(passages, calls, core.models, settings, known)
        skills = draft_skills(
            patterns, lessons, passages, calls, read_inventory(core.root), core.models, known
        )
        # The reports remember what was accepted when the database no longer does.
        reports = sorted((core.root / paths.REPORTS).glob("*.md"))[-settings.window_days :]
        reported = "".join(file.read_text("utf-8", "replace") for file in reports)
        cards = [*(card for card in patterns if card.id in tray.cards or card.text not in reported), *skills]
        for day in self._to_summarise(list(notes), only):
            wanted = [c for c in known if c.kind in ("fact", "contradiction") and c.status != "rejected"]
            said = [card for card in wanted if any(piece.date == day for piece in card.evidence)]
            cards += filter(None, [summarise(day, by_day[day], said, skills, library.size(notes[day]))])
        # A run over one day has not seen what the others hold.
        ended = () if only else (c for c in known if c.kind in ("pattern", "skill") and c.status == "pending")
        return {card.id: None for card in ended} | {c.id: c for c in cards if not tray.is_declined(c)}

    def _to_summarise(self, days: list[str], only: str) -> list[str]:
        done = {memory.date for memory in self._core.store.memories.values() if memory.is_summary}
        missed = set(self._days_since_last_run())
        recent = [day for day in days[-MOST_CAUGHT_UP:] if day in missed or day in days[-RECENT_DAYS:]]
        return [day for day in recent if day not in done and only in ("", day)]

    def _relations(self, tray: Tray, newest: str, only: str) -> Changes:
        core, memories = self._core, tray.memories
        threshold = core.desk.settings.review.link_threshold
        cards: list[Card] = [merge_card(memories[a], memories[b]) for a, b in tray.stager.repeats(memories)]
        cards += tray.stager.link_cards(memories, core.store.links.values(), tray.cards, threshold)
        return {card.id: card for card in cards if not tray.is_declined(card)}
