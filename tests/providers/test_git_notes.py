import hashlib
import json

import pytest

from curator_tui.errors import CuratorError
from curator_tui.records import Memory
from curator_tui.sources.stores import read_store
from curator_tui.text import fingerprint
from curator_tui.workspace.git_notes import erase, mirror

THEIRS = {
    "d": {"decision": "Use Redis", "reason": "Team knows it"},
    "e": ["redis"],
    "t": "decision",
    "g": ["cache"],
    "i": "h",
    "b": "main",
    "c": "2026-01-30T10:00:00.1",
    "u": "2026-01-30T10:00:00.1",
    "a": 3,
}


def memory(text, **more):
    return Memory(id=fingerprint(text), text=text, **more)


def texts(repo, branch="main"):
    return [entry["d"] for entry in repo.note(f"mem-{branch}").values()]


def test_writes_the_three_notes(repo):
    text = "发票 go out as PDF"
    rule = memory(text, subject="Invoices", category="lesson", importance=5, tags=("a",), date="2026-02-01")
    mirror(repo.root, [rule, memory("Old", status="superseded")])
    id = hashlib.md5(json.dumps(text).encode()).hexdigest()[:8]
    assert texts(repo) == [text]
    assert repo.note("ent-main") == {"e": {"invoices": {"m": [id], "n": 1}}}
    assert repo.note("idx-main") == {
        "t": {"invoices": {"n": 1, "r": [id]}},
        "m": {id: {"s": text, "e": ["invoices"], "t": "learning", "i": "c", "u": "2026-02-01"}},
        "c": [id],
        "s": {},
    }
    (card,) = read_store("git-notes", repo.root).cards
    for name in ("id", "text", "category", "importance", "tags", "date"):
        assert getattr(card, name) == getattr(rule, name)


def test_keeps_other_tools_entries_and_writes_only_changes(repo):
    repo.note("mem-main", {"1a2b3c4d": THEIRS})
    imported = memory(read_store("git-notes", repo.root).cards[0].text)
    mirror(repo.root, [imported, memory("One"), memory("Two")])
    before = repo.git("for-each-ref")
    mirror(repo.root, [memory("Two"), memory("One"), imported])
    assert repo.git("for-each-ref") == before
    assert texts(repo) == [THEIRS["d"], "One", "Two"]
    entries = repo.note("mem-main")
    next(entry for entry in entries.values() if entry["d"] == "One")["d"] = "One, reworded by them"
    repo.note("mem-main", entries)
    mirror(repo.root, [])
    assert texts(repo) == [THEIRS["d"], "One, reworded by them"]
    assert repo.note("mem-main")["1a2b3c4d"] == THEIRS


def test_scoped_memories_stay_on_their_branch(repo):
    repo.note("mem-main", {"1a2b3c4d": THEIRS})
    repo.git("branch", "feature/x")
    scoped = [
        memory("Flag on", branch="feature/x"),
        memory("Trunk", branch="main"),
        memory("?", branch="gone"),
    ]
    mirror(repo.root, [memory("Everywhere"), *scoped])
    assert texts(repo) == [THEIRS["d"], "Everywhere", "Trunk"]
    assert texts(repo, "feature-x") == [THEIRS["d"], "Everywhere", "Flag on"]
    cards = read_store("git-notes", repo.root).cards
    assert [card.text for card in cards if card.branch == "feature/x"] == ["Flag on"]


def test_a_large_store_and_several_root_commits(repo):
    repo.git("switch", "--orphan", "side")
    repo.save({"side.md": "x"})
    repo.git("switch", "main")
    repo.git("merge", "--allow-unrelated-histories", "side")
    mirror(repo.root, [memory(f"Entry {number} " + "word " * 40) for number in range(700)])
    assert len(read_store("git-notes", repo.root).cards) == 700


def test_erase_leaves_no_word_in_any_current_note(repo):
    for branch in ("main", "other"):
        repo.note(f"mem-{branch}", {"1a2b3c4d": THEIRS, "5e6f": {"d": "Stays"}})
        repo.note(f"idx-{branch}", {"t": {"redis": {"n": 1, "r": []}}, "m": {"1a2b3c4d": {"s": "Use Redis"}}})
    mirror(repo.root, [memory("Mira is unwell", subject="Mira")])
    repo.note("mem-broken", "{")
    erase(repo.root, ["decision: Use Redis; reason: Team knows it", "mira is unwell."])
    for branch in ("main", "other"):
        assert texts(repo, branch) == ["Stays"]
        left = str([repo.note(f"{part}-{branch}") for part in ("mem", "ent", "idx")]).lower()
        assert "redis" not in left and "mira" not in left


def test_a_damaged_note_is_never_overwritten(repo, tmp_path):
    repo.note("mem-main", '{"cut')
    before = repo.git("for-each-ref")
    with pytest.raises(CuratorError, match="mem-main is damaged"):
        mirror(repo.root, [memory("One")])
    assert repo.git("for-each-ref") == before
    erase(tmp_path, ["One"])


def test_no_commit_is_made_to_hang_notes_on(repo):
    repo.git("switch", "--orphan", "fresh")
    with pytest.raises(CuratorError, match="none yet"):
        mirror(repo.root, [memory("One")])
