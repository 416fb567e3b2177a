"""Keys and tokens that are known by their shape."""

import os
import re
import threading
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from curator_tui import paths
from curator_tui.sources.secrets.cues import PREFIXED
from curator_tui.sources.secrets.looks import UUID, Secret

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_PREFIXED = re.compile(rf"(?<![A-Za-z0-9_-])(?:{PREFIXED})", re.ASCII)
_WEBHOOK = re.compile(r"(?:hooks\.slack\.com/services|/api/webhooks|/bot/v2/hook)/([\w/-]{16,})", re.ASCII)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_HASH = re.compile(rf"(?<![\w.-])(?:[0-9a-f]{{40}}|[0-9a-f]{{64}}|{UUID})(?![\w-])")
_LONE_RUN = re.compile(
    r"(?<![^\s`\"'*(=:：，])(?:[A-Za-z]{2,10}[-_]){0,3}([A-Za-z0-9]{30,})(?![^\s`\"'*),;，。.])"
)
_NAMES_NO_SECRET = re.compile(
    r"(?i)(?:\b|_)(?:ids?|sheet|doc|folder|address|wallet|public|pub|ssh|hash|sha\d*|fingerprint|cid|tx)(?:\b|_)"
    r"|(?-i:Id|ID)\b|地址|文档|表格"
)
_loading = threading.Lock()


def scanner() -> "Scanner":
    """Compiling the rules takes seconds, once for a machine. Scanning never uses the network."""
    with _loading:
        return _load()


@cache
def _load() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(cache_dir=os.path.join(paths.cache_dir(), "secret-rules")), base64=False)


def vendor_keys(line: str) -> Iterator[Secret]:
    for match in _PREFIXED.finditer(line):
        yield Secret(*match.span(), "API key or token")
    for match in _WEBHOOK.finditer(line):
        yield Secret(*match.span(1), "webhook address")


def random_words(line: str) -> Iterator[Secret]:
    """New vendors outrun every rule set, so a long random word is a key unless it is named otherwise."""
    for match in _LONE_RUN.finditer(line):
        run = match[1]
        mixed = 0.2 < sum(map(str.isupper, run)) / len(run) < 0.7 and not run.isalpha()
        named = _NAMES_NO_SECRET.search(line[max(0, match.start() - 40) : match.start()])
        if mixed and sum(map(str.islower, run)) > 3 and not named and not run.startswith("0x"):
            yield Secret(*match.span(), "API key or token")


def needs_scan(line: str) -> bool:
    """Most notes hold nothing random but hashes, and never pay for loading the rules."""
    return bool(_LONG_RUN.search(line)) and any(
        not run.isalpha() and not run.isdigit()
        for run in _LONG_RUN.findall(_HASH.sub("", _PREFIXED.sub("", line)))
    )


def scanned_keys(line: str) -> set[str]:
    return {
        finding.secret
        for finding in scanner().scan(line.encode(errors="replace"))
        if finding.visible and "generic" not in finding.rule_id and finding.secret
    }
