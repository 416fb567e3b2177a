import json
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.errors import CuratorError
from curator_tui.sources.stores import read_store
from curator_tui.text import fingerprint, one_line

SECRET = "ghp" + "_" + "aB3dE5fG7h" * 3 + "J9kL1m"
FACT = {
    "type": "learning",
    "content": "Count rows\nafter export",
    "subject": "Exporter",
    "date": "2026-01-30",
}


@pytest.fixture(autouse=True)
def in_shanghai():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        yield
    time.tzset()


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=2)).encode())
    return file


def test_memory_pipeline(tmp_path):
    old = {"content": "Billing uses MySQL", "date": "2026-01-01"}
    odd = {"content": f"Deploy token {SECRET} <private>shh</private>", "type": 7, "confidence": "0.8"}
    lines = [
        json.dumps(FACT),
        "",
        '{"content": "cut',
        json.dumps(odd),
        json.dumps(old),
        json.dumps(FACT),
        "{}",
    ]
    file = write(tmp_path / "memory/extracted.jsonl", "\ufeff" + "\r\n".join(lines))
    nodes = [FACT | {"tags": ["export"], "valid_to": None}, old | {"valid_to": "2026-01-30"}]
    graph = write(tmp_path / "memory/knowledge-graph.json", {"nodes": nodes})

    stored = read_store("memory-pipeline", tmp_path)
    lesson, token = stored.cards
    assert (lesson.id, lesson.text) == (fingerprint(lesson.text), "Count rows after export")
    assert (lesson.kind, lesson.source, lesson.category) == ("fact", "import", "lesson")
    assert (lesson.subject, lesson.date, lesson.tags) == ("Exporter", "2026-01-30", ("export",))
    assert [(evidence.path, evidence.start) for evidence in lesson.evidence] == [
        (str(file), 1),
        (str(file), 6),
    ]
    assert (token.text, token.category, token.confidence) == ("Deploy token [redacted]", "fact", 0.8)
    assert SECRET not in repr(stored)
    assert stored.skipped == [
        "extracted.jsonl, line 3: not a JSON object",
        "extracted.jsonl, line 5: superseded on 2026-01-30",
        "extracted.jsonl, line 7: has no text",
    ]
    assert [card.id for card in read_store("memory-pipeline", graph).cards] == [lesson.id]


def test_an_unreadable_date_is_named_and_never_guessed(tmp_path):
    typed = FACT | {"date": "01/02/2026", "type": "Ｌearning."}
    retired = {"content": "Old", "valid_to": "1 Feb 2026"}
    stored = read_store("memory-pipeline", write(tmp_path / "graph.json", {"nodes": [typed, retired]}))
    assert [(card.category, card.date) for card in stored.cards] == [("lesson", "")]
    assert stored.skipped == [
        "graph.json, node 0: its date, 01/02/2026, which is not like 2026-01-30",
        "graph.json, node 1: superseded on 1 Feb 2026",
    ]


def test_pi_reads_both_versions(tmp_path):
    folder = tmp_path / ".agents/memory"
    first = {
        "facts": [{"id": "f1", "content": "用 pnpm", "tags": ["tooling"], "ts": "2026-08-01T20:00:00Z"}, 5],
        "lessons": [{"id": "l1", "content": "ddgs needs the html backend"}],
        "sessions": [{"id": "s1", "date": "2026-08-01T11:00:00Z", "summary": "Set up CI", "keys": ["ci"]}],
    }
    cards = [
        {"id": "c1", "layer": "L1", "scene": "ops", "text": "Dry-run first", "why": "we lost a disk"},
        {"id": "c2", "layer": "L2", "project": "kiosk", "text": "Beta is out", "verify": "human"},
        {"id": "c3", "layer": "L6", "text": "Rewrite in Zig", "aliases": ["port"]},
    ]
    file = write(folder / "memory.json", first)
    write(folder / "cards.json", {"cards": cards, "projects": {"kiosk": {"oneliner": "a lobby screen"}}})
    stored = read_store("pi", tmp_path)
    assert [(card.text, card.category, card.importance, card.tags, card.date) for card in stored.cards] == [
        ("Dry-run first (we lost a disk)", "rule", 4, (), ""),
        ("kiosk: Beta is out", "project", 3, (), ""),
        ("Shelved: Rewrite in Zig", "fact", 1, ("port",), ""),
        ("kiosk: a lobby screen", "project", 3, ("kiosk",), ""),
        ("用 pnpm", "fact", 3, ("tooling",), "2026-08-02"),
        ("ddgs needs the html backend", "lesson", 3, (), ""),
        ("Set up CI", "event", 2, ("ci",), "2026-08-01"),
    ]
    assert stored.skipped == ["memory.json, facts 2: has no text"]
    assert "ddgs" in file.read_text().split("\n")[stored.cards[5].evidence[0].start - 1]


def test_git_notes(repo):
    with pytest.raises(CuratorError, match="git fetch"):
        read_store("git-notes", repo.root)
    entry = {
        "d": {"decision": "Use Redis"},
        "t": "decision",
        "g": ["cache"],
        "i": "c",
        "c": "2026-01-30T23:00:00.1",
    }
    later = {
        "d": {"text": "Ship Fridays", "password": "hunter2" + "Zx9", "_branch": "x"},
        "ev": [{"n": "not in May"}],
    }
    repo.note("mem-main", {"1": entry, "2": later, "3": None})
    repo.note("mem-deleted", {"1": entry, "4": {"d": ["a", 1], "i": "l"}})
    repo.note("mem-broken", "[")
    before = repo.git("for-each-ref")
    stored = read_store("git-notes", repo.root)
    assert [(card.text, card.importance, card.tags, card.date, card.branch) for card in stored.cards] == [
        ("decision: Use Redis", 5, ("cache",), "2026-01-30", ""),
        ("Ship Fridays; password: [redacted]; not in May", 3, (), "", ""),
        ("a, 1", 2, (), "", ""),
    ]
    assert len(stored.skipped) == 2
    assert repo.git("for-each-ref") == before


def test_baidu(tmp_path):
    file = tmp_path / "a?b #" / "memory_baidu.db"
    file.parent.mkdir()
    rows = [
        (1, "周报用表格", "[0.1]", "2026-01-30 18:00:00", "偏好, report", '{"importance": 5}'),
        (2, b"\xff", None, None, None, None),
        (3, "x" * 10_001, None, None, None, None),
        (4, "Tea at four", None, None, None, "{"),
    ]
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("create table memories(id, content, embedding_json, timestamp, tags, metadata_json)")
        database.executemany("insert into memories values (?, ?, ?, ?, ?, ?)", rows)
    before = file.read_bytes()
    stored = read_store("baidu", file.parent)
    assert [(card.text, card.date, card.tags, card.importance) for card in stored.cards] == [
        ("周报用表格", "2026-01-31", ("偏好", "report"), 5),
        ("Tea at four", "", (), 3),
    ]
    assert len(stored.skipped) == 2
    assert [path.read_bytes() for path in file.parent.iterdir()] == [before]


@pytest.mark.parametrize(
    ("kind", "content", "cause"),
    [
        ("pi", b'{"facts": [', "not valid JSON"),
        ("pi", b"[" * 100_000, "not valid JSON"),
        ("pi", b"[]", "neither facts nor cards"),
        ("pi", "{}".encode("utf-16"), "not UTF-8"),
        ("memory-pipeline", b"# Notes\n", "not a JSON object"),
        ("memory-pipeline", b"", "holds no"),
        ("baidu", b"plain text " * 50, "not a database"),
        ("baidu", b"", "no such table"),
        ("git-notes", b"", "not in a git repository"),
        ("mem0", b"", "not one of"),
    ],
    ids=range(10),
)
def test_a_wrong_file_names_the_cause(tmp_path, kind, content, cause):
    (tmp_path / "store").write_bytes(content)
    with pytest.raises(CuratorError, match=cause):
        read_store(kind, tmp_path / "store")


def test_a_wrong_path_names_the_cause(tmp_path):
    with pytest.raises(CuratorError, match="does not exist"):
        read_store("pi", tmp_path / "missing")
    with pytest.raises(CuratorError, match=r"holds no cards\.json or memory\.json"):
        read_store("pi", tmp_path)


FIELDS = "id content text type date ts tags keys confidence importance layer project why valid_to created"
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@given(st.lists(VALUES | st.dictionaries(st.sampled_from(FIELDS.split()), VALUES), max_size=3))
def test_mistyped_records_cost_only_themselves(records):
    records = [*records, FACT]
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "extracted.jsonl"), "\n".join(map(json.dumps, records)))
        write(Path(folder, "memory.json"), {"facts": records, "cards": records})
        for kind in ("memory-pipeline", "pi"):
            cards = read_store(kind, Path(folder)).cards
            assert cards[-1].text
            assert all(card.text == one_line(card.text) and 1 <= card.importance <= 5 for card in cards)
