"""What the service's parts share: the desk, the models, the index, and news for whoever waits."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.inference.contract import Encoder, Vectors
from curator_tui.inference.local import LocalModels
from curator_tui.records import Card
from curator_tui.review.desk import Desk
from curator_tui.search import SearchIndex
from curator_tui.store.database import Writes
from curator_tui.store.store import Ledger
from curator_tui.views import Gauge, Progress
from curator_tui.workspace import budget, files
from curator_tui.workspace.document import split_lines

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
        self.local = LocalModels(cast(Encoder | None, self.ledger.get(ENCODER)) if search.local_models else None)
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
        self.fresh: set[str] = set()
        """Cards proposed since the last curation."""
        self._gauge: tuple[object, Gauge] | None = None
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
        except Exception as error:
            log.exception("%s failed", topic)
            self.notice(topic, f"{topic.capitalize()} failed: {error}. See .curator/service.log.")
        else:
            self.notice(topic, "")

    def stage(self, cards: Mapping[str, Card | None], **others: Mapping[str, object]) -> list[Card]:
        """Store proposals, except where the owner has decided meanwhile. Returns the new ones."""
        with self.store.lock:
            known, today = self.store.cards, self.desk.settings.today()
            writes: dict[str, Card | None] = {}
            for id, card in cards.items():
                old = known.get(id)
                if card:
                    later = old.later_until if old else ""
                    card = replace(card, created=old.created if old else today, later_until=later)
                if card != old and (not old or old.status in ("pending", "retired")):
                    writes[id] = card
            self.store.write(cards=writes, **others)
            new = [card for id, card in writes.items() if card and id not in known]
            self.fresh.update(card.id for card in new)
            return new

    def gauge(self) -> Gauge:
        file, settings = self.root / self.desk.memory_path, self.desk.settings.memory
        key = files.stamp(file), settings, time.monotonic() // 30
        if not self._gauge or self._gauge[0] != key:
            text = file.read_bytes().decode("utf-8-sig", "replace") if file.is_file() else ""
            self._gauge = key, budget.gauge(self.root, settings, split_lines(text))
        return self._gauge[1]
