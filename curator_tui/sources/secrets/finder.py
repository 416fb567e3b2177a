"""Applies the rules to the lines that have a cue."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from curator_tui.sources.secrets import labels, shapes, vendors
from curator_tui.sources.secrets.context import Context
from curator_tui.sources.secrets.looks import Look, Secret, look, looking
from curator_tui.text import REDACTED

_LINE_END = re.compile(r"(\r\n|\r|\n)")
_RUN = re.compile(r"[!-~]{6,}")


def find(lines: list[str], hinted: Iterable[tuple[int, list[str]]]) -> dict[int, list[Secret]]:
    """The secrets on each line. `hinted` pairs a line's index with the names of its cues."""
    found: dict[int, list[Secret]] = defaultdict(list)
    context = Context(lines)
    for row, names in hinted:
        hints = set(names)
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
        yield from vendors.random_words(line)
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
    if "worded" in hints:
        yield from labels.worded(line)
    if "symbols" in hints:
        yield from looking(line, Look.SURE)


def remove(text: str, found: dict[int, list[Secret]]) -> str:
    parts = _LINE_END.split(text)
    known = set()
    for row, secrets in found.items():
        line, pieces, done = parts[2 * row], [], 0
        for start, end, kind in sorted(secrets):
            if start >= done:
                pieces += [line[done:start], REDACTED]
            done = max(done, end)
            if look(line[start:end]) >= (Look.WEAK if kind == "password" else Look.STRONG):
                known.add(line[start:end])
        parts[2 * row] = "".join(pieces) + line[done:]
    text = "".join(parts)
    # A password that was labelled once is the same password where it turns up without a label.
    if len(known) > 20 or any(secret in text for secret in known):
        return _RUN.sub(lambda run: _without_known(run[0], known), text)
    return text


def _without_known(run: str, known: set[str]) -> str:
    for word in (run.strip("`\"'*()[]<>.,;:?"), *re.split(r"[`\"'/:=,;()|]", run.rstrip("."))):
        if word in known:
            run = run.replace(word, REDACTED)
    return run
