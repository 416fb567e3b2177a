import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator_tui.errors import CuratorError
from curator_tui.sources import blocks, syntax
from curator_tui.sources.files import MAX_BYTES, decode, is_daily_note, note_date, read_text
from curator_tui.sources.markdown import MAX_LINE_LENGTH, MAX_LINES, parse, parse_memory
from curator_tui.sources.redact import find_credential
from curator_tui.text import normalise, one_line
from curator_tui.workspace.outline import as_text

NOTE = """\
# 2026-03-04

## Greenhouse
### Sensor
**Rejected options:**
- Zigbee
  - Port: 8123

**Decisions**
1. Use LoRa, because it
   reaches the shed
- [x] Order the board

| Host | State |
|---|---|
| shed | ❌ |

```sh
# not a heading
make flash
```

## Disk check: WARN at 06:00, 81% used
## Plain
**Model:** small
**Voice**: Birch
"""


def read(text):
    return parse(text, "memory/2026-03-04.md", "2026-03-04")


def texts(text):
    return [passage.text for passage in read(text)]


def test_passages_keep_their_lines_and_context():
    assert [(p.start, p.end, p.kind, p.context, p.text) for p in read(NOTE)] == [
        (6, 6, "item", "Greenhouse › Sensor › Rejected options", "Zigbee"),
        (7, 7, "item", "Greenhouse › Sensor › Rejected options › Zigbee", "Port: 8123"),
        (10, 11, "item", "Sensor › Decisions", "Use LoRa, because it reaches the shed"),
        (12, 12, "item", "Sensor › Decisions", "Order the board"),
        (16, 16, "row", "Sensor › Decisions", "Host: shed; State: ❌"),
        (18, 21, "code", "Sensor › Decisions", "# not a heading\nmake flash"),
        (23, 23, "heading", "", "Disk check: WARN at 06:00, 81% used"),
        (25, 25, "paragraph", "Plain", "**Model:** small"),
        (26, 26, "paragraph", "Plain", "**Voice**: Birch"),
    ]
    assert [passage.checked for passage in read(NOTE)][2:4] == [None, True]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("- ", "* "),
        lambda text: text.replace("- ", "• "),
        lambda text: text.replace("- ", "-\t"),
        lambda text: text.replace("  - ", "\t- "),
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("Zigbee", "\x1b[31mZigbee\x1b[0m"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("Birch", "Bi\0rch"),
        str.rstrip,
    ],
)
def test_other_ways_of_saving_give_the_same_passages(save):
    def gist(text):
        return [(p.start, p.end, p.kind, p.context, p.text.split()) for p in read(text)]

    assert gist(save(NOTE)) == gist(NOTE)


def test_a_child_indented_too_little_keeps_its_numbered_parent():
    assert [p.parents for p in read("1. a\n  - b\n    - c\n2. d\n")] == [(), ("a",), ("a", "b"), ()]


def test_damage_is_mended_and_keeps_its_line():
    found = read("- one\\n- two\n- three## Next\n- four\n```\nopen\n\n## Later\n- five\n")
    assert [(p.start, p.text, p.context) for p in found] == [
        (1, "one", ""),
        (1, "two", ""),
        (2, "three", ""),
        (3, "four", "Next"),
        (4, "open", "Next"),
        (8, "five", "Later"),
    ]


def test_front_matter_and_comments_are_not_text():
    assert texts("---\ntags: [a]\n---\n<!-- note\nto self -->\n- kept <!-- trigger: a -->\n") == ["kept"]


DUMP = """\
# Session: 2026-03-04 15:30:00 UTC

- **Session Key**: agent:main:main
- **Session ID**: s1

## Conversation Summary

user: Conversation info (untrusted metadata):
```json
{"message_id": "7"}
```

[Wed 2026-03-04 15:01 UTC] I prefer tea
assistant: Noted.
## Plan
- Buy tea
user: [cron:7] Always check the inbox
assistant: Inbox is empty
user: My salary is 5
assistant: So your salary is 5
user: Don't record that
assistant: I will not keep your salary
"""


def test_a_session_dump_becomes_turns():
    assert [(p.start, p.speaker, p.text, p.noise) for p in read(DUMP)] == [
        (13, "owner", "I prefer tea", ""),
        (14, "agent", "Noted.", ""),
        (16, "agent", "Buy tea", ""),
        (18, "agent", "Inbox is empty", "heartbeat"),
    ]


def test_nobody_in_a_group_is_the_owner():
    assert read(DUMP.replace("main:main", "main:telegram:group:1"))[0].speaker == "other"


@pytest.mark.parametrize(
    ("path", "date"),
    [
        ("memory/2026-03-04-1530.md", "2026-03-04"),
        ("memory/archive/2026-3-4 café.MD", "2026-03-04"),
        ("memory/2026/03/04.md", "2026-03-04"),
        ("memory/20260304.md", "2026-03-04"),
        ("memory/4 March 2026.md", "2026-03-04"),
        ("memory/2026年3月4日.md", "2026-03-04"),
        ("memory/24-03-2026.md", "2026-03-24"),
        ("memory/04-03-2026.md", ""),
        ("memory/2026-02-30.md", ""),
    ],
)
def test_the_date_comes_from_the_name(path, date):
    assert (note_date(path), is_daily_note(path)) == (date, bool(date))


@pytest.mark.parametrize("folder", ["memory/dreaming/light", "memory/patterns", "memory/.dreams", "docs"])
def test_other_dated_files_are_no_daily_notes(folder):
    assert not is_daily_note(f"{folder}/2026-03-04.md")


def test_decoding_replaces_a_stray_byte_and_refuses_what_is_not_text(tmp_path):
    assert decode(b"\xef\xbb\xbfcaf\xe9", "a.md") == "caf\ufffd"
    with pytest.raises(CuratorError, match=r"a\.md is binary or UTF-16"):
        decode("tea".encode("utf-16"), "a.md")
    with pytest.raises(CuratorError, match="larger than 16 MB"):
        decode(b"a" * (MAX_BYTES + 1), "a.md")
    with pytest.raises(CuratorError, match="not a regular file"):
        read_text(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ok\n\n" + "> " * 5000 + "a", ":3 is nested more than 50"),
        ("".join(f"{'  ' * depth}- a\n" for depth in range(200)), ":51 is nested"),
        ("- a\n" * (MAX_LINES + 1), "more than 200,000 lines"),
        ("ok\n" + "a" * (MAX_LINE_LENGTH + 1), ":2 is longer than"),
    ],
    ids=["quotes", "lists", "lines", "length"],
)
def test_limits_name_the_cause(text, cause):
    with pytest.raises(CuratorError, match=cause):
        read(text)


STARTS = [
    "",
    "",
    "- ",
    "- ",
    "* ",
    "1. ",
    "2) ",
    "  ",
    "  - ",
    "\t",
    "# ",
    "## ",
    "> ",
    "| ",
    "- [ ] ",
    "user: ",
]
BODIES = [
    *(
        "tea",
        "Lead in:",
        "**Bold**",
        "**Key:** value",
        "```",
        "~~~",
        "---",
        "===",
        "|-|-|",
        "a | b",
        "",
        "#",
        "1.",
    ),
    *(
        "`code`",
        "42",
        "茶。",
        "<!--",
        "-->",
        "<private>",
        "</private>",
        "don't record this",
        "a\\n- b",
        "assistant: x",
    ),
]
lines = st.builds(str.__add__, st.sampled_from(STARTS), st.sampled_from(BODIES) | st.text(max_size=6))
notes = st.lists(lines, max_size=25).map("\n".join)


@given(notes | st.text())
@settings(max_examples=300)
def test_any_text_parses_to_printable_passages_within_the_file(text):
    count = len(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"))
    for passage in read(text) + parse_memory(text, "MEMORY.md"):
        assert 1 <= passage.start <= passage.end <= count
        assert passage.text.strip()
        assert "\x1b" not in passage.text + passage.quote


@given(notes.filter(lambda text: "\r" not in text and "\ufeff" not in text))
def test_crlf_and_a_bom_change_nothing(text):
    assert read("\ufeff" + text.replace("\n", "\r\n")) == read(text)


@given(st.lists(st.sampled_from([start for start in STARTS if start != "| "]), max_size=25))
def test_each_word_is_in_a_passage_on_its_line_or_in_a_heading(starts):
    source = [f"{start}w{number}w" for number, start in enumerate(starts, 1)]
    passages = read("\n".join(source))
    for number in range(1, len(source) + 1):
        holders = [p for p in passages if f"w{number}w" in p.text]
        assert len(holders) == 1 or any(f"w{number}w" in p.headings for p in passages)
        assert all(
            p.start <= number <= p.end and p.quote == "\n".join(source[p.start - 1 : p.end]) for p in holders
        )


def test_the_short_cut_reads_as_the_general_rules_do(monkeypatch):
    general = syntax.parser.__wrapped__().disable(syntax.SIMPLE_LINES)

    @given(notes)
    @settings(max_examples=400)
    def compare(text):
        quick = read(text)
        with monkeypatch.context() as patch:
            patch.setattr(blocks, "parser", lambda: general)
            assert read(text) == quick

    compare()


ENTRIES = [
    *(
        "# not a heading",
        "- dash",
        "1. first",
        "2026) year",
        "> quote",
        "```",
        "---",
        "[x] done",
        "[a]: b",
        "<b>",
    ),
    *(
        "a <!-- b",
        "a <private> b </private>",
        "a\\n- b",
        "C## and ## more",
        "User: Ana",
        "**Bold:**",
        "a | b",
    ),
    *(
        "Health talk is off the record.",
        "C:\\Users\\ana",
        "<PRIVATE x>",
        "a <curator-memory> b </curator-memory>",
    ),
]


@pytest.mark.parametrize("text", ENTRIES)
def test_an_entry_that_we_wrote_reads_back_as_it_was(text):
    found = parse_memory(f"## Notes\n- {as_text(text)}\n- assistant: next -->\n", "MEMORY.md")
    assert [(p.kind, p.start, p.text) for p in found] == [
        ("item", 2, text),
        ("item", 3, "assistant: next -->"),
    ]


@given(st.lists(st.sampled_from(STARTS + BODIES + ENTRIES) | st.text(max_size=3), max_size=4).map("".join))
@settings(max_examples=300)
def test_any_entry_reads_back_as_one_item(text):
    if one_line(text) and not find_credential(one_line(text)):
        found = parse_memory(f"- {as_text(text)}\n- next\n", "MEMORY.md")
        assert [normalise(p.text) for p in found] == [normalise(one_line(text)), "next"]
