"""Reading the keyword index as it stood at one commit."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any, cast

import msgspec
import numpy as np
from numpy.typing import NDArray
from tantivy import DocAddress, FieldType, Occur, Query, Schema, SchemaBuilder, Searcher

from curator_tui.search.doc import Doc
from curator_tui.search.tokens import tokens
from curator_tui.text import fold
from curator_tui.views import Filters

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
    for name in ("note", "memory", "asks"):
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
    return Query.term_set_query(SCHEMA, field, values.tolist())


def between(field: str, low: int | None, high: int | None) -> Query:
    return Query.range_query(SCHEMA, field, FieldType.Integer, low, high)


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def phrase(words: Sequence[str]) -> Query:
    if len(words) > 1:
        return Query.phrase_query(SCHEMA, "text", list(words))
    return Query.term_query(SCHEMA, "text", words[0]) if words else Query.empty_query()


class Scope:
    """Which docs a search may return."""

    def __init__(self, filters: Filters, branch: str = "", required: tuple[str, ...] = ()) -> None:
        self.filters, self.branch, self.required = filters, branch, required
        wanted = [label(name) for name in required]
        if filters.origin:
            wanted.append(label(f"origin:{filters.origin}"))
        if filters.category:
            wanted.append(label(f"category:{filters.category}"))
        if filters.tag:
            wanted.append(label(f"tag:{fold(filters.tag).lstrip('#')}"))
        if filters.entity:
            # Notes carry no entities, so naming one counts too.
            wanted.append(any_of([label(f"entity:{fold(filters.entity)}"), phrase(tokens(filters.entity))]))
        if filters.importance:
            wanted.append(between("importance", filters.importance, None))
        if filters.since or filters.until:
            wanted.append(between("day", day_number(filters.since) or 1, day_number(filters.until) or None))
        superseded = label("superseded")
        if filters.as_of:
            wanted.append(between("day", None, day_number(filters.as_of)))
            superseded = between("valid_to", None, day_number(filters.as_of))
        elsewhere = label("scoped").and_must_not_match(label(f"branch:{branch}"))
        self.narrow = bool(wanted)
        self._clauses = [(Occur.Must, Query.const_score_query(query, 0.0)) for query in wanted]
        self._clauses += [(Occur.MustNot, superseded), (Occur.MustNot, elsewhere)]

    def __call__(self, query: Query, *also: Query) -> Query:
        """`query` within the scope and within each of `also`, scored as by itself."""
        unscored = [(Occur.Must, Query.const_score_query(other, 0.0)) for other in also]
        return Query.boolean_query([(Occur.Must, query), *unscored, *self._clauses])


class Snapshot:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        self._digests: dict[tuple[Filters, str, tuple[str, ...]], Integers | None] = {}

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

    def digests(self, scope: Scope, most: int) -> Integers | None:
        """Of the docs in a scope; None if they are more than `most`."""
        name = scope.filters, scope.branch, scope.required
        if name not in self._digests:
            query = scope(Query.all_query())
            few = self.count(query) <= most
            self._digests[name] = np.unique(self.column("digest", self.rows(query))) if few else None
        return self._digests[name]

    def all_digests(self) -> Integers:
        return np.concatenate(
            [np.empty(0, np.int64), *(self.column("digest", rows) for rows in self.pages())]
        )

    def embedded(self, digests: Integers) -> dict[int, str]:
        """The text behind each digest that some doc still has."""
        rows = self.rows(among("digest", digests))
        one_each = dict(zip(self.column("digest", rows).tolist(), rows, strict=True))
        return {digest: doc.embedded for digest, row in one_each.items() if (doc := self.doc(row))}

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
