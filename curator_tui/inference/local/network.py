"""One built model, loaded and ready to run."""

import ctypes
import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from curator_tui.inference.contract import Vectors
from curator_tui.inference.local import catalog
from curator_tui.inference.local.catalog import Model

# No token is longer, so text past `max_tokens` times this is never read.
_TOKEN_CHARACTERS = 16
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class Tokenizer:
    def __init__(self, file: Path) -> None:
        self.encode: Callable[[str], list[int]]
        if file.name == catalog.SENTENCE_PIECES:
            from sentencepiece import SentencePieceProcessor

            pieces = SentencePieceProcessor(model_file=str(file))
            self.encode = pieces.encode
            self.start, self.end = pieces.bos_id(), pieces.eos_id()
        else:
            import tokenizers

            words = tokenizers.Tokenizer.from_file(str(file)).compile()
            self.encode = lambda text: (
                words.encode(text, add_special_tokens=False, encode_special_tokens=True).ids
            )
            self.start, self.end = words.encode("").ids


_tokenizers: WeakValueDictionary[int, Tokenizer] = WeakValueDictionary()


def _shared_tokenizer(folder: Path) -> Tokenizer:
    """An encoder and its reranker have the same vocabulary; it is loaded once."""
    file = next(folder.glob("tokenizer.*"))
    key = catalog.checksum(file)
    return _tokenizers.get(key) or _tokenizers.setdefault(key, Tokenizer(file))


def _has_vnni() -> bool:
    processors = Path("/proc/cpuinfo")
    return processors.exists() and "avx512_vnni" in processors.read_text()


@contextmanager
def _returning_freed_memory() -> Iterator[None]:
    """Loading frees as much as it keeps, and glibc would hold on to that, once for each thread."""
    libc = ctypes.CDLL(None)
    if is_glibc := hasattr(libc, "malloc_trim"):
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 4 << 20)
    yield
    if is_glibc:
        libc.malloc_trim(0)


class Network:
    """Runs one text or pair at a time on the caller's thread, and may be called from many.

    A batch would share its int8 scales, and a text's result would then depend on its neighbours.
    """

    @_returning_freed_memory()
    def __init__(self, model: Model) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        # Signed int8 products overflow on x86 processors without VNNI; the safe kind is a third slower.
        options.add_session_config_entry("session.x64quantprecision", "0" if _has_vnni() else "1")
        self._model = model
        self._session = onnxruntime.InferenceSession(
            model.folder / catalog.GRAPH,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],
        )
        self._width: int = self._session.get_inputs()[0].shape[1]
        self._tokenizer = _shared_tokenizer(model.folder)
        with (model.folder / catalog.WORDS).open("rb") as file:
            self._words = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def __call__(self, text: str | tuple[str, str]) -> Vectors:
        first, second = self.tokens(text)
        size = self._width * 2
        rows = b"".join([self._words[token * size : (token + 1) * size] for token in first + second])
        # Let the pages go, or the whole table would come to count as this process's memory.
        self._words.madvise(mmap.MADV_DONTNEED)
        inputs = {
            "words": np.frombuffer(rows, np.float16).reshape(-1, self._width),
            "segments": np.array([0] * len(first) + [1] * len(second), np.int64),
        }
        result: Vectors = self._session.run(None, inputs)[0][0]
        return result

    def tokens(self, text: str | tuple[str, str]) -> tuple[list[int], list[int]]:
        """The ids of both segments. A pair that is too long loses the end of its longer side."""
        start, end = self._tokenizer.start, self._tokenizer.end
        room = self._model.max_tokens - 2
        if isinstance(text, str):
            return [start, *self._encode(text)[:room], end], []
        separators = [end] * self._model.pair_separators
        room -= len(separators)
        first, second = map(self._encode, text)
        first = first[: max(room // 2, room - len(second))]
        return [start, *first, *separators], [*second[: room - len(first)], end]

    def _encode(self, text: str) -> list[int]:
        head = text[: self._model.max_tokens * _TOKEN_CHARACTERS]
        return self._tokenizer.encode(head.encode(errors="replace").decode())
