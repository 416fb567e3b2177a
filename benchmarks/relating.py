"""Speed of the local models, and of relating notes to memory.

    python -m benchmarks.relating [--encoder multilingual] [--memories 10000] [--locomo FILE]

FILE holds LoCoMo conversations; their turns are staged as a backlog of bullets.
"""

import argparse
import json
import random
import time
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import psutil

from benchmarks.measure import table, timed
from benchmarks.workspaces import note, sentence
from curator_tui.inference.local import LocalModels
from curator_tui.pipeline.facts import propose
from curator_tui.pipeline.relating import Stager
from curator_tui.records import Memory
from curator_tui.sources.markdown import parse
from curator_tui.text import fingerprint


class Metered:
    """The local models as the service offers them, each text embedded once, with the pair model timed."""

    def __init__(self, local):
        self.local, self.encoder, self.vectors = local, local.encoder, {}
        self.pairs = self.seconds = 0

    def embed(self, texts):
        new = [text for text in dict.fromkeys(texts) if text not in self.vectors]
        self.vectors.update(zip(new, self.local.embed(new), strict=True))
        return np.array([self.vectors[text] for text in texts])

    def entail(self, pairs):
        began = time.perf_counter()
        read = self.local.entail(pairs)
        self.pairs += len(pairs)
        self.seconds += time.perf_counter() - began
        return read


def staged(title, notes, models, stager, memories):
    """Proposes from each note and stages the result, newest note first."""
    models.pairs = models.seconds = 0
    cards, began = {}, time.perf_counter()
    for back, text in enumerate(notes):
        day = str(date.today() - timedelta(days=back))
        outcomes = stager.stage(propose(parse(text, f"memory/{day}.md", day), models), memories, cards)
        cards |= {card.id: card for outcome in outcomes for card in outcome.cards}
    seconds = time.perf_counter() - began
    return (
        title,
        f"{seconds:.2f} s, of which {models.seconds:.2f} s for {models.pairs} pairs in the pair model",
    )


def chats(file):
    for sample in json.loads(file.read_bytes()):
        for turns in sample["conversation"].values():
            if isinstance(turns, list):
                yield [f"- {turn['speaker']}: {' '.join(turn['text'].split())}\n" for turn in turns]


def rows(encoder, count, locomo):
    local, rng, process = LocalModels(), random.Random(7), psutil.Process()
    local.prepare(encoder)
    before = process.memory_info().rss
    yield "Load the encoder and embed a query", f"{timed(local.embed_query, 'backup'):.0f} ms"
    yield "Load the reranker", f"{timed(local.warm):.0f} ms"
    yield "Load the pair model", f"{timed(local.entail, [('a', 'b')]):.0f} ms"
    yield "Memory of all three, runtime included", f"{(process.memory_info().rss - before) >> 20} MB"

    models = Metered(local)
    texts = [sentence(rng) for _ in range(count)]
    memories = {fingerprint(text): Memory(id=fingerprint(text), text=text) for text in texts}
    yield "Embed memories", f"{1000 * len(memories) / timed(models.embed, texts):,.0f} a second"
    stager = Stager(models)
    yield (
        f"Index {count:,} embedded memories, once a start",
        f"{timed(stager.stage, [], memories, {}):.0f} ms",
    )
    yield staged(
        f"One 4 KB note against {count:,} memories", [note(rng, "Today", 13)], models, stager, memories
    )
    yield staged(
        "A backlog of 60 notes of 3 KB", [note(rng, "Day", 10) for _ in range(60)], models, Stager(models), {}
    )
    if locomo:
        sessions = list(chats(locomo))
        title = f"A backlog of {sum(map(len, sessions)):,} chat turns"
        yield staged(title, map("".join, sessions), models, Stager(models), {})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", choices=["english", "multilingual"], default="english")
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--locomo", type=Path)
    options = parser.parse_args()
    table(["Measure", "Result"], list(rows(options.encoder, options.memories, options.locomo)))
