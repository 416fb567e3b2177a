"""The shipped ranker. A line is first judged alone, then again beside its neighbours."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from curator_tui.inference.contract import Models, Vectors, embedded_text
from curator_tui.pipeline.facts.wording import plain
from curator_tui.records import Passage

Scores = NDArray[np.float64]
WEIGHTS = Path(__file__).with_name("ranker.npz")
# The head that needs no encoder.
WORDS = "words"


class Head(Struct, frozen=True):
    """Two logistic regressions: one over features and vectors, one over `surroundings`."""

    features: dict[str, float]
    bias: float
    vector: Scores
    context: Scores

    def weigh(self, features: Iterable[str]) -> float:
        # Sorted, because a set's order differs between processes and sums of floats depend on it.
        return self.bias + sum(sorted(self.features.get(name, 0.0) for name in features))


@cache
def shipped(name: str) -> Head:
    with np.load(WEIGHTS) as saved:
        names = saved[f"{name}.names"].tobytes().decode().split("\n")
        bias, *weights = saved[f"{name}.features"].tolist()
        return Head(
            dict(zip(names, weights, strict=True)), bias, saved[f"{name}.vector"], saved[f"{name}.context"]
        )


def sigmoid(logits: Scores) -> Scores:
    return 1 / (1 + np.exp(-np.clip(logits, -30, 30)))


def vectors(passages: Sequence[Passage], models: Models) -> Vectors:
    """Each passage's own vector, which search shares, beside that of the title above it."""
    titles = [plain(p.lead_in or (p.headings[-1] if p.headings else "")) or "Notes" for p in passages]
    rows = {title: row for row, title in enumerate(dict.fromkeys(titles), len(passages))}
    embedded = models.embed([*(embedded_text(p.context, p.text) for p in passages), *rows])
    return np.hstack([embedded[: len(passages)], embedded[[rows[title] for title in titles]]])


def surroundings(passages: Sequence[Passage], alone: Scores) -> Scores:
    """For each line: its own logit, its neighbours' and its section's. Other sections play no part."""
    rows = np.ones((len(passages), 7))
    starts = [at for at, p in enumerate(passages) if not at or p.headings != passages[at - 1].headings]
    for start, end in zip(starts, [*starts[1:], len(passages)], strict=True):
        own = alone[start:end]
        padded = np.concatenate([own[:1], own, own[-1:]])
        rows[start:end, :3] = np.column_stack([own, padded[:-2], padded[2:]])
        rows[start:end, 3:6] = own.mean(), own.max(), np.log(len(own))
    return rows


def logits(
    head: Head, passages: Sequence[Passage], features: Sequence[set[str]], embedded: Vectors | None
) -> Scores:
    alone = np.array([head.weigh(found) for found in features])
    if embedded is not None:
        alone += embedded @ head.vector
    return surroundings(passages, alone) @ head.context
