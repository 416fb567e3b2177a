"""What the index holds."""

import hashlib

from msgspec import Struct

from curator_tui.inference.contract import embedded_text
from curator_tui.records import Category, Origin


class Doc(Struct, frozen=True, omit_defaults=True):
    """A memory, a pending card or one passage of a file, already redacted."""

    id: str
    text: str
    origin: Origin
    context: str = ""
    path: str | None = None
    start: int | None = None
    end: int | None = None
    date: str = ""
    category: Category | None = None
    importance: int = 0
    tags: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    branch: str = ""
    valid_to: str = ""
    """Set on a superseded memory, which is found only as of an earlier day."""
    injectable: bool = False
    """A memory that may be handed to an agent unasked."""

    @property
    def embedded(self) -> str:
        return embedded_text(self.context, self.text)

    @property
    def lines(self) -> range:
        return range(self.start, (self.end or self.start) + 1) if self.start else range(0)

    @property
    def important_rule(self) -> bool:
        return self.origin == "memory" and self.category == "rule" and self.importance >= 4

    @property
    def digest(self) -> int:
        """Names its vector. An important rule's is of another kind than that of the same text elsewhere."""
        return digest("\0" * self.important_rule + self.embedded)


def digest(text: str) -> int:
    """Names a text's vector. It fits a signed 64-bit integer."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1
