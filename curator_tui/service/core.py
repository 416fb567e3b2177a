"""What the service's parts share: the desk, the models, the index, and news for whoever waits."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, cast

from curator_tui.errors import CuratorError
from curator_tui.inference.contract import Encoder, Vectors
from curator_tui.inference.local import LocalModels
from curator_tui.records import Card, Link
from curator_tui.review import queue
from curator_tui.review.desk import Desk
from curator_tui.search import SearchIndex
from curator_tui.sources.files import find_date
from curator_tui.store.database import Writes
from curator_tui.store.store import Ledger
from curator_tui.text import one_line, shorten
from curator_tui.views import Gauge, Progress
from curator_tui.workspace import budget, files
from curator_tui.workspace.document import split_lines

T = TypeVar("T")
log = logging.getLogger("curator")
ENCODER = "encoder"
_SHOWN = ("cards", "memories", "links", "verdicts", "runs")


class CachedModels:
    """The local models, with vectors from the index's cache."""

    def __init__(self, local: LocalModels, index: SearchIndex) -> None:
        self._local, self._index = local, index

    @property
    def encoder(self) -> Encoder | None:
        return self._local.encoder

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._index.embed(texts)

    def entail(self, pairs: Sequence[tuple[str, str]]) -> Vectors | None:
        return self._local.entail(pairs)


class Core:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.desk = Desk(root)
        self.store = self.desk.store
        self.ledger = Ledger(self.store)
        search = self.desk.settings.search
        self.local = LocalModels(
            cast(Encoder | None, self.ledger.get(ENCODER)) if search.local_models else None
        )
        self.index = SearchIndex(self.desk.state / "index", self.local, search)
        self.models = CachedModels(self.local, self.index)
        self.turn = threading.RLock()
        """Held for one step of background work, or throughout forgetting. Taken before the store's lock."""
        self.wake = threading.Event()
        self.news = threading.Condition()
        # From the clock, so that a client cannot mistake a new service's revision for its last one.
        self.revision = time.time_ns() // 1000
        self.changed_at = 0.0
        self.notices: dict[str, str] = {}
        self.work: dict[str, Progress] = {}
        self._ranked: tuple[str, list[Card]] = "", []
        self._memos: dict[str, tuple[object, object]] = {}
        self.store.listeners.append(self._written)

    def _written(self, writes: Writes) -> None:
        if any(writes.get(table) for table in _SHOWN):
            self.changed_at = time.monotonic()
            self.announce()
            self.wake.set()

    def announce(self, revised: bool = True) -> None:
        with self.news:
            self.revision += revised
            self.news.notify_all()

    def notice(self, topic: str, text: str) -> None:
        """Say what is degraded; "" takes it back."""
        if self.notices.get(topic, "") != text:
            self.notices = {key: value for key, value in (self.notices | {topic: text}).items() if value}
            self.announce(revised=False)

    def progress(self, job: str, progress: Progress | None) -> None:
        if self.work.get(job) != progress:
            self.work = {key: value for key, value in (self.work | {job: progress}).items() if value}
            self.announce(revised=False)

    @contextmanager
    def surviving(self, topic: str) -> Iterator[None]:
        """A failure in background work becomes a notice, and stops nothing else."""
        try:
            yield
        except CuratorError as error:
            self.notice(topic, str(error))
        except OSError as error:
            self.notice(topic, f"{topic.capitalize()} failed: {error}.")
        except Exception as error:
            log.exception("%s failed", topic)
            self.notice(topic, f"{topic.capitalize()} failed: {error}. See .curator/service.log.")
        else:
            self.notice(topic, "")

    def memo(self, name: str, key: object, make: Callable[[], T]) -> T:
        """The store replaces a table whenever it changes, so tables make good keys."""
        held = self._memos.get(name)
        if not held or (held[0] is not key and held[0] != key):
            held = self._memos[name] = key, make()
        return cast(T, held[1])

    def gauge(self) -> Gauge:
        file, settings = self.root / self.desk.memory_path, self.desk.settings.memory

        def measure() -> Gauge:
            text = (
                file.read_bytes().decode("utf-8-sig", "replace")
                if file.is_file() and os.access(file, os.R_OK)
                else ""
            )
            return budget.gauge(self.root, settings, split_lines(text))

        return self.memo("gauge", (files.stamp(file), settings, time.monotonic() // 30), measure)

    def queue(self) -> tuple[list[Card], list[Card]]:
        """Everything pending, best first, and today's batch."""
        cards, verdicts, settings = self.store.cards, self.store.verdicts, self.desk.settings
        today, cap = settings.today(), settings.review.daily_cap

        def work_out() -> tuple[list[Card], list[Card]]:
            day, earlier = self._ranked
            backlog = queue.ranked(cards, today, earlier if day == today else ())
            self._ranked = today, backlog
            return backlog, queue.batch(backlog, verdicts.values(), today, cap)

        return self.memo("queue", (cards, verdicts, today, cap), work_out)

    def links(self) -> dict[str, list[tuple[str, Link]]]:
        """For each memory: the other end of each of its links, and the link."""
        links = self.store.links

        def by_end() -> dict[str, list[tuple[str, Link]]]:
            ends: dict[str, list[tuple[str, Link]]] = {}
            for link in links.values():
                ends.setdefault(link.source, []).append((link.target, link))
                ends.setdefault(link.target, []).append((link.source, link))
            return ends

        return self.memo("links", links, by_end)

    def day(self, text: str) -> str:
        """The ISO day that a person means; "" for none."""
        today = self.desk.settings.today()
        named = {"": "", "today": today, "yesterday": queue.days_before(today, 1)}.get(text.strip().lower())
        if named is None and not (named := find_date(text)):
            raise CuratorError(f"{shorten(one_line(text), 40)!r} is not a date such as {today}.")
        return named


class Debounce:
    """Says when to redo work that depends on the store: once changes pause, or have gone on for long."""

    LONGEST_DELAY = 5.0

    def __init__(self, core: Core, quiet: float) -> None:
        self._core, self._quiet = core, quiet
        self._done: object = None
        self._waiting_since = 0.0

    def is_due(self, key: object, hurry: bool) -> bool:
        now = time.monotonic()
        if key == self._done:
            self._done, self._waiting_since = key, 0.0
            return False
        self._waiting_since = self._waiting_since or now
        paused = now - self._core.changed_at >= self._quiet
        return hurry or paused or now - self._waiting_since >= self.LONGEST_DELAY

    def done(self, key: object) -> None:
        self._done, self._waiting_since = key, 0.0
