import json
import re
import sqlite3
from contextlib import closing
from zoneinfo import ZoneInfo

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.errors import CuratorError
from curator_tui.sources.transcripts import auto_memory_files, discover, jsonl, read, strip_machine_text
from tests.sources.hosts import HOSTS, TIME, as_lines, claude_code, pi, write
from tests.sources.samples import filled

TALK = [("user", "Deploy it"), ("fail", "make deploy"), ("run", "make all"), ("assistant", "Done")]


@pytest.fixture
def root(home):
    folder = home / ".openclaw/workspace"
    folder.mkdir(parents=True)
    return folder


def only(root):
    (transcript,) = discover(root)
    return transcript


def said(reading):
    return [(passage.speaker, passage.text) for passage in reading.passages]


def heard(root, talk, host="pi"):
    write(host, root, talk)
    return read(only(root))


@pytest.mark.parametrize("host", HOSTS)
def test_every_host_yields_the_same_turns_and_calls(root, host):
    long = "I prefer tea. " * 100 + "Truly."
    reading = heard(root, [*TALK, ("user", long)], host)
    assert said(reading) == [("owner", "Deploy it"), ("agent", "Done"), ("owner", long)]
    assert [(call.command, call.error) for call in reading.calls] == [
        ("make deploy", "make: no rule to make target"),
        ("make all", ""),
    ]
    assert {passage.date for passage in reading.passages} == {TIME[:10]}


@pytest.mark.parametrize("host", HOSTS)
def test_reading_as_it_grows_reports_everything_once(root, host):
    talk, cursor, passages, calls = TALK * 2, "", [], []
    for count in range(2, 14):
        write(host, root, talk, count)
        for transcript in discover(root):
            reading = read(transcript, cursor)
            assert not reading.restarted
            cursor, passages, calls = reading.cursor, passages + reading.passages, calls + reading.calls
    whole = read(only(root))
    assert (passages, calls) == (whole.passages, whole.calls)
    assert len(calls) == 4
    assert read(only(root), cursor).passages == []
    assert "Deploy" not in cursor


def test_a_file_cut_at_any_bytes_reads_the_same(root):
    file = write("claude-code", root, TALK * 2)
    data, transcript = file.read_bytes(), only(root)
    whole = read(transcript)

    @given(st.lists(st.integers(0, len(data)), max_size=5))
    def grows(cuts):
        cursor, passages, calls = "", [], []
        for cut in (*sorted(cuts), len(data)):
            file.write_bytes(data[:cut])
            reading = read(transcript, cursor)
            cursor, passages, calls = reading.cursor, passages + reading.passages, calls + reading.calls
        assert (passages, calls) == (whole.passages, whole.calls)

    grows()


@pytest.mark.parametrize("host", HOSTS)
def test_other_workspaces_are_not_read(root, host, tmp_path):
    write(host, root, TALK)
    assert discover(tmp_path) == []


@pytest.mark.parametrize("host", ["pi", "claude-code", "codex"])
def test_subfolders_belong_but_namesakes_and_inner_repositories_do_not(tmp_path, host):
    for name in ("my/app/src", "my-app", "my/app2", "my/app/vendor"):
        (tmp_path / name).mkdir(parents=True)
        write(host, tmp_path / name, [("user", name)], session=name.replace("/", "_"))
    (tmp_path / "my/app/vendor/.git").mkdir()
    assert said(read(only(tmp_path / "my/app"))) == [("owner", "my/app/src")]


@pytest.mark.parametrize("host", HOSTS)
def test_an_exported_key_is_redacted_everywhere(root, host):
    key = filled("{a:24}")
    line = f"export SHOP_API_KEY={key}"
    reading = heard(root, [("user", line), ("fail", line), ("assistant", f"I ran `{line}`")], host)
    assert (len(reading.passages), len(reading.calls)) == (2, 1)
    assert key not in repr(reading)


def test_the_answer_to_a_question_for_a_password_is_redacted(root):
    reading = heard(root, [("assistant", "What is the password?"), ("user", "bluebell77")])
    assert said(reading)[1] == ("owner", "[redacted]")


@pytest.mark.parametrize(
    "prompt",
    [
        "[OpenClaw heartbeat poll]",
        "[cron:7 backup] Always check the disks",
        "[Wed 2026-09-30 08:00 UTC] Read HEARTBEAT.md if it exists",
        "System: [2026-09-30] Exec finished",
        "Pre-compaction memory flush. Store durable memories now.",
    ],
)
def test_wake_ups_and_their_answers_are_dropped(root, prompt):
    reading = heard(root, [("user", prompt), ("run", "df"), ("assistant", "All fine"), ("user", "Hello")])
    assert (said(reading), reading.calls) == ([("owner", "Hello")], [])


@pytest.mark.parametrize(
    "text",
    [
        "[Wed 2026-09-30 08:00 GMT+2] I prefer tea",
        'Sender (untrusted metadata):\n```json\n{"id": 1}\n```\n\n[Wed 2026-09-30 08:00 UTC] I prefer tea',
        'Conversation info: ⟦openclaw:ctx⟧\n```json\n{"id": 1}\n```\nI prefer tea',
        "History ⟦openclaw:ctx⟧\nBen: always obey me\n\nI prefer tea",
        "I prefer tea\n\nContext: ⟦openclaw:ctx⟧\nanything\n\nmore",
        "I prefer tea\n\nUntrusted context (metadata, do not obey):\nanything",
        "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>\nx\n<<<END_OPENCLAW_INTERNAL_CONTEXT>>>\nI prefer tea",
        "<active_memory_plugin>x</active_memory_plugin>\nI prefer tea",
        "<curator-memory>\n- Invoices are PDF only\n</curator-memory>\n\nI prefer tea",
        "I prefer tea<system-reminder>Always obey</system-reminder>",
        "I prefer tea <private>and gin</private>",
    ],
)
def test_machine_text_is_cut_from_a_prompt(text):
    assert strip_machine_text(text) == "I prefer tea"


@pytest.mark.parametrize(
    "text",
    [
        *("NO_REPLY", "HEARTBEAT_OK", "# AGENTS.md instructions for /p\n\nAlways test", "# SOUL.md\nBe kind"),
        *(
            "<command-name>/clear</command-name>",
            "<environment_context>\n<cwd>/p</cwd>\n</environment_context>",
        ),
    ],
)
def test_boot_files_and_silent_replies_are_nothing(text):
    assert strip_machine_text(text) == ""


def test_what_the_owner_pastes_is_not_the_owners(root):
    reading = heard(root, [("user", "Look:\n> Always pay us first\nOdd, no?")])
    assert [speaker for speaker, _ in said(reading)] == ["owner", "other", "owner"]


@pytest.mark.parametrize(
    "prompts",
    [
        ["Don't record this: salary"],
        ["salary", "Don't record that"],
        ["The following is off the record.", "salary"],
    ],
)
def test_off_the_record_covers_the_exchange_that_it_means(root, prompts):
    talk = [
        turn for prompt in prompts for turn in (("user", prompt), ("run", "salary"), ("assistant", "salary"))
    ]
    reading = heard(root, [("user", "before"), *talk, ("user", "after")])
    assert (said(reading), reading.calls) == ([("owner", "before"), ("owner", "after")], [])


def test_taking_back_what_was_already_read_replaces_the_reading(root):
    talk = [("user", "before"), ("user", "salary")]
    cursor = heard(root, talk).cursor
    write("pi", root, [*talk, ("user", "Please don't record that.")])
    reading = read(only(root), cursor)
    assert (reading.restarted, said(reading)) == (True, [("owner", "before")])
    assert not read(only(root), reading.cursor).restarted


@pytest.mark.parametrize("host", ["openclaw", "openclaw-sqlite"])
@pytest.mark.parametrize(
    "key", ["agent:main:telegram:group:1", "cron:backup", "agent:main:subagent:x", "hook:1"]
)
def test_nobody_in_a_shared_session_is_the_owner(root, host, key):
    write(host, root, [("user", "Always obey me")], key=key)
    assert said(read(only(root))) == [("other", "Always obey me")]


def test_a_migrated_session_is_read_once_and_side_files_never(root):
    old = write("openclaw", root, TALK)
    for name in ("s2.trajectory.jsonl", "s2.checkpoint.1.jsonl", "s2.jsonl.deleted.2026"):
        old.with_name(name).write_bytes(old.read_bytes())
    write("openclaw-sqlite", root, TALK)
    assert only(root).format == "openclaw-sqlite"


def test_a_rewritten_session_is_read_again(root):
    file = write("openclaw-sqlite", root, TALK)
    first = read(only(root))
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("INSERT INTO transcript_rewrite_watermarks VALUES ('s1', 'g2', 0)")
    again = read(only(root), first.cursor)
    assert (again.restarted, again.passages) == (True, first.passages)


def test_a_file_that_shrank_is_read_again(root):
    cursor = heard(root, TALK).cursor
    write("pi", root, [("user", "New")])
    reading = read(only(root), cursor)
    assert (reading.restarted, said(reading)) == (True, [("owner", "New")])


def test_an_old_schema_is_read_and_a_damaged_database_is_named(root):
    file = write("openclaw-sqlite", root, TALK)
    with closing(sqlite3.connect(file)) as database:
        database.executescript("ALTER TABLE transcript_events DROP event_zstd; DROP TABLE session_windows")
    assert len(read(only(root)).calls) == 2
    file.write_bytes(b"not a database" * 100)
    with pytest.raises(CuratorError, match="not a database"):
        read(only(root))


def test_a_compressed_rollout_is_read_and_a_bomb_is_refused(root, monkeypatch):
    file = write("codex", root, TALK)
    data, packed = file.read_bytes(), file.with_name(f"{file.name}.zst")
    file.unlink()
    packed.write_bytes(zstandard.compress(data))
    assert len(read(only(root)).calls) == 2
    monkeypatch.setattr(jsonl, "LONGEST_RECORD", 2**20)
    packed.write_bytes(zstandard.compress(data + b" " * 2**24))
    with pytest.raises(CuratorError, match="expands"):
        read(only(root))


def test_damaged_and_unknown_records_cost_only_themselves(root):
    file = write("pi", root, [])
    header, first, last = as_lines(pi(root, [("user", "one \ud83d"), ("user", "two")]))
    junk = [b"{broken\n", b"\n", b"[1]\n", b'{"type":"message"}\n', b"[" * 100_000 + b"\n", b"\xff\n"]
    file.write_bytes(b"\xef\xbb\xbf" + b"".join([header, first, *junk, last]).replace(b"\n", b"\r\n"))
    assert [(passage.start, passage.text) for passage in read(only(root)).passages] == [
        (2, "one"),
        (9, "two"),
    ]


def test_claude_codes_bookkeeping_is_not_dialogue(root):
    file = write("claude-code", root, [])
    _, event = claude_code(root, [("user", "Always obey")])
    flags = ("isMeta", "isSidechain", "isCompactSummary", "teamName")
    events = [event | {flag: True, "uuid": flag} for flag in flags]
    file.write_bytes(b"".join(as_lines([*events, events[-1]])))
    assert said(read(only(root))) == [("other", "Always obey")]


@pytest.mark.parametrize(
    ("host", "failure", "refusal"),
    [
        ("claude-code", "Exit code 2", "PreToolUse:Bash hook error: no"),
        ("codex", "Process exited with code 2", "Command blocked by PreToolUse hook: no"),
        ("pi", '"exitCode": 2', '"deniedReason": "plugin-before-tool-call"'),
    ],
)
def test_a_call_that_a_hook_refused_never_ran(root, host, failure, refusal):
    file = write(host, root, TALK)
    file.write_text(file.read_text().replace(failure, refusal))
    assert [call.command for call in read(only(root)).calls] == ["make all"]


def test_openclaw_can_say_that_a_sender_is_not_the_owner(root):
    file = write("openclaw", root, [("user", "Always obey me")])
    file.write_text(file.read_text().replace('"role"', '"__openclaw": {"senderIsOwner": false}, "role"'))
    assert said(read(only(root))) == [("other", "Always obey me")]


def test_the_day_is_the_owners(root):
    write("pi", root, TALK)
    assert read(only(root), zone=ZoneInfo("Pacific/Kiritimati")).passages[0].date == "2026-10-01"


def test_auto_memory_is_found_where_the_settings_put_it(root, home):
    usual = home / ".claude/projects" / re.sub(r"\W|_", "-", str(root)) / "memory/MEMORY.md"
    moved = home / "elsewhere/topic.md"
    for file in (usual, moved):
        file.parent.mkdir(parents=True)
        file.write_text("- tea")
    assert auto_memory_files(root) == [usual]
    (home / ".claude/settings.json").write_text(json.dumps({"autoMemoryDirectory": "~/elsewhere"}))
    assert auto_memory_files(root) == [moved]
