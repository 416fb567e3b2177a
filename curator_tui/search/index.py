"""The index as the service uses it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from curator_tui.api import Depth
from curator_tui.errors import CuratorError
from curator_tui.inference.contract import Vectors
from curator_tui.inference.local import LocalModels
from curator_tui.search.doc import Doc
from curator_tui.search.keywords import KeywordIndex
from curator_tui.search.meaning import Meaning
from curator_tui.search.recall import Recall
from curator_tui.search.scope import Scope
from curator_tui.search.snapshot import label, labels
from curator_tui.search.vectors import unit
from curator_tui.settings import SearchSettings
from curator_tui.views import Filters, Hit


class SearchIndex:
    """Derived from files and records, and safe to share between threads. A search takes no writer's lock.

    A group is one file's passages in order, or one memory or card. Its stamp is committed with its docs, so
    comparing stamps shows what must be indexed again after a crash.
    """

    def __init__(self, folder: Path, models: LocalModels, settings: SearchSettings) -> None:
        self._models = models
        self._keywords = KeywordIndex(folder)
        self._meaning = Meaning(folder / "vectors", models, settings)
        self.emptied = 0
        """Counts the times that damage was found since opening. After each, every group is missing."""

    def stamps(self) -> Mapping[str, str]:
        return self._keywords.stamps()

    def replace(self, group: str, stamp: str, docs: Sequence[Doc]) -> None:
        with self._mending():
            self._keywords.replace(group, stamp, docs)

    def remove(self, groups: Iterable[str]) -> None:
        with self._mending():
            self._keywords.remove(groups)

    def commit(self) -> None:
        with self._mending():
            self._keywords.commit()

    def mend(self) -> bool:
        """Check every file, and drop what is damaged. Returns whether anything was."""
        return self._mend_keywords() | self._meaning.mend()

    def _mend_keywords(self) -> bool:
        damaged = self._keywords.mend()
        self.emptied += damaged
        return damaged

    @contextmanager
    def _mending(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:  # a panic in tantivy is no Exception
            if self._mend_keywords():
                raise CuratorError("The search index was damaged, and is being rebuilt.") from error
            raise

    def doc(self, id: str) -> Doc | None:
        return next(iter(self._keywords.snapshot.docs(label(f"id:{id}"), 1)), None)

    def docs(self, group: str) -> list[Doc]:
        return self._keywords.snapshot.docs(label(f"group:{group}"))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The local encoder's vectors, through the cache that also holds the docs' own."""
        space = self._meaning.local()
        if not space:
            raise CuratorError("The embedding model has not arrived yet.")
        return space.embed(texts) if texts else self._models.embed(texts)

    def catch_up(self, limit: int = 64) -> int:
        """Embed some docs, memories and the newest first. Returns how many remain; 0 while none can be."""
        return self._meaning.catch_up(self._keywords.snapshot, limit)

    def search(
        self,
        query: str,
        *,
        top_k: int,
        depth: Depth,
        filters: Filters,
        today: str,
        branch: str = "",
        injectable_only: bool = False,
        linked: Callable[[str], Iterable[str]] | None = None,
        allowed: Callable[[str], bool] | None = None,
    ) -> list[Hit]:
        """The best hits; none when nothing is related.

        `linked` gives a memory's neighbours in the graph, and `allowed` has the last word on each id.
        `injectable_only` is for what an agent is handed unasked: such memories only, and clearly related.
        """
        with self._mending():
            scope = Scope(
                self._keywords.snapshot, filters, branch, ("injectable",) if injectable_only else ()
            )
            recall = Recall(scope, query, top_k, depth, today, allowed)
            try:
                found = recall.candidates(self._meaning.probe if depth != "keywords" else None)
            except CuratorError as error:
                self._meaning.fail(error)
                found = recall.candidates(None)
            return recall.hits(found, self._models if depth == "full" else None, linked)

    def vectors_for(self, ids: Iterable[str]) -> dict[str, list[float]]:
        """Of those docs that have a vector yet."""
        space = self._meaning.current()
        if not space:
            return {}
        table, docs = space.file.table, self._keywords.snapshot.docs(labels(f"id:{id}" for id in ids))
        places = table.find(np.array([doc.digest for doc in docs], np.int64))
        return {
            doc.id: unit(table.vectors[place]).astype(float).round(4).tolist()
            for doc, place in zip(docs, places, strict=True)
            if place >= 0
        }

    def scrub(self) -> None:
        """Afterwards no file holds a byte of any removed doc, nor a vector that no doc has."""
        self._mend_keywords()
        self._keywords.scrub()
        self._meaning.scrub(self._keywords.snapshot)

    @property
    def notice(self) -> str:
        """Why search is degraded, if it is."""
        return self._meaning.notice

    def flush(self) -> None:
        self._meaning.flush()

    def close(self) -> None:
        self._keywords.close()
        self._meaning.flush()
