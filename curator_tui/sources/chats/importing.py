"""Filters, redacts and writes an export's conversations. Nothing is written until all of it has been read."""

import hashlib
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.sources import turns
from curator_tui.sources.chats import chatgpt, claude, page
from curator_tui.sources.chats.chat import Chat, Message
from curator_tui.sources.chats.export import conversations
from curator_tui.sources.consent import withheld
from curator_tui.sources.files import MAX_BYTES, plain
from curator_tui.sources.masking import without_private
from curator_tui.sources.redact import redact
from curator_tui.text import one_line, shorten
from curator_tui.views import Imported, ImportOptions

_SERVICES = {"chatgpt": chatgpt, "claude": claude}
_MOST_LISTED = 1000


class _Staged(NamedTuple):
    name: str
    version: str
    offset: int
    size: int


def import_chats(
    kind: Literal["chatgpt", "claude"],
    source: Path,
    workspace: Path,
    options: ImportOptions,
    progress: Callable[[int, int], None],
    hidden: Callable[[str], bool] | None = None,
) -> Imported:
    """`hidden(line)` says that a line was forgotten, and must not be written again."""
    folder = workspace / paths.IMPORTS / kind
    try:
        # A file without a name leaves nothing behind, whatever happens.
        with nullcontext() if options.dry_run else tempfile.TemporaryFile(dir=workspace) as spool:
            run = _Import(kind, folder, options, hidden, spool)
            for number, raw in enumerate(conversations(source, progress), 1):
                run.take(raw, number, source.name)
            run.check(source.name)
            if spool:
                run.publish(spool)
    except OSError as error:
        raise CuratorError(f"Cannot write to {folder}: {error.strerror}.") from error
    notice = f"Chats are kept in {paths.IMPORTS}/{kind}/. A host that indexes memory/ will index them too."
    counts = run.counts
    return Imported(
        len(run.staged),
        counts["unchanged"],
        counts["filtered"],
        tuple(run.skipped),
        "",
        notice,
        options.dry_run,
    )


class _Import:
    def __init__(
        self,
        kind: str,
        folder: Path,
        options: ImportOptions,
        hidden: Callable[[str], bool] | None,
        spool: IO[bytes] | None,
    ) -> None:
        self._service = _SERVICES[kind]
        self._folder, self._options, self._hidden, self._spool = folder, options, hidden, spool
        self._existing = {file.stem.rpartition("-")[2]: file for file in folder.glob("*.md")}
        self.staged: dict[str, _Staged] = {}
        self.skipped: list[str] = []
        self.counts: Counter[str] = Counter()

    def take(self, raw: Any, number: int, source: str) -> None:
        raw = raw if isinstance(raw, dict) else {}
        for kind, service in _SERVICES.items():
            if service.MARK in raw and service is not self._service and not self.counts["read"]:
                raise CuratorError(f"This is a {service.NAME} export. Use `curator import {kind}`.")
        try:
            chat = self._service.convert(raw)
            self.counts["read"] += 1
            self.counts["messages"] += len(chat.messages)
            self.counts[self._stage(chat)] += 1
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            cause = str(error) if type(error) is ValueError else "its messages are missing or malformed"
            self.counts["skipped"] += 1
            if self.counts["skipped"] > _MOST_LISTED + self.counts["read"]:
                self.check(source)
                raise CuratorError(f"Most of {source} is not conversations.") from error
            if self.counts["skipped"] <= _MOST_LISTED:
                title = self._title(str(raw.get("title") or raw.get("name") or ""))
                self.skipped.append(f"Conversation {number} ({title}): {cause}")

    def check(self, name: str) -> None:
        if not self.counts["read"]:
            wanted = f"{self._service.NAME} conversations: nothing in it has `{self._service.MARK}`"
            raise CuratorError(f"{name} holds no {wanted}.")
        if not self.counts["messages"]:
            raise CuratorError(f"The conversations in {name} hold no text messages.")
        if (unlisted := self.counts["skipped"] - _MOST_LISTED) > 0:
            self.skipped.append(f"and {unlisted} more")

    def _title(self, title: str) -> str:
        title = shorten(one_line(redact(without_private(title))), 200)
        return "Untitled" if not title or (self._hidden and self._hidden(title)) else title

    def _is_wanted(self, chat: Chat) -> bool:
        options, title = self._options, chat.title.casefold()
        said = [message for message in chat.messages if message.text.strip()]
        if chat.private or not said:
            return False
        if any(
            pattern.casefold() in title or fnmatchcase(title, pattern.casefold())
            for pattern in options.exclude
        ):
            return False
        prompts, length = sum(message.from_owner for message in said), sum(len(m.text) for m in said)
        return options.keep_all or (prompts >= options.min_turns and length >= options.min_length)

    def _stage(self, chat: Chat) -> str:
        if not self._is_wanted(chat):
            return "filtered"
        identity = str(chat.id or (chat.created, chat.messages[0].text))
        key = hashlib.blake2b(identity.encode(errors="replace"), digest_size=6).hexdigest()
        updated = turns.moment(chat.updated)
        version = f"{int(updated.timestamp()) if updated else 0:012}.{len(chat.messages):06}"
        if version <= self._known_version(key):
            return "unchanged"
        if not (messages := list(_cleaned(chat))):
            return "filtered"
        title = self._title(chat.title)
        data = page.render(title, self._service.NAME, messages, version, self._hidden).encode(
            errors="replace"
        )
        if len(data) > MAX_BYTES:
            raise ValueError(f"it has more than {MAX_BYTES >> 20} MB of text")
        # No title in the name: forgetting cannot reach a path.
        name = "-".join(filter(None, (messages[0].time, key))) + ".md"
        # A conversation keeps its file, and so the evidence that points to it.
        name = self._existing[key].name if key in self._existing else name
        self.staged[key] = _Staged(name, version, self._spool.tell() if self._spool else 0, len(data))
        if self._spool:
            self._spool.write(data)
        return "staged"

    def _known_version(self, key: str) -> str:
        if key in self.staged:
            return self.staged[key].version
        if key not in self._existing:
            return ""
        with self._existing[key].open(encoding="utf-8-sig", errors="replace") as file:
            # Without our header the file has become the owner's, and no version replaces it.
            return page.version_of(file.readline(200)) or "~"

    def publish(self, spool: IO[bytes]) -> None:
        if self.staged:
            self._folder.mkdir(parents=True, exist_ok=True)
        partial = self._folder / ".importing"
        try:
            for staged in self.staged.values():
                spool.seek(staged.offset)
                partial.write_bytes(spool.read(staged.size))
                os.replace(partial, self._folder / staged.name)
        finally:
            partial.unlink(missing_ok=True)


def _cleaned(chat: Chat) -> Iterator[Message]:
    """Redacted and dated, without what the owner asked to keep off the record, or the answer to it."""
    hidden = withheld([message.text for message in chat.messages if message.from_owner])
    date, exchange, asked = turns.day(chat.created), -1, False
    for message in chat.messages:
        exchange += message.from_owner
        date = turns.day(message.time) or date
        if exchange not in hidden and (text := without_private(plain(message.text)).strip()):
            text = turns.redact_message(text, asked)
            asked = turns.asks_for_password(text)
            yield Message(message.from_owner, text, date)
