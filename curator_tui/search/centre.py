"""What all of a model's vectors share, which says nothing about any one text.

Encoders put unrelated texts at a cosine of anywhere from 0 to 0.8, and some texts are near to everything.
Measured from the centre of everyday text, in units of its spread, one threshold serves every model.
"""

from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from curator_tui.inference.contract import Vectors

EVERYDAY = """\
The meeting was moved to a later day
She bought apples and bread at the market
Update the config file and restart the server
Our team won the match
Prices rose sharply last quarter
He takes the train to work
The report is due soon
Never leave the door unlocked
A storm is coming from the west
The function returns an empty list
They are learning to play the piano
The doctor recommended more sleep
Rivers carry sand to the sea
I prefer short emails
The old bridge was built in 1887
Customer asked for a discount
what did we decide
how does it work
where is the key kept
who is in charge of this
when was that changed
why did it fail
favourite colour
history of printing
make a plan for tomorrow
cheap flights
database index
how to grow tomatoes
can you check this for me
names of planets
fix the bug
legal advice""".splitlines()


def _from(centre: Vectors, vectors: Vectors) -> Vectors:
    moved = vectors - centre
    moved /= np.maximum(np.linalg.norm(moved, axis=-1, keepdims=True), 1e-6)
    return moved


def _spread(queries: Vectors, others: Vectors) -> float:
    """From the upper tail, which is where chance matches lie, and which is heavier in some models."""
    cosines = _from(queries.mean(0), queries) @ _from(others.mean(0), others).T
    return max(float(np.quantile(cosines[~np.eye(len(cosines), dtype=bool)], 0.95)) / 1.645, 0.01)


class Centre(NamedTuple):
    passage: Vectors
    query: Vectors
    spread: float
    """Between a query and a passage."""
    query_spread: float
    """Between two queries."""

    @classmethod
    def of(cls, passages: Vectors, queries: Vectors) -> "Centre":
        """From EVERYDAY, embedded both ways."""
        return cls(passages.mean(0), queries.mean(0), _spread(queries, passages), _spread(queries, queries))

    @classmethod
    def read(cls, file: Path) -> "Centre | None":
        try:
            with np.load(file) as saved:
                return cls(saved["passage"], saved["query"], *saved["spreads"].tolist())
        except (OSError, ValueError, EOFError, KeyError, BadZipFile):
            return None

    def write(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("wb") as stream:
            np.savez(stream, passage=self.passage, query=self.query, spreads=[self.spread, self.query_spread])

    def direction(self, query: Vectors) -> Vectors:
        return _from(self.query, query)

    def as_passages(self, queries: Vectors) -> Vectors:
        """Moved to where passages lie, so that one scan serves both."""
        return _from(self.query - self.passage, queries)

    def closeness(self, direction: Vectors, vectors: Vectors, moved: NDArray[np.bool_]) -> Vectors:
        """About 0 for unrelated texts, and seldom above 3 by chance. `moved` marks `as_passages` vectors."""
        spreads = np.where(moved, self.query_spread, self.spread)
        closeness: Vectors = _from(self.passage, vectors) @ direction / spreads
        return closeness
