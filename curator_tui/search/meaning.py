"""The vector side of search: which model embeds, what still lacks a vector, and what is near a query."""

import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curator_tui.errors import CuratorError
from curator_tui.inference.contract import Vectors
from curator_tui.inference.embeddings import RemoteEncoder
from curator_tui.inference.local import LocalModels
from curator_tui.inference.local.catalog import ENCODERS
from curator_tui.search.doc import digest
from curator_tui.search.pinecone import PineconeIndex
from curator_tui.search.snapshot import Integers, Scope, Snapshot
from curator_tui.search.vectors import Table, VectorFile, unit
from curator_tui.settings import SearchSettings

REST_SECONDS = 30  # after a back end fails, searches do not wait for it again at once
MOST_GATHERED = 20_000  # a scope with more docs than this is searched by filtering the nearest of all
MEMORIES_FIRST = 10**8  # above any day number


class Space:
    """One model's vectors. Each model has its own file, so those of two never mix."""

    def __init__(self, folder: Path, name: str, encoder: LocalModels | RemoteEncoder) -> None:
        self.name, self.encoder = name, encoder
        self.file = VectorFile(folder / f"{name}.vectors")
        self.pinecone: PineconeIndex | None = None
        self.backlog: Integers = np.empty(0, np.int64)
        self.urgency: Integers = np.empty(0, np.int64)
        self.scanned = -1

    def embed(self, texts: Sequence[str]) -> Vectors:
        digests = np.array([digest(text) for text in texts], np.int64)
        table = self.file.table
        while (missing := np.flatnonzero(table.find(digests) < 0)).size:
            new, places = np.unique(digests[missing], return_index=True)
            table = self.file.add(new, self.encoder.embed([texts[place] for place in missing[places]]))
        return unit(table.vectors[table.find(digests)])

    def scan(self, snapshot: Snapshot) -> None:
        """Add the docs indexed since the last scan to the backlog, which ends with the most urgent."""
        if snapshot.last_key() <= self.scanned:
            return
        digests, urgency = [self.backlog], [self.urgency]
        for rows in snapshot.pages(self.scanned):
            page = snapshot.column("digest", rows)
            lacking = self.file.table.find(page) < 0
            if self.pinecone:
                lacking |= ~np.isin(page, self.pinecone.held)
            lacking &= page != 0
            rank = snapshot.column("day", rows) + MEMORIES_FIRST * (1 - snapshot.column("note", rows))
            digests.append(page[lacking])
            urgency.append(rank[lacking])
        order = np.argsort(np.concatenate(urgency), kind="stable")
        self.backlog, self.urgency = np.concatenate(digests)[order], np.concatenate(urgency)[order]
        self.scanned = snapshot.last_key()

    def work(self, snapshot: Snapshot, limit: int) -> None:
        texts = snapshot.embedded(self.backlog[-limit:])
        if texts:
            vectors = self.embed(list(texts.values()))
            if self.pinecone:
                self.pinecone.upsert(np.array(list(texts), np.int64), vectors)
        self.backlog, self.urgency = self.backlog[:-limit], self.urgency[:-limit]


class Probe(NamedTuple):
    """A query's vector, with what it is compared to."""

    vector: Vectors
    table: Table
    model: str
    nearest: Integers


class Meaning:
    def __init__(self, folder: Path, models: LocalModels, settings: SearchSettings) -> None:
        self._folder, self._models, self._settings = folder, models, settings
        self._remote = RemoteEncoder(settings) if settings.embeddings != "local" else None
        self._spaces: dict[str, Space] = {}
        self._opening = threading.Lock()
        self._working = threading.Lock()
        self._failure, self._failed_at = "", -float(REST_SECONDS)
        self._swept = False

    def local(self) -> Space | None:
        encoder = self._models.encoder
        return self._space(ENCODERS[encoder].folder.name, self._models) if encoder else None

    def current(self) -> Space | None:
        """The space that search uses."""
        if self._remote:
            return self._space(self._remote.name, self._remote)
        return self.local() if self._settings.local_models else None

    def _space(self, name: str, encoder: LocalModels | RemoteEncoder) -> Space:
        with self._opening:
            if name not in self._spaces:
                space = self._spaces[name] = Space(self._folder, name, encoder)
                if self._settings.pinecone_host and encoder is (self._remote or self._models):
                    space.pinecone = PineconeIndex(self._folder, self._settings.pinecone_host, name)
            return self._spaces[name]

    @property
    def notice(self) -> str:
        if self._failure:
            return f"Search is on local keywords only: {self._failure}"
        if self._settings.local_models and not self._remote and not self._models.encoder:
            return "Search is on keywords only until the local models arrive."
        return ""

    def _ready(self) -> Space | None:
        return self.current() if time.monotonic() - self._failed_at >= REST_SECONDS else None

    def _fail(self, error: CuratorError) -> None:
        self._failure, self._failed_at = str(error), time.monotonic()

    def probe(self, text: str, snapshot: Snapshot, scope: Scope, count: int) -> Probe | None:
        """None when there are no vectors to search, or the back end is down."""
        space = self._ready()
        if not space or not len((table := space.file.table).digests):
            return None
        within = snapshot.digests(scope, MOST_GATHERED) if scope.narrow else None
        count *= 4 if scope.narrow and within is None else 1
        try:
            vector = space.encoder.embed_query(text)
            if len(vector) != table.vectors.shape[1]:
                self._forget_space(space)
                return None
            if space.pinecone and within is None:
                nearest = space.pinecone.nearest(vector, count)
            else:
                nearest = table.nearest(vector, count, within)
        except CuratorError as error:
            self._fail(error)
            return None
        if not space.backlog.size:
            self._failure = ""
        return Probe(
            vector, table, self._remote.provider if self._remote else str(self._models.encoder), nearest
        )

    def _forget_space(self, space: Space) -> None:
        """Another model now answers to this one's name."""
        with self._opening:
            self._spaces.pop(space.name, None)
            for file in self._folder.glob(f"{space.name}.*"):
                file.unlink()

    def catch_up(self, snapshot: Snapshot, limit: int) -> int:
        with self._working:
            space = self._ready()
            if not space:
                return 0
            try:
                if not self._swept:
                    self._sweep(snapshot, space)
                space.scan(snapshot)
                if space.backlog.size:
                    space.work(snapshot, max(limit, 1))
                    self._failure = ""
            except CuratorError as error:
                self._fail(error)
                return 0
            return len(space.backlog)

    def _sweep(self, snapshot: Snapshot, space: Space) -> None:
        """Deletions that Pinecone missed while it was down are made up for here."""
        if space.pinecone:
            space.pinecone.keep(snapshot.all_digests())
        self._swept = True

    def rescan(self) -> None:
        for space in list(self._spaces.values()):
            space.scanned = -1

    def scrub(self, snapshot: Snapshot) -> None:
        live = snapshot.all_digests()
        current = self.current()
        used = {space.name: space for space in (self.local(), current) if space}
        with self._working:
            self._spaces = used
            for file in self._folder.glob("*"):
                name = file.name.rpartition(".")[0]
                if name in used and file.suffix == ".vectors":
                    used[name].file.keep(live)
                elif name not in used and not used and file.suffix == ".vectors":
                    VectorFile(file).keep(live)
                elif name not in used:
                    file.unlink()
            self._swept = False
            try:
                if current:
                    self._sweep(snapshot, current)
            except CuratorError as error:
                self._fail(error)

    def flush(self) -> None:
        for space in list(self._spaces.values()):
            space.file.flush()
