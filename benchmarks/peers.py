"""Curator and mempalace on the same notes, in one run.

    uv venv /tmp/mempalace && uv pip install -p /tmp/mempalace mempalace==3.11.0 'tokenizers<1'
    python -m benchmarks.peers locomo10.json /tmp/mempalace/bin/mempalace [--sessions N] [--searches N]

Every session of the LoCoMo file (snap-research/LoCoMo) becomes a daily note with a bullet for each turn, and
its questions are the queries. Both tools have their models on disk before the clock starts.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path
from statistics import median

from huggingface_hub import hf_hub_download

from benchmarks.measure import command, scratch_workspace, table, timed
from curator_tui import connect
from curator_tui.inference.local import LocalModels

WARM_QUERIES = 100
PEER_MODEL = "Xenova/all-MiniLM-L6-v2"
PEER_FILES = (
    "onnx/model.onnx config.json special_tokens_map.json tokenizer_config.json tokenizer.json vocab.txt"
)
PEER_WARM = """
import json, statistics, sys, time
from mempalace.config import MempalaceConfig
from mempalace.searcher import search_memories

palace, times = MempalaceConfig().palace_path, []
for query in json.load(sys.stdin):
    began = time.perf_counter()
    assert search_memories(query, palace, n_results=10)["results"]
    times.append(1000 * (time.perf_counter() - began))
print(statistics.median(times))
"""


def sessions(samples):
    """Each as a note's name and its lines."""
    for sample in samples:
        conversation = sample["conversation"]
        for key in (key for key, turns in conversation.items() if isinstance(turns, list)):
            day = datetime.strptime(conversation[f"{key}_date_time"], "%I:%M %p on %d %B, %Y").date()
            yield f"{day}-{sample['sample_id']}-{key}.md", [f"# {day}", "", *map(bullet, conversation[key])]


def bullet(turn):
    photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return f"- {turn['speaker']}: " + " ".join((turn["text"] + photo).split())


def write(folder, notes):
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in notes:
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def mempalace(program, notes, queries, searches):
    """Milliseconds to index, to search from the shell, and to search in a warm process."""
    with tempfile.TemporaryDirectory() as scratch:
        root, model = Path(scratch, "notes"), Path(scratch, ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx")
        write(root / "memory", notes)
        model.mkdir(parents=True)
        for name in PEER_FILES.split():
            shutil.copyfile(hf_hub_download(PEER_MODEL, name), model / Path(name).name)
        quiet = os.environ | {"HOME": scratch, "ANONYMIZED_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1"}

        def run(*words, stdin=""):
            done = subprocess.run(words, input=stdin, cwd=root, env=quiet, capture_output=True, text=True)
            if done.returncode:
                raise RuntimeError(f"mempalace: {done.stderr.strip()}")
            return done.stdout

        run(program, "init", ".", "--yes", "--no-llm")
        indexing = timed(run, program, "mine", ".")
        shell = median(
            timed(run, program, "search", query, "--results", "10") for query in queries[:searches]
        )
        return (
            indexing,
            shell,
            float(run(program.with_name("python"), "-c", PEER_WARM, stdin=json.dumps(queries))),
        )


def recall(root, query, *options):
    if not json.loads(command(root, "recall", query, "--json", *options)):
        raise RuntimeError(f"curator found nothing for {query!r}")


def curator(notes, queries, searches):
    LocalModels().prepare("english")
    with scratch_workspace() as root:
        write(root / "memory", notes)
        times = {"first": timed(recall, root, queries[0], "--fast")}
    with scratch_workspace() as root:
        write(root / "memory", notes)
        times["indexing"] = timed(command, root, "curate", "--all")
        api, some = connect(root), queries[:searches]
        times["warm"] = median(timed(api.recall, query, depth="fast") for query in queries)
        times["full"] = median(timed(recall, root, query) for query in some)
        times["fast"] = median(timed(recall, root, query, "--fast") for query in some)

        def cold(query):
            command(root, "stop")
            return timed(recall, root, query)

        return times | {"cold": median(map(cold, some))}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("locomo", type=Path)
    parser.add_argument("mempalace", type=Path, help="the command, in a virtual environment of its own")
    parser.add_argument("--sessions", type=int, help="only the first so many")
    parser.add_argument("--searches", type=int, default=7, help="from the shell, of each kind")
    options = parser.parse_args()
    samples = json.loads(options.locomo.read_bytes())
    notes = list(sessions(samples))[: options.sessions]
    queries = [qa["question"] for qa in samples[0]["qa"]][:WARM_QUERIES]
    indexing, shell, warm = mempalace(options.mempalace.absolute(), notes, queries, options.searches)
    ours = curator(notes, queries, options.searches)
    rows = [
        (f"Index {sum(len(lines) - 2 for _, lines in notes):,} turns (`curate --all`)", "indexing", indexing),
        ("First results from notes never seen before", "first", indexing + shell),
        ("One search from the shell, service running", "full", shell),
        ("The same with `--fast`", "fast", shell),
        ("The same with no service running, reranked", "cold", shell),
        ("Warm `--fast` query through the Python API", "warm", warm),
    ]
    table(
        ("Measure", "Curator, ms", "mempalace, ms", "Times faster"),
        [(name, ours[key], theirs, f"{theirs / ours[key]:.1f}") for name, key, theirs in rows],
    )


if __name__ == "__main__":
    main()
