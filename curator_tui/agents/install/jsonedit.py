"""Changes the value of a JSON or JSON5 text and leaves the rest as it was typed."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_TOKEN = re.compile(
    r"""(?P<blank>[\s\ufeff]+|//[^\r\n]*|/\*.*?\*/)|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[{}\[\]:,]"""
    r"""|[^\s{}\[\]:,/"']+""",
    re.DOTALL,
)
Splice = tuple[int, int, str]


@dataclass
class _Span:
    start: int
    end: int
    members: list["_Member"] = field(default_factory=list)


@dataclass
class _Member:
    start: int
    key: str
    value: _Span
    comma: int | None = None


def loads(text: str) -> Any:
    """Raises ValueError."""
    try:
        return json.loads(text)
    except ValueError:
        import json5

        return json5.loads(text)


def rewrite(text: str, new: Any) -> str:
    """Objects and arrays may lose members anywhere and gain them at the end."""
    old = loads(text)
    editor = _Editor(text)
    editor.update(editor.root, old, new)
    # The sort is stable, so two insertions at one place keep their order.
    ordered = sorted(editor.splices, key=lambda splice: splice[:2])
    for start, end, replacement in reversed(ordered):
        text = text[:start] + replacement + text[end:]
    return text


class _Editor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.splices: list[Splice] = []
        self.newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r"\n([ \t]+)[^\s/*]", text)
        self.step = indented[1] if indented else "  "
        self._tokens = (token for token in _TOKEN.finditer(text) if not token["blank"])
        self.root = self._parse(next(self._tokens))

    def _parse(self, first: re.Match[str]) -> _Span:
        span = _Span(*first.span())
        if first[0] in ("{", "["):
            while (token := next(self._tokens))[0] not in ("}", "]"):
                if token[0] == ",":
                    span.members[-1].comma = token.start()
                elif first[0] == "[":
                    span.members.append(_Member(token.start(), "", self._parse(token)))
                else:
                    key = loads(token[0]) if token[0][0] in "\"'" else token[0]
                    next(self._tokens)
                    span.members.append(_Member(token.start(), key, self._parse(next(self._tokens))))
            span.end = token.end()
        return span

    def update(self, span: _Span, old: Any, new: Any) -> None:
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict):
            # Of a repeated key, the last counts.
            for key, member in {member.key: member for member in span.members}.items():
                if key in new:
                    self.update(member.value, old[key], new[key])
            stays = [member.key in new for member in span.members]
            added = [(f"{self._dump(key)}: ", value) for key, value in new.items() if key not in old]
        elif isinstance(old, list) and isinstance(new, list):
            stays, matched = [], 0
            for item in old:
                stays.append(new[matched : matched + 1] == [item])
                matched += stays[-1]
            added = [("", value) for value in new[matched:]]
        else:
            self.splices.append((span.start, span.end, self._dump(new)))
            return
        self._resize(span, stays, added)

    def _resize(self, span: _Span, stays: list[bool], added: list[tuple[str, Any]]) -> None:
        members = span.members
        kept = [member for member, stay in zip(members, stays, strict=True) if stay]
        trailing = bool(members) and members[-1].comma is not None
        close = self._blank_before(span.end - 1)
        commented = self._has_comment(span)
        for member, stay in zip(members, stays, strict=True):
            if not stay:
                # Taking a line end away could pull what follows into a `//` comment.
                ends_line = re.match(r",?[ \t]*\r?\n", self.text[member.value.end : member.value.end + 80])
                start = self._blank_before(member.start) if ends_line or not commented else member.start
                self.splices.append((start, member.value.end, ""))
            is_last = bool(kept) and member is kept[-1]
            if member.comma is not None and (not stay or (is_last and not added and not trailing)):
                self.splices.append((member.comma, member.comma + 1, ""))
        if not added:
            if members and not kept and not commented:
                self.splices.append((close, span.end - 1, ""))
            return
        if kept and kept[-1].comma is None:
            self.splices.append((kept[-1].value.end, kept[-1].value.end, ","))
        outer = self._indent(span.start)
        several_lines = "\n" in self.text[span.start : span.end]
        if members and not several_lines:
            items = [f" {key}{self._dump(value)}" for key, value in added]
        else:
            on_own_line = bool(members) and "\n" in self.text[span.start : members[-1].start]
            lead = self.newline + (self._indent(members[-1].start) if on_own_line else outer + self.step)
            items = [lead + key + self._dump(value, self.step).replace("\n", lead) for key, value in added]
        closing = self.newline + outer if not members and not several_lines else ""
        self.splices.append((close, close, ",".join(items) + "," * trailing + closing))

    def _has_comment(self, span: _Span) -> bool:
        tokens = _TOKEN.finditer(self.text, span.start, span.end)
        return any(token[0].startswith(("//", "/*")) for token in tokens)

    def _blank_before(self, at: int) -> int:
        return len(self.text[:at].rstrip())

    def _indent(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    @staticmethod
    def _dump(value: Any, indent: str | None = None) -> str:
        return json.dumps(value, indent=indent, ensure_ascii=False)
