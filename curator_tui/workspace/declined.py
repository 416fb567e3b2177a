"""`memory/declined.jsonl`: salted fingerprints of what was rejected or forgotten."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from curator_tui import paths
from curator_tui.records import Passage
from curator_tui.text import PLACEHOLDER, normalise, sentences
from curator_tui.workspace import files

Kind = Literal["rejected", "forgotten"]
DISTINCTIVE_BYTES = 25


class _Line(msgspec.Struct):
    kind: Kind
    salt: str
    hash: str


def is_distinctive(text: str) -> bool:
    """Long enough to mean the same wherever it stands, unlike `Port: 8123`."""
    return len(text.encode()) >= DISTINCTIVE_BYTES


def in_context(context: str, text: str) -> str:
    return text if is_distinctive(text) else f"{context} {normalise(text)}"


def as_title(heading: str) -> str:
    """Stands for all that is written under the heading."""
    return f"# {heading}"


class Declined:
    def __init__(self, root: Path) -> None:
        self._file = root / paths.DECLINED
        self._stamp = ""
        # Several salts occur once two machines' files have been merged.
        self._hashes: dict[Kind, dict[str, set[str]]] = {"rejected": {}, "forgotten": {}}

    def refresh(self) -> None:
        if (stamp := files.stamp(self._file)) == self._stamp:
            return
        hashes: dict[Kind, dict[str, set[str]]] = {"rejected": {}, "forgotten": {}}
        decode = msgspec.json.Decoder(_Line).decode
        for raw in (files.read(self._file) or b"").decode("utf-8-sig", "replace").splitlines():
            try:
                line = decode(raw)
            except msgspec.DecodeError:
                continue
            hashes[line.kind].setdefault(line.salt, set()).add(line.hash)
        self._hashes, self._stamp = hashes, stamp

    def has(self, kind: Kind, text: str) -> bool:
        return any(_hash(salt, text) in hashes for salt, hashes in self._hashes[kind].items())

    @property
    def any_forgotten(self) -> bool:
        return bool(self._hashes["forgotten"])

    def hides(self, passage: Passage) -> bool:
        if not self.any_forgotten:
            return False
        text = passage.text
        pieces = {text, in_context(passage.context, text), *text.split("\n"), *sentences(text)}
        pieces.update(map(as_title, passage.headings))
        return any(self.has("forgotten", piece) for piece in pieces)

    def sifted(self, passages: list[Passage]) -> list[Passage]:
        """Without what was forgotten, which also leaves the context of the lines under it."""
        if not self.any_forgotten:
            return passages
        hidden = [passage.text == PLACEHOLDER or self.hides(passage) for passage in passages]
        gone = {passage.text for passage, is_hidden in zip(passages, hidden, strict=True) if is_hidden}
        is_kept = cache(
            lambda part: not any(part in text for text in gone) and not self.has("forgotten", part)
        )

        def cleaned(passage: Passage) -> Passage:
            lead_in = passage.lead_in if is_kept(passage.lead_in) else ""
            return replace(passage, lead_in=lead_in, parents=tuple(filter(is_kept, passage.parents)))

        return [
            cleaned(passage) for passage, is_hidden in zip(passages, hidden, strict=True) if not is_hidden
        ]

    def is_line_for(self, kind: Kind, text: str, line: str) -> bool:
        return f'"{kind}"' in line and any(_hash(salt, text) in line for salt in self._hashes[kind])

    def lines_for(self, kind: Kind, texts: Iterable[str]) -> list[str]:
        """The lines to append to the file."""
        self.refresh()
        salt = next(iter(self._hashes[kind]), None) or os.urandom(8).hex()
        hashes = dict.fromkeys(_hash(salt, text) for text in texts if normalise(text))
        return [msgspec.json.encode(_Line(kind, salt, hash)).decode() for hash in hashes]


def _hash(salt: str, text: str) -> str:
    return hashlib.blake2b(f"{salt}{normalise(text)}".encode(errors="replace"), digest_size=10).hexdigest()
