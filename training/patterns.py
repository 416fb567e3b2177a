"""Fits the pattern weights: `python -m training.patterns FOLDER...`.

Each FOLDER holds `workspace/` and `labels.json`, and is the background into which the recurrences in
training/recurrences/planted.md are planted, two at a time, among one-off incidents."""

import json
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import mean

import msgspec
import numpy as np
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from curator_tui.inference.local import pick_encoder
from curator_tui.pipeline.daily import happenings
from curator_tui.pipeline.daily.happenings import Weights, log_odds
from curator_tui.pipeline.daily.likeness import Comparison
from curator_tui.pipeline.daily.lines import Line, line_features, meanings, read_lines
from curator_tui.pipeline.daily.sightings import happenings_in
from curator_tui.records import Passage
from curator_tui.settings import PatternSettings
from curator_tui.sources.files import note_date
from curator_tui.sources.markdown import parse
from training.labelled import CachedModels

DATA = Path(__file__).with_name("recurrences")
# The share of the background's lines in each round of planting.
SIZES = (1, 1, 1, 0.25)
SMALL = 130
ONE_OFFS = 3
SETTINGS = PatternSettings()
# What recurs in a background without a label is neither right nor wrong.
UNLABELLED = "unlabelled"
# Line numbers are spread out to make room for planted lines.
SPREAD = 1000
Labels = dict[tuple[str, int], str]


class Trial(msgspec.Struct):
    workspace: str
    encoder: str
    lines: list[Line]
    labels: Labels
    """The recurrence of each labelled line, as `KIND name`."""
    wanted: list[str]

    def label(self, place) -> str:
        return self.labels.get((place.path, place.start), "")


def background(folder: Path) -> tuple[list[Passage], Labels]:
    """Without the uses of a labelled tool, which the product sets aside too."""
    passages, labels = [], {}
    for file in sorted(folder.glob("workspace/memory/2*.md")):
        passages += parse(file.read_text("utf-8", "replace"), f"memory/{file.name}", note_date(file.name))
    for one in json.loads((folder / "labels.json").read_text("utf-8")).get("patterns", []):
        labels |= {(at["path"], at["line"] * SPREAD): f"{one['kind']} {one['name']}" for at in one["lines"]}
    notes = [replace(one, start=one.start * SPREAD, end=one.end * SPREAD) for one in happenings_in(passages)]
    for natural in re.findall(rf"(?m)^{folder.name} (.+)", (DATA / "unlabelled.txt").read_text("utf-8")):
        labels |= {(one.path, one.start): UNLABELLED for one in notes if re.search(natural, one.text)}
    return [one for one in notes if not labels.get((one.path, one.start), "").startswith("tool")], labels


def plant(block: str, notes: Sequence[Passage], chance: random.Random) -> Iterator[Passage]:
    """On different days: under one heading, under a heading each, or inside whatever section is there."""
    lines = [line[2:].rpartition(" | ")[::2] for line in block.splitlines()]
    one_heading = chance.random() < 0.35 and lines[0][0]
    days = sorted(chance.sample(sorted({one.date for one in notes}), len(lines)))
    for (own_heading, text), day in zip(lines, days, strict=True):
        host = chance.choice([one for one in notes if one.date == day])
        heading, headings = one_heading or own_heading, host.headings
        if heading and chance.random() < 0.8:
            if re.search(r"\d:\d\d", "".join(headings[-1:])):
                heading = f"{chance.randint(8, 21):02}:{chance.randint(0, 59):02} {heading}"
            headings = (*(title for title in headings[:1] if day[:4] in title), heading)
        start = host.start + chance.randrange(1, SPREAD)
        yield Passage(host.path, start, start, text, date=day, headings=headings)


def trials(folder: Path) -> Iterator[Trial]:
    notes, labels = background(folder)
    encoder = pick_encoder(one.text for one in notes)
    own = sorted({name for name in labels.values() if name.startswith(("error", "event"))})
    yield Trial(folder.name, encoder, read_lines(notes), labels, own)
    written = (DATA / "planted.md").read_text("utf-8")
    blocks = re.findall(rf"(?m)^## {folder.name} (.+)\n((?:- .+\n)+)", written)
    chance = random.Random(folder.name)
    for size in SIZES:
        planted = {name: list(plant(block, notes, chance)) for name, block in blocks}
        marked = labels | {(one.path, one.start): name for name, group in planted.items() for one in group}
        names = chance.sample(sorted(planted), len(planted))
        for at in range(0, len(names), 2):
            wanted, others = names[at : at + 2], names[:at] + names[at + 2 :]
            window = [one for name in wanted for one in planted[name]]
            one_offs = chance.sample(others, min(ONE_OFFS, len(others)))
            window += [chance.choice(planted[name]) for name in one_offs]
            window += [one for one in notes if chance.random() < size]
            yield Trial(folder.name, encoder, read_lines(happenings_in(window)), marked, wanted)


def fit(rows: Sequence[np.ndarray], truths: Sequence[np.ndarray]) -> list[float]:
    fitted = LogisticRegression(max_iter=500).fit(np.vstack(rows), np.concatenate(truths))
    return [round(float(weight), 3) for weight in (*fitted.coef_[0], *fitted.intercept_)]


def fit_lines(chosen: Sequence[Trial], models: CachedModels) -> list[float]:
    rows, truths, seen = [], [], set()
    for trial in (one for one in chosen if models.encoder != "english" or one.encoder == "english"):
        names = np.array([trial.label(line.passage) for line in trial.lines])
        new = np.array([line.text not in seen for line in trial.lines]) & (names != UNLABELLED)
        seen.update(line.text for line in trial.lines)
        if new.any():
            rows.append(line_features(trial.lines, meanings(trial.lines, models))[new])
            truths.append(names[new] != "")
    return fit(rows, truths)


def compare(every: Sequence[Trial], heads: dict[str, CachedModels]) -> Iterator[Comparison]:
    """With line weights that never saw the workspace, as in use."""
    for workspace, group in groupby(every, lambda trial: trial.workspace):
        own = list(group)
        models = heads.get("words") or heads[own[0].encoder]
        weights = fit_lines([trial for trial in every if trial.workspace != workspace], models)
        for trial in own:
            vectors = meanings(trial.lines, models)
            yield Comparison(trial.lines, vectors, log_odds(line_features(trial.lines, vectors), weights))


def fit_pairs(every: Sequence[Trial], compared: Sequence[Comparison]) -> list[float]:
    rows, truths = [], []
    for trial, one in zip(every, compared, strict=True):
        name = np.array([trial.label(line.passage) for line in one.lines])
        # Every trial of a workspace holds its background, whose pairs should count once at each size.
        new = np.array([line.passage.start % SPREAD > 0 for line in one.lines])
        new |= not new.any() or len(trial.lines) < SMALL
        known = name != UNLABELLED
        used = np.triu(~one.same_day) & np.logical_or.outer(new, new) & np.outer(known, known)
        rows.append(one.features[used])
        truths.append(((name[:, None] == name) & (name != ""))[used])
    return fit(rows, truths)


def report(every: Sequence[Trial], compared: Sequence[Comparison], weights: Weights) -> str:
    found, stray, fitting = defaultdict(list), [], []
    for trial, one in zip(every, compared, strict=True):
        recurrences = list(happenings.recurrences(one, weights, SETTINGS))[:7]
        cards = [Counter(trial.label(seen.evidence) for seen in card.occasions) for card in recurrences]
        for name in trial.wanted:
            found[name.split()[0]].append(any(card[name] > 1 for card in cards))
            fitting += [card[name] / card.total() for card in cards if card[name] > 1]
        stray.append(sum(all(count < 2 for name, count in card.items() if name) for card in cards))
    return " | ".join(f"{mean(values):.2f}" for values in (found["error"], found["event"], fitting, stray))


def main() -> None:
    every = [trial for folder in sys.argv[1:] for trial in trials(Path(folder))]
    encoders = {name: CachedModels(name) for name in ("english", "multilingual")}
    shipped = {}
    print(
        "| Models | Errors found | Events found | Evidence that fits | Stray cards |\n|---|---|---|---|---|"
    )
    for title, heads in (("encoder", encoders), ("none", {"words": CachedModels(None)})):
        compared = list(compare(every, heads))
        pair = fit_pairs(every, compared)
        for name, models in heads.items():
            shipped[name] = Weights(fit_lines(every, models), pair)
        print(f"| {title} | {report(every, compared, shipped[name])} |")
    happenings.WEIGHTS.write_bytes(msgspec.json.encode(shipped) + b"\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
