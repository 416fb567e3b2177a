"""The service without its process, for tests that need many verdicts or restarts."""

from msgspec.structs import replace

from curator_tui.pipeline.facts import describe
from curator_tui.service.facade import Facade
from curator_tui.service.parts import Parts


class Inside:
    def __init__(self, root):
        self.root, self._parts = root, None

    @property
    def parts(self):
        self._parts = self._parts or Parts(self.root)
        self._parts.is_outdated()
        return self._parts

    def __getattr__(self, name):
        return getattr(Facade(self.parts), name)

    def stage(self, text, **fields):
        """A card, whatever the ranker would think of it."""
        card = replace(describe(text), **{"text": text, "source": "agent", **fields})
        self.parts.tray.put({card.id: card})
        return card.id

    def keep(self, text, **fields):
        return self.accept([self.stage(text, **fields)]).memories[0]

    def cards(self, kind):
        """Pending cards of a kind, or clean-up cards with an action."""
        self.parts.worker.drain("reading memory", "watching", "tidying")
        return [c for c in self.inbox(True) if kind in (c.kind, c.cleanup and c.cleanup.action)]

    def texts(self):
        return sorted(memory.text for memory in self.memories())

    def close(self):
        if self._parts:
            self._parts.derived.write()
            self._parts.close()
        self._parts = None


def files_holding(root, text, but=()):
    needle = text.lower().encode()
    files = (file for file in root.rglob("*") if file.is_file() and needle in file.read_bytes().lower())
    return sorted({file.relative_to(root).as_posix() for file in files} - set(but))
