"""Trains the ranker: `python -m training.ranker`.

With `--measure [FOLDER]` it changes nothing, and ranks each workspace in that folder of training/notes by
weights that were trained without it.
"""

import argparse
from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from curator_tui.inference.contract import Encoder
from curator_tui.pipeline.facts import features, ranker
from curator_tui.pipeline.facts.ranker import Head
from curator_tui.pipeline.facts.screening import is_plausible
from curator_tui.records import Card, Passage
from training.expectations import EXPECTED
from training.labelled import CachedModels, Workspace, inbox, measure, training_workspaces

STRENGTH = 0.15
# What a `maybe` line counts for, between noise (0) and `keep` (1).
MAYBE = 0.5
# Scales decide how hard each kind of input is regularised.
VECTOR_SCALE = 3.5
EXPECTED_SCALE = 3.0
# A feature seen in fewer workspaces says more about those than about notes.
FEWEST_WORKSPACES = 3


class Examples(Struct):
    workspace: Workspace
    passages: list[Passage]
    features: list[set[str]]
    vectors: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


def examples(workspace: Workspace, models: CachedModels) -> Examples:
    notes = [list(filter(is_plausible, note)) for note in workspace.notes]
    passages = [passage for note in notes for passage in note]
    found = [
        features.of_passage(passage) | more
        for note in notes
        for passage, more in zip(note, features.of_note(note), strict=True)
    ]
    labels = [workspace.labels.get((passage.path, passage.start)) for passage in passages]
    repeats = Counter(passage.text for passage in passages)
    return Examples(
        workspace,
        passages,
        found,
        ranker.vectors(passages, models) if models.encoder else np.empty((len(passages), 0)),
        np.array([0 if label is None else 1 if label.keep else MAYBE for label in labels]),
        np.array([1 / repeats[passage.text] for passage in passages]),
    )


def regress(inputs: sparse.csr_matrix, sets: Sequence[Examples], strength: float) -> LogisticRegression:
    """Logistic regression on soft targets: each line is a weighted yes and a weighted no."""
    targets = np.concatenate([one.targets for one in sets])
    weights = np.concatenate([one.weights for one in sets])
    yes, no = np.flatnonzero(targets > 0), np.flatnonzero(targets < 1)
    return LogisticRegression(C=strength, max_iter=500).fit(
        inputs[np.concatenate([yes, no])],
        np.repeat([1, 0], [len(yes), len(no)]),
        np.concatenate([(weights * targets)[yes], (weights * (1 - targets))[no]]),
    )


def fit(sets: Sequence[Examples]) -> Head:
    seen = Counter(name for one in sets for name in set().union(*one.features))
    names = sorted(EXPECTED.keys() | {name for name in seen if seen[name] >= FEWEST_WORKSPACES})
    columns = {name: at for at, name in enumerate(names)}
    lines = [
        sorted(columns[name] for name in found if name in columns) for one in sets for found in one.features
    ]
    cells = np.concatenate(lines)
    named = sparse.csr_matrix(
        (np.ones(len(cells)), cells, np.cumsum([0, *map(len, lines)])), shape=(len(lines), len(names))
    )
    expected = np.array([EXPECTED.get(name, 0) for name in names])
    vectors = np.vstack([one.vectors for one in sets])
    centre = vectors.mean(axis=0)
    # Encoders spread their vectors very differently; this puts them on one footing.
    spread = np.linalg.norm(vectors - centre, axis=1).mean() or 1
    stretch = VECTOR_SCALE / spread
    inputs = [EXPECTED_SCALE * (named @ expected)[:, None], named, (vectors - centre) * stretch]
    model = regress(sparse.hstack(inputs, format="csr"), sets, STRENGTH)
    (trust,), weights, vector = np.split(model.coef_[0], [1, 1 + len(names)])
    weights += EXPECTED_SCALE * trust * expected
    vector *= stretch
    bias = float(model.intercept_[0] - centre @ vector)
    return Head(dict(zip(names, weights.tolist(), strict=True)), bias, vector)


class Trainer:
    def __init__(self) -> None:
        self.workspaces = training_workspaces()
        self.models = {encoder: CachedModels(encoder) for encoder in (None, "english", "multilingual")}
        self._examples: dict[Encoder | None, list[Examples]] = {}

    def head(self, encoder: Encoder | None, without: str = "") -> Head:
        if encoder not in self._examples:
            usable = [one for one in self.workspaces if encoder != "english" or one.encoder == "english"]
            self._examples[encoder] = [examples(one, self.models[encoder]) for one in usable]
        return fit([one for one in self._examples[encoder] if one.workspace.name != without])

    def save(self) -> None:
        arrays = {}
        for encoder in self.models:
            name, head = encoder or ranker.WORDS, self.head(encoder)
            arrays[f"{name}.names"] = np.frombuffer("\n".join(head.features).encode(), np.uint8)
            arrays[f"{name}.features"] = np.array([head.bias, *head.features.values()], np.float32)
            arrays[f"{name}.vector"] = head.vector.astype(np.float32)
        np.savez_compressed(ranker.WEIGHTS, **arrays)

    def held_out_inbox(self, workspace: Workspace, encoder: Encoder | None) -> list[Card]:
        words = self.head(None, workspace.name)
        head = self.head(encoder, workspace.name) if encoder else words
        return inbox(workspace, self.models[encoder], words, head)

    def report(self, folder: str) -> None:
        print("| Workspace | Own encoder | Multilingual encoder | No encoder |\n|---|---|---|---|")
        rows = []
        for workspace in training_workspaces(f"{folder}/*.txt"):
            inboxes = (
                self.held_out_inbox(workspace, one) for one in (workspace.encoder, "multilingual", None)
            )
            rows.append([measure(cards, workspace) for cards in inboxes])
            _print_row(workspace.name, rows[-1])
        _print_row("Mean precision at 20, recall, good share", np.mean(rows, axis=0).tolist())


def _print_row(name: str, figures: Sequence[Sequence[float]]) -> None:
    print(f"| {name} |", *(", ".join(f"{figure:.2f}" for figure in cell) + " |" for cell in figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--measure", nargs="?", const="typical", choices=("typical", "hard", "."))
    folder = parser.parse_args().measure
    with threadpool_limits(1):
        Trainer().report(folder) if folder else Trainer().save()
