"""One model's vectors on disk, by the digest of their text."""

import os
import threading
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from curator_tui.errors import CuratorError
from curator_tui.inference.contract import Vectors
from curator_tui.search.disk import writing
from curator_tui.search.snapshot import Integers

Quantised = NDArray[np.int8]
HEADER = 8  # the number of dimensions
CHUNK = 20_000
SHORTLIST_ABOVE = 5000
SAMPLE = 16  # the nth nearest of every 16th row bounds the nth nearest of all


class ModelChanged(CuratorError):
    """Another model now answers to this one's name."""


def quantise(vectors: Vectors) -> Quantised:
    largest = np.abs(vectors).max(axis=-1, keepdims=True)
    return np.asarray(np.rint(vectors * (127 / np.maximum(largest, 1e-12))), np.int8)


def unit(vectors: Quantised) -> Vectors:
    floats = vectors.astype(np.float32)
    floats /= np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1)
    return floats


def _record(dimensions: int) -> np.dtype[np.void]:
    return np.dtype([("digest", "<i8"), ("check", "<i4"), ("vector", "i1", (dimensions,))])


def _check(records: NDArray[np.void]) -> NDArray[np.int32]:
    checks: NDArray[np.int32] = records["vector"].sum(axis=1, dtype=np.int32) + 1
    return checks


class Table:
    """The records of a file at one moment. `places` may run ahead of them, as it is shared."""

    def __init__(self, records: NDArray[np.void], places: dict[int, int]) -> None:
        self.digests: Integers = records["digest"]
        self.vectors: Quantised = records["vector"]
        self.records, self.places = records, places

    def find(self, digests: Integers) -> Integers:
        """The place of each; -1 for one that is missing."""
        places = np.fromiter(map(self.places.get, digests.tolist(), repeat(-1)), np.int64, len(digests))
        return np.where(places < len(self.digests), places, -1)

    def nearest(self, query: Vectors, count: int, among: Integers | None = None) -> Integers:
        """Digests. The search is exact: a graph would be slow to build and would keep forgotten vectors."""
        import numkong
        from usearch.index import MetricKind, search

        digests, vectors, wanted = self.digests, self.vectors, quantise(query)
        if among is not None:
            places = self.find(among)
            digests, vectors = digests[places[places >= 0]], vectors[places[places >= 0]]
        if len(digests) > max(SHORTLIST_ABOVE, SAMPLE * count):
            # usearch spends more on each row's bookkeeping than on its distance, so its kernels go first.
            distances = np.asarray(numkong.cdist(wanted[None], vectors, metric="angular"))[0]
            places = np.flatnonzero(distances <= np.partition(distances[::SAMPLE], count)[count])
            digests, vectors = digests[places], vectors[places]
        if not len(digests):
            return digests
        found = search(vectors, wanted, min(count, len(digests)), MetricKind.Cos, exact=True, threads=1)
        nearest: Integers = digests[found.keys]
        return nearest


def _empty() -> Table:
    return Table(np.empty(0, _record(1)), {})


class VectorFile:
    """Records are only appended, and a damaged one counts as missing. Readers use `table`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self.table = self._read()

    def _read(self, places: dict[int, int] | None = None) -> Table:
        size = self.path.stat().st_size if self.path.exists() else 0
        dimensions = int(np.fromfile(self.path, "<i8", 1)[0]) if size > HEADER else 0
        if not 0 < dimensions <= size - HEADER - 12:
            return _empty()
        record = _record(dimensions)
        records = np.asarray(np.memmap(self.path, record, "r", HEADER, (size - HEADER) // record.itemsize))
        if places is None:
            sound = np.flatnonzero(records["check"] == _check(records))
            if 2 * len(sound) < len(records):
                return _empty()
            places = dict(zip(records["digest"][sound].tolist(), sound.tolist(), strict=True))
        return Table(records, places)

    def reread(self) -> bool:
        """Returns whether records have been lost."""
        with self._lock:
            known, self.table = len(self.table.places), self._read()
            return len(self.table.places) < known

    def add(self, digests: Integers, vectors: Vectors) -> Table:
        with self._lock, writing():
            table = self.table
            count, dimensions = len(table.digests), vectors.shape[1]
            if count and dimensions != table.vectors.shape[1]:
                raise ModelChanged("the embedding model has changed its number of dimensions")
            new = table.find(digests) < 0
            records = np.empty(new.sum(), _record(dimensions))
            records["digest"], records["vector"] = digests[new], quantise(vectors[new])
            records["check"] = _check(records)
            if not count or not self.path.exists():
                self._rewrite(dimensions, np.arange(count))
            with self.path.open("r+b") as file:
                file.seek(HEADER + count * records.itemsize)
                file.write(records.tobytes())
                file.truncate()
            table.places.update(
                zip(records["digest"].tolist(), range(count, count + len(records)), strict=True)
            )
            self.table = self._read(table.places)
            return self.table

    def keep(self, digests: Integers) -> None:
        """Rewrite the file without any other vector."""
        with self._lock, writing():
            places = np.unique(self.table.find(digests))
            self._rewrite(self.table.vectors.shape[1], places[places >= 0])
            self.table = self._read()

    def _rewrite(self, dimensions: int, places: Integers) -> None:
        fresh = self.path.with_suffix(".new")
        fresh.parent.mkdir(parents=True, exist_ok=True)
        with fresh.open("wb") as file:
            file.write(dimensions.to_bytes(HEADER, "little"))
            for start in range(0, len(places), CHUNK):
                file.write(self.table.records[places[start : start + CHUNK]].tobytes())
            file.flush()
            os.fsync(file.fileno())
        fresh.replace(self.path)

    def flush(self) -> None:
        with self._lock, writing():
            if self.path.exists():
                with self.path.open("rb") as file:
                    os.fsync(file.fileno())
