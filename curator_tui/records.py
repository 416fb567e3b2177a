"""The records that flow from sources to the store. No I/O. Dates are ISO days, or "" when unknown."""

from typing import Literal

from msgspec import Struct, field

from curator_tui.text import PLACEHOLDER
from curator_tui.titles import is_telling

Category = Literal[
    "fact", "decision", "event", "rule", "preference", "lesson", "pattern", "commitment", "person", "project"
]
CardKind = Literal["fact", "link", "contradiction", "pattern", "skill", "summary", "cleanup"]
CardStatus = Literal["pending", "accepted", "rejected", "retired"]
Source = Literal["note", "transcript", "owner", "agent", "import", "provider", "curator"]
Origin = Literal["memory", "note", "pending"]
LinkKind = Literal["related", "contradicts"]


class Evidence(Struct, frozen=True):
    """Lines are 1-based and inclusive. A path outside the workspace, a transcript's, is absolute."""

    path: str
    start: int
    end: int
    quote: str
    """The redacted source text: whole lines, or the sentences cut from a long one."""
    heading: str = ""
    date: str = ""


class Passage(Struct, frozen=True):
    """One bullet, paragraph, table row, fence or turn, already redacted."""

    path: str
    start: int
    end: int
    text: str
    """Without list mark, checkbox or comments; inline Markdown stays. A row is `header: cell; …`."""
    quote: str = ""
    """The redacted source lines as they stand."""
    kind: Literal["item", "paragraph", "row", "heading", "code", "quote", "turn"] = "item"
    date: str = ""
    headings: tuple[str, ...] = ()
    lead_in: str = ""
    parents: tuple[str, ...] = ()
    header: tuple[str, ...] = ()
    checked: bool | None = None
    speaker: Literal["", "owner", "agent", "other"] = ""
    noise: Literal["", "heartbeat", "promoted", "order"] = ""
    """`promoted`: put into MEMORY.md by dreaming. `order`: quoted outside text that commands the agent."""

    @property
    def context(self) -> str:
        """What the passage needs in front of it to be understood."""
        return " › ".join(part for part in (*self.headings[-2:], self.lead_in, *self.parents) if part)

    def evidence(self) -> Evidence:
        heading = self.headings[-1] if self.headings else ""
        return Evidence(self.path, self.start, self.end, self.quote or self.text, heading, self.date)


class ToolCall(Struct, frozen=True):
    """A redacted tool call from a transcript, with its outcome."""

    id: str
    session: str
    tool: str
    command: str
    """The shell command, or the main argument of any other tool."""
    evidence: Evidence
    error: str = ""
    """The telling lines of a failure; empty on success."""


class Entity(Struct, frozen=True):
    name: str
    kind: Literal["person", "project", "tool", "file"]


class Statement(Struct, kw_only=True, frozen=True):
    """What a card and the memory that it becomes have in common, the id included."""

    id: str
    text: str
    subject: str = ""
    category: Category = "fact"
    importance: int = 3
    confidence: float = 1.0
    tags: tuple[str, ...] = ()
    entities: tuple[Entity, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    date: str = ""
    source: Source = "note"
    branch: str = ""


class Memory(Statement, kw_only=True, frozen=True):
    status: Literal["active", "archived", "superseded", "vanished"] = "active"
    approved: bool = True
    """False for an entry that was written straight into a memory file."""
    promoted: bool = False
    """Written by OpenClaw's dreaming: searchable, never injected."""
    path: str | None = None
    start: int | None = None
    end: int | None = None
    heading: str = ""
    context: str = ""
    """What an entry needs in front of it to be understood; approved ones need nothing."""
    lines: tuple[str, ...] = ()
    """Unless it is a plain bullet: its lead-in, parents or table header, then itself. For restoring it."""
    valid_to: str = ""
    superseded_by: str = ""

    @property
    def lead(self) -> list[str]:
        """The headings, lead-in and parents that its meaning depends on."""
        parts = self.context.split(" › ") if self.context else []
        return [part for part in parts if is_telling(part) and part != PLACEHOLDER and part not in self.text]

    @property
    def standalone(self) -> str:
        """Its text, for use away from its place."""
        return ": ".join((*self.lead, self.text)) if self.context else self.text

    @property
    def is_held(self) -> bool:
        """It stands in a memory file."""
        return self.status in ("active", "archived")

    @property
    def is_summary(self) -> bool:
        return self.source == "curator"

    @property
    def is_injectable(self) -> bool:
        """It may be put in front of an agent unasked."""
        return self.status == "active" and not self.promoted and not self.is_summary


class Link(Struct, frozen=True):
    source: str
    target: str
    kind: LinkKind = "related"
    strength: float = 1.0

    @property
    def id(self) -> str:
        return "-".join(sorted((self.source, self.target)))

    def other_end(self, id: str) -> str | None:
        """None if the link does not touch this memory."""
        return {self.source: self.target, self.target: self.source}.get(id)


class Reference(Struct, frozen=True):
    """A memory or pending card, as another card shows it."""

    id: str
    text: str
    evidence: tuple[Evidence, ...] = ()
    date: str = ""
    strength: float = 1.0


class Pattern(Struct, frozen=True):
    kind: Literal["event", "error", "tool"]
    name: str
    days: dict[str, int]
    """Distinct occasions on each day."""
    recommendation: str


class SkillDraft(Struct, frozen=True):
    name: str
    body: str
    """The whole SKILL.md."""
    updates: str = ""
    """Path of the installed skill that this draft revises."""


class Cleanup(Struct, frozen=True):
    """`remove`, `merge`, `archive`, `restore` and `credential` tidy the memory files. `update` and `forget`
    are an agent's requests. `unreadable` flags a file. `import` stands for a whole staged import."""

    action: Literal[
        "remove", "merge", "archive", "restore", "credential", "update", "forget", "unreadable", "import"
    ]
    targets: tuple[str, ...] = ()
    """Memory ids; a merge keeps the first. For `import`, card ids."""
    replacement: str = ""


class Card(Statement, kw_only=True, frozen=True):
    kind: CardKind = "fact"
    reason: str = ""
    status: CardStatus = "pending"
    prior: float = 0.5
    """The shipped ranker's probability that the owner wants this."""
    score: float = 0.5
    """The prior after learning from this owner; the inbox is sorted by it."""
    cues: tuple[str, ...] = ()
    """Names of the ranker's features that fired, for learning."""
    edited: bool = False
    created: str = ""
    later_until: str = ""
    old: Reference | None = None
    """The earlier side of a contradiction."""
    links: tuple[Reference, ...] = ()
    """Suggested links; on a link card, the two memories to connect."""
    pattern: Pattern | None = None
    skill: SkillDraft | None = None
    cleanup: Cleanup | None = None


class Skill(Struct, frozen=True):
    """An installed skill, or an approved draft that no host loads."""

    name: str
    description: str
    path: str
    """Relative to the workspace when inside it, otherwise absolute."""
    body: str
    draft: bool = False
    last_used: str = ""
    unused: bool = False


class Edit(Struct, frozen=True):
    """Replaces `removed` with `added` at `line`. It holds changed lines only, never their neighbours."""

    path: str
    line: int
    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    heading: str = ""
    anchor: str = ""
    """Fingerprint of the line above, which finds the place again after other people's changes."""


class Run(Struct, frozen=True):
    """One curation."""

    id: str
    """When it began, as an ISO time."""
    trigger: Literal["manual", "schedule", "size"] = "manual"
    seconds: float = 0.0
    notes: int = 0
    proposed: dict[str, int] = {}
    """New cards by kind."""
    pending: int = 0
    no_data: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    dry_run: bool = False


class FileChange(Struct, frozen=True):
    """Edits to one file, each numbered as the ones before it left the file. Lines keep their endings."""

    path: str
    edits: tuple[Edit, ...]
    before: str
    after: str
    """Digests of the file; "" when there is no file."""
    unterminated: bool = False
    """The file's last line had no ending."""
    moved_to: str = ""
    """Set, in place of edits, when the file is renamed."""


class Records(Struct, frozen=True):
    """Stored records by id; None where there is none."""

    cards: dict[str, Card | None] = {}
    memories: dict[str, Memory | None] = {}
    links: dict[str, Link | None] = {}


class Verdict(Struct, frozen=True):
    """A journal entry: all that it takes to reverse a decision."""

    id: str
    time: str
    action: str
    text: str
    cards: tuple[str, ...] = ()
    memories: tuple[str, ...] = ()
    """The memories that it made or changed, as reported to the caller."""
    files: tuple[FileChange, ...] = ()
    before: Records = field(default_factory=Records)
    after: Records = field(default_factory=Records)
    automatic: bool = False
    undone: bool = False
    permanent: bool = False
    token: str = ""
    """Of the request that last did or undid it."""


class Bookmark(Struct, frozen=True):
    """How far a source has been taken in."""

    stamp: str
    cursor: str = ""
    judged: tuple[str, ...] = ()
    """Ids of its candidates, so that only new ones are judged when it changes."""
