"""Speed and memory of the search index, in one process.

    python -m benchmarks.search [--passages 100000]

The passages have 25 words from a Zipf vocabulary, and there is a memory for every ten. Embedding them all
would take minutes, so their vectors are random, which costs an exact scan the same. Queries go through the
real encoder and reranker, and each takes its words from a passage, so that there is something to rank.
"""

import argparse
import json
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import psutil

from benchmarks.measure import percentile, table, timed
from curator_tui.inference.local import LocalModels
from curator_tui.inference.local.catalog import ENCODERS, WORD_PIECES
from curator_tui.search import Doc, SearchIndex
from curator_tui.settings import SearchSettings
from curator_tui.views import Filters

LINES_A_NOTE = 50
random = np.random.default_rng(0)


class RandomPassages(LocalModels):
    def embed(self, texts):
        vectors = random.standard_normal((len(texts), 384), np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def writer():
    """Makes sentences of real words, which the encoder's vocabulary lists roughly by frequency."""
    vocabulary = json.loads((ENCODERS["english"].folder / WORD_PIECES).read_bytes())["model"]["vocab"]
    words = [word for word in sorted(vocabulary, key=vocabulary.get) if word.isalpha() and word.isascii()][
        26:
    ]
    odds = 1 / np.arange(3, len(words) + 3)
    stream = [words[place] for place in random.choice(len(words), 2_000_000, p=odds / odds.sum())]

    def sentence(length):
        start = int(random.integers(len(stream) - length))
        return " ".join(stream[start : start + length])

    return sentence


def measure(name, run, inputs=(None,)):
    cpu = time.process_time()
    times = [timed(run, one) for one in inputs]
    cpu = 1000 * (time.process_time() - cpu) / len(times)
    figures = (f"{ms:,.1f}" for ms in (percentile(times, 0.5), percentile(times, 0.95), cpu))
    return name, *figures, psutil.Process().memory_info().rss >> 20


def rows(folder, passages):
    models = RandomPassages()
    models.prepare("english")
    models.warm()
    sentence, index, notes = writer(), SearchIndex(folder, models, SearchSettings()), passages // LINES_A_NOTE
    queries = []

    def write(note):
        day, path, heading = str(date(2024, 1, 1) + timedelta(note % 900)), f"memory/{note}.md", sentence(3)
        docs = [
            Doc(f"{note}:{n}", sentence(25), "note", heading, path, n, n, day) for n in range(LINES_A_NOTE)
        ]
        index.replace(path, "1", docs)
        queries.append(" ".join(docs[0].text.split()[:7]))

    def remember(number):
        id, category = f"memory{number}", "fact" if number % 10 else "rule"
        doc = Doc(id, sentence(12), "memory", category=category, importance=3 + number % 3, injectable=True)
        index.replace(id, "1", [doc])

    def fill(_):
        for note in range(notes):
            write(note)
        for number in range(passages // 10):
            remember(number)
        index.commit()

    def search(depth, hook=False):
        return lambda query: index.search(
            query, top_k=10, depth=depth, filters=Filters(), today="2026-06-01", injectable_only=hook
        )

    def forget(_):
        index.remove([f"memory/{note}.md" for note in range(0, notes, 100)] + ["memory0"])
        index.commit()
        index.scrub()

    yield measure(f"Index {passages:,} passages by keyword", fill)
    while index.catch_up(2000):
        pass
    yield measure(
        "Replace one memory and commit", lambda number: (remember(number), index.commit()), range(40)
    )
    yield measure("Keystroke", search("keywords"), [query[:n] for query in queries[:8] for n in range(1, 25)])
    yield measure("`--fast`", search("fast"), queries[:200])
    yield measure("Prompt hook, 40 words", search("fast", hook=True), [sentence(40) for _ in range(50)])
    yield measure("Reranked", search("full"), queries[:20])
    yield measure("Forget lines from every segment, and scrub", forget)
    index.close()
    yield measure("Open", lambda _: SearchIndex(folder, models, SearchSettings()).stamps())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as scratch:
        measured = list(rows(Path(scratch), parser.parse_args().passages))
    table(("Step", "Median, ms", "p95, ms", "CPU, ms", "Memory after, MB"), measured)
