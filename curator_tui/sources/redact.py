"""Removes credentials from text. One RE2 pass picks the few lines that the rules have to look at."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import re2

from curator_tui.sources.secrets import labels, shapes, vendors
from curator_tui.sources.secrets.context import Context
from curator_tui.sources.secrets.looks import Look, Secret, look, looking
from curator_tui.text import REDACTED

_LINE_END = re.compile(r"(\r\n|\r|\n)")
_HINTS = {
    "password": f"(?i){labels.PASSWORD}",
    "key": f"(?i){labels.KEY}",
    "login": f"(?i){labels.LOGIN}",
    "shape": f"(?i){shapes.HINT}",
    "vendor": rf"\b(?:{vendors.PREFIXED})|hooks?[/.]",
    "random": r"[A-Za-z0-9]{15}[0-9]|[0-9][A-Za-z0-9]{15}|[A-Za-z0-9]{7}[0-9][A-Za-z0-9]{7}",
    "symbols": r"[A-Za-z0-9][!#$%&@][\w!#$%&@-]*[0-9]|[0-9][\w-]*[!#$%&@]",
}


@cache
def _prefilter() -> tuple[Any, Any]:
    """The first finds lines with any hint; the second tells which hints a line has."""
    options = re2.Options()
    options.max_mem = 32 << 20
    each = re2.Set.SearchSet(options)
    for hint in _HINTS.values():
        each.Add(hint)
    each.Compile()
    return re2.compile("|".join(f"(?:{hint})" for hint in _HINTS.values()).encode(), options), each


def redact(text: str) -> str:
    """The text with each secret replaced by a mark. Lines and their ends stay as they are."""
    found = _find(text)
    if not found:
        return text
    parts = _LINE_END.split(text)
    repeated = set()
    for row, secrets in found.items():
        line, pieces, done = parts[2 * row], [], 0
        for start, end, _ in sorted(secrets):
            if start >= done:
                pieces += [line[done:start], REDACTED]
            done = max(done, end)
            if look(line[start:end]):
                repeated.add(line[start:end])
        parts[2 * row] = "".join(pieces) + line[done:]
    return _without("".join(parts), repeated)


def find_credential(text: str) -> str:
    """The kind of the first credential in the text, such as "password", or ""."""
    return next((secrets[0].kind for secrets in _find(text).values()), "")


def _without(text: str, secrets: set[str]) -> str:
    """A password that was labelled once is the same password where it turns up again without a label."""
    if not secrets:
        return text
    return re.sub(r"[!-~]{6,}", lambda run: _strip_known(run[0], secrets), text)


def _strip_known(run: str, secrets: set[str]) -> str:
    for word in (run.strip("`\"'*()[]<>.,;:?"), *re.split(r"[`\"'/:=,;()|]", run.rstrip("."))):
        if word in secrets:
            run = run.replace(word, REDACTED)
    return run


def _hinted_rows(data: bytes) -> Iterator[tuple[int, bytes]]:
    search = _prefilter()[0].search
    row = at = 0
    while at < len(data) and (match := search(data, at)):
        hit = match.start()
        start = max(at, data.rfind(b"\n", at, hit) + 1)
        end = data.find(b"\n", hit)
        end = len(data) if end < 0 else end
        row += data.count(b"\n", at, start)
        yield row, data[start:end]
        row, at = row + 1, end + 1


def _find(text: str) -> dict[int, list[Secret]]:
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    found: dict[int, list[Secret]] = defaultdict(list)
    lines: list[str] = []
    for row, encoded in _hinted_rows(text.encode(errors="replace")):
        if not lines:
            lines = text.split("\n")
            context = Context(lines)
        names = list(_HINTS)
        hints = {names[index] for index in _prefilter()[1].Match(encoded) or ()}
        secrets = [(row, secret) for secret in _in_line(lines[row], hints)]
        if hints & {"password", "key", "login"}:
            secrets += context.opened_by(row)
        for place, secret in secrets:
            if secret.end > secret.start and not lines[place].startswith(REDACTED, secret.start):
                found[place].append(secret)
    return found


def _in_line(line: str, hints: set[str]) -> Iterator[Secret]:
    if "vendor" in hints:
        yield from vendors.vendor_keys(line)
    if "random" in hints and vendors.needs_scan(line):
        for key in vendors.scanned_keys(line):
            if (at := line.find(key)) >= 0:
                yield Secret(at, at + len(key), "API key or token")
    if hints & {"shape", "password", "key", "login"}:
        yield from shapes.placed(line)
    if "password" in hints:
        yield from labels.passwords(line)
    if "key" in hints:
        yield from labels.keys(line)
    if hints & {"shape", "password", "login"}:
        yield from shapes.pairs(line, about_logins=bool(hints & {"password", "login"}))
    if "login" in hints:
        yield from labels.logins(line)
    if "symbols" in hints:
        yield from looking(line, Look.SURE)
