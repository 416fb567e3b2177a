"""Trains the pair classifier's heads and writes the shipped weights.

    python -m training.pairs [HELD_OUT.jsonl]

It prints cross-validated figures, split by family, and figures for the held-out file, whose lines have
`old`, `new` and `relation`.
"""

import json
import random
import sys
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

from curator_tui.inference.contract import embedded_text
from curator_tui.inference.local import LocalModels
from curator_tui.inference.local.catalog import LABELS
from curator_tui.pipeline.relating import bars, features, judge
from curator_tui.pipeline.relating.claims import claim
from training.pair_examples import COMPATIBLE, CONFLICT, DUPLICATE, Example, everything

RELATIONS = ("conflict", "duplicate", "compatible")
# A memory is embedded with the headings above it, which often say nothing.
HEADINGS = ["", "", "Memory", "Long-term memory › Notes", "MEMORY.md › Facts"]
MEMBERS = 4
# Examples that were labelled in bulk count for less.
TRUST = {"stranger": 0.3, "notes": 0.5, "copy": 0.5}
NAMED_COLUMNS = len(features.of_words(claim(""), claim(""), 0)) + len(LABELS)
# The columns past those are the pair model's inner state. Together they weigh as much as this many others.
STATE_WEIGHT = 48


def tables(examples, models):
    """For each head, the features of every example."""
    claims = [(claim(example.old), claim(example.new)) for example in examples]
    olds = [embedded_text(random.Random(example.old).choice(HEADINGS), example.old) for example in examples]

    def rows(similarities):
        return np.array(
            [features.of_words(*pair, near) for pair, near in zip(claims, similarities, strict=True)]
        )

    found = {judge.WORDS: rows([0] * len(examples))}
    for encoder, local in models.items():
        found[encoder] = rows((local.embed(olds) * local.embed([each.new for each in examples])).sum(axis=1))
        found[f"{encoder}+pair"] = np.hstack([found[encoder], features.of_pair_model(claims, local)])
    return found


def fit(rows, examples):
    """Several small networks, laid side by side as one, with the scaling folded in."""
    mean, scale = rows.mean(axis=0), rows.std(axis=0)
    scale[scale == 0] = 1
    scale[NAMED_COLUMNS:] *= np.sqrt(len(scale[NAMED_COLUMNS:]) / STATE_WEIGHT)
    scaled = ((rows - mean) / scale).astype(np.float32)
    relations = [example.relation for example in examples]
    weights = [TRUST.get(example.origin, 1.0) for example in examples]
    options = {"alpha": 0.6, "max_iter": 25, "batch_size": 128, "learning_rate_init": 0.002}
    members = [
        MLPClassifier((24,), random_state=seed, **options).fit(scaled, relations, weights)
        for seed in range(MEMBERS)
    ]
    inner = np.hstack([member.coefs_[0] for member in members]) / scale[:, None]
    parts = (
        inner,
        np.hstack([member.intercepts_[0] for member in members]) - mean @ inner,
        np.vstack([member.coefs_[1] for member in members]) / MEMBERS,
        np.mean([member.intercepts_[1] for member in members], axis=0),
    )
    return judge.Head(*(part.astype(np.float32) for part in parts))


def report(title, name, examples, chances):
    for script, latin in (("Latin script", True), ("other scripts", False)):
        pairs = []
        for example, row in zip(examples, chances, strict=True):
            old, new = claim(example.old), claim(example.new)
            if example.origin == "written" and old.latin == latin:
                verdict = judge.verdict(old, new, row, read=name.endswith("+pair"))
                conflicts = verdict.conflict >= bars.TOLD_CONFLICT
                pairs.append(
                    (
                        example.relation,
                        DUPLICATE if verdict.repeats else CONFLICT if conflicts else COMPATIBLE,
                    )
                )
        f1 = [
            2 * pairs.count((r, r)) / max(sum(pair.count(r) for pair in pairs), 1)
            for r in (CONFLICT, DUPLICATE)
        ]
        print(
            f"{name}, {title}, {script}: {len(pairs)} pairs, "
            f"conflict F1 {f1[0]:.2f}, duplicate F1 {f1[1]:.2f}, "
            f"corrections lost {pairs.count((CONFLICT, DUPLICATE))} of {sum(r == CONFLICT for r, _ in pairs)}"
        )


def cross_validated(examples, rows):
    chances = np.zeros((len(examples), len(RELATIONS)))
    for train, test in GroupKFold(4).split(rows, groups=[example.family for example in examples]):
        chances[test] = fit(rows[train], [examples[at] for at in train])(rows[test])
    return chances


def main(models, held_out=None):
    warnings.simplefilter("ignore", ConvergenceWarning)
    examples = everything()
    heads = {}
    for name, rows in tables(examples, models).items():
        heads[name] = fit(rows, examples)
        report("cross-validated", name, examples, cross_validated(examples, rows))
    arrays = {
        f"{name}.{part}": array for name, head in heads.items() for part, array in head._asdict().items()
    }
    np.savez(judge.WEIGHTS, **arrays)
    if held_out:
        cases = map(json.loads, Path(held_out).read_text(encoding="utf-8").splitlines())
        unseen = [Example(case["old"], case["new"], RELATIONS.index(case["relation"]), "") for case in cases]
        for name, rows in tables(unseen, models).items():
            report("held out", name, unseen, heads[name](rows))


if __name__ == "__main__":
    prepared = {encoder: LocalModels() for encoder in ("english", "multilingual")}
    for encoder, local in prepared.items():
        local.prepare(encoder)
    main(prepared, *sys.argv[1:])
