"""Turns markdown-it's block tokens into passages that know their headings, lead-in and parents."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from curator_tui.errors import CuratorError
from curator_tui.records import Passage
from curator_tui.sources.consent import is_off_record, is_only_off_record, may_be_off_record
from curator_tui.sources.files import find_date
from curator_tui.sources.syntax import MAX_NESTING, SIMPLE_LINES, parser
from curator_tui.text import OWN_TAG, has_cjk, shorten

if TYPE_CHECKING:
    from markdown_it.token import Token

_CONTEXT_LENGTH = 300
_BOLD_LEVEL = 7
_BOLD_LINE = re.compile(r"[^\w\s*]{0,3} ?(?:\*\*([^*]{1,100})\*\*|__([^_]{1,100})__)([:：]?)")
_BOLD_LABEL = re.compile(r"[^\w\s*]{0,3} ?\*\*[^*]{1,80}(?:[:：]\*\*|\*\* ?[:：])")
_OWN_LINE = re.compile(r"[A-Z][\w /-]{0,24}: |\w{1,12}：|\[?\d\d?:\d\d\b|[←-⯿🀀-🫿]|\d{1,2}、|\[[ xX]\] ")
_STATES_SOMETHING = re.compile(r"(?:\S+ ){4}\S|[:：→] ?[^\s\d]")
_CHECKBOX = re.compile(r"\[([ xX])\](?:\s+|$)")
_ESCAPE = re.compile(
    rf"^\\(?=[-#+*_>`~<\[])|(?<=\d)\\(?=[.)](?:\s|$))|\\(?=<(?:!--|/?(?i:private|{OWN_TAG})))"
)
_SENTENCE_END = (".", "。", "!", "！")
_COLON = (":", "：")
_FOLLOWS_LEAD_IN = ("bullet_list_open", "ordered_list_open", "table_open", "fence", "blockquote_open")


@dataclass
class _Container:
    """The document, a list item or a block quote."""

    kind: str
    lead_in: str = ""
    lead_in_used: bool = False
    text: str = ""
    off_record: bool = False
    first: int = 0
    """How many passages there were when it opened."""


@dataclass
class Outline:
    """Reads one file, in one piece or turn by turn. `numbers` maps parsed lines to the file's lines."""

    path: str
    date: str
    source: list[str]
    headings: list[tuple[int, str]] = field(default_factory=list)
    entries: bool = False
    """It is a memory file, where a plain bullet is an entry whatever it says."""
    passages: list[Passage] = field(default_factory=list)
    _numbers: list[int] = field(default_factory=list)
    _open: list[_Container] = field(default_factory=list)
    _bare_heading: tuple[int, Passage] | None = None
    _hidden_below: int = 0
    _has_requests: bool = False

    @property
    def hidden(self) -> bool:
        """Whether the text so far has asked that what follows is not recorded."""
        return bool(self._hidden_below) or (
            self._has_requests and any(container.off_record for container in self._open)
        )

    def _asks(self, text: str) -> bool:
        return self._has_requests and is_off_record(text)

    def read(self, lines: list[str], numbers: list[int]) -> list[Passage]:
        self._numbers, self._open, self.passages = numbers, [_Container("paragraph")], []
        whole = "\n".join(lines) + "\n"
        self._has_requests = bool(may_be_off_record(whole))
        tokens = parser().parse(whole)
        header: tuple[str, ...] = ()
        for index, token in enumerate(tokens):
            start, end = token.map or (0, 0)
            match token.type:
                case kind if kind == SIMPLE_LINES:
                    self._simple_lines(token.content, start)
                case "list_item_open" | "blockquote_open":
                    self._enter("item" if token.type == "list_item_open" else "quote", start)
                case "list_item_close" | "blockquote_close":
                    self._open.pop()
                case "heading_open":
                    self._titled(token, tokens[index + 1].content, start)
                case "paragraph_open":
                    following = tokens[index + 3] if index + 3 < len(tokens) else token
                    self._paragraph(tokens[index + 1].content, start, _may_follow_lead_in(following))
                case "fence" if token.content.strip():
                    self._add(token.content.strip("\n"), start, end, kind="code")
                case "tr_open" if tokens[index - 1].type == "thead_open":
                    header = tuple(shorten(cell, _CONTEXT_LENGTH) for cell in _cells(tokens, index))
                case "tr_open":
                    cells = zip(header, _cells(tokens, index), strict=False)
                    text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
                    self._add(text, start, end, kind="row", header=header)
                case "hr":
                    self._open[-1].lead_in = ""
                    self.headings = [heading for heading in self.headings if heading[0] < _BOLD_LEVEL]
        self._close_heading(0)
        return self.passages

    def _simple_lines(self, text: str, start: int) -> None:
        for row, line in enumerate(text.split("\n"), start):
            mark, _, content = line.partition(" ")
            if mark.startswith("#"):
                self._heading(len(mark), " ".join(content.split()), row)
            elif mark:
                self._open.append(_Container("item", first=len(self.passages)))
                self._statement(content.strip(), row, row + 1)
                self._open.pop()

    def _enter(self, kind: str, line: int) -> None:
        if len(self._open) > MAX_NESTING:
            raise CuratorError(
                f"{self.path}:{self._numbers[line]} is nested more than {MAX_NESTING} levels deep."
            )
        quoted = self._open[-1].kind == "quote"
        self._open.append(_Container("quote" if quoted else kind, first=len(self.passages)))

    def _titled(self, token: "Token", text: str, line: int) -> None:
        # A rule typed right under a sentence is not meant as an underline.
        ruled = token.markup == "-" and ("\n" in text or len(text) > 60 or re.search(r"[:：]|[.。]$", text))
        if ruled or len(self._open) > 1:
            self._paragraph(text, line, False)
        else:
            self._heading(int(token.tag[1]), " ".join(text.split()), line)

    def _heading(self, level: int, text: str, line: int) -> None:
        self._close_heading(level)
        self._open[0] = _Container("paragraph")
        self.headings = [heading for heading in self.headings if heading[0] < level]
        if level <= self._hidden_below or not self._hidden_below:
            self._hidden_below = level if self._asks(text) else 0
        if bold := _BOLD_LINE.fullmatch(text):
            text = bold[1] or bold[2]
        if text and not (level == 1 and find_date(text[:200])):
            if not self._hidden_below:
                self._bare_heading = level, self._passage(text, line, line + 1, kind="heading")
            self.headings.append((level, shorten(text, _CONTEXT_LENGTH)))

    def _close_heading(self, next_level: int) -> None:
        if self._bare_heading and next_level <= self._bare_heading[0]:
            self.passages.append(self._bare_heading[1])
        self._bare_heading = None

    def _paragraph(self, content: str, start: int, introduces: bool) -> None:
        here = self._open[-1]
        lines = [line.strip() for line in content.split("\n")]
        cuts = [row for row in range(1, len(lines)) if _starts_anew(lines[row - 1], lines[row], here.kind)]
        if here.lead_in_used:
            here.lead_in = ""
        for first, last in zip([0, *cuts], [*cuts, len(lines)], strict=True):
            text = _joined(lines[first:last])
            bold = _BOLD_LINE.fullmatch(text) if len(self._open) == 1 else None
            title = (bold[1] or bold[2]).strip() if bold else ""
            has_colon = text.rstrip("*_").endswith(_COLON)
            leads = introduces and last == len(lines)
            if bold and not has_colon and not title.endswith(_SENTENCE_END):
                if _STATES_SOMETHING.search(title) and not self._asks(title):
                    self._heading(_BOLD_LEVEL, "", start + first)
                    self._add(text, start + first, start + last, kind="paragraph")
                    self.headings.append((_BOLD_LEVEL, title))
                else:
                    self._heading(_BOLD_LEVEL, title, start + first)
                here = self._open[-1]
                continue
            is_item = here.kind == "item" and not here.text
            if not is_item and (has_colon or _BOLD_LABEL.match(text)):
                here.lead_in = ""
            if bold and has_colon and not _STATES_SOMETHING.search(title):
                here.off_record = here.off_record or self._asks(text)
            else:
                self._statement(text, start + first, start + last)
            bare_label = leads and len(text) <= 60 and not text.endswith(_SENTENCE_END)
            if not is_item and (has_colon or bare_label):
                here.lead_in = shorten(text.replace("**", "").rstrip(" :："), _CONTEXT_LENGTH)
                here.lead_in_used = False
                here.off_record = here.off_record or self._asks(text)

    def _statement(self, text: str, start: int, end: int) -> None:
        here = self._open[-1]
        box = _CHECKBOX.match(text)
        text = text[box.end() :] if box else text
        text = _ESCAPE.sub("", text) if "\\" in text else text
        is_entry = self.entries and here.kind == "item" and len(self._open) == 2
        if is_entry or not self._asks(text):
            self._add(text, start, end, kind=here.kind, checked=box[1] != " " if box else None)
        elif is_only_off_record(text) and len(self._open) > 2:
            # On its own under a bullet, the request is about that bullet.
            self._open[-2].off_record = True
            del self.passages[self._open[-2].first :]
        else:
            self._bare_heading = None
            here.off_record = here.off_record or here.kind != "paragraph" or is_only_off_record(text)
        if here.kind == "item" and not here.text:
            here.text = shorten(text, _CONTEXT_LENGTH)

    def _add(self, text: str, start: int, end: int, **fields: Any) -> None:
        self._bare_heading = None
        if text and not self.hidden and not (fields["kind"] == "row" and self._asks(text)):
            self.passages.append(self._passage(text, start, end, **fields))
        for container in self._open:
            container.lead_in_used = True

    def _passage(self, text: str, start: int, end: int, **fields: Any) -> Passage:
        first, last = self._numbers[start], self._numbers[min(end, len(self._numbers)) - 1]
        quote = "\n".join(self.source[first - 1 : last])
        lead_in, parents = "", []
        for container in self._open:
            lead_in = container.lead_in or lead_in
            if container.text:
                parents.append(container.text)
        return Passage(
            self.path,
            first,
            last,
            text,
            # One damaged line can hold a whole note, which must not be copied into each of its passages.
            quote if len(quote) < 4 * len(text) + 2000 else text,
            date=self.date,
            headings=tuple([title for _, title in self.headings]),
            lead_in=lead_in,
            parents=tuple(parents),
            **fields,
        )


def _may_follow_lead_in(token: "Token") -> bool:
    return token.type in _FOLLOWS_LEAD_IN or (token.type == SIMPLE_LINES and token.content[0] != "#")


def _cells(tokens: list["Token"], row: int) -> list[str]:
    cells = []
    while tokens[row + 1].type != "tr_close":
        cells.append(tokens[row + 2].content)
        row += 3
    return cells


def _starts_anew(previous: str, line: str, kind: str) -> bool:
    """Agents put one statement on each line without a blank between; people wrap one over several."""
    if _BOLD_LABEL.match(line) or _BOLD_LINE.fullmatch(line):
        return True
    if kind != "paragraph":
        return False
    finished = previous.endswith(_SENTENCE_END) and not line[:1].islower()
    return bool(finished or _OWN_LINE.match(line) or _BOLD_LINE.fullmatch(previous))


def _joined(lines: list[str]) -> str:
    if len(lines) == 1:
        return lines[0]
    return "".join(line if has_cjk(line[-1:]) else f"{line} " for line in lines).strip()
