"""The lines of a window that could tell of an incident, measured against each other."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from curator_tui.inference.contract import Models, embedded_text
from curator_tui.pipeline.daily import trouble
from curator_tui.pipeline.daily.likeness import Meanings, by_words
from curator_tui.pipeline.daily.sightings import MINUTES_APART, from_passage
from curator_tui.pipeline.daily.terms import terms
from curator_tui.pipeline.facts.lexicon import cues_in, prose
from curator_tui.pipeline.facts.wording import heading_topics, width
from curator_tui.records import Passage
from curator_tui.text import REDACTED, words

# All pairs are compared, so a busy window keeps the lines that most look like incidents, then the newest.
MOST_LINES = 1500
_STANDING = {"always", "must", "forbid", "standing", "rule", "prefer", "decision", "lesson"}
_USUAL_CROWDING = 0.3
_LEAST_CROWDING = 0.25


class Line:
    def __init__(self, passage: Passage, opens: bool) -> None:
        self.passage = passage
        self.sighting = from_passage(passage)
        self.opens = opens
        text = self.sighting.text[:600]
        cues, own = cues_in(prose(text)), terms(text)
        self.terms = own | terms(" ".join(heading_topics(passage)[-1:]))
        self.lead = terms("".join(words(text[:20])[:1]))
        self.faults = trouble.faults(text)
        self.error = trouble.is_error(text)
        self.component = self.terms - trouble.words_of(text) if self.error else self.terms
        mishap, again = trouble.is_mishap(text), trouble.says_again(text)
        self.troubled = self.error or mishap or again
        telling = self.troubled or cues.isdisjoint({*_STANDING, "routine"})
        self.eligible = telling and len(own) >= 2 and REDACTED not in text
        self.cues = (
            0.35 * self.error
            + 0.3 * mishap
            + 0.35 * again
            + 0.25 * opens
            - 0.5 * (width(text) > 200)
            - 0.35 * (width(text) < 30 and not self.error)
            - 0.5 * bool(cues & {*_STANDING, "schedule"} and not self.error)
            - 0.25
        )


def _opens(passage: Passage, before: Passage | None) -> bool:
    """A section's first line says what happened; the rest say what came of it."""
    if before is None or passage.kind == "row" or not heading_topics(passage):
        return True
    return (before.path, before.headings) != (passage.path, passage.headings)


class Lines:
    def __init__(self, notes: Sequence[Passage], models: Models) -> None:
        told = [one for one in notes if one.kind != "code"]
        read = (Line(one, _opens(one, before)) for one, before in zip(told, [None, *told], strict=False))
        newest_first = [line for line in read if line.eligible][::-1]
        self.lines = lines = sorted(newest_first, key=lambda line: -line.cues)[:MOST_LINES]
        self.incident = np.array([line.cues for line in lines], np.float32)
        self.crowding = np.full(len(lines), _USUAL_CROWDING, np.float32)
        self.alike = self.worded = by_words([line.terms | line.faults for line in lines])
        if models.encoder and len(lines) > 1:
            texts = [embedded_text(line.passage.context, line.passage.text) for line in lines]
            meanings = Meanings(texts, models)
            self.incident += 0.3 * meanings.incident()
            self.crowding = np.maximum(meanings.crowding(), _LEAST_CROWDING)
            self.alike = np.maximum(meanings.alike(), self.worded)
        same_fault = by_words([line.faults if line.error else set() for line in lines]) > 0
        same_part = by_words([line.component if line.error else set() for line in lines]) > 0
        self.same_failure = same_fault & same_part
        self.alike = np.maximum(
            self.alike + np.float32(0.1) * same_fault, np.float32(0.5) * self.same_failure
        )
        self.affinity = self.alike + 0.3 * self.worded - (self.crowding[:, None] + self.crowding[None, :]) / 2
        leads = Counter(term for line in lines for term in line.lead)
        self.actors = {term for term, count in leads.items() if count >= 4}
        """Words that start many lines: mostly people's names."""
        self._days = np.unique([line.passage.date for line in lines], return_inverse=True)[1]
        self._minutes = np.array([line.sighting.minute for line in lines], float)

    def apart_from(self, line: int) -> NDArray[np.bool_]:
        """Which lines tell of another occasion than this one."""
        later = np.abs(self._minutes - self._minutes[line]) >= MINUTES_APART
        apart: NDArray[np.bool_] = (self._days != self._days[line]) | later
        return apart
