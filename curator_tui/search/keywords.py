"""The tantivy index: every doc, its words and its labels. It is the only place that holds text."""

import re
import shutil
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from tantivy import DocAddress, Document, Index, IndexWriter, Query

from curator_tui.errors import CuratorError
from curator_tui.search.disk import is_sound, segments, writing
from curator_tui.search.doc import Doc
from curator_tui.search.snapshot import SCHEMA, Snapshot, day_number, label
from curator_tui.search.tokens import ANALYZER, indexed
from curator_tui.text import fingerprint, fold

FORMAT = "keywords-3"  # a new name makes every workspace index itself again
WRITER_BYTES = 64_000_000
GROUP_GAP = 8  # unused keys between groups, so that no line is the neighbour of another file's

_LEAD = re.compile(r"([^:：,.]{1,30})(?::[ *]|：)")
_QUESTION = re.compile(r"[?？]\W*(?:[\[(][^\])]*[\])])?$")
_encode = msgspec.msgpack.Encoder().encode


def _labels(doc: Doc) -> Iterator[str]:
    yield f"id:{doc.id}"
    yield f"origin:{doc.origin}"
    if doc.origin != "note":
        yield f"says:{fingerprint(doc.text)}"
    if doc.origin == "pending" and doc.path:
        yield from (f"cites:{doc.path}:{line}" for line in doc.lines)
    if doc.category:
        yield f"category:{doc.category}"
    for tag in doc.tags:
        yield f"tag:{fold(tag).lstrip('#')}"
    for entity in doc.entities:
        yield f"entity:{fold(entity)}"
    if doc.branch:
        yield from ("scoped", f"branch:{doc.branch}")
    if doc.injectable:
        yield "injectable"
    if doc.important_rule:
        yield "important rule"


def _fill(row: Document, doc: Doc) -> None:
    row.add_bytes("doc", _encode(doc))
    row.add_text("text", indexed(doc.text))
    row.add_text("context", indexed(" ".join((doc.context, *doc.tags))))
    row.add_integer("digest", doc.digest)
    row.add_integer("day", day_number(doc.date))
    encoded = doc.text.encode(errors="replace")
    row.add_integer("size", len(encoded))
    row.add_integer("wording", zlib.crc32(encoded))
    if doc.origin != "pending":
        row.add_boolean(doc.origin, True)
    if doc.important_rule:
        row.add_boolean("rule", True)
    if _QUESTION.search(doc.text[-200:]):
        row.add_boolean("asks", True)
    if lead := _LEAD.match(doc.text):
        row.add_text("lead", indexed(lead[1]))
    if doc.importance:
        row.add_integer("importance", doc.importance)
    if doc.valid_to:
        row.add_text("label", "superseded")
        row.add_integer("valid_to", day_number(doc.valid_to))
    for name in _labels(doc):
        row.add_text("label", name)


class KeywordIndex:
    """Writers take turns. Readers use `snapshot`, which never changes and never waits."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / FORMAT
        self._lock = threading.RLock()
        self._writer: IndexWriter | None = None
        self._staged: dict[str, str | None] = {}
        self._next_key = 0
        with writing():
            for other in folder.glob("keywords*"):
                if other != self._folder or not is_sound(other):
                    shutil.rmtree(other)
            self._open()

    def _open(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._index = Index(SCHEMA, str(self._folder))
        self._index.register_tokenizer("words", ANALYZER)
        self._index.config_reader("manual")
        self.snapshot = Snapshot(self._index.searcher())
        self._stamps = self.snapshot.stamps()
        self._next_key = max(self._next_key, self.snapshot.last_key() + GROUP_GAP)

    def mend(self) -> bool:
        """If the files are damaged or gone, begin again with none. Returns whether they were."""
        with self._lock, writing():
            if is_sound(self._folder):
                return False
            # A merge that ends during the check looks like damage.
            with suppress(CuratorError):
                self.close()
            if is_sound(self._folder):
                return False
            self._writer, self._staged = None, {}
            shutil.rmtree(self._folder, ignore_errors=True)
            self._open()
            return True

    def stamps(self) -> dict[str, str]:
        return self._stamps.copy()

    @contextmanager
    def _writing(self) -> Iterator[IndexWriter]:
        with self._lock, writing():
            try:
                self._writer = self._writer or self._index.writer(WRITER_BYTES, 1)
                yield self._writer
            except ValueError:
                # What was staged is lost with the writer, and the stamps still say so.
                self._writer, self._staged = None, {}
                raise

    def replace(self, group: str, stamp: str, docs: Sequence[Doc]) -> None:
        with self._writing() as writer:
            self.remove([group])
            first = self._next_key
            self._next_key += len(docs) + GROUP_GAP
            # A group without docs still needs a row, to carry its stamp.
            for place in range(len(docs) or 1):
                row = Document()
                row.add_integer("key", first + place)
                row.add_integer("first", first)
                row.add_text("label", f"group:{group}")
                if place == 0:
                    row.add_text("label", "stamped")
                    row.add_bytes("stamp", _encode((group, stamp)))
                if docs:
                    _fill(row, docs[place])
                writer.add_document(row)
            self._staged[group] = stamp

    def remove(self, groups: Iterable[str]) -> None:
        with self._writing() as writer:
            for group in groups:
                if self._staged.get(group, self._stamps.get(group)) is not None:
                    writer.delete_documents_by_query(label(f"group:{group}"))
                    self._staged[group] = None

    def commit(self) -> None:
        with self._lock:
            if not self._staged:
                return
            self._publish()
            staged, self._staged = self._staged, {}
            for group, stamp in staged.items():
                if stamp is None:
                    self._stamps.pop(group, None)
                else:
                    self._stamps[group] = stamp

    def _publish(self) -> None:
        with self._writing() as writer:
            writer.commit()
            self._index.reload()
            self.snapshot = Snapshot(self._index.searcher())

    def scrub(self) -> None:
        """A deleted row stays in its segment. Moving the segment's other rows out makes tantivy drop it."""
        with self._lock:
            self.close()
            self._index.reload()
            searcher = self._index.searcher()
            holed = {place for place, segment in enumerate(segments(self._folder)) if segment["deletes"]}
            with self._writing() as writer:
                for rows in Snapshot(searcher).pages():
                    moving = [row for row in rows if row.segment_ord in holed]
                    moving.sort(key=_stored_order)
                    keys = searcher.fast_field_values("key", moving)
                    writer.delete_documents_by_query(Query.term_set_query(SCHEMA, "key", keys))
                    for row in moving:
                        writer.add_document(searcher.doc(row))
                self._publish()
                writer.garbage_collect_files()

    def close(self) -> None:
        with self._lock, writing():
            self.commit()
            writer, self._writer = self._writer, None
            if writer:
                writer.wait_merging_threads()


def _stored_order(row: DocAddress) -> tuple[int, int]:
    return row.segment_ord, row.doc
