"""Reading the keyword index as it stood at one commit."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import date
from typing import Any, cast

import msgspec
import numpy as np
from numpy.typing import NDArray
from tantivy import DocAddress, FieldType, Occur, Query, Schema, SchemaBuilder, Searcher

from curator_tui.search.doc import Doc

Integers = NDArray[np.int64]
PAGE = 50_000

_decode = msgspec.msgpack.Decoder(Doc).decode


def _schema() -> Schema:
    """Every field is stored, so that a row can be copied as it is.

    `key` counts up through a group and is never used twice, `first` is the group's first key, and
    `digest` names the doc's vector.
    """
    builder = SchemaBuilder()
    builder.add_text_field("text", stored=True, tokenizer_name="words")
    builder.add_text_field("context", stored=True, tokenizer_name="words", index_option="freq")
    builder.add_text_field("lead", stored=True, tokenizer_name="words", index_option="basic")
    builder.add_text_field("label", stored=True, tokenizer_name="raw", index_option="basic")
    for name in ("key", "digest"):
        builder.add_integer_field(name, stored=True, indexed=True, fast=True)
    for name in ("first", "day", "importance", "valid_to", "size", "wording"):
        builder.add_integer_field(name, stored=True, fast=True)
    for name in ("note", "memory", "rule", "asks"):
        builder.add_boolean_field(name, stored=True, fast=True)
    for name in ("doc", "stamp"):
        builder.add_bytes_field(name, stored=True)
    return builder.build()


SCHEMA = _schema()


def day_number(day: str) -> int:
    """2026-03-04 as 20260304; 0 when unknown."""
    digits = day[:10].replace("-", "")
    return int(digits) if digits.isdecimal() else 0


def as_date(day: int) -> date | None:
    try:
        return date(day // 10000, day // 100 % 100, day % 100)
    except ValueError:
        return None


def label(name: str) -> Query:
    return Query.term_query(SCHEMA, "label", name, "basic")


def labels(names: Iterable[str]) -> Query:
    return Query.term_set_query(SCHEMA, "label", list(names))


def among(field: str, values: Integers) -> Query:
    """A term set would build an automaton for each segment, which takes four times as long."""
    return any_of(Query.term_query(SCHEMA, field, value, "basic") for value in set(values.tolist()))


def between(field: str, low: int | None, high: int | None) -> Query:
    return Query.range_query(SCHEMA, field, FieldType.Integer, low, high)


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def phrase(words: Sequence[str]) -> Query:
    if len(words) > 1:
        return Query.phrase_query(SCHEMA, "text", list(words))
    return Query.term_query(SCHEMA, "text", words[0]) if words else Query.empty_query()


class Snapshot:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        self._digests: dict[Hashable, Integers | None] = {}

    def labelled(self, name: str) -> int:
        """How many rows have a label; deleted ones still count. It is far quicker than a search."""
        return self.searcher.doc_freq("label", name)

    def scored(self, query: Query, limit: int) -> list[tuple[float, DocAddress]]:
        return self.searcher.search(query, max(limit, 1), count=False).hits

    def rows(self, query: Query, limit: int = 0) -> list[DocAddress]:
        return [row for _, row in self.scored(query, limit or self.count(query))]

    def count(self, query: Query) -> int:
        return int(cast(Any, self.searcher.search(query, 1)).count)

    def pages(self, after: int = -1) -> Iterator[list[DocAddress]]:
        """Every row with a key above `after`, in lists of a bounded size."""
        last = self.last_key()
        while after < last:
            yield self.rows(between("key", after + 1, after + PAGE), PAGE)
            after += PAGE

    def column(self, field: str, rows: list[DocAddress]) -> Integers:
        """A number for each row; 0 where it has none."""
        return np.array([value or 0 for value in self.searcher.fast_field_values(field, rows)], np.int64)

    def doc(self, row: DocAddress) -> Doc | None:
        """None for the row that stands for an empty group."""
        packed = self.searcher.doc(row).get_first("doc")
        return _decode(packed) if packed else None

    def docs(self, query: Query, limit: int = 0) -> list[Doc]:
        """In the order in which they were indexed."""
        rows = self.rows(query, limit)
        return [doc for place in np.argsort(self.column("key", rows)) if (doc := self.doc(rows[place]))]

    def digests(self, name: Hashable, query: Query, most: int) -> Integers | None:
        """Of the docs that a query finds, remembered under `name`; None if they are more than `most`."""
        if name not in self._digests:
            count = self.count(query)
            self._digests[name] = self.column("digest", self.rows(query, count)) if count <= most else None
        return self._digests[name]

    def all_digests(self) -> Integers:
        return np.concatenate(
            [np.empty(0, np.int64), *(self.column("digest", rows) for rows in self.pages())]
        )

    def by_digest(self, digests: Integers) -> dict[int, Doc]:
        """A doc for each digest that some doc still has."""
        rows = self.rows(among("digest", digests))
        one_each = dict(zip(self.column("digest", rows).tolist(), rows, strict=True))
        return {digest: doc for digest, row in one_each.items() if (doc := self.doc(row))}

    def stamps(self) -> dict[str, str]:
        packed = (self.searcher.doc(row)["stamp"][0] for row in self.rows(label("stamped")))
        return dict(map(msgspec.msgpack.decode, packed))

    def highest(self, query: Query, field: str, limit: int) -> list[DocAddress]:
        return [row for _, row in self.searcher.search(query, limit, False, order_by_field=field).hits]

    def last_key(self) -> int:
        return int(self.column("key", self.highest(Query.all_query(), "key", 1)).sum())

    def newest_note(self) -> date:
        return (
            as_date(int(self.column("day", self.highest(label("origin:note"), "day", 1)).sum())) or date.max
        )
