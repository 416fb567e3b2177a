"""Which docs a search may return."""

from msgspec.structs import replace
from tantivy import Occur, Query

from curator_tui.search.snapshot import Integers, Snapshot, any_of, between, day_number, label, phrase
from curator_tui.search.tokens import tokens
from curator_tui.text import fold
from curator_tui.views import Filters

MOST_LISTED = 20_000


def _wanted(filters: Filters) -> list[Query]:
    named = {"origin": filters.origin, "category": filters.category, "tag": fold(filters.tag).lstrip("#")}
    wanted = [label(f"{kind}:{name}") for kind, name in named.items() if name]
    if filters.entity:
        # Notes carry no entities, so naming one counts too.
        wanted.append(any_of([label(f"entity:{fold(filters.entity)}"), phrase(tokens(filters.entity))]))
    if filters.importance:
        wanted.append(between("importance", filters.importance, None))
    if filters.since or filters.until:
        wanted.append(between("day", day_number(filters.since) or 1, day_number(filters.until) or None))
    if filters.as_of:
        wanted.append(between("day", None, day_number(filters.as_of)))
    return wanted


class Scope:
    def __init__(self, snapshot: Snapshot, filters: Filters, branch: str, labels: tuple[str, ...]) -> None:
        self.snapshot, self.filters, self._branch, self.labels = snapshot, filters, branch, labels
        wanted = [*map(label, labels), *_wanted(filters)]
        self.narrow = bool(wanted)
        self._clauses = [(Occur.Must, Query.const_score_query(query, 0.0)) for query in wanted]
        # Without any clause tantivy can skip docs that score too little, so none is added idly.
        if snapshot.labelled("superseded"):
            ended = between("valid_to", None, day_number(filters.as_of))
            self._clauses.append((Occur.MustNot, ended if filters.as_of else label("superseded")))
        if snapshot.labelled("scoped"):
            self._clauses.append(
                (Occur.MustNot, label("scoped").and_must_not_match(label(f"branch:{branch}")))
            )

    def __call__(self, query: Query) -> Query:
        """`query` within the scope, scored as by itself."""
        return Query.boolean_query([(Occur.Must, query), *self._clauses]) if self._clauses else query

    def labelled(self, name: str) -> "Scope":
        return Scope(self.snapshot, self.filters, self._branch, (*self.labels, name))

    def dated(self, since: str, until: str) -> "Scope":
        since, until = max(since, self.filters.since), min(until, self.filters.until or until)
        return Scope(
            self.snapshot, replace(self.filters, since=since, until=until), self._branch, self.labels
        )

    def digests(self) -> Integers | None:
        """One for each doc; None unless the scope is narrow enough for listing them to be quick."""
        name = self.filters, self._branch, self.labels
        return self.snapshot.digests(name, self(Query.all_query()), MOST_LISTED) if self.narrow else None
