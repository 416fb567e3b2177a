"""The vector side of search: which model embeds, whether it is up, and what is near a query."""

import threading
import time
from pathlib import Path

import numpy as np

from curator_tui.errors import CuratorError
from curator_tui.inference.contract import Vectors
from curator_tui.inference.embeddings import RemoteEncoder
from curator_tui.inference.local import LocalModels
from curator_tui.inference.local.catalog import ENCODERS
from curator_tui.search.scope import Scope
from curator_tui.search.snapshot import Integers, Snapshot
from curator_tui.search.space import Space
from curator_tui.search.vectors import ModelChanged, VectorFile, unit
from curator_tui.settings import SearchSettings

REST_SECONDS = 30  # after a back end fails, no search waits for it again for so long


class Probe:
    """A query's vector, and the vectors as they were when it was made."""

    def __init__(self, space: Space, vector: Vectors) -> None:
        self._table, self._centre = space.file.table, space.centre()
        # Until it has been filled, Pinecone may hold nothing, or another model's vectors.
        self._pinecone = space.pinecone if space.pinecone and space.pinecone.held.size else None
        self._direction = self._centre.direction(vector)

    def nearest(self, scope: Scope, count: int) -> Integers:
        """Digests, the nearest first. They may lie outside the scope, or belong to no doc at all."""
        within = scope.digests()
        count *= 4 if scope.narrow and within is None else 1
        if self._pinecone and within is None:
            return self._pinecone.nearest(self._direction, count)
        return self._table.nearest(self._direction, count, within)

    def closeness(self, digests: Integers, rules: Integers) -> Vectors:
        """NaN for a doc that has no vector yet."""
        places = self._table.find(digests)
        closeness = self._centre.closeness(self._direction, unit(self._table.vectors[places]), rules > 0)
        return np.where(places >= 0, closeness, np.nan)


class Meaning:
    def __init__(self, folder: Path, models: LocalModels, settings: SearchSettings) -> None:
        self._folder, self._models, self._settings = folder, models, settings
        self._remote = RemoteEncoder(settings) if settings.embeddings != "local" else None
        self._spaces: dict[str, Space] = {}
        self._opening = threading.Lock()
        self._working = threading.Lock()
        self._failure, self._resting_until = "", 0.0
        self._swept: Space | None = None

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
                host = self._settings.pinecone_host if encoder is (self._remote or self._models) else ""
                self._spaces[name] = Space(self._folder, name, encoder, host)
            return self._spaces[name]

    @property
    def notice(self) -> str:
        if self._failure:
            return f"Search is on local keywords only: {self._failure}"
        if self._settings.local_models and not self._remote and not self._models.encoder:
            return "Search is on keywords only until the local models arrive."
        return ""

    def fail(self, error: CuratorError) -> None:
        self._failure, self._resting_until = str(error), time.monotonic() + REST_SECONDS

    def _ready(self) -> Space | None:
        return self.current() if time.monotonic() >= self._resting_until else None

    def probe(self, query: str) -> Probe | None:
        """None when there are no vectors to search, or the back end is resting."""
        space = self._ready()
        if not space or not len(space.file.table.digests):
            return None
        if self._remote:
            from curator_tui.sources.redact import redact

            query = redact(query)
        vector = space.encoder.embed_query(query)
        if len(vector) != space.file.table.vectors.shape[1]:
            self._discard(space)
            return None
        if not space.backlog.size:
            self._failure = ""
        return Probe(space, vector)

    def _discard(self, space: Space) -> None:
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
                if self._swept is not space:
                    self._sweep(space, snapshot)
                space.scan(snapshot)
                if space.backlog.size:
                    space.work(snapshot, max(limit, 1))
                    self._failure = ""
            except ModelChanged:
                self._discard(space)
                return len(space.backlog)
            except CuratorError as error:
                self.fail(error)
                return 0
            return len(space.backlog)

    def _sweep(self, space: Space, snapshot: Snapshot) -> None:
        """Also makes up for deletions that Pinecone missed while it was down."""
        self._swept = None
        if space.pinecone:
            space.pinecone.keep(snapshot.all_digests())
        self._swept, self._failure = space, ""

    def mend(self) -> bool:
        """Read the vectors again. Returns whether some were lost; those are embedded anew."""
        with self._working:
            return sum(space.reread() for space in list(self._spaces.values())) > 0

    def scrub(self, snapshot: Snapshot) -> None:
        live = snapshot.all_digests()
        with self._working:
            current = self.current()
            self._spaces = {space.name: space for space in (self.local(), current) if space}
            for file in list(self._folder.glob("*")):
                if file.stem in self._spaces and file.suffix == ".vectors":
                    self._spaces[file.stem].keep(live)
                elif file.suffix == ".vectors" and not current:
                    VectorFile(file).keep(live)  # its model has not been loaded yet
                elif file.suffix == ".new" or (current and file.stem not in self._spaces):
                    file.unlink(missing_ok=True)
            try:
                if current:
                    self._sweep(current, snapshot)
            except CuratorError as error:
                self.fail(CuratorError(f"{error}; forgotten vectors stay there until it is back"))

    def flush(self) -> None:
        for space in list(self._spaces.values()):
            space.file.flush()
