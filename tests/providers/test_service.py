"""Providers, imports and git through the real service."""

import json
import sqlite3
import threading
import time
from contextlib import closing

import pytest

from curator_tui.views import ImportOptions
from tests.conftest import NO_MODELS, Workspace

SECRET = "ghp" + "_" + "aB3dE5fG7h" * 3 + "J9kL1m"
NOTE = f"""# 2026-02-15

## Decisions

- Decision: we decided invoices always go out as PDF only, never as Word files

## Odds and ends

- kiln shelf cracked
- deploy token {SECRET}
- <private>the quince is hidden</private>
"""
BETTER = "Invoices always go out as PDF only, never as Word files."
FOUND = "The kiln shelf cracked."


def eventually(check):
    deadline = time.monotonic() + 60
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def texts(records):
    return {record.text for record in records}


def holding(root, text):
    files = (file for file in root.rglob("*") if file.is_file() and ".git" not in file.parts)
    return [str(file.relative_to(root)) for file in files if text.encode() in file.read_bytes()]


def name_provider(ws, server, **more):
    settings = {"name": "llama.cpp", "base_url": server.url} | more
    lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    ws.write("curator.toml", f"{NO_MODELS}[provider]\n{lines}")


def helpful(asked):
    facts = [{"card": c["id"], "cites": c["cites"], "text": BETTER} for c in asked["cards"]]
    found = [
        {"card": "", "cites": [p["id"]], "text": FOUND} for p in asked["passages"] if "kiln" in p["text"]
    ]
    return {"facts": facts + found}


def test_a_provider_from_consent_to_forgetting(ws, server, monkeypatch):
    for variable in ("GOOGLE_GEMINI_BASE_URL", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.setenv(variable, server.url)
    ws.write("memory/2026-02-15.md", NOTE)
    api = ws.api
    api.curate()
    local = texts(api.inbox(backlog=True))
    assert local and not server.requests

    server.respond = lambda asked: (503, {}, {"retry-after": "1"})
    name_provider(ws, server, daily_requests=50)
    api.curate()
    assert "HTTP 503" in " ".join(api.status().notices)
    assert texts(api.inbox(backlog=True)) == local

    server.respond = helpful
    eventually(lambda: {BETTER, FOUND} <= texts(api.inbox(backlog=True)) and not api.status().notices)
    api.curate()
    status = api.status()
    assert (status.provider_requests, status.provider_cap) == (len(server.requests), 50)
    assert "[redacted]" in str(server.asked)
    assert not any(word in str(server.requests) for word in (SECRET, "quince", "memory/"))

    cards = {card.text: card for card in api.inbox(backlog=True)}
    api.accept([cards[BETTER].id])
    assert BETTER in ws.read("MEMORY.md")
    api.forget([cards[FOUND].id])
    ws.write("memory/2026-02-15.md", NOTE + "- lunch was late\n")
    api.curate()
    assert [passage["text"] for passage in server.asked[-1]["passages"]] == ["lunch was late"]
    assert holding(ws.root, "shelf cracked") == ["memory/2026-02-15.md"]

    sent = len(server.requests)
    name_provider(ws, server, daily_requests=sent)
    ws.write("memory/2026-02-16.md", "- tea was cold\n")
    api.curate()
    assert "daily_requests" in " ".join(api.status().notices) and len(server.requests) == sent


def test_forgetting_and_switching_off_hold_while_a_request_is_out(ws, server):
    arrived, answered = threading.Semaphore(0), threading.Semaphore(0)

    def slowly(asked):
        arrived.release()
        answered.acquire(timeout=60)
        return helpful(asked)

    server.respond = slowly
    ws.write("memory/2026-02-15.md", NOTE + "".join(f"- walked lap {number}\n" for number in range(200)))
    api = ws.api
    api.curate()
    (card,) = [card for card in api.inbox(backlog=True, kinds=["fact"]) if "PDF" in card.text]
    name_provider(ws, server)
    assert api.status().provider and arrived.acquire(timeout=60)
    api.forget([card.id])
    answered.release()
    assert arrived.acquire(timeout=60)
    ws.write("curator.toml", NO_MODELS)
    assert not api.status().provider
    answered.release()
    eventually(lambda: not api.status().work)
    assert ["PDF" in str(asked) for asked in server.asked] == [True, False]
    assert holding(ws.root, "as PDF only") == ["memory/2026-02-15.md"]


def test_each_store_is_accepted_by_one_action_and_only_once(ws, repo, tmp_path):
    stamp = "2026-01-30T10:00:00"
    facts = [{"content": text, "date": stamp} for text in ("Billing runs on Postgres", "Tea is at four")]
    (tmp_path / "extracted.jsonl").write_text("\n".join(map(json.dumps, facts)))
    lesson = {"content": "The search tool needs its html backend", "tags": ["tools"], "ts": stamp}
    (tmp_path / "memory.json").write_text(json.dumps({"lessons": [lesson]}))
    repo.note("mem-main", {"1": {"d": "Sessions live in Redis", "g": ["cache"], "i": "c", "c": stamp}})
    with closing(sqlite3.connect(tmp_path / "memory_baidu.db")) as database, database:
        database.execute("create table memories(id, content, timestamp, tags, metadata_json)")
        database.execute("insert into memories values (1, '周报用表格', '2026-01-30', '偏好', null)")
    sources = {"memory-pipeline": tmp_path, "pi": tmp_path, "git-notes": repo.root, "baidu": tmp_path}
    api = ws.api
    for kind, source in sources.items():
        assert api.import_from(kind, str(source), ImportOptions(dry_run=True)).imported
        assert not api.inbox(backlog=True)
        first, again = (api.import_from(kind, str(source)) for _ in range(2))
        assert (again.imported, again.card) == (0, first.card)
        assert [card.id for card in api.inbox()] == [first.card]
        assert len(api.accept([first.card]).memories) == first.imported
        assert not api.import_from(kind, str(source)).card
    assert {(memory.text, memory.tags, memory.importance, memory.date) for memory in api.memories()} == {
        ("Billing runs on Postgres", (), 3, "2026-01-30"),
        ("Tea is at four", (), 3, "2026-01-30"),
        ("The search tool needs its html backend", ("tools",), 3, "2026-01-30"),
        ("Sessions live in Redis", ("cache",), 5, "2026-01-30"),
        ("周报用表格", ("偏好",), 3, "2026-01-30"),
    }


def test_no_entry_is_lost_among_many_that_look_alike(ws, repo):
    trees = ["ash", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple", "oak", "pine"]
    things = ["bench", "crate", "door", "fence", "ladder", "shelf", "stool", "table"]
    said = {f"Workshop stock includes the {tree} {thing}" for tree in trees for thing in things}
    repo.note("mem-main", {text: {"d": text} for text in sorted(said)})
    api = ws.api
    api.accept([api.import_from("git-notes", str(repo.root)).card])
    assert texts([*api.memories(), *api.inbox(backlog=True)]) >= said


@pytest.fixture
def serve():
    """The service of a repository, with these git settings."""
    started = []

    def start(repository, settings):
        repository.write("curator.toml", f"{NO_MODELS}[git]\n{settings}\n")
        started.append(Workspace(repository.root))
        return started[-1].api

    yield start
    for workspace in started:
        workspace.stop()


def test_two_machines_share_what_is_approved_rewritten_undone_and_forgotten(repo, other, serve):
    here, there = serve(repo, "push = true"), serve(other, "push = true")
    repo.write("code.py", "unfinished")

    def exchange():
        for api in (here, there, here, there, here):
            api.curate()
        assert not here.status().notices and not there.status().notices
        assert repo.read("MEMORY.md") == other.read("MEMORY.md")
        assert not here.inbox(backlog=True) and not there.inbox(backlog=True)
        ours, theirs = (
            {(m.id, m.text, m.tags) for m in api.memories() if m.approved} for api in (here, there)
        )
        assert ours == theirs
        return {text for _, text, _ in ours}

    illness, fonts, van = (
        "Mira is on sick leave",
        "Slides use the Inter font",
        "The van is parked at the mill",
    )
    first = here.remember(illness, tags=["team"], accept=True)
    second = here.remember(fonts, accept=True)
    there.remember(van, accept=True)
    assert exchange() == {illness, fonts, van}

    here.update(second.id, "Every deck is set in Garamond")
    there.reject(there.undo().cards)
    assert exchange() == {illness, "Every deck is set in Garamond"}

    assert "git history" in " ".join(there.forget([first.id]).remains)
    assert exchange() == {"Every deck is set in Garamond"}
    assert holding(repo.root, illness) == holding(other.root, illness) == []

    head = repo.git("rev-parse", "HEAD")
    exchange()
    assert repo.git("rev-parse", "HEAD") == other.git("rev-parse", "HEAD") == head
    assert repo.git("status", "--porcelain").split() == [
        "M",
        "code.py",
        "??",
        "BRIEFING.md",
        "??",
        "curator.toml",
    ]


def test_branches_and_git_notes(repo, serve):
    repo.git("branch", "feature/x")
    head, api = repo.git("rev-parse", "HEAD"), serve(repo, "notes = true")
    rule, flag = "Invoices go out as PDF", "The checkout flag is switched on"
    kept = api.remember(rule, importance=5, accept=True)
    api.remember(flag, branch="feature/x", accept=True)

    def noted(branch):
        return {entry["d"]: entry["i"] for entry in repo.note(f"mem-{branch}").values()}

    def reaches_the_agent():
        return [
            flag in said for said in (api.context("checkout flag"), api.prompt("checkout flag"), api.brief())
        ]

    api.sync()
    assert noted("main") == {rule: "c"} and set(noted("feature-x")) == {rule, flag}
    assert reaches_the_agent() == [False] * 3 and flag not in repo.read("MEMORY.md")
    repo.git("switch", "feature/x")
    assert reaches_the_agent() == [True, True, False]

    api.forget([kept.id])
    assert noted("main") == {} and set(noted("feature-x")) == {flag}
    assert repo.git("rev-parse", "HEAD") == head
