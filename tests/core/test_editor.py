"""Properties of the MEMORY.md editor."""

import codecs
from unittest import mock

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from curator_tui.records import Link, Memory
from curator_tui.sources.markdown import parse_memory
from curator_tui.text import normalise, one_line
from curator_tui.workspace import graph_files, patch
from curator_tui.workspace.document import Document
from curator_tui.workspace.outline import add_entry, add_section, sections

LINES = (
    *(
        "# Memory",
        "## Rules",
        "### Deep",
        "",
        "",
        "- one thing",
        "* another",
        "  - a child",
        "1. first",
        "---",
    ),
    *(
        "A paragraph.",
        "**Lead-in:**",
        "| a | b |",
        "|---|---|",
        "```",
        "<!-- note -->",
        "> quoted",
        "\t+ tabbed",
    ),
    *("## 2026-01-05 — Summary", "- 中文条目"),
)
MARKUP = (
    "#",
    "- ",
    "1. ",
    "> ",
    "```",
    "<!--",
    "-->",
    "<private>",
    "[x] ",
    "[a]: b",
    "|",
    "\n",
    "\x1b[31m",
    "\\",
    "---",
)


@st.composite
def saved_files(draw):
    ending = draw(st.sampled_from(["\n", "\r\n"]))
    text = ending.join(draw(st.lists(st.sampled_from(LINES), max_size=14))) + draw(
        st.sampled_from(["", ending])
    )
    return draw(st.sampled_from([b"", codecs.BOM_UTF8])) + text.encode()


entries = st.lists(st.sampled_from([*MARKUP, "word", " ", "é", "字"]), max_size=6).map(
    lambda p: "".join(p) + " zebra"
)


def with_entry(raw, text, pick):
    document = Document("MEMORY.md", raw)
    places = [section for section in sections(document.lines) if section.level and not section.dated]
    section = places[pick % len(places)] if places and pick else add_section(document, "Facts", "Memory")
    add_entry(document, section, text)
    return document


@given(saved_files(), entries, st.integers(0, 5))
def test_an_entry_is_read_back_as_one_item_of_plain_text(raw, text, pick):
    written = with_entry(raw, text, pick).data().decode("utf-8-sig")
    (found,) = [passage for passage in parse_memory(written, "MEMORY.md") if "zebra" in passage.text]
    assert (found.kind, found.start) == ("item", found.end)
    assert normalise(found.text) == normalise(one_line(text))


@given(saved_files(), entries, st.integers(0, 5))
def test_adding_changes_no_other_line_and_reverting_restores_every_byte(raw, text, pick):
    document = with_entry(raw, text, pick)
    remaining = iter(document.lines)
    assert all(line in remaining for line in Document("MEMORY.md", raw).lines)
    again = Document("MEMORY.md", document.data())
    again.revert(document.change())
    assert again.data() == raw


@given(saved_files(), entries, st.integers(0, 5), st.integers(0, 20))
def test_reverting_keeps_a_line_that_someone_added_since(raw, text, pick, at):
    document = with_entry(raw, text, pick)
    change = document.change()
    document.replace(min(at, len(document.lines)) + 1, 0, ["- theirs"])
    again = Document("MEMORY.md", document.data())
    again.revert(change, headings={"## Facts"})
    left = [line.strip() for line in again.lines if line.strip()]
    assert "- theirs" in left
    assert not any("zebra" in line for line in left)
    remaining = iter(left)
    assert all(line.strip() in remaining for line in Document("MEMORY.md", raw).lines if line.strip())


@given(
    st.lists(
        st.sampled_from(
            [*LINES, *["- plain"] * 25, "<private>", "</private>", "- Password:", "## Credentials"]
        ),
        max_size=40,
    ),
    st.lists(st.sampled_from(["- new one", "- new two", "", "  - child", "## New"]), max_size=3),
    st.integers(0, 40),
    st.integers(0, 2),
)
@settings(max_examples=200)
def test_rereading_only_a_change_gives_what_reading_the_whole_file_does(lines, added, at, removed):
    old = [f"{line} {number}" if line == "- plain" else line for number, line in enumerate(lines)]
    before, text = "\n".join(old), "\n".join([*old[:at], *added, *old[at + removed :]])
    with mock.patch.object(patch, "SHORTEST_FILE", 0):
        change = patch.reread("MEMORY.md", text, before)
    earlier = parse_memory(before, "MEMORY.md")
    later = [
        replace(p, start=p.start + change.shift, end=p.end + change.shift)
        for p in earlier
        if p.start > change.last
    ]
    assert [*(p for p in earlier if p.start < change.first), *change.passages, *later] == parse_memory(
        text, "MEMORY.md"
    )


@given(st.lists(st.text(min_size=1), min_size=2, max_size=4, unique=True), st.booleans())
def test_extracted_lines_give_back_their_memories_and_links(texts, crlf):
    assume(all(text.encode(errors="ignore").decode() == text for text in texts))
    memories = [Memory(id=f"m{n}", text=text, subject=text, tags=(text,)) for n, text in enumerate(texts)]
    links, foreign = [Link("m0", "m1", strength=0.5)], ['{"type": "fact", "content": "Theirs"}']
    data = graph_files.render_extracted(memories, links, foreign)
    found = graph_files.parse_extracted(codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n") if crlf else data)
    assert (found.memories, found.links, found.foreign) == (memories, links, foreign)
