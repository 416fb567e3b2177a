"""Ranked docs become hits, and no line is shown twice."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator

from msgspec.structs import replace

from curator_tui.search.doc import Doc
from curator_tui.search.snapshot import Scope, Snapshot, label, labels
from curator_tui.text import fingerprint, words

Scored = tuple[float, Doc]
Allowed = Callable[[str], bool]
SELF_CONTAINED = (
    5  # a line with fewer words, such as "Port: 8123", means something else under another heading
)
SAME_SHARE = 0.7


def _saying(doc: Doc) -> Hashable:
    if doc.origin == "note" and len(words(doc.text)) < SELF_CONTAINED:
        return fingerprint(doc.text), re.sub(r"[\W\d]", "", doc.context)
    return fingerprint(doc.text)


def distinct(docs: Iterable[Scored], allowed: Allowed) -> Iterator[Scored]:
    """The first of each set of identical lines."""
    seen = set()
    for score, doc in docs:
        if (saying := _saying(doc)) not in seen and allowed(doc.id):
            seen.add(saying)
            yield score, doc


def _restates(memory: Doc, line: Doc) -> bool:
    """The memory is the line, perhaps with its subject put in front."""
    said, known = words(line.text), words(memory.text)
    return f" {' '.join(said)} " in f" {' '.join(known)} " and len(said) >= SAME_SHARE * len(known) - 2


class Shown:
    """Collects the docs to show, best first. A line yields to the memory or card that was made from it."""

    def __init__(self, snapshot: Snapshot, scope: Scope, allowed: Allowed) -> None:
        self._snapshot, self._scope, self._allowed = snapshot, scope, allowed
        self.docs: list[Scored] = []
        self._taken: set[Hashable] = set()

    def offer(self, score: float, doc: Doc) -> None:
        if doc.origin == "note" and self._outdated(doc):
            return
        shown = self._standing_for(doc) if doc.origin == "note" else doc
        marks = {doc.id, shown.id, _saying(doc), _saying(shown)}
        if shown.origin == "pending":
            marks |= {(shown.path, line) for line in shown.lines}
        if not self._taken.isdisjoint(marks):
            return
        self._taken |= marks
        for place, (its_score, other) in enumerate(self.docs):
            if (other.origin, shown.origin) == ("memory", "note") and _restates(other, shown):
                return
            if (other.origin, shown.origin) == ("note", "memory") and _restates(shown, other):
                self.docs[place] = its_score, shown
                return
        self.docs.append((score, shown))

    def _outdated(self, line: Doc) -> bool:
        """The line says what only a superseded memory says."""
        twins = label(f"says:{fingerprint(line.text)}")
        snapshot = self._snapshot
        if self._scope.filters.as_of or not snapshot.rows(twins.and_must_match(label("superseded")), 1):
            return False
        return not snapshot.rows(twins.and_must_not_match(label("superseded")), 1)

    def _standing_for(self, line: Doc) -> Doc:
        names = [f"says:{fingerprint(line.text)}", *(f"cites:{line.path}:{n}" for n in line.lines[:50])]
        twins = [doc for doc in self._snapshot.docs(self._scope(labels(names)), 8) if self._allowed(doc.id)]
        if not twins:
            return line
        twin = min(twins, key=lambda doc: doc.origin != "memory")
        if twin.origin == "memory":
            return twin
        # The hit points at the line that matched, and shows it whole if the card was cut from it.
        text = line.text if len(twin.lines) <= len(line.lines) else twin.text
        return replace(
            twin,
            text=text,
            context=line.context,
            path=line.path,
            start=line.start,
            end=line.end,
            date=line.date,
        )
