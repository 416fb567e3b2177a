"""What agents call. Nothing here approves."""

import re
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
from curator_tui.service.conversations import placed, reply_of
from curator_tui.service.facade.base import Base
from curator_tui.sources.machine_text import is_from_others, is_wake_up, strip_machine_text
from curator_tui.sources.redact import redact
from curator_tui.text import fingerprint, one_line, shorten
from curator_tui.views import Filters, Remembered
from curator_tui.workspace import after_action, echoes, files
from curator_tui.workspace.after_action import MOST_LINES
from curator_tui.workspace.document import Document, bare

INJECTED = 5
_FENCED = re.compile(r"^ *```.*?(?:```|\Z)", re.DOTALL | re.MULTILINE)
_MARK = re.compile(r"^(?:[-*+•]|#{1,6}|\d{1,2}[.)]) ")


class Assisting(Base):
    def propose(self, text: str, category: Category | None = None, tags: Sequence[str] = ()) -> Remembered:
        card = telling.told_card(self._desk, "agent", text, category, None, tags, "")
        self._refuse_forgotten(card.text)
        return telling.tell(self._parts, card, accept=False)

    def request(self, action: Literal["update", "forget"], id: str, text: str = "") -> Remembered:
        memory = self._memory(id)
        if not memory.is_held:
            raise CuratorError("That memory no longer stands in a memory file.")
        new = facts.checked(text) if action == "update" else ""
        self._refuse_forgotten(new)
        said = f"Update to: {new}" if new else f"Forget: {memory.text}"
        card = cleanup_card(action, [memory], said, f"An agent asks to {action} this memory.", 1.0)
        wish = Cleanup(action, (memory.id,), new)
        card = replace(card, id=fingerprint(f"{card.id} {new}"), source="agent", cleanup=wish)
        tray = self._parts.tray
        is_new = not tray.is_declined(card) and tray.put({card.id: card})
        return Remembered(card.id, "pending" if is_new else "duplicate")

    def _refuse_forgotten(self, text: str) -> None:
        self._follow()
        if echoes.in_prose(self._desk.declined, text):
            raise CuratorError("That holds text that the owner had forgotten, so it is not proposed again.")

    def prompt(self, text: str, transcript: str = "", budget: int = 2000) -> str:
        if is_wake_up(text) or is_from_others(text) or not (said := strip_machine_text(text)):
            return ""
        self._parts.conversations.hear(text, transcript or "prompt")
        self._follow()
        hits = recall.search(self._parts, said, INJECTED, "fast", Filters(), injectable_only=True)
        return context_block(hits, budget) if hits else ""

    def after_action(
        self, session: str, summary: str, tools: Sequence[str] = (), outcomes: Sequence[str] = ()
    ) -> None:
        conversations, now = self._parts.conversations, self._desk.settings.now()
        said, name = reply_of(summary), shorten(one_line(redact(session)), 120) or "unnamed"
        lessons = conversations.cards_in(said)[:MOST_LINES]
        quotes = [card.evidence[0].quote for card in lessons]
        offered = {
            after_action.HAPPENED: [line for line in _lines(said) if line not in quotes],
            after_action.TOOLS: _lines(reply_of("\n".join(dict.fromkeys(tools)))),
            after_action.OUTCOMES: _lines(reply_of("\n".join(outcomes))),
            after_action.LESSONS: quotes,
        }
        written: list[str] = []

        def plan(document: Document) -> None:
            note = after_action.note(name, now.isoformat(timespec="minutes"), sections) if said else ""
            document.become(after_action.with_note("".join(document.lines), name, note))
            written[:] = bare(document.lines)

        declined_as_of = files.stamp(self._core.root / paths.DECLINED)
        sections = self._unforgotten(offered)
        with self._store.lock:
            # Forgetting takes the lock too, between declining a text and erasing it from this file.
            if files.stamp(self._core.root / paths.DECLINED) != declined_as_of:
                sections = self._unforgotten(sections)
            journal.edit(self._desk, paths.AFTER_ACTION, plan)
        places = {line: number for number, line in enumerate(written, 1)}
        found = ((card, places.get(after_action.item(card.evidence[0].quote))) for card in lessons)
        day = now.date().isoformat()
        conversations.hear_lessons([placed(card, paths.AFTER_ACTION, at, day) for card, at in found if at])
        conversations.turn_ended()

    def _unforgotten(self, sections: dict[str, list[str]]) -> dict[str, list[str]]:
        """A forgotten text that begins in the part of a line that is kept may end beyond it."""
        reach, declined = after_action.LONGEST_LINE + echoes.LONGEST_SPAN, self._desk.declined
        declined.refresh()
        return {
            title: [line for line in lines[:MOST_LINES] if not echoes.in_prose(declined, line[:reach])]
            for title, lines in sections.items()
        }


def _lines(turns: Sequence[Passage]) -> list[str]:
    """Prose alone: no code, rules, or marks of lists and headings."""
    prose = _FENCED.sub("", "\n".join(turn.text for turn in turns))
    lines = (_MARK.sub("", one_line(line)) for line in prose.split("\n"))
    return [line for line in lines if any(map(str.isalnum, line))]
