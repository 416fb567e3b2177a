"""What agents call. Nothing here approves."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.records import Category, Cleanup, Passage
from curator_tui.review import facts, journal
from curator_tui.review.cleanups import cleanup_card
from curator_tui.search import context_block
from curator_tui.service import recall, telling
from curator_tui.service.conversations import turns_of
from curator_tui.service.facade.base import Base
from curator_tui.sources.machine_text import is_from_others, is_wake_up, strip_machine_text
from curator_tui.text import fingerprint, one_line
from curator_tui.views import Filters, Remembered
from curator_tui.workspace import after_action
from curator_tui.workspace.document import Document

INJECTED = 5


class Assisting(Base):
    def propose(self, text: str, category: Category | None = None, tags: Sequence[str] = ()) -> Remembered:
        card = telling.told_card(self._desk, "agent", text, category, None, tags, "")
        return telling.tell(self._parts, card, accept=False)

    def request(self, action: Literal["update", "forget"], id: str, text: str = "") -> Remembered:
        memory = self._memory(id)
        if not memory.is_held:
            raise CuratorError("That memory no longer stands in a memory file.")
        new = facts.checked(text) if action == "update" else ""
        said = f"Update to: {new}" if new else f"Forget: {memory.text}"
        card = cleanup_card(action, [memory], said, f"An agent asks to {action} this memory.", 1.0)
        wish = Cleanup(action, (memory.id,), new)
        card = replace(card, id=fingerprint(f"{card.id} {new}"), source="agent", cleanup=wish)
        tray = self._parts.tray
        is_new = not tray.is_declined(card) and tray.put({card.id: card})
        return Remembered(card.id, "pending" if is_new else "duplicate")

    def prompt(self, text: str, transcript: str = "", budget: int = 2000) -> str:
        self._follow()
        if is_wake_up(text) or is_from_others(text) or not (said := strip_machine_text(text)):
            return ""
        hits = recall.search(self._parts, said, INJECTED, "fast", Filters(), injectable_only=True)
        self._parts.conversations.hear(text, transcript or "prompt")
        return context_block(hits, budget) if hits else ""

    def after_action(
        self, session: str, summary: str, tools: Sequence[str] = (), outcomes: Sequence[str] = ()
    ) -> None:
        today = self._desk.settings.today()

        def clean(text: str) -> list[str]:
            turns = turns_of(text, "agent", paths.AFTER_ACTION, today)
            kept = (turn for turn in turns if not (turn.noise or self._desk.declined.hides(turn)))
            return [
                one_line(line).removeprefix("- ")
                for turn in kept
                for line in turn.text.split("\n")
                if line.strip()
            ]

        if not (lines := clean(summary)):
            return
        now = self._desk.settings.now().isoformat(timespec="minutes")
        used, ended = ([line for text in texts for line in clean(text)] for texts in (tools, outcomes))
        note = after_action.note(" ".join(clean(session)), now, lines, used, ended)
        written: list[str] = []

        def plan(document: Document) -> None:
            document.become(after_action.with_note("".join(document.lines), note))
            written[:] = document.lines

        with self._store.lock:
            journal.edit(self._desk, paths.AFTER_ACTION, plan)
        said = turns_of("\n\n".join(lines), "agent", paths.AFTER_ACTION, today)
        self._parts.conversations.hear_lessons([_located(turn, written) for turn in said])


def _located(turn: Passage, lines: Sequence[str]) -> Passage:
    found = (number for number in range(len(lines), 0, -1) if turn.text[:40] in lines[number - 1])
    at = next(found, len(lines))
    return replace(turn, start=at, end=at)
