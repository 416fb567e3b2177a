"""The lines of a window, and how much each one reads as an incident."""

from collections.abc import Sequence

import numpy as np

from curator_tui.inference.contract import Models, Vectors, embedded_text
from curator_tui.pipeline.daily.sightings import from_passage, is_routine
from curator_tui.pipeline.daily.terms import terms
from curator_tui.pipeline.daily.trouble import trouble
from curator_tui.pipeline.facts.lexicon import cues_in, prose
from curator_tui.pipeline.facts.wording import LABEL, heading_topics, width
from curator_tui.records import Passage
from curator_tui.text import REDACTED

MOST_LINES = 5000
_HANDFUL = 12
_ORDINARY = (
    "Updated the readme",
    "She liked the second design best",
    "Sunny and mild all day",
    "The contract runs until March",
    "Filed the receipts",
    "Read an article about sleep",
)
_STANDING = {"always", "must", "forbid", "standing", "rule", "prefer", "decision", "lesson", "schedule"}


class Line:
    def __init__(self, passage: Passage, before: Passage | None) -> None:
        self.passage = passage
        self.sighting = from_passage(passage)
        self.text = text = self.sighting.text[:600]
        self.terms = terms(text)
        self.topic = terms(" ".join(heading_topics(passage)[-1:]))
        self.trouble = found = trouble(text)
        # A section's first line says what happened; the rest say what came of it.
        self.section = (passage.path, *passage.headings)
        follows = before and self.section == (before.path, *before.headings)
        self.routine = is_routine(passage)
        self.features = (
            found.error,
            bool(found.faults),
            bool(found.mishaps),
            found.hindered,
            found.again,
            bool(follows and self.topic and passage.kind != "row"),
            width(text) > 200,
            width(text) < 25,
            not _STANDING.isdisjoint(cues_in(prose(text))),
            self.routine,
        )

    def is_sentence(self) -> bool:
        """Not a part of the note's template, nor a reading such as `Disk: 41%`."""
        written = self.passage.kind in ("item", "paragraph") and not self.routine
        return written and width(self.text) >= 24 and not LABEL.match(self.text)


def read_lines(notes: Sequence[Passage]) -> list[Line]:
    """The newest lines that say enough to be matched."""
    told = [one for one in notes if one.kind != "code"][-MOST_LINES:]
    lines = map(Line, told, [None, *told])
    return [line for line in lines if len(line.terms) >= 2 and REDACTED not in line.text]


def meanings(lines: Sequence[Line], models: Models) -> Vectors:
    """Unit vectors, less what all the lines have in common. Without an encoder they have no dimensions."""
    if not models.encoder:
        return np.zeros((len(lines), 0), np.float32)
    texts = [embedded_text(line.passage.context, line.passage.text) for line in lines]
    # What a handful of lines have in common may be the pattern itself.
    padding = _ORDINARY if len(lines) < _HANDFUL else ()
    vectors = models.embed([*texts, *(embedded_text(lines[0].passage.date, text) for text in padding)])
    vectors = vectors[: len(lines)] - vectors.mean(axis=0)
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return scaled


def line_features(lines: Sequence[Line], vectors: Vectors) -> Vectors:
    return np.hstack([np.array([line.features for line in lines], np.float32), 2 * vectors])
