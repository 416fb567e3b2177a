"""Speed and memory of the search index, in one process.

    python benchmarks/search.py [--passages 100000] [--words 25] [--no-vectors]

The passages are drawn from a Zipf vocabulary. Embedding them all would take minutes, so their vectors are
random, which costs an exact scan the same; queries go through the real encoder and reranker.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import psutil

from curator_tui.api import Depth
from curator_tui.inference.contract import Vectors
from curator_tui.inference.local import LocalModels
from curator_tui.inference.local.catalog import ENCODERS, WORD_PIECES
from curator_tui.search import Doc, SearchIndex
from curator_tui.settings import SearchSettings
from curator_tui.views import Filters

LINES_A_NOTE = 50
random = np.random.default_rng(0)


class RandomPassages(LocalModels):
    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = random.standard_normal((len(texts), 384), np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def writer() -> Callable[[int], str]:
    """Makes sentences of real words, which the encoder's vocabulary lists roughly by frequency."""
    vocabulary = json.loads((ENCODERS["english"].folder / WORD_PIECES).read_bytes())["model"]["vocab"]
    words = [word for word in sorted(vocabulary, key=vocabulary.get) if word.isalpha() and word.isascii()][26:]
    odds = 1 / np.arange(3, len(words) + 3)
    stream = [words[place] for place in random.choice(len(words), 2_000_000, p=odds / odds.sum())]

    def sentence(length: int) -> str:
        start = int(random.integers(len(stream) - length))
        return " ".join(stream[start : start + length])

    return sentence


@contextmanager
def timed(name: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    memory = psutil.Process().memory_info().rss >> 20
    print(f"{name:26} {time.perf_counter() - wall:7.3f} s  (CPU {time.process_time() - cpu:.3f} s, {memory} MB)")


def latencies(name: str, run: Callable[[str], object], inputs: list[str]) -> None:
    run(inputs[0])
    times, cpu = [], time.process_time()
    for one in inputs:
        start = time.perf_counter()
        run(one)
        times.append(1000 * (time.perf_counter() - start))
    each = 1000 * (time.process_time() - cpu) / len(inputs)
    print(f"{name:26} p50 {np.median(times):6.1f} ms  p95 {np.percentile(times, 95):6.1f} ms  (CPU {each:.1f} ms)")


def main(folder: Path, passages: int, length: int, vectors: bool) -> None:
    models = RandomPassages()
    models.prepare("english")
    sentence = writer()
    with timed("open"):
        index = SearchIndex(folder, models, SearchSettings())
    with timed(f"index {passages:,} passages"):
        for note in range(passages // LINES_A_NOTE):
            day, path, heading = str(date(2024, 1, 1) + timedelta(note % 900)), f"memory/{note}.md", sentence(3)
            lines = range(1, LINES_A_NOTE + 1)
            docs = [Doc(f"{note}:{n}", sentence(length), "note", heading, path, n, n, day) for n in lines]
            index.replace(path, "1", docs)
        index.commit()

    def remember(id: str) -> None:
        category = "rule" if id.endswith("0") else "fact"
        index.replace(id, "1", [Doc(id, sentence(12), "memory", category=category, importance=4, injectable=True)])

    with timed(f"index {passages // 10:,} memories"):
        for number in range(passages // 10):
            remember(f"memory{number}")
        index.commit()
    latencies("commit one memory", lambda id: (remember(id), index.commit()), [f"new{n}" for n in range(30)])
    with timed("store vectors"):
        while vectors and index.catch_up(2000):
            pass

    def search(depth: Depth, hook: bool = False) -> Callable[[str], object]:
        return lambda query: index.search(
            query, top_k=10, depth=depth, filters=Filters(), today="2026-06-01", injectable_only=hook
        )

    queries = [sentence(7) for _ in range(100)]
    latencies("keystroke", search("keywords"), [q[:n] for q in queries[:8] for n in range(1, 25)])
    latencies("fast", search("fast"), queries)
    latencies("prompt hook", search("fast", hook=True), [sentence(40) for _ in range(50)])
    latencies("full", search("full"), queries[:20])
    with timed("forget and scrub"):
        index.remove(["memory/0.md", f"memory/{passages // LINES_A_NOTE - 1}.md", "memory0"])
        index.commit()
        index.scrub()
    index.close()
    with timed("open again"):
        SearchIndex(folder, models, SearchSettings()).stamps()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, default=100_000)
    parser.add_argument("--words", type=int, default=25)
    parser.add_argument("--no-vectors", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), arguments.passages, arguments.words, not arguments.no_vectors)
