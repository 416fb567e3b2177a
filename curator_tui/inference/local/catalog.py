"""Which models there are, and where their built files lie."""

import json
import zlib
from pathlib import Path
from typing import Literal, NamedTuple

from curator_tui import paths
from curator_tui.inference.contract import Encoder

# Raise it when a build's files change meaning; every model is then built again.
FORMAT = 3
GRAPH = "graph.onnx"
WEIGHTS = "weights.bin"
WORDS = "words.f16"
WORD_PIECES = "tokenizer.json"
SENTENCE_PIECES = "tokenizer.model"
MANIFEST = "manifest.json"
LABELS = ("contradiction", "entailment", "neutral")
# After this many layers a pair model still knows how two texts differ; the rest boil that down to its labels.
TELLING_LAYERS = 10


class Model(NamedTuple):
    repo: str
    revision: str
    task: Literal["embed", "rerank", "entail"]
    max_tokens: int
    pair_separators: int = 1
    passage_prefix: str = ""
    query_prefix: str = ""
    spiky: bool = False
    """A few of its tokens have huge activations, so each token needs an int8 scale of its own."""

    @property
    def name(self) -> str:
        return self.repo.partition("/")[2]

    @property
    def folder(self) -> Path:
        return Path(paths.cache_dir(), "models", f"{self.name}-{self.revision[:8]}-v{FORMAT}")

    def is_built(self, thorough: bool = False) -> bool:
        """Whether every file has the size, and if `thorough` the checksum, that its build recorded."""
        try:
            files = json.loads((self.folder / MANIFEST).read_bytes())
            return GRAPH in files and all(
                (self.folder / name).stat().st_size == size
                and (not thorough or checksum(self.folder / name) == crc)
                for name, (size, crc) in files.items()
            )
        except (OSError, ValueError):
            return False


def checksum(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc


ENCODERS: dict[Encoder, Model] = {
    "english": Model(
        "intfloat/e5-small-v2",
        "ffb93f3bd4047442299a41ebb6fa998a38507c52",
        "embed",
        max_tokens=256,
        passage_prefix="passage: ",
        query_prefix="query: ",
    ),
    "multilingual": Model(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "embed",
        max_tokens=128,
    ),
}
RERANKERS: dict[Encoder, Model] = {
    "english": Model(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        "rerank",
        max_tokens=256,
    ),
    "multilingual": Model(
        "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
        "1427fd652930e4ba29e8149678df786c240d8825",
        "rerank",
        max_tokens=192,
        pair_separators=2,
    ),
}
# Up to 128 tokens DeBERTa's relative positions need no buckets, which the graph relies on.
PAIR_MODELS: dict[Encoder, Model] = {
    "english": Model(
        "cross-encoder/nli-deberta-v3-xsmall",
        "a150876415327c80daeff35ca6f68f5ed8cf5c24",
        "entail",
        max_tokens=128,
    ),
    "multilingual": Model(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
        "entail",
        max_tokens=128,
        spiky=True,
    ),
}
ALL = (*ENCODERS.values(), *RERANKERS.values(), *PAIR_MODELS.values())
