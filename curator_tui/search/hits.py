"""Ranked docs become hits, and no line is shown twice."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator

from msgspec.structs import replace

from curator_tui.search.doc import Doc
from curator_tui.search.scope import Scope
from curator_tui.search.snapshot import label, labels
from curator_tui.text import fingerprint, words

Scored = tuple[float, Doc]
Allowed = Callable[[str], bool]
SELF_CONTAINED = 25  # bytes; a shorter line, such as "Port: 8123", means something else under another heading
SAME_SHARE = 0.7


def _saying(doc: Doc) -> Hashable:
    if doc.origin == "note" and len(doc.text.encode(errors="replace")) < SELF_CONTAINED:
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
    if not len(memory.text) / 3 < len(line.text) < len(memory.text) + 20:
        return False
    said, known = words(line.text), words(memory.text)
    return f" {' '.join(said)} " in f" {' '.join(known)} " and len(said) >= SAME_SHARE * len(known) - 2


class Shown:
    """Collects the docs to show, best first. A line yields to the memory or card that was made from it."""

    def __init__(self, scope: Scope, allowed: Allowed) -> None:
        self._snapshot, self._scope, self._allowed = scope.snapshot, scope, allowed
        self.docs: list[Scored] = []
        self._taken: set[Hashable] = set()

    def offer(self, score: float, doc: Doc) -> None:
        shown = self._standing_for(doc) if doc.origin == "note" else doc
        if not shown:
            return
        marks = {doc.id, shown.id, *map(_saying, {doc, shown})}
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

    def _standing_for(self, line: Doc) -> Doc | None:
        """None for a line that says what only a superseded memory says."""
        snapshot, says = self._snapshot, f"says:{fingerprint(line.text)}"
        names = list(filter(snapshot.labelled, (says, *(f"cites:{line.path}:{n}" for n in line.lines[:50]))))
        if says in names and not self._scope.filters.as_of:
            sayers = snapshot.docs(label(says), 8)
            if sayers and all(doc.valid_to for doc in sayers):
                return None
        twins = snapshot.docs(self._scope(labels(names)), 8) if names else []
        if not (twins := [doc for doc in twins if self._allowed(doc.id)]):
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
