"""Fetches and builds one model: `python -m curator_tui.inference.local.build REPO`.

It runs as a process of its own, so that the hub's libraries and the full weights never enter the service.
Progress goes to stdout as `verb done total` lines; a failure ends with `Failed: cause`.
"""

import base64
import hashlib
import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from filelock import FileLock
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.utils.tqdm import tqdm
from safetensors.numpy import load_file
from sentencepiece import sentencepiece_model_pb2

from curator_tui.inference.local import catalog
from curator_tui.inference.local.catalog import Model
from curator_tui.inference.local.graph import Graph
from curator_tui.text import one_line

_SOURCES = ("config.json", "tokenizer.json", "model.safetensors")
_FAMILY = re.compile(r"^(?:bert|roberta|deberta)\.")
_REACH_SECONDS = 10


class Progress(tqdm):
    """Reports the hub's download bar in megabytes."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{**options, "disable": False, "mininterval": 0.2})  # type: ignore[no-untyped-call]

    def display(self, *_: Any, **__: Any) -> None:
        if self.total and self.total >> 20:
            print("Downloading", int(self.n) >> 20, int(self.total) >> 20, flush=True)


def build(model: Model) -> None:
    model.folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{model.folder}.lock"):
        if model.is_built(thorough=True):
            return
        scratch = Path(f"{model.folder}.partial")
        shutil.rmtree(scratch, ignore_errors=True)
        built = scratch / "built"
        built.mkdir(parents=True)
        try:
            config, tokenizer, weights = (fetch(model, name, scratch) for name in _SOURCES)
            print("Building 0 1", flush=True)
            write_network(model, config, weights, built)
            write_tokenizer(tokenizer, built)
            files = {file.name: (file.stat().st_size, catalog.checksum(file)) for file in built.iterdir()}
            (built / catalog.MANIFEST).write_text(json.dumps(files))
            shutil.rmtree(model.folder, ignore_errors=True)
            built.rename(model.folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def fetch(model: Model, name: str, scratch: Path) -> Path:
    """The copy in the hub's shared cache if it is sound, or else a download that goes once it is used."""
    shared = try_to_load_from_cache(model.repo, name, revision=model.revision)
    if isinstance(shared, str) and is_sound(Path(shared)):
        return Path(shared)
    # One plain request first: the download itself would retry a dead network for minutes.
    get_hf_file_metadata(hf_hub_url(model.repo, name, revision=model.revision), timeout=_REACH_SECONDS)
    return Path(
        hf_hub_download(model.repo, name, revision=model.revision, cache_dir=scratch, tqdm_class=Progress)
    )


def is_sound(file: Path) -> bool:
    """The hub names a cached file by its SHA-256, or by its git object id if it is small."""
    content, name = file.read_bytes(), file.resolve().name
    if len(name) == 64:
        return hashlib.sha256(content).hexdigest() == name
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() == name


def write_network(model: Model, config: Path, checkpoint: Path, folder: Path) -> None:
    stored = {_FAMILY.sub("", name): array for name, array in load_file(checkpoint).items()}
    words = stored.pop("embeddings.word_embeddings.weight")
    weights = {name: array.astype(np.float32) for name, array in stored.items()}
    (folder / catalog.WORDS).write_bytes(words.astype(np.float16).data)
    graph = Graph(model, json.loads(config.read_bytes()), weights).build()
    # With the weights in a file of their own, loading takes half the memory.
    onnx.save(graph, folder / catalog.GRAPH, save_as_external_data=True, location=catalog.WEIGHTS)


def write_tokenizer(source: Path, folder: Path) -> None:
    """A unigram vocabulary goes to SentencePiece, which holds it in a fraction of the memory."""
    spec = json.loads(source.read_bytes())
    if spec["model"]["type"] != "Unigram":
        shutil.copyfile(source, folder / catalog.WORD_PIECES)
        return
    proto = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    kinds = proto.SentencePiece
    special = {token["id"]: kinds.CONTROL for token in spec["added_tokens"]}
    special[spec["model"]["unk_id"]] = kinds.UNKNOWN
    for index, (piece, score) in enumerate(spec["model"]["vocab"]):
        proto.pieces.add(piece=piece, score=score, type=special.get(index, kinds.NORMAL))
    steps = spec["normalizer"].get("normalizers", [spec["normalizer"]])
    charsmap = next(step["precompiled_charsmap"] for step in steps if step["type"] == "Precompiled")
    proto.normalizer_spec.precompiled_charsmap = base64.b64decode(charsmap)
    trainer = proto.trainer_spec
    template = [
        part["SpecialToken"]["id"] for part in spec["post_processor"]["single"] if "SpecialToken" in part
    ]
    trainer.bos_piece, trainer.eos_piece = template
    (folder / catalog.SENTENCE_PIECES).write_bytes(proto.SerializeToString())


if __name__ == "__main__":
    try:
        build(next(model for model in catalog.ALL if model.repo == sys.argv[1]))
    except Exception as error:
        sys.exit(f"\nFailed: {one_line(str(error)) or type(error).__name__}")
