"""What all of a model's vectors share, which says nothing about any one text.

Encoders put unrelated texts at a cosine of anywhere from 0 to 0.8, and some texts are near to everything.
Measured from the centre of everyday text, in units of its spread, one threshold serves every model.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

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


class Centre(NamedTuple):
    passage: Vectors
    query: Vectors
    spread: float

    @classmethod
    def of(cls, passages: Vectors, queries: Vectors) -> "Centre":
        """From EVERYDAY, embedded both ways."""
        passage, query = passages.mean(0), queries.mean(0)
        cosines = _from(query, queries) @ _from(passage, passages).T
        return cls(passage, query, max(float(cosines[~np.eye(len(cosines), dtype=bool)].std()), 0.01))

    @classmethod
    def read(cls, file: Path) -> "Centre | None":
        try:
            passage, query, spread = np.load(file)
        except (OSError, ValueError, EOFError):
            return None
        return cls(passage, query, float(spread[0]))

    def write(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("wb") as stream:
            np.save(stream, [self.passage, self.query, np.full_like(self.query, self.spread)])

    def direction(self, query: Vectors) -> Vectors:
        return _from(self.query, query)

    def closeness(self, direction: Vectors, passages: Vectors) -> Vectors:
        """About 0 for unrelated texts, and seldom above 3 by chance."""
        closeness: Vectors = _from(self.passage, passages) @ direction / self.spread
        return closeness
