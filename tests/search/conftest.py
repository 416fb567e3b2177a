import pytest

from curator_tui.inference.local import LocalModels
from curator_tui.search import Doc, SearchIndex
from curator_tui.settings import SearchSettings
from curator_tui.views import Filters

TODAY = "2026-06-17"  # a Wednesday


class Shelf:
    """An index, with short ways to fill it and to ask it."""

    def __init__(self, folder, models=None, **settings):
        self.folder = folder
        self.models = models or LocalModels()
        self.settings = {"local_models": bool(models)} | settings
        self.index = SearchIndex(folder, self.models, SearchSettings(**self.settings))

    def reopen(self, models=None, **settings):
        self.index.close()
        self.models, self.settings = models or self.models, self.settings | settings
        self.index = SearchIndex(self.folder, self.models, SearchSettings(**self.settings))

    def remember(self, *texts, origin="memory", **fields):
        """A text is its own id."""
        for text in texts:
            doc = Doc(text, text, origin, **{"injectable": origin == "memory"} | fields)
            self.index.replace(text, "stamp", [doc])
        self.index.commit()

    def note(self, name, *lines, context=""):
        path, day = f"memory/{name}.md", name[:10]
        docs = [Doc(f"{path}:{n}", line, "note", context, path, n, n, day) for n, line in enumerate(lines, 1)]
        self.index.replace(path, "stamp", docs)
        self.index.commit()

    def forget(self, *groups):
        self.index.remove(groups)
        self.index.commit()
        self.index.scrub()

    def embed(self):
        while self.index.catch_up(2000):
            pass

    def hits(self, query, top_k=10, depth="fast", filters=None, **options):
        filters = Filters(**filters or {})
        return self.index.search(query, top_k=top_k, depth=depth, filters=filters, today=TODAY, **options)

    def find(self, query, *args, **options):
        return [hit.text for hit in self.hits(query, *args, **options)]

    def files(self, pattern="*"):
        return [file for file in self.folder.rglob(pattern) if file.is_file()]

    def on_disk(self):
        return b"".join(file.read_bytes() for file in self.files())


@pytest.fixture(scope="module")
def new_shelf(tmp_path_factory):
    shelves = []

    def make(models=None, **settings):
        shelves.append(Shelf(tmp_path_factory.mktemp("index"), models, **settings))
        return shelves[-1]

    yield make
    for shelf in shelves:
        shelf.index.close()


@pytest.fixture
def shelf(new_shelf):
    """Keywords only."""
    return new_shelf()


def prepared(encoder):
    models = LocalModels()
    models.prepare(encoder)
    return models


@pytest.fixture(scope="session")
def english():
    return prepared("english")


@pytest.fixture(scope="session")
def multilingual():
    return prepared("multilingual")
