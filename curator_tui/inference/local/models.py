"""The local models behind one object: fetched on request, loaded on first use."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from curator_tui.errors import CuratorError
from curator_tui.inference.contract import Encoder, Vectors
from curator_tui.inference.local.catalog import ALL, ENCODERS, PAIR_MODELS, RERANKERS, Model
from curator_tui.inference.local.network import Network

Progress = Callable[[str, int, int], None]
DIMENSIONS = 384
_THREADS = min(os.cpu_count() or 1, 8)
_QUIET_HUB = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}


class LocalModels:
    """Thread-safe. Each call has its own workers, so a query never queues behind a batch."""

    def __init__(self, encoder: Encoder | None = None) -> None:
        self._encoder = encoder if encoder and ENCODERS[encoder].is_built() else None
        self._networks: dict[Model, Network] = {}
        self._loading = {model: threading.Lock() for model in ALL}

    @property
    def encoder(self) -> Encoder | None:
        return self._encoder

    def prepare(self, encoder: Encoder, progress: Progress | None = None) -> None:
        """Fetches and builds what is missing. `progress` gets a label, done and total."""
        _ensure(ENCODERS[encoder], progress)
        try:
            # Notes are judged afresh when the encoder arrives, so the pair model should be there by then.
            _ensure(PAIR_MODELS[encoder], progress)
        finally:
            if encoder != self._encoder:
                self._encoder = encoder
                self._networks.clear()
        _ensure(RERANKERS[encoder], progress)

    def warm(self) -> None:
        """Loads what a search needs."""
        if encoder := self._encoder:
            self._network(ENCODERS[encoder])
            self._network(RERANKERS[encoder])

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, DIMENSIONS), np.float32)
        model, network = self._encoding()
        return _run(network, [model.passage_prefix + text for text in texts])

    def embed_query(self, text: str) -> Vectors:
        model, network = self._encoding()
        return network(model.query_prefix + text)

    def rerank(self, query: str, texts: Sequence[str]) -> Vectors | None:
        """A logit for each text, higher for a better answer; None without the model."""
        network = self._network(RERANKERS[self._encoder]) if self._encoder else None
        return _run(network, [(query, text) for text in texts]).reshape(-1) if network else None

    def entail(self, pairs: Sequence[tuple[str, str]]) -> Vectors | None:
        network = self._network(PAIR_MODELS[self._encoder]) if self._encoder else None
        return _run(network, pairs) if network else None

    def verify(self, mend: bool) -> list[str]:
        """A line for each damaged or half-downloaded model. With `mend`, each is built again."""
        problems = []
        for model in ALL:
            if model.folder.exists() and not model.is_built(thorough=True):
                problem = f"The model {model.name} is damaged"
            elif not model.folder.exists() and os.path.exists(f"{model.folder}.partial"):
                problem = f"The model {model.name} is only partly downloaded"
            else:
                continue
            if mend:
                self._networks.pop(model, None)
                _build(model, None)
            problems.append(problem)
        return problems

    def _encoding(self) -> tuple[Model, Network]:
        model = ENCODERS[self._encoder] if self._encoder else None
        network = self._network(model) if model else None
        if not model or not network:
            raise CuratorError("The embedding model is missing or damaged; `curator doctor` can fetch it.")
        return model, network

    def _network(self, model: Model) -> Network | None:
        with self._loading[model]:
            network = self._networks.get(model)
            if network is None and model.is_built():
                try:
                    network = self._networks[model] = Network(model)
                except Exception:  # the runtime's errors share no base class
                    if model.is_built(thorough=True):
                        raise
            return network


def _run(network: Network, inputs: Sequence[str | tuple[str, str]]) -> Vectors:
    if len(inputs) < 2:
        return np.array([network(one) for one in inputs], np.float32)
    with ThreadPoolExecutor(_THREADS) as pool:
        return np.array(list(pool.map(network, inputs)))


def _ensure(model: Model, progress: Progress | None) -> None:
    if not model.is_built():
        _build(model, progress)


def _build(model: Model, progress: Progress | None) -> None:
    # -P keeps the working directory, which may be a workspace, off the import path.
    command = [sys.executable, "-P", "-m", f"{__package__}.build", model.repo]
    if progress:
        progress(f"Fetching {model.name}", 0, 1)
    cause = "the build was stopped"
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | _QUIET_HUB,
        text=True,
    ) as process:
        for line in process.stdout or ():
            match line.split():
                case ["Downloading" | "Building" as verb, done, total]:
                    if progress:
                        progress(f"{verb} {model.name}", int(done), int(total))
                case ["Failed:", *words]:
                    cause = " ".join(words)
    if process.returncode:
        raise CuratorError(f"Could not fetch the model {model.repo}: {cause}")
