import pytest

from curator_tui.inference.local import LocalModels
from curator_tui.pipeline.facts import WORTHY, propose
from curator_tui.sources.markdown import parse


@pytest.fixture(scope="session", params=[None, "english", "multilingual"])
def models(request):
    local = LocalModels()
    if request.param:
        local.prepare(request.param)
    return local


@pytest.fixture(scope="session")
def cards():
    """The cards of a note that would be staged, in the note's order."""

    def cards(note, models=None, floor=WORTHY):
        passages = parse(note, "memory/2026-03-04.md", "2026-03-04")
        return [card for card in propose(passages, models or LocalModels()) if card.prior >= floor]

    return cards


@pytest.fixture(scope="session")
def texts(cards):
    """The wording of every candidate, however it ranks."""
    return lambda note: [card.text for card in cards(note, floor=0)]
