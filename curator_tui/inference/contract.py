"""What the pipeline and search ask of the local models."""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Encoder = Literal["english", "multilingual"]


def embedded_text(context: str, text: str) -> str:
    """The string that stands for a passage or statement, so that ranking and search share one vector."""
    return f"{context}: {text}" if context else text


class Models(Protocol):
    @property
    def encoder(self) -> Encoder | None:
        """The workspace's encoder. None until it has arrived: work on words and structure instead."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text."""

    def entail(self, pairs: Sequence[tuple[str, str]]) -> Vectors | None:
        """For each pair, the chances of contradiction, entailment and neither, and behind them the model's
        inner state. None without the model."""
