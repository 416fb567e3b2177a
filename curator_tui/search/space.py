"""One model's vectors, and the docs that still lack one."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from curator_tui.inference.contract import Vectors
from curator_tui.inference.embeddings import RemoteEncoder
from curator_tui.inference.local import LocalModels
from curator_tui.search.centre import EVERYDAY, Centre
from curator_tui.search.disk import writing
from curator_tui.search.doc import digest
from curator_tui.search.pinecone import PineconeIndex
from curator_tui.search.snapshot import Integers, Snapshot
from curator_tui.search.vectors import VectorFile, unit

MEMORIES_FIRST = 10**8  # above any day number


class Space:
    """Each model has files of its own, so the vectors of two never mix."""

    def __init__(self, folder: Path, name: str, encoder: LocalModels | RemoteEncoder, pinecone: str) -> None:
        self.name, self.encoder = name, encoder
        self.file = VectorFile(folder / f"{name}.vectors")
        self.pinecone = PineconeIndex(folder, pinecone, name) if pinecone else None
        self.backlog: Integers = np.empty(0, np.int64)
        self._urgency: Integers = np.empty(0, np.int64)
        self._scanned = -1
        self._centre = Centre.read(self.file.path.with_suffix(".centre"))

    def centre(self) -> Centre:
        if self._centre is None:
            self._centre = Centre.of(self.encoder.embed(EVERYDAY), self._as_queries(EVERYDAY))
            with writing():
                self._centre.write(self.file.path.with_suffix(".centre"))
        return self._centre

    def _as_queries(self, texts: Sequence[str]) -> Vectors:
        if isinstance(self.encoder, RemoteEncoder):
            return self.encoder.embed(texts, query=True)
        return np.array([self.encoder.embed_query(text) for text in texts])

    def _as_rules(self, texts: Sequence[str]) -> Vectors:
        """A rule does not answer a prompt but resembles it, which models judge best between two queries."""
        return self.centre().as_passages(self._as_queries(texts))

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._cached(np.array([digest(text) for text in texts], np.int64), texts, self.encoder.embed)

    def _cached(
        self, digests: Integers, texts: Sequence[str], embed: Callable[[Sequence[str]], Vectors]
    ) -> Vectors:
        table = self.file.table
        # A scrub may take cached vectors away meanwhile, hence the loop.
        while (missing := np.flatnonzero(table.find(digests) < 0)).size:
            new, places = np.unique(digests[missing], return_index=True)
            table = self.file.add(new, embed([texts[place] for place in missing[places]]))
        return unit(table.vectors[table.find(digests)])

    def scan(self, snapshot: Snapshot) -> None:
        """Add the docs indexed since the last scan to the backlog, which ends with the most urgent."""
        last = snapshot.last_key()
        if last <= self._scanned:
            return
        digests, urgency = [self.backlog], [self._urgency]
        for rows in snapshot.pages(self._scanned):
            page = snapshot.column("digest", rows)
            lacking = self.file.table.find(page) < 0
            if self.pinecone:
                lacking |= ~np.isin(page, self.pinecone.held)
            lacking &= page != 0
            rank = snapshot.column("day", rows) + MEMORIES_FIRST * (1 - snapshot.column("note", rows))
            digests.append(page[lacking])
            urgency.append(rank[lacking])
        order = np.argsort(np.concatenate(urgency), kind="stable")
        self.backlog, self._urgency = np.concatenate(digests)[order], np.concatenate(urgency)[order]
        self._scanned = last

    def work(self, snapshot: Snapshot, limit: int) -> None:
        docs = snapshot.by_digest(self.backlog[-limit:])
        for rules, embed in ((True, self._as_rules), (False, self.encoder.embed)):
            if texts := {key: doc.embedded for key, doc in docs.items() if doc.important_rule == rules}:
                self.centre()
                digests = np.array(list(texts), np.int64)
                vectors = self._cached(digests, list(texts.values()), embed)
                if self.pinecone:
                    self.pinecone.upsert(digests, vectors)
        self.backlog, self._urgency = self.backlog[:-limit], self._urgency[:-limit]

    def keep(self, digests: Integers) -> None:
        self.file.keep(digests)
        # A doc that is committed during a scrub may lose its vector to it.
        self._scan_again()

    def reread(self) -> bool:
        """Returns whether the file has lost vectors."""
        lost = self.file.reread()
        self._scan_again()
        return lost

    def _scan_again(self) -> None:
        self.backlog, self._urgency, self._scanned = self.backlog[:0], self._urgency[:0], -1
