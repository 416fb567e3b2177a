"""Recognises forgotten text wherever it stands, however it is cased, spaced or marked up."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec
from ahocorasick_rs import AhoCorasick

from curator_tui.text import has_cjk, normalise, sentences, stands_out
from curator_tui.workspace.declined import is_distinctive
from curator_tui.workspace.document import split_lines

T = TypeVar("T")
SHORTEST_FIELD = 10
"""Bytes. A shorter text, such as `Yes`, counts only where it is the whole line."""
SHORTENED = 28
"""So many characters before an ellipsis identify a text that was cut short."""
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')


class Needles:
    def __init__(self, texts: Iterable[str], query: str = "") -> None:
        """The `query` counts wherever it stands as whole words, however short it is."""
        lines = [line for whole in texts for line in whole.split("\n")]
        pieces = [piece for line in lines for piece in sentences(line) if is_distinctive(piece)]
        self.query = normalise(query)
        self.texts = {
            text for line in (*lines, *pieces, query) if any(map(str.isalnum, text := normalise(line)))
        }
        self._search = AhoCorasick(sorted(self.texts))
        self._joined = "\n".join(self.texts)

    def may_be_in(self, text: str) -> bool:
        """A quick test over a whole file or record."""
        return "…" in text or bool(self._search.find_matches_as_indexes(normalise(text)))

    def found_in(self, text: str) -> bool:
        return any(map(self._found_in_line, text.split("\n")))

    def _found_in_line(self, line: str) -> bool:
        text = normalise(line)
        # Summaries and reports shorten long lines.
        heads = (normalise(head)[-SHORTENED:] for head in line.split("…")[:-1])
        if any(len(head) == SHORTENED and head in self._joined for head in heads):
            return True
        matches = self._search.find_matches_as_indexes(text, overlapping=True)
        return any(self._counts(text[:start], text[start:end], text[end:]) for _, start, end in matches)

    def _counts(self, before: str, found: str, after: str) -> bool:
        if _joins(before[-1:] + found[0]) or _joins(found[-1] + after[:1]):
            return False
        is_field = not (before.rstrip()[-1:].isalnum() or after.lstrip()[:1].isalnum())
        is_long = len(found.encode()) >= SHORTEST_FIELD
        return not (before or after) or found == self.query or stands_out(found) or (is_field and is_long)

    def without_lines(self, text: str) -> str:
        return "".join(line for line in split_lines(text) if not self.found_in(line))

    def blank_json(self, text: str) -> str:
        """JSON or JSON Lines with the strings that hold a needle emptied, and all else as it was."""

        def blank(literal: re.Match[str]) -> str:
            try:
                value = msgspec.json.decode(literal[0], type=str)
            except msgspec.DecodeError:
                value = literal[0]
            return (
                msgspec.json.encode(self.without_lines(value)).decode()
                if self.found_in(value)
                else literal[0]
            )

        return _JSON_STRING.sub(blank, text)

    def blank(self, record: T) -> T:
        """The record itself if it holds no needle; otherwise a copy without the lines that do."""
        if not self.may_be_in(msgspec.json.encode(record).decode()):
            return record
        fields = msgspec.to_builtins(record)
        blanked = self._blank(fields)
        return record if blanked == fields else msgspec.convert(blanked, type(record))

    def _blank(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self._blank(inner, name) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self._blank(inner, key) for inner in value)
        return self.without_lines(value) if isinstance(value, str) and key not in _STRUCTURE else value


_STRUCTURE = {"id", "kind", "category", "status", "source", "action", "path", "date", "time"}


def _joins(pair: str) -> bool:
    return len(pair) == 2 and pair.isalnum() and not has_cjk(pair)
