"""The whole API. The service implements it, and `curator_tui.connect` returns its client.

Every call may raise `CuratorError`. An id may be shortened to any prefix that is unique.
"""

from collections.abc import Sequence
from typing import Literal, Protocol

from curator_tui.records import Card, CardKind, Category, Memory, Run, Skill
from curator_tui.views import (
    Choice,
    Decision,
    Destination,
    Filters,
    Finding,
    Forgotten,
    Hit,
    Imported,
    ImportOptions,
    Node,
    Preview,
    Remembered,
    Report,
    Stats,
    Status,
)

Depth = Literal["keywords", "fast", "full"]
ImportKind = Literal["chatgpt", "claude", "markdown", "memory-pipeline", "pi", "git-notes", "baidu"]


class Reviewing(Protocol):
    def inbox(self, backlog: bool = False, kinds: Sequence[CardKind] = (), limit: int = 0) -> list[Card]:
        """Today's batch or, with `backlog`, everything pending; best first."""

    def preview(self, id: str, choice: Choice | None = None) -> Preview:
        """The card's source lines and the change that accepting it would make."""

    def destinations(self) -> list[Destination]:
        """The files and headings that can take an entry."""

    def accept(self, ids: Sequence[str], choice: Choice | None = None) -> Decision:
        """Accept cards as one verdict. On a contradiction this takes the new side."""

    def reject(self, ids: Sequence[str]) -> Decision:
        """Reject cards for good. On a contradiction this keeps the old side."""

    def later(self, ids: Sequence[str]) -> Decision:
        """Leave cards out of the batch until tomorrow."""

    def undo(self, id: str = "") -> Decision:
        """Reverse a verdict, by default the latest."""

    def history(self, limit: int = 200, offset: int = 0) -> list[Decision]:
        """Verdicts, newest first."""

    def reports(self) -> list[Report]:
        """Pattern reports, newest first."""

    def skills(self) -> list[Skill]:
        """Approved drafts and installed skills."""

    def install_skill(self, name: str, shared: bool = False, overwrite: bool = False) -> Decision:
        """Install an approved draft in the workspace or, if `shared`, in `~/.agents/skills`."""

    def archive_skill(self, path: str) -> Decision:
        """Move an installed skill to where no host loads it."""


class Remembering(Protocol):
    def remember(
        self,
        text: str,
        category: Category | None = None,
        importance: int | None = None,
        tags: Sequence[str] = (),
        accept: bool = False,
        branch: str = "",
    ) -> Remembered:
        """Propose a fact or, with `accept`, approve it at once."""

    def recall(
        self, query: str, top_k: int = 10, depth: Depth = "full", filters: Filters | None = None
    ) -> list[Hit]:
        """Search memories, notes and pending cards. `fast` skips reranking, `keywords` vectors too."""

    def context(
        self,
        query: str,
        budget: int = 2000,
        top_k: int = 10,
        depth: Depth = "full",
        filters: Filters | None = None,
    ) -> str:
        """Recall as a block for a prompt, with sources, within `budget` characters."""

    def memories(self, filters: Filters | None = None, limit: int = 0) -> list[Memory]:
        """Memories, newest first; all of them unless `limit` is set."""

    def get(self, id: str) -> Node:
        """A memory or `entity:NAME` with its links, contradictions and history of values."""

    def update(self, id: str, text: str) -> Decision:
        """Rewrite a memory where it stands."""

    def link(self, source: str, target: str) -> Decision: ...

    def unlink(self, source: str, target: str) -> Decision: ...

    def forget(
        self, ids: Sequence[str], sources: bool = False, dry_run: bool = False, query: str = ""
    ) -> Forgotten:
        """Remove memories, cards or note hits from every file that we write. This cannot be undone.

        With the `query` that found them, headings, History and reports lose that phrase too.
        """

    def matching(self, query: str) -> list[str]:
        """For `forget`: the memories, cards and note lines whose text or heading has every word."""


class Assisting(Protocol):
    """What agents call. Nothing here approves."""

    def propose(self, text: str, category: Category | None = None, tags: Sequence[str] = ()) -> Remembered:
        """Stage a fact on an agent's word."""

    def request(self, action: Literal["update", "forget"], id: str, text: str = "") -> Remembered:
        """Stage a card, at the top of the inbox, that asks to change or forget a memory."""

    def prompt(self, text: str, transcript: str = "", budget: int = 2000) -> str:
        """Approved memories that bear on the owner's prompt, or "". What it asks to remember is staged."""

    def after_action(
        self, session: str, summary: str, tools: Sequence[str] = (), outcomes: Sequence[str] = ()
    ) -> None:
        """Write or replace the session's after-action note, and stage its lessons."""


class Keeping(Protocol):
    def status(self) -> Status: ...

    def wait(self, revision: int, timeout: float = 30.0) -> Status:
        """The status, once its revision is another or its work or notices have moved on."""

    def settle(self, timeout: float = 3.0) -> Status:
        """The status, once the notes now on disk have been made into cards or the time is up."""

    def stats(self) -> Stats: ...

    def curate(self, date: str = "", dry_run: bool = False) -> Run:
        """Run the pipeline to its end, over every note or those of one day (`today` or an ISO date)."""

    def brief(self) -> str:
        """Write BRIEFING.md and return its text."""

    def sync(self, embeddings: bool = False) -> list[str]:
        """Bring the derived files up to date, and return their paths."""

    def import_from(self, kind: ImportKind, path: str, options: ImportOptions | None = None) -> Imported:
        """Import from an absolute path."""

    def doctor(self, mend: bool = False) -> list[Finding]: ...


class Curator(Reviewing, Remembering, Assisting, Keeping, Protocol):
    """A client may be shared between threads; each gets its own connection."""
