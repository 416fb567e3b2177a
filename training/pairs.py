"""Trains the pair classifier's heads on training/pairs/ and writes the shipped weights.

python training/pairs.py [HELD_OUT.jsonl]

It prints cross-validated figures, split by family, and figures for the held-out file, whose lines have
`old`, `new` and `relation`.
"""

import json
import random
import sys
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from curator_tui.inference.contract import embedded_text
from curator_tui.inference.local import LocalModels
from curator_tui.pipeline.relating import features, judge
from curator_tui.pipeline.relating.claims import claim

MARKS = dict(zip("!=~", range(3), strict=True))
CONFLICT, DUPLICATE, COMPATIBLE = range(3)
# A memory is embedded with the headings above it, which often say nothing.
HEADINGS = ["", "", "Memory", "Long-term memory › Notes", "MEMORY.md › Facts"]
MEMBERS = 4


class Example(NamedTuple):
    old: str
    new: str
    relation: int
    family: int
    written: bool = True


def read_examples():
    lines = [
        line
        for file in sorted(Path(__file__).with_suffix("").glob("*.txt"))
        for line in file.read_text(encoding="utf-8").splitlines()
        if not line.startswith("#")
    ]
    examples = []
    for family, line in enumerate(lines):
        old, *rest = line.split(" | ")
        later = [(text[2:], MARKS[text[0]]) for text in rest]
        examples += [Example(old, text, relation, family) for text, relation in later]
        # A rewording stands in the same relations as the statement itself.
        for reworded in (text for text, relation in later if relation == DUPLICATE):
            examples.append(Example(reworded, old, DUPLICATE, family, False))
            examples += [Example(reworded, *other, family, False) for other in later if other[1] != DUPLICATE]
    return examples + strangers(examples)


def strangers(examples):
    """Each first statement with the other family's statement that shares most words: the usual neighbour."""
    written = [example for example in examples if example.written]
    terms = [set(claim(example.new).terms) for example in written]
    found = []
    for family, old in {example.family: example.old for example in written}.items():
        own = set(claim(old).terms)
        shared = [
            len(own & other) * (each.family != family) for other, each in zip(terms, written, strict=True)
        ]
        found.append(Example(old, written[int(np.argmax(shared))].new, COMPATIBLE, family, False))
    return found


def tables(examples, models):
    """For each head, the examples that it reads and their features."""
    claims = [(claim(example.old), claim(example.new)) for example in examples]
    latin = np.array([old.latin and new.latin for old, new in claims])
    read = features.of_pair_model(
        [pair for pair, ok in zip(claims, latin, strict=True) if ok], models["english"]
    )
    olds = [embedded_text(random.Random(example.old).choice(HEADINGS), example.old) for example in examples]
    news = [example.new for example in examples]
    texts = sorted({*olds, *news})

    def rows(similarities):
        pairs = zip(claims, similarities, strict=True)
        return np.array([features.of_words(*pair, near, lambda _: 1.0) for pair, near in pairs], np.float32)

    everything = np.arange(len(examples))
    found = {judge.WORDS: (everything, rows([0] * len(examples)))}
    for encoder, local in models.items():
        vectors = dict(zip(texts, local.embed(texts), strict=True))
        table = rows([vectors[old] @ vectors[new] for old, new in zip(olds, news, strict=True)])
        chosen = everything[latin] if encoder == "english" else everything
        found[encoder] = chosen, table[chosen]
        found[f"{encoder}+pair"] = everything[latin], np.hstack([table[latin], read])
    return found


def fit(rows, relations):
    """Several small networks, laid side by side as one, with the scaling folded in."""
    scaler = StandardScaler().fit(rows)
    members = [
        MLPClassifier((12,), alpha=4, solver="lbfgs", max_iter=80, random_state=seed).fit(
            scaler.transform(rows.astype(float)), relations
        )
        for seed in range(MEMBERS)
    ]
    inner = np.hstack([member.coefs_[0] for member in members]) / scaler.scale_[:, None]
    parts = (
        inner,
        np.hstack([member.intercepts_[0] for member in members]) - scaler.mean_ @ inner,
        np.vstack([member.coefs_[1] for member in members]) / MEMBERS,
        np.mean([member.intercepts_[1] for member in members], axis=0),
    )
    return judge.Head(*(part.astype(np.float32) for part in parts))


def figures(examples, chances):
    said = []
    for example, row in zip(examples, chances, strict=True):
        verdict = judge.verdict(claim(example.old), claim(example.new), row)
        said.append(
            DUPLICATE if verdict.repeats else CONFLICT if verdict.conflict >= judge.LIKELY else COMPATIBLE
        )
    pairs = [(example.relation, guess) for example, guess in zip(examples, said, strict=True)]

    def f1(relation):
        return 2 * pairs.count((relation, relation)) / sum(pair.count(relation) for pair in pairs)

    return (
        f"{len(pairs)} pairs, conflict F1 {f1(CONFLICT):.2f}, duplicate F1 {f1(DUPLICATE):.2f}, "
        f"corrections lost {pairs.count((CONFLICT, DUPLICATE))}, others lost {pairs.count((COMPATIBLE, DUPLICATE))}"
    )


def cross_validated(examples, rows):
    relations = np.array([example.relation for example in examples])
    chances = np.zeros((len(examples), 3))
    for train, test in GroupKFold(4).split(rows, groups=[example.family for example in examples]):
        chances[test] = fit(rows[train], relations[train])(rows[test])
    written = [at for at, example in enumerate(examples) if example.written]
    return figures([examples[at] for at in written], chances[written])


def main(models, held_out=None):
    warnings.simplefilter("ignore", ConvergenceWarning)
    examples = read_examples()
    heads = {}
    for name, (chosen, rows) in tables(examples, models).items():
        own = [examples[at] for at in chosen]
        heads[name] = fit(rows, [example.relation for example in own])
        print(f"{name}, cross-validated: {cross_validated(own, rows)}")
    arrays = {
        f"{name}.{part}": array for name, head in heads.items() for part, array in head._asdict().items()
    }
    np.savez(judge.WEIGHTS, **arrays)
    if held_out:
        cases = map(json.loads, Path(held_out).read_text(encoding="utf-8").splitlines())
        unseen = [
            Example(case["old"], case["new"], judge.RELATIONS.index(case["relation"]), 0) for case in cases
        ]
        for name, (chosen, rows) in tables(unseen, models).items():
            print(f"{name}, held out: {figures([unseen[at] for at in chosen], heads[name](rows))}")


if __name__ == "__main__":
    prepared = {encoder: LocalModels() for encoder in ("english", "multilingual")}
    for encoder, local in prepared.items():
        local.prepare(encoder)
    main(prepared, *sys.argv[1:])
