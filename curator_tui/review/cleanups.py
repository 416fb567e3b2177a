"""Clean-up cards: what is worth tidying in the memory files right now."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from curator_tui.records import Card, Cleanup, Evidence, Memory
from curator_tui.review.desk import Desk
from curator_tui.review.documents import SUMMARIES_KEPT
from curator_tui.review.entries import RETURNED
from curator_tui.text import REDACTED, fingerprint, one_line, shorten
from curator_tui.views import Gauge
from curator_tui.workspace import files
from curator_tui.workspace.budget import described
from curator_tui.workspace.document import split_lines

CROWDED, COMFORTABLE = 0.9, 0.8
MOST_ARCHIVED_AT_ONCE = 25
MOST_CITED = 30
STANDING = ("restore", "credential", "remove", "archive", "unreadable")
"""Worked out afresh after every change; a pending one that is no longer found retires."""


def evidence_of(memory: Memory) -> Evidence:
    start = memory.start or 1
    return Evidence(memory.path or "", start, memory.end or start, memory.text, memory.heading, memory.date)


def cleanup_card(action: Any, targets: Sequence[Memory], text: str, reason: str, score: float) -> Card:
    return Card(
        id=fingerprint(f"{action} {' '.join(f'{memory.id} {memory.text}' for memory in targets) or text}"),
        kind="cleanup",
        text=shorten(one_line(text), 240),
        subject=targets[0].heading if targets else "",
        reason=reason,
        evidence=tuple(map(evidence_of, targets[:MOST_CITED])),
        source="curator",
        prior=score,
        score=score,
        cleanup=Cleanup(action, tuple(memory.id for memory in targets)),
    )


def standing(desk: Desk, gauge: Gauge) -> Iterator[Card]:
    memories = desk.store.memories.values()
    if vanished := [memory for memory in memories if memory.status == "vanished"]:
        what = (
            f"{len(vanished)} entries that vanished"
            if len(vanished) > 1
            else f"“{vanished[0].text}”, which vanished"
        )
        reason = "Accept to put back what is missing; reject to let it go."
        yield cleanup_card("restore", vanished, f"Restore {what} from {vanished[0].path}", reason, 1.0)
    for memory in _with_credentials(desk, [m for m in memories if m.is_held and REDACTED in m.text]):
        reason = f"{memory.path} is sent to a model in every session."
        yield cleanup_card("credential", [memory], f"Remove the credential from: {memory.text}", reason, 0.99)
    in_main = [memory for memory in memories if memory.is_held and memory.path == desk.memory_path]
    for memory in (memory for memory in memories if memory.text == RETURNED):
        text = f"Remove a forgotten line that is back in {memory.path}"
        yield cleanup_card("remove", [memory], text, "Something has written it there again.", 0.99)
    for memory in (memory for memory in in_main if memory.promoted and memory.text != RETURNED):
        reason = "Dreaming promoted this without review. Reject the card to keep the entry."
        yield cleanup_card("remove", [memory], f"Remove: {memory.text}", reason, 0.55)
    days = sorted({memory.date for memory in in_main if memory.is_summary})[:-SUMMARIES_KEPT]
    if days:
        old = [memory for memory in in_main if memory.is_summary and memory.date in days]
        reason = f"The last {SUMMARIES_KEPT} stay. Archived ones are still found by search."
        yield cleanup_card("archive", old, f"Archive the daily summaries up to {days[-1]}", reason, 0.7)
    if gauge.used > CROWDED * gauge.limit and (spare := _least_valuable(in_main, gauge)):
        reason = f"{desk.memory_path} holds {described(gauge)}."
        text = f"Archive {len(spare)} low-value {'entries' if len(spare) > 1 else 'entry'} to make room"
        yield cleanup_card(
            "archive", spare, text, f"{reason} Archived entries are still found by search.", 0.8
        )
    for why in list(desk.unreadable.values()):
        yield cleanup_card(
            "unreadable", [], why, "Nothing is taken from this file until it can be read.", 0.9
        )


def _with_credentials(desk: Desk, masked: Collection[Memory]) -> Iterator[Memory]:
    """Some files spell the mark out themselves."""
    for path in {memory.path or "" for memory in masked}:
        lines = split_lines((files.read(desk.root / path) or b"").decode(errors="replace"))
        for memory in (memory for memory in masked if memory.path == path):
            if memory.text.count(REDACTED) > "".join(lines[(memory.start or 1) - 1 : memory.end]).count(
                REDACTED
            ):
                yield memory


def _least_valuable(entries: list[Memory], gauge: Gauge) -> list[Memory]:
    """Minor entries that stand alone: no parent, child or table goes with them."""
    contexts = {memory.context.rpartition(" › ")[2] for memory in entries}
    spare = [
        m
        for m in entries
        if m.category not in ("rule", "preference")
        and m.importance <= 3
        and m.text not in contexts
        and (m.approved or m.context.endswith(m.heading))
        and m.start == m.end
        and not (m.is_summary or m.promoted or REDACTED in m.text or ".md" in m.text or "; " in m.text)
    ]
    spare.sort(key=lambda m: (m.importance, m.category != "event", m.date or "9", m.start))
    excess, chosen = gauge.used - COMFORTABLE * gauge.limit, []
    for memory in spare[:MOST_ARCHIVED_AT_ONCE]:
        if excess > 0:
            chosen.append(memory)
            excess -= 1 if gauge.unit == "lines" else len(memory.text) + 3
    return chosen


def merge_card(first: Memory, second: Memory) -> Card:
    kept, repeat = sorted((first, second), key=lambda m: (m.promoted, -len(m.text), m.start))
    reason = f"It says the same as “{shorten(one_line(kept.text), 120)}”, which stays."
    return cleanup_card("merge", [kept, repeat], f"Merge a repeat: {repeat.text}", reason, 0.6)
