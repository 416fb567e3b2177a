"""A curation that somebody waits for: the worker's chores, done to their end."""

import time

from msgspec.structs import replace

from curator_tui.records import Run
from curator_tui.service.parts import Parts
from curator_tui.service.tray import Tray
from curator_tui.sources.files import note_date

READING = ("watching", "reading memory", "indexing", "choosing models")
_PROPOSING = ("reading notes", "reading transcripts", "capturing")


def curate(parts: Parts, day: str, dry_run: bool) -> Run:
    core, worker, began = parts.core, parts.worker, time.monotonic()
    with parts.daily.by_hand:
        parts.lookout.rescan_soon()
        worker.drain(*READING)
        parts.encoder.wait()
        failures = worker.drain(*READING)
        if dry_run:
            return _rehearse(parts, day, began)
        if day:
            _read_notes(parts, day, parts.tray)
        else:
            failures = worker.drain(*READING, "embedding memory", *_PROPOSING)
        failures += worker.drain("embedding memory", "tidying")
        with core.turn:
            run = parts.daily.run("manual", parts.tray, began, day, failures)
    parts.provider.run()
    worker.drain(
        "tidying", "indexing", "writing derived files", *(() if day else ("indexing imports", "embedding"))
    )
    parts.repository.sync(share=True)
    return replace(run, seconds=round(time.monotonic() - began, 2), pending=len(core.queue()[0]))


def _read_notes(parts: Parts, day: str, tray: Tray) -> None:
    for path in parts.intake.due():
        if day in ("", note_date(path)):
            parts.worker.pause()
            with parts.core.turn:
                parts.intake.read(path, tray)


def _rehearse(parts: Parts, day: str, began: float) -> Run:
    tray = Tray(parts.core, dry=True)
    _read_notes(parts, day, tray)
    with parts.core.turn:
        for transcript in () if day else parts.conversations.due():
            parts.conversations.read(transcript, tray)
        tray.put(parts.upkeep.changes(tray))
        return parts.daily.run("manual", tray, began, day)
