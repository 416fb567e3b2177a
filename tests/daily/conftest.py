from itertools import count

import pytest

from curator_tui.inference.local import LocalModels
from curator_tui.pipeline.daily import draft_skills, find_patterns
from curator_tui.records import Evidence, ToolCall
from curator_tui.settings import PatternSettings
from curator_tui.sources.markdown import parse


class Days:
    """Notes and tool calls in March, and the cards that they lead to."""

    def __init__(self):
        self.passages, self.calls, self.models = [], [], LocalModels()
        self._lines = count(1)

    def use(self, encoder):
        self.models.prepare(encoder)

    def note(self, day, text):
        date = f"2026-03-{day:02}"
        self.passages += parse(text, f"memory/{date}.md", date)

    def each(self, *texts, first=1):
        for day, text in enumerate(texts, first):
            self.note(day, text if "\n" in text else f"- {text}\n")

    def call(self, day, command, error="", tool="Bash"):
        line = next(self._lines)
        seen = Evidence(f"/sessions/{day}.jsonl", line, line, f"{command}\n{error}", "", f"2026-03-{day:02}")
        self.calls.append(ToolCall(str(line), f"session {day}", tool, command, seen, error))

    def patterns(self, known=(), **settings):
        return find_patterns(self.passages, self.calls, self.models, PatternSettings(**settings), known)

    def skills(self, lessons=(), inventory=(), known=()):
        return draft_skills(
            self.patterns(), lessons, self.passages, self.calls, inventory, self.models, known
        )


@pytest.fixture
def days():
    return Days()
