"""Embeddings from a server: Gemini, or anything that speaks OpenAI's protocol."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from curator_tui.errors import CuratorError
from curator_tui.inference.contract import Vectors
from curator_tui.inference.providers.keys import api_key, find_key
from curator_tui.settings import SearchSettings

QUERY_SECONDS = 3
BATCH_SECONDS = 60
GEMINI_DIMENSIONS = 768
MOST_BYTES = 2000  # a token is at least a byte, and the models take 2,048 tokens or more


class Preset(NamedTuple):
    model: str
    base_url: str
    batch: int
    most_characters: int = MOST_BYTES


PRESETS = {
    "gemini": Preset("gemini-embedding-001", "https://generativelanguage.googleapis.com", 100),
    "openai": Preset("text-embedding-3-small", "https://api.openai.com/v1", 100),
    "ollama": Preset("nomic-embed-text", "http://127.0.0.1:11434/v1", 32),
    # Its limit is 384 tokens, and each is at least a character.
    "baidu": Preset("embedding-v1", "https://qianfan.baidubce.com/v2", 16, 380),
}


class RemoteEncoder:
    """Any failure is a CuratorError. Nothing is retried here: search falls back and tries again later."""

    def __init__(self, settings: SearchSettings) -> None:
        self.provider = settings.embeddings
        self._preset = PRESETS[self.provider]
        self._model = settings.model or self._preset.model
        self._base_url = settings.base_url or self._preset.base_url
        source = hashlib.blake2b(f"{self._model} {self._base_url}".encode(), digest_size=6).hexdigest()
        self.name = f"{self.provider}-{source}"

    def embed(self, texts: Sequence[str], query: bool = False) -> Vectors:
        size = self._preset.batch
        return np.concatenate([self._ask(texts[i : i + size], query) for i in range(0, len(texts), size)])

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self._ask([text], True)[0]
        return vector

    def _ask(self, texts: Sequence[str], query: bool) -> Vectors:
        prefix = "" if "nomic" not in self._model else "search_query: " if query else "search_document: "
        inputs = [prefix + self._clipped(text) for text in texts]
        send = self._gemini if self.provider == "gemini" else self._openai
        try:
            vectors = np.array(send(inputs, query), np.float32)
        except CuratorError:
            raise
        except Exception as error:  # the SDKs share no base class, and a stranger's server may send anything
            raise CuratorError(failure(self.provider, error)) from error
        if vectors.ndim != 2 or len(vectors) != len(inputs) or not np.isfinite(vectors).all():
            raise CuratorError(f"{self.provider} did not return one vector for each text")
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def _clipped(self, text: str) -> str:
        head = text[: self._preset.most_characters].encode(errors="replace")[:MOST_BYTES]
        return head.decode(errors="ignore").strip() or "."

    def _gemini(self, inputs: list[str], query: bool) -> list[Any]:
        config: dict[str, Any] = {
            "output_dimensionality": GEMINI_DIMENSIONS,
            "http_options": {"timeout": 1000 * (QUERY_SECONDS if query else BATCH_SECONDS)},
        }
        if self._model.endswith("embedding-001"):
            config["task_type"] = "RETRIEVAL_QUERY" if query else "RETRIEVAL_DOCUMENT"
        from google.genai.types import Content, Part

        # Bare strings would be sent as the parts of one item.
        contents = [Content(parts=[Part(text=text)]) for text in inputs]
        reply = self._client.models.embed_content(model=self._model, contents=contents, config=config)
        return [embedding.values for embedding in reply.embeddings or ()]

    def _openai(self, inputs: list[str], query: bool) -> list[Any]:
        reply = self._client.embeddings.create(
            model=self._model,
            input=inputs,
            encoding_format="float",
            timeout=QUERY_SECONDS if query else BATCH_SECONDS,
        )
        return [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]

    @cached_property
    def _client(self) -> Any:
        if self.provider == "gemini":
            from google import genai

            options = genai.types.HttpOptions(base_url=self._base_url)
            return genai.Client(api_key=api_key("gemini"), vertexai=False, http_options=options)
        try:
            from openai import OpenAI
        except ImportError:
            raise CuratorError(f"{self.provider} embeddings need curator-tui's `openai` extra") from None
        own_server = self.provider == "ollama" or self._base_url != self._preset.base_url
        key = (find_key(self.provider) or "none") if own_server else api_key(self.provider)
        return OpenAI(api_key=key, base_url=self._base_url, max_retries=0)


def failure(provider: str, error: Exception) -> str:
    """One line for a failed call. A server's own words may quote the key or the text, so they stay out."""
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    causes = {400: "refused the request", 401: "refused the key", 403: "refused the key"}
    causes |= {404: "does not know that model or address", 429: "is over its quota"}
    if isinstance(status, int):
        return f"{provider} {causes.get(status, 'failed')} (HTTP {status})"
    return f"{provider} gave no usable answer ({type(error).__name__})"
