"""Secrets that another line gives away: a heading, lead-in, parent bullet, table header or PEM header."""

import re
from collections.abc import Iterator
from functools import cached_property

from curator_tui.sources.secrets.labels import (
    KEY_CUE,
    LOGIN_CUE,
    PASSWORD_CUE,
    assigned_password,
    introduced,
    is_key,
)
from curator_tui.sources.secrets.looks import Look, Secret, is_ordinary, look, looking, words
from curator_tui.sources.secrets.shapes import pairs

Found = Iterator[tuple[int, Secret]]

_HEADING = re.compile(r" {0,3}(#{1,6})\s| {0,3}\*\*[^*]{1,100}\*\*[:：]?\s*$")
_MARK = re.compile(r"(?:user|assistant): |[\s>]*(?:(?:[-*+•]|\d{1,3}[.)])\s+)?")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_LABEL = re.compile(r"[^:：=]{1,60}(?::\s|：|=)(?:\*\*)?\s*|[^:：=]{1,60}(?::\*\*|\s[-—–→])\s*")
_NOT_SECRET = re.compile(
    r"(?:\b|_)(?:user|account|e-?mail|host|server|url|ssid|network|name|id|port|model|version|region|commit|branch"
    r"|database|bucket|project|file|path|fingerprint|public)|用[户戶]|[账帐帳][号號]|地址|名称",
    re.IGNORECASE,
)
_ABOUT_IT = re.compile(
    r"(?i)\b(?:status|owner|manager|policy|length|where|stored|note|by|hash\w*|rotat\w+)\b"
)
_WHOLE_PAIR = re.compile(r"[\w.@`+-]{1,80} / (\S{4,80})\s*")
_CREDENTIALS = re.compile(
    r"\b(?:secrets?|cred(?:ential)?s?|logins?|(?:api|access) (?:keys?|tokens?|details)|keys|tokens)\b"
    r"|密[钥鑰]|令牌|[凭憑][证證据據]",
    re.IGNORECASE | re.ASCII,
)
_FILLER = re.compile(
    r"(?:\s?[(（][^()]{0,40}[)）]|\s(?:for|of|to)\s.{1,50}|\sis(?: now)?|是|为|如下)?[\s*:：?？|>-]*"
)
_RULER = re.compile(r"[\s>]*\|?\s*:?-+:?\s*\|[\s|:-]*$")
_CELL = re.compile(r"(?:\\\||[^|])+")
_PEM_START = re.compile(r"-----\s?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?\s?-----")
_PEM_END = re.compile(r"-----\s?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?\s?-----")
_PEM_BODY = re.compile(
    r"[\s>\"']*((?:[A-Za-z0-9+/=]|\\n)*|(?:Proc-Type|DEK-Info|Version|Comment): .*)[\"',\\]*\s*"
)


class Context:
    """Walks on from the lines that open a scope. No line is walked twice for the same reason."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._walked: dict[str, int] = {}

    def opened_by(self, row: int) -> Found:
        line = self._lines[row]
        if "PRIVATE KEY" in line:
            yield from self._private_key(row)
        if "|" in line:
            yield from self._table(row)
        if row + 1 < len(self._lines):
            yield from self._scope(row)

    @cached_property
    def _fenced(self) -> set[int]:
        marks = [row for row, line in enumerate(self._lines) if _FENCE.match(line)]
        return {row for start, end in zip(marks[::2], marks[1::2], strict=False) for row in range(start, end)}

    def _rows(self, reason: str, after: int) -> Iterator[tuple[int, str]]:
        if after >= self._walked.get(reason, 0):
            for row in range(after + 1, len(self._lines)):
                self._walked[reason] = row
                yield row, self._lines[row]

    def _private_key(self, row: int) -> Found:
        line = self._lines[row]
        if not (begin := _PEM_START.search(line)):
            return
        rest = line[begin.end() :]
        if re.search(r"[A-Za-z0-9+/]{16}", rest):
            yield row, Secret(begin.end(), len(line), "private key")
        if _PEM_END.search(rest):
            return
        for below, text in self._rows("pem", row):
            end = _PEM_END.search(text)
            if not (body := _PEM_BODY.fullmatch(text[: end.start() if end else None].rstrip())):
                return
            if body[1]:
                yield below, Secret(*body.span(1), "private key")
            if end:
                return

    def _table(self, row: int) -> Found:
        line = self._lines[row]
        cells = _cells(line)
        is_header = row + 1 < len(self._lines) and _RULER.match(self._lines[row + 1].rstrip()[:2000])
        if not is_header:
            if line.lstrip().startswith("|") and len(cells) > 1 and (label := _names(cells[0][0])):
                yield from ((row, secret) for secret in _cell(cells[1], label))
            return
        labels = [_names(cell[0]) for cell in cells]
        if _NOT_SECRET.search(line) or "login" in labels:
            # Beside a column of accounts, these words have no other meaning.
            labels = [
                "password" if cell[0].strip().lower() in ("pass", "secret") else label
                for cell, label in zip(cells, labels, strict=True)
            ]
        for below, text in self._rows("table", row + 1):
            if "|" not in text:
                return
            for cell, label in zip(_cells(text), labels, strict=False):
                yield from ((below, secret) for secret in _cell(cell, label))

    def _scope(self, row: int) -> Found:
        line = self._lines[row].rstrip()
        heading = None if row in self._fenced else _HEADING.match(line)
        title = line[-160:]
        if PASSWORD_CUE.search(title) or (_CREDENTIALS.search(title) and len(title) < 80):
            least = Look.WEAK
        elif LOGIN_CUE.search(title):
            least = Look.STRONG
        elif not _names(title):
            return
        else:
            least = Look.SURE
        awaited = _names(title)
        leads = bool(heading) or line.rstrip("*").endswith((":", "：", "?", "？")) or bool(awaited)
        level = len(heading[1] or "#######") if heading else 0
        indent, bullet = _indent(line), bool(_mark(line).strip("> \t")) and ":" not in _mark(line)
        begun = False
        for below, text in self._rows(f"{least} {level} {leads}", row):
            fenced = below in self._fenced
            if _FENCE.match(text):
                if row in self._fenced:
                    return
                continue
            if not text.strip():
                if begun and not level and not fenced:
                    return
                continue
            other = None if fenced else _HEADING.match(text)
            if other and (not level or len(other[1] or "#######") <= level):
                return
            if not level and _indent(text) <= indent and (bullet or not leads) and not (fenced and leads):
                # The line after a mention may still be its answer: "asked for the password", "it is X".
                if least == Look.WEAK:
                    yield from ((below, secret) for secret in introduced(text))
                return
            at = len(_mark(text))
            if awaited and not begun and not _LABEL.match(text, at) and "|" not in text:
                if awaited == "password" and (" " not in text[at:].strip() or "phrase" in title):
                    yield from ((below, secret) for secret in assigned_password(text, at))
                yield from ((below, secret) for secret in _random_words(text, at, hashes=True))
            begun = True
            yield from ((below, secret) for secret in _listed(text, at, least, awaited))


def _mark(line: str) -> str:
    match = _MARK.match(line)
    return match[0] if match else ""


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _cells(line: str) -> list[re.Match[str]]:
    return list(_CELL.finditer(line, len(line) - len(line.lstrip(" \t>")), len(line.rstrip())))


def _names(label: str) -> str:
    """What a label that ends in its cue word announces: "password", "key", "login" or nothing."""
    label = label.strip()[-160:]
    for name, cue in (("password", PASSWORD_CUE), ("key", KEY_CUE), ("login", LOGIN_CUE)):
        for match in cue.finditer(label):
            other_meaning = match[0].lower() in ("pass", "account", "username", "ssid", "账号", "用户名")
            if _FILLER.fullmatch(label[match.end() :].removeprefix("s")):
                return ("key" if name == "password" else "") if other_meaning else name
    return ""


def _cell(cell: re.Match[str], label: str) -> Iterator[Secret]:
    text, at = cell[0], len(cell[0]) - len(cell[0].lstrip())
    found: list[Secret] = []
    if label == "password":
        found += [*assigned_password(text, at), *looking(text, Look.WEAK)]
    if label:
        found += [
            *_random_words(text, at, hashes=label != "login"),
            *looking(text, Look.STRONG),
            *pairs(text, True),
        ]
    return (Secret(cell.start() + start, cell.start() + end, kind) for start, end, kind in found)


def _random_words(line: str, at: int, hashes: bool) -> Iterator[Secret]:
    for start, word in words(line, at):
        if is_key(word) and (hashes or not is_ordinary(word)):
            yield Secret(start, start + len(word), "API key or token")


def _listed(line: str, at: int, least: Look, awaited: str) -> Iterator[Secret]:
    """In a list of credentials, a value that fills its line needs to show less than a word in a sentence."""
    yield from pairs(line, about_logins=True)
    if label := _LABEL.match(line, at):
        at = label.end()
        if _NOT_SECRET.search(label[0]) and " " not in line[at:].strip():
            return
        named = awaited == "password" or (awaited == "login" and KEY_CUE.search(label[0]))
        if named and " " not in line[at:].strip() and not _ABOUT_IT.search(label[0]):
            yield from assigned_password(line, at)
    if awaited in ("password", "login") and (pair := _WHOLE_PAIR.fullmatch(line, at)):
        yield from assigned_password(line, pair.start(1))
    yield from introduced(line, at) if least == Look.STRONG else looking(line, max(least, Look.STRONG), at)
    if least == Look.WEAK:
        yield from _random_words(line, at, hashes=False)
        value = line[at:].partition(" (")[0].strip()
        for start, word in words(line, at) if " " not in value else ():
            if start < at + len(value) and (
                look(word) or is_key(word) or (word.isdigit() and len(word) >= 6 and awaited != "key")
            ):
                yield Secret(start, start + len(word), "password")
