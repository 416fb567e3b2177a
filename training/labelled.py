"""Reads the labelled notes in training/notes and measures an inbox against them."""

import re
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from msgspec import Struct

from curator_tui.inference.contract import Encoder, Models, Vectors
from curator_tui.inference.local import LocalModels, pick_encoder
from curator_tui.pipeline.facts import WORTHY
from curator_tui.pipeline.facts.notes import ranked
from curator_tui.pipeline.facts.ranker import Head
from curator_tui.records import Card, Passage
from curator_tui.sources.markdown import parse

NOTES = Path(__file__).with_name("notes")
_MARK = re.compile(r" \+([+?])(\w*)$")
Place = tuple[str, int]


class Label(Struct):
    keep: bool
    group: str


class Workspace(Struct):
    name: str
    encoder: Encoder
    notes: list[list[Passage]]
    labels: dict[Place, Label]
    content_lines: int


def training_workspaces(pattern: str = "**/*.txt") -> list[Workspace]:
    return [_from_marked(file) for file in sorted(NOTES.glob(pattern))]


def _from_marked(file: Path) -> Workspace:
    notes, labels = {}, {}
    _, *pieces = re.split(r"(?m)^=== (.+)\n", file.read_text(encoding="utf-8"))
    for name, marked in zip(pieces[::2], pieces[1::2], strict=True):
        lines = marked.split("\n")
        for number, line in enumerate(lines, 1):
            if mark := _MARK.search(line):
                labels[name, number] = Label(mark[1] == "+", mark[2] or f"{name}:{number}")
                lines[number - 1] = line[: mark.start()]
        notes[name] = "\n".join(lines)
    content = [
        line for text in notes.values() for line in text.split("\n") if line.strip() and line[0] != "#"
    ]
    parsed = [parse(text, path, path[:10]) for path, text in notes.items()]
    return Workspace(file.stem, pick_encoder(content), parsed, labels, len(content))


def cited(card: Card) -> set[Place]:
    return {(piece.path, line) for piece in card.evidence for line in range(piece.start, piece.end + 1)}


def is_good(card: Card, workspace: Workspace) -> bool:
    lines = cited(card)
    return 2 * len(lines & workspace.labels.keys()) >= len(lines)


def inbox(workspace: Workspace, models: Models, words: Head, head: Head) -> list[Card]:
    """Best first. Unlike the product's inbox, it merges only exact repeats."""
    cards = (card for note in workspace.notes for card in ranked(note, models, words, head))
    distinct: dict[str, Card] = {}
    for card in sorted(cards, key=lambda card: -card.prior):
        if card.prior >= WORTHY:
            distinct.setdefault(card.id, card)
    return list(distinct.values())


def measure(cards: Sequence[Card], workspace: Workspace) -> tuple[float, float, float]:
    """Good cards among the first twenty, `keep` facts within a fifth of the content lines, good among all."""
    labels = workspace.labels
    keep = {label.group for label in labels.values() if label.keep}
    good = [is_good(card, workspace) for card in cards]
    found: set[str] = set()
    for card in compress(cards[: max(workspace.content_lines // 5, 20)], good):
        found.update(sorted({labels[at].group for at in cited(card) & labels.keys()} & keep - found)[:1])
    top = min(20, len({label.group for label in labels.values()}))
    return sum(good[:top]) / top, len(found) / len(keep), sum(good) / len(good)


class CachedModels:
    """The local models, embedding each text once. With no encoder, the product before any download."""

    def __init__(self, encoder: Encoder | None) -> None:
        self.encoder = encoder
        self.known: dict[str, Vectors] = {}
        self._models = LocalModels()
        if encoder:
            self._models.prepare(encoder)

    def embed(self, texts: Sequence[str]) -> Vectors:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        self.known.update(zip(new, self._models.embed(new), strict=True))
        return np.array([self.known[text] for text in texts])

    def entail(self, pairs: Sequence[tuple[str, str]]) -> None:
        return None
