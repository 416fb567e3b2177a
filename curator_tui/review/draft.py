"""A change being planned: edits to files and to records, none of them applied yet."""

from collections.abc import Iterable

from curator_tui.errors import CuratorError
from curator_tui.records import Card, Edit, FileChange, Link, Memory, Records
from curator_tui.review.desk import FOLLOWED, Desk
from curator_tui.review.entries import follow
from curator_tui.sources.redact import redact
from curator_tui.text import REDACTED, shorten
from curator_tui.workspace import files
from curator_tui.workspace.document import Document, split_lines

CONTEXT_LINES = 40


def shifted(line: int, edits: Iterable[Edit]) -> int:
    """Where a line stands after the edits."""
    for edit in edits:
        if line >= edit.line + len(edit.removed):
            line += len(edit.added) - len(edit.removed)
    return line


def holds_credential(lines: list[str], start: int, end: int) -> bool:
    """Whether redaction would change these lines, given the ones above them."""
    window = lines[max(0, start - 1 - CONTEXT_LINES) : end]
    own = slice(start - end - 1, None)
    return "".join(split_lines(redact("".join(window)))[own]).count(REDACTED) > "".join(window[own]).count(
        REDACTED
    )


class Draft:
    """Made and used under the store's lock."""

    def __init__(self, desk: Desk) -> None:
        follow(desk)
        self.desk = desk
        self.today = desk.settings.today()
        self.documents: dict[str, Document] = {}
        self.moves: list[FileChange] = []
        self.records = Records()
        self.reported: list[str] = []
        """The memories that the caller is told about."""
        self.notice = ""
        self.masked: list[Edit] | None = None
        """Set when credentials are removed: the edits, redacted. The real ones are never shown or kept."""

    def document(self, path: str) -> Document:
        if path not in self.documents:
            document = self.documents[path] = Document.read(self.desk.root, path)
            mark = self.desk.store.bookmarks.get(FOLLOWED + path)
            if mark and mark.cursor != files.digest(document.raw):
                # Line numbers must be those of the very bytes that are edited.
                follow(self.desk, {path: document.raw})
        return self.documents[path]

    def memory(self, id: str) -> Memory | None:
        return self.records.memories.get(id, self.desk.store.memories.get(id))

    def put(self, *records: Card | Memory | Link) -> None:
        for record in records:
            if isinstance(record, Card):
                self.records.cards[record.id] = record
            elif isinstance(record, Memory):
                self.records.memories[record.id] = record
            else:
                self.records.links[record.id] = record

    def locate(self, memory: Memory, secret_ok: bool = False) -> tuple[Document, int, int]:
        """The entry's file, first line and number of lines, as this draft has left them so far."""
        document = self.document(memory.path or self.desk.memory_path)
        now = self.desk.store.memories.get(memory.id)
        if memory.id in self.records.memories or not (
            now and now.start and now.end and now.text == memory.text
        ):
            raise CuratorError(f"“{shorten(memory.text, 60)}” has just been changed. Look at it again.")
        start, count = shifted(now.start, document.edits), now.end - now.start + 1
        masked = memory.text.count(REDACTED) > "".join(document.lines[start - 1 : start - 1 + count]).count(
            REDACTED
        )
        if masked and not secret_ok:
            raise _credential_in_the_way(document.path, start)
        return document, start, count

    def edited(self) -> list[Document]:
        """Files that gain lines come first, so that a move cut short loses nothing."""
        changed = [document for document in self.documents.values() if document.data() != document.raw]
        return sorted(
            changed, key=lambda document: sum(len(e.removed) - len(e.added) for e in document.edits)
        )

    def check(self) -> None:
        """The journal keeps removed lines, so none of them may hold a credential or private text."""
        for document in self.documents.values() if self.masked is None else ():
            for edit in document.edits:
                lines = [
                    *document.lines[max(0, edit.line - 1 - CONTEXT_LINES) : edit.line - 1],
                    *edit.removed,
                ]
                if any("<private" in line.lower().replace("\\<", "") for line in edit.removed):
                    raise CuratorError(
                        f"{document.path}:{edit.line} holds private text. Edit that line by hand."
                    )
                if edit.removed and holds_credential(lines, len(lines) - len(edit.removed) + 1, len(lines)):
                    raise _credential_in_the_way(document.path, edit.line)


def _credential_in_the_way(path: str, line: int) -> CuratorError:
    return CuratorError(
        f"{path}:{line} holds a credential. Remove that first, by its clean-up card or by hand."
    )
