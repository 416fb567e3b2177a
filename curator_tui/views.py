"""What the API takes and returns, beyond the stored records. No I/O."""

from typing import Literal

from msgspec import Struct

from curator_tui.records import Card, Category, Edit, Entity, Memory, Origin, Run


class Choice(Struct, frozen=True):
    """How to accept a card. The defaults accept it as it stands."""

    text: str | None = None
    """Replaces the card's text or, on a skill card, the draft's body."""
    path: str | None = None
    heading: str | None = None
    links: tuple[str, ...] | None = None
    """The suggested links to keep; None keeps them all."""
    both: bool = False
    """On a contradiction: both are true."""


class Destination(Struct, frozen=True):
    path: str
    heading: str = ""


class Excerpt(Struct, frozen=True):
    """Evidence with the redacted lines around it; `start` to `end` are the evidence itself."""

    path: str
    heading: str
    first: int
    lines: tuple[str, ...]
    start: int
    end: int


class Preview(Struct, frozen=True):
    """The exact change that accepting a card makes."""

    edits: tuple[Edit, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    notice: str = ""
    """Such as that MEMORY.md is full and a topic file takes the entry."""
    problem: str = ""
    """Why the card cannot be accepted now."""
    permanent: bool = False
    """Accepting cannot be undone, so ask first."""


class Decision(Struct, frozen=True):
    """A verdict as History shows it."""

    id: str
    time: str
    action: str
    text: str
    cards: tuple[str, ...] = ()
    memories: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    automatic: bool = False
    undone: bool = False
    permanent: bool = False


class Remembered(Struct, frozen=True):
    id: str
    status: Literal["pending", "accepted", "duplicate", "contradiction"]


class Filters(Struct, frozen=True):
    category: Category | None = None
    tag: str = ""
    entity: str = ""
    importance: int = 0
    """The least importance."""
    origin: Origin | None = None
    since: str = ""
    until: str = ""
    as_of: str = ""
    """What held on that day: later entries are left out, and ones superseded since come back."""


class Hit(Struct, frozen=True):
    id: str
    text: str
    origin: Origin
    path: str | None
    start: int | None
    end: int | None
    score: float
    context: str = ""
    date: str = ""
    category: Category | None = None
    importance: int = 0
    matches: tuple[str, ...] = ()
    """The pieces of `text` that matched, for highlighting."""


class Edge(Struct, frozen=True):
    id: str
    """A memory id, or `entity:NAME`."""
    text: str
    relation: Literal["related", "contradicts", "replaced", "replaced by", "entity", "mentioned in"]
    date: str = ""


class Node(Struct, frozen=True):
    """A memory or an entity, with everything one step away."""

    id: str
    text: str
    edges: tuple[Edge, ...] = ()
    memory: Memory | None = None
    entity: Entity | None = None


class Forgotten(Struct, frozen=True):
    texts: dict[str, str]
    """What goes: records by id, and lines of notes by `path:line`. Filled only in a dry run."""
    ids: tuple[str, ...] = ()
    remains: tuple[str, ...] = ()
    """Where the text still is: notes, transcripts, git history."""


class Report(Struct, frozen=True):
    """One day's patterns."""

    date: str
    cards: tuple[Card, ...] = ()
    """Pending and accepted."""
    text: str = ""
    """The report file, once there is one."""


class ImportOptions(Struct, frozen=True):
    dry_run: bool = False
    min_turns: int = 2
    min_length: int = 200
    keep_all: bool = False
    exclude: tuple[str, ...] = ()


class Imported(Struct, frozen=True):
    imported: int = 0
    unchanged: int = 0
    filtered: int = 0
    skipped: tuple[str, ...] = ()
    """One line for each item that could not be read."""
    card: str = ""
    """The card that accepts the whole import."""
    notice: str = ""
    dry_run: bool = False


class Gauge(Struct, frozen=True):
    host: str
    used: int
    limit: int
    unit: Literal["characters", "lines", "bytes"]


class Progress(Struct, frozen=True):
    label: str
    done: int = 0
    total: int = 0


class Status(Struct, frozen=True):
    workspace: str
    pid: int
    revision: int
    """Changes whenever cards, memories or history do."""
    today: str
    batch: int
    pending: dict[str, int]
    """By kind of card."""
    memories: int
    gauge: Gauge
    watching: bool
    """False when changes are found only by the periodic rescan."""
    work: Progress | None = None
    notices: tuple[str, ...] = ()
    """What is degraded and why: models, provider, search back end, git."""
    provider: str = ""
    provider_requests: int = 0
    provider_cap: int = 0


class Stats(Struct, frozen=True):
    status: Status
    briefing: str
    runs: tuple[Run, ...]
    """Newest first."""
    next_run: str
    categories: dict[str, int]
    verdicts_by_day: dict[str, int]
    patterns_by_week: dict[str, int]
    skills_by_month: dict[str, int]
    compression: float | None
    """Bytes of daily notes for each byte of memory."""
    acceptance: float | None


class Finding(Struct, frozen=True):
    check: str
    state: Literal["ok", "warning", "error", "mended"]
    detail: str
    remedy: str = ""
