"""A text file being edited by lines. Whatever is not edited keeps its bytes."""

import codecs
import difflib
import io
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path

from curator_tui.errors import CuratorError
from curator_tui.records import Edit, FileChange
from curator_tui.text import fingerprint
from curator_tui.workspace import files


def split_lines(text: str) -> list[str]:
    """With their endings. Unlike `str.splitlines`, only CR and LF end a line, as in Markdown."""
    return io.StringIO(text, newline="").readlines()


def bare(lines: Sequence[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]


def refuse_conflict(path: str, text: str) -> None:
    if all(f"\n{mark} " in f"\n{text}" for mark in ("<<<<<<<", ">>>>>>>")):
        raise CuratorError(f"{path} holds git conflict markers. Resolve them first.")


class Document:
    def __init__(self, path: str, raw: bytes | None) -> None:
        self.path = path
        self.raw = raw
        self.edits: list[Edit] = []
        self._gone = raw is None
        try:
            text = (raw or b"").decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise CuratorError(
                f"{path} is not UTF-8 (line {line}), so it is left alone. Save it as UTF-8."
            ) from None
        if "\0" in text:
            raise CuratorError(f"{path} is not UTF-8 text, so it is left alone. Save it as UTF-8.")
        self._text = text
        self.lines = split_lines(text)
        first = self.lines[0] if self.lines else ""
        self.ending = first[len(first.rstrip("\r\n")) :] or "\n"
        self._was_unterminated = bool(text) and not text.endswith(("\n", "\r"))
        self._leave_unterminated = False
        if self._was_unterminated:
            self.lines[-1] += self.ending

    @classmethod
    def read(cls, root: Path, path: str) -> "Document":
        return cls(path, files.read(root / path))

    def replace(self, line: int, count: int, added: Sequence[str], heading: str = "") -> None:
        """Put `added` in place of `count` lines from `line` on."""
        self._splice(line, count, [text + self.ending for text in added], heading)

    def append(self, added: Sequence[str], heading: str = "") -> None:
        self.replace(len(self.lines) + 1, 0, added, heading)

    def become(self, text: str) -> None:
        """Take this content, by editing only the lines that differ."""
        new = bare(split_lines(text))
        matcher = difflib.SequenceMatcher(None, bare(self.lines), new, autojunk=False)
        for tag, start, end, new_start, new_end in matcher.get_opcodes():
            if tag != "equal":
                self.replace(new_start + 1, end - start, new[new_start:new_end])

    def delete(self) -> None:
        self.become("")
        self._gone = True

    def has_children(self, line: int, count: int) -> bool:
        def indent(text: str) -> int:
            return len(text.expandtabs(4)) - len(text.expandtabs(4).lstrip())

        below = next(filter(str.strip, islice(self.lines, line - 1 + count, None)), "")
        return indent(below) > indent(self.lines[line - 1])

    def _splice(self, line: int, count: int, added: Sequence[str], heading: str = "") -> None:
        if not self.edits:
            refuse_conflict(self.path, self._text)
        removed = tuple(self.lines[line - 1 : line - 1 + count])
        self.edits.append(Edit(self.path, line, removed, tuple(added), heading, self._anchor(line)))
        self.lines[line - 1 : line - 1 + count] = added
        self._gone = False

    def _anchor(self, line: int) -> str:
        return fingerprint(self.lines[line - 2]) if 1 < line <= len(self.lines) + 1 else ""

    def data(self) -> bytes | None:
        if self._gone:
            return None
        text = "".join(self.lines)
        if self._leave_unterminated:
            text = text.removesuffix(self.ending)
        return (codecs.BOM_UTF8 if (self.raw or b"").startswith(codecs.BOM_UTF8) else b"") + text.encode()

    def change(self) -> FileChange:
        before, after = files.digest(self.raw), files.digest(self.data())
        return FileChange(self.path, tuple(self.edits), before, after, self._was_unterminated)

    def revert(self, change: FileChange, missing_ok: bool = False, headings: Collection[str] = ()) -> None:
        """Take the change back: byte for byte if nothing else has happened, else around what has.

        `headings` are lines that we once added. One of them goes when its last entry does.
        """
        if files.digest(self.raw) == change.after:
            for edit in reversed(change.edits):
                self._splice(edit.line, len(edit.added), edit.removed, edit.heading)
            self._leave_unterminated = change.unterminated
        else:
            for edit in reversed(change.edits):
                if not is_scaffold(edit):
                    self._revert_among_others(edit, missing_ok, headings)
        self._gone = not self.lines and (not change.before or self.raw is None)

    def _revert_among_others(self, edit: Edit, missing_ok: bool, headings: Collection[str]) -> None:
        places = self._places(edit)
        if not places and missing_ok and not edit.removed:
            return
        line = min(places, key=lambda at: (self._anchor(at) != edit.anchor, abs(at - edit.line)), default=0)
        if not line or (edit.added and not edit.removed and self.has_children(line, len(edit.added))):
            raise CuratorError(
                f"Those lines of {self.path} have changed since, so they are left as they are."
            )
        self.replace(line, len(edit.added), bare(edit.removed), edit.heading)
        if not edit.removed:
            self._close_gap(line, headings)

    def _close_gap(self, line: int, headings: Collection[str]) -> None:
        """Where lines were taken out: drops our headings that now hold nothing, and a doubled blank line."""
        lines = self.lines
        while True:
            above = next((at for at in range(line - 1, 0, -1) if lines[at - 1].strip()), 0)
            title, below = (
                lines[above - 1].rstrip() if above else "",
                next(filter(str.strip, lines[line - 1 :]), "#"),
            )
            if title not in headings or not 0 < _level(below) <= _level(title):
                break
            self.replace(above, line - above, [])
            line = above
        if line > 1 and not lines[line - 2].strip() and not "".join(lines[line - 1 : line]).strip():
            self.replace(line - 1, 1, [])

    def _places(self, edit: Edit) -> list[int]:
        """Where the edit's lines now stand or, if it only removed some, where those could go back."""
        lines, wanted = bare(self.lines), bare(edit.added)
        if not wanted:
            return list(range(1, len(lines) + 2))
        starts = (at for at, line in enumerate(lines) if line == wanted[0])
        found = [at + 1 for at in starts if lines[at : at + len(wanted)] == wanted]
        return found if any(wanted) else [line for line in found if self._anchor(line) == edit.anchor]


def _level(line: str) -> int:
    return len(line) - len(line.lstrip("#"))


def is_scaffold(edit: Edit) -> bool:
    """A heading or blank line made for an entry; it stays while other entries stand under it."""
    return not edit.removed and all(not line.strip() or line.startswith("#") for line in edit.added)
