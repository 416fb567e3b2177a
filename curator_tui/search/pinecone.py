"""Pinecone as the vector index. It is given digests and vectors, never text."""

import hashlib
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from curator_tui.errors import CuratorError
from curator_tui.inference.contract import Vectors
from curator_tui.inference.embeddings import QUERY_SECONDS, failure
from curator_tui.inference.providers.keys import api_key
from curator_tui.search.snapshot import Integers

WRITE_SECONDS = 10
MOST_IDS = 1000
MOST_NUMBERS = 75_000  # as JSON they stay under the 2 MB that a request may have


class PineconeIndex:
    """One namespace a workspace. A ledger file lists what it holds; without one, it is emptied first."""

    def __init__(self, folder: Path, host: str, model: str) -> None:
        self._host = host
        self._namespace = "curator-" + _short(f"{platform.node()} {folder.resolve()}")
        self.ledger = folder / f"{model}.pinecone-{_short(host)}"
        self._lock = threading.Lock()
        if self.ledger.exists() and self.ledger.stat().st_size % 8:
            self.ledger.unlink()  # torn, so it may leave something out
        self.held: Integers = np.fromfile(self.ledger, "<i8") if self.ledger.exists() else np.empty(0, "<i8")

    def upsert(self, digests: Integers, vectors: Vectors) -> None:
        size = min(MOST_IDS, MOST_NUMBERS // vectors.shape[1])
        with self._lock, self._calling() as index:
            self._claim(index)
            for start in range(0, len(digests), size):
                batch = digests[start : start + size]
                # Listed as doubtful first: after a crash or a lost reply it can still be deleted.
                self._note(~batch)
                records = zip(_ids(batch), vectors[start : start + size].tolist(), strict=True)
                index.upsert(vectors=list(records), namespace=self._namespace)
                self._note(batch)

    def keep(self, digests: Integers) -> None:
        """Delete every other vector."""
        with self._lock, self._calling() as index:
            self._claim(index)
            sent = np.maximum(self.held, ~self.held)
            gone = np.setdiff1d(sent, digests)
            for start in range(0, len(gone), MOST_IDS):
                index.delete(ids=_ids(gone[start : start + MOST_IDS]), namespace=self._namespace)
            self.held = self.held[np.isin(sent, digests)]
            fresh = self.ledger.with_name("ledger.new")
            self.held.tofile(fresh)
            fresh.replace(self.ledger)

    def nearest(self, query: Vectors, count: int) -> Integers:
        with self._calling() as index:
            reply = index.query(
                vector=query.tolist(), top_k=count, namespace=self._namespace, timeout=QUERY_SECONDS
            )
            return np.array([int(match.id, 16) for match in reply.matches], np.int64)

    def _claim(self, index: Any) -> None:
        from pinecone import NotFoundError

        if not self.ledger.exists():
            with suppress(NotFoundError):
                index.delete(delete_all=True, namespace=self._namespace)
            for other in self.ledger.parent.glob(f"*{self.ledger.suffix}"):
                other.unlink()  # another model's
            self.held = self.held[:0]
            self._note(self.held)

    def _note(self, digests: Integers) -> None:
        self.ledger.parent.mkdir(parents=True, exist_ok=True)
        with self.ledger.open("ab") as file:
            file.write(digests.tobytes())
        self.held = np.concatenate([self.held, digests])

    @contextmanager
    def _calling(self) -> Iterator[Any]:
        try:
            yield self._index
        except CuratorError:
            raise
        except Exception as error:  # whatever the server did, search goes on without it
            raise CuratorError(failure("Pinecone", error)) from error

    @cached_property
    def _index(self) -> Any:
        try:
            from pinecone import Pinecone, RetryConfig
        except ImportError:
            raise CuratorError("Pinecone needs curator-tui's `pinecone` extra") from None
        once = RetryConfig(max_retries=0)
        client = Pinecone(api_key("pinecone"), host=self._host, timeout=WRITE_SECONDS, retry_config=once)
        return client.Index(host=self._host)


def _short(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def _ids(digests: Integers) -> list[str]:
    return [f"{digest:016x}" for digest in digests.tolist()]
