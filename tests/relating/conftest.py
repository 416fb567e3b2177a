import pytest
from msgspec.structs import replace

from curator_tui.inference.local import LocalModels
from curator_tui.pipeline.facts import describe
from curator_tui.pipeline.relating import Stager
from curator_tui.records import Evidence, Memory
from curator_tui.text import fingerprint


class Shelf:
    """A stager with the records that the service would keep for it."""

    def __init__(self, models):
        self.stager = Stager(models)
        self.memories, self.cards = {}, {}

    def hold(self, text, **fields):
        memory = Memory(id=fingerprint(text), text=text, path="MEMORY.md", start=len(self.memories) + 1)
        self.memories[memory.id] = replace(memory, **fields)
        return memory.id

    def stage(self, *candidates):
        outcomes = self.stager.stage(candidates, self.memories, self.cards)
        self.cards |= {card.id: card for outcome in outcomes for card in outcome.cards}
        return outcomes

    def tell(self, text, **fields):
        return self.stage(replace(describe(text), source="owner", date="2026-03-20", prior=0.95, **fields))[0]

    def note(self, date, *texts, prior=0.8, **fields):
        def card(line, text):
            cited = Evidence(f"memory/{date}.md", line, line, f"- {text}", "", date)
            return replace(describe(text), evidence=(cited,), date=date, prior=prior, score=prior, **fields)

        return self.stage(*(card(line, text) for line, text in enumerate(texts, 1)))


@pytest.fixture(scope="session")
def local_models():
    found = {encoder: LocalModels() for encoder in ("english", "multilingual", None)}
    for encoder in filter(None, found):
        found[encoder].prepare(encoder)
    return found


@pytest.fixture
def shelf(local_models, request):
    """With the English models, unless parametrised with another encoder or None."""
    return Shelf(local_models[getattr(request, "param", "english")])
