"""The figures on the Status screen."""

from collections import Counter
from datetime import date

from curator_tui import paths
from curator_tui.service.parts import Parts
from curator_tui.sources.redact import redact
from curator_tui.views import Stats, Status
from curator_tui.workspace import files

RUNS_SHOWN = 30


def _week(day: str) -> str:
    year, week, _ = date.fromisoformat(day).isocalendar()
    return f"{year}-W{week:02}"


def _counted(keys: list[str]) -> dict[str, int]:
    return dict(sorted(Counter(keys).items()))


def stats(parts: Parts, status: Status) -> Stats:
    core, store, library = parts.core, parts.core.store, parts.library
    cards = store.cards.values()
    decided = Counter(card.status for card in cards if card.source not in ("owner", "import"))
    verdicts = decided["accepted"] + decided["rejected"]
    notes = library.notes_size()
    memory = library.size(core.desk.memory_files)
    return Stats(
        status,
        redact((files.read(core.root / paths.BRIEFING) or b"").decode("utf-8-sig", "replace")),
        tuple(store.runs[id] for id in sorted(store.runs, reverse=True)[:RUNS_SHOWN]),
        parts.daily.next_run().isoformat(timespec="minutes"),
        dict(
            Counter(
                m.category for m in store.memories.values() if m.is_held and not m.is_summary
            ).most_common()
        ),
        _counted([v.time[:10] for v in store.verdicts.values() if not v.undone]),
        _counted([_week(card.date or card.created) for card in cards if card.kind == "pattern"]),
        _counted([card.created[:7] for card in cards if card.kind == "skill" and card.status == "accepted"]),
        round(notes / memory, 1) if notes and memory else None,
        round(decided["accepted"] / verdicts, 3) if verdicts else None,
    )
