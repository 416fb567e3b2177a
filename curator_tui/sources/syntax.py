"""markdown-it, set up for notes: blocks only, and a short cut for the lines that most notes consist of."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

MAX_NESTING = 50
SIMPLE_LINES = "simple_lines"
"""A token for a run of unindented one-line items, `#` headings and empty lines."""

_MARK = r"(?:[-*+]|\d{1,9}[.)]) "
_OPENS_NO_BLOCK = r"(?:\*\*\w|`[^`]|\d++(?![.)]\s)|[^-+*_#>`~\d\s])"
_ITEM = rf"{_MARK}(?={_OPENS_NO_BLOCK}).*\n(?={_MARK}\S|#{{1,6}} |\n++\S|\n*+\Z)"
_HEADING = r"#{1,6} [^|\n]*[^|#\s]\n"
_RUN = re.compile(rf"(?:(?:{_ITEM}|{_HEADING})\n*+)++")


def _simple_lines(state: "StateBlock", start: int, _end: int, _silent: bool) -> bool:
    """The general rules make five tokens and two dozen calls for each of these lines."""
    if state.level or not (run := _RUN.match(state.src, state.bMarks[start])):
        return False
    state.line = start + run[0].count("\n")
    token = state.push(SIMPLE_LINES, "", 0)
    token.content, token.map = run[0], [start, state.line]
    return True


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING + 2}).enable("table")
    markdown.block.ruler.before("table", SIMPLE_LINES, _simple_lines)
    # In notes, indented text is a sloppy list, and HTML or a link definition is worth searching.
    return markdown.disable(["normalize", "inline", "text_join", "code", "html_block", "reference"])
