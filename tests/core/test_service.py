"""The service, through real processes."""

import json
import os
import shutil
import signal
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import duckdb
import psutil
import pytest

from benchmarks.measure import CURATOR
from curator_tui import CuratorError, __version__, connect
from curator_tui.client.wire import Connection, socket_path
from curator_tui.service import lookout
from curator_tui.store import migrations
from curator_tui.store.store import Store

RULE = "Never restart the router during calls, because it drops every meeting"


def test_clients_that_start_together_share_one_private_service(ws):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: ws.api.status().pid, range(8)))) == 1
    address = socket_path(str(ws.root))
    modes = [
        stat.S_IMODE(os.stat(p).st_mode) for p in (ws.root / ".curator", os.path.dirname(address), address)
    ]
    assert modes == [0o700, 0o700, 0o600]
    assert ws.read(".curator/.gitignore") == "*\n"


def test_a_dead_or_outdated_service_is_replaced_unnoticed(ws):
    api = ws.api
    id = api.remember(RULE, accept=True).id
    pids = [api.status().pid]
    os.kill(pids[0], signal.SIGKILL)
    assert api.get(id).text == RULE
    pids.append(api.status().pid)
    with socket.socket(socket.AF_UNIX) as newer:
        newer.connect(socket_path(str(ws.root)))
        newer.sendall(b'{"method": "status", "version": "99"}\n')
        assert newer.recv(1) == b""
    pids.append(api.status().pid)
    shutil.rmtree(ws.root / ".curator")
    assert api.get(id).memory.approved
    assert len({*pids, api.status().pid}) == 4


def test_a_request_sent_again_is_carried_out_once(ws):
    api = ws.api
    api.remember(RULE, accept=True)
    api.remember("Always send invoices as PDF", accept=True)
    request = {"method": "undo", "version": __version__, "token": "t"}
    connection = Connection(str(ws.root))
    assert connection._send(request, None) == connection._send(request | {"again": True}, None)
    assert [memory.text for memory in api.memories()] == [RULE]


def test_settings_take_effect_at_once_and_a_bad_one_is_named(ws):
    api, good = ws.api, ws.read("curator.toml")
    pid = api.status().pid
    ws.write("curator.toml", good + "[memory]\nbudget = 123\n")
    assert (api.status().gauge.limit, api.status().pid) == (123, pid)
    ws.write("curator.toml", good + "[review]\ndaily_cap = 0\n")
    for _ in range(2):
        with pytest.raises(CuratorError, match=r"curator\.toml.*review\.daily_cap"):
            api.inbox()
        ws.stop()
    ws.write("curator.toml", good)
    assert api.inbox() == []


def test_a_saved_note_becomes_a_card_and_a_save_by_rename_is_an_edit(ws, eventually):
    api = ws.api
    status = api.settle(30)
    assert status.watching
    note = ws.write("memory/2026-02-15.md", f"- {RULE}\n")
    assert api.wait(status.revision).revision >= status.revision
    eventually(api.inbox)
    ws.write("memory/.note.swp", f"# Title\n\n- {RULE}\n").replace(note)
    eventually(lambda: [card.evidence[0].start for card in api.inbox()] == [3])
    ws.write("memory/new folder/2026-02-16.md", "- Always send invoices as PDF, never as spreadsheets\n")
    eventually(lambda: len(api.inbox()) == 2)


@pytest.mark.parametrize("fault", ["dies", "is silent"])
def test_the_rescan_catches_up_when_the_watcher_fails(ws, app, monkeypatch, fault):
    app.curate()
    watcher = app.parts.lookout.watcher
    if fault == "dies":
        watcher._observer.stop()
        watcher._observer.join()
        assert not app.status().watching
    else:
        monkeypatch.setattr(watcher, "on_any_event", lambda event: None)
        watcher.take()
    ws.write("memory/2026-02-15.md", f"- {RULE}\n")
    for name in ("RESCAN_SECONDS", "RESCAN_SECONDS_UNWATCHED"):
        monkeypatch.setattr(lookout, name, 0)
    app.parts.lookout._scan_cost = 0
    app.parts.worker.drain("watching", "reading notes")
    assert len(app.inbox()) == 1
    assert app.status().watching == (fault == "dies")


def test_a_database_from_a_newer_version_is_refused_untouched(ws):
    ws.api.remember(RULE)
    ws.stop()
    file = ws.root / ".curator/curator.duckdb"
    with duckdb.connect(file) as db:
        db.execute("INSERT INTO schema_version VALUES (99)")
    before = file.read_bytes()
    with pytest.raises(CuratorError, match="newer Curator"):
        ws.api.inbox()
    assert ws.api.doctor(mend=True)[0].state == "error"
    assert file.read_bytes() == before


def test_a_migration_is_applied_whole_or_not_at_all(tmp_path):
    store = Store(tmp_path)
    store.write(ledger={"key": "old"})
    store.close()

    def rename(db):
        db.execute("UPDATE records SET body = '\"new\"' WHERE id = 'key'")

    steps = migrations.MIGRATIONS
    try:
        steps.append(lambda db: (rename(db), 1 / 0))
        with pytest.raises(ZeroDivisionError):
            Store(tmp_path)
        steps.pop()
        for value in ("old", "new"):
            store = Store(tmp_path)
            store.close()
            assert store.ledger == {"key": value}
            steps.append(rename)
    finally:
        del steps[1:]


def test_a_damaged_database_and_index_are_named_and_mended(ws, cli):
    id = cli("remember", RULE, "--accept", "--json")["id"]
    cli("stop")
    for file in (ws.root / ".curator").rglob("*"):
        if file.is_file() and file.name != ".gitignore":
            file.write_bytes(os.urandom(5000))
    assert "doctor --mend" in cli("list", ok=False)
    assert cli("doctor", "--mend", "--json")[0]["state"] == "mended"
    assert [hit["id"] for hit in cli("recall", "router", "--json")] == [id]


def test_a_long_path_with_accents_and_spaces(ws):
    root = ws.root.joinpath(*["très long dossier" * 3] * 6)
    root.mkdir(parents=True)
    shutil.copy(ws.root / "curator.toml", root)
    try:
        assert connect(root).remember(RULE, accept=True).status == "accepted"
    finally:
        assert Connection(str(root)).stop()


def test_serve_runs_in_the_foreground_until_stopped(ws, cli, eventually):
    with subprocess.Popen([CURATOR, "-w", str(ws.root), "serve", "--json"], stdout=subprocess.PIPE) as served:
        eventually(lambda: os.path.exists(socket_path(str(ws.root))))
        assert ws.api.status().pid == served.pid
        assert "running here already" in cli("serve", ok=False)
        assert cli("stop", "--json") == {"stopped": True}
        assert (served.wait(), json.load(served.stdout)["pid"]) == (0, served.pid)
    assert cli("stop", "--json") == {"stopped": False}


def test_a_bad_request_gets_an_answer_and_harms_nothing(ws):
    connection = Connection(str(ws.root))
    for method, params, cause in (
        ("_decide", {}, "no call named"),
        ("recall", {"query": 5}, "Expected `str`"),
        ("recall", {"query": "x", "top_k": 0}, "number of results"),
        ("recall", {"query": "x" * (17 << 20)}, "at most 16 MB"),
    ):
        with pytest.raises(CuratorError, match=cause):
            connection.call(method, params)
    assert psutil.pid_exists(connection.call("status", {})["pid"])
