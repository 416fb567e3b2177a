"""The command contract."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

from benchmarks.measure import CURATOR
from curator_tui.agents.install import TARGETS
from curator_tui.api import ImportKind
from curator_tui.cli import parser
from curator_tui.client.wire import Connection
from curator_tui.records import Category

RULE = "Never restart the router during calls, because it drops every meeting"


def curator(*words, cwd, **env):
    return subprocess.run([CURATOR, *words], cwd=cwd, env=os.environ | env, capture_output=True, text=True)


def test_a_morning_in_json(ws, cli):
    ws.write("memory/2026-02-15.md", f"# Network\n\n- {RULE}\n")
    assert cli("curate", "--dry-run", "--json")["proposed"] == {"fact": 1}
    assert sorted(os.listdir(ws.root)) == ["curator.toml", "memory"]
    assert cli("curate", "--all", "--json")["pending"] == 1
    (card,) = cli("inbox", "--json")
    (evidence,) = card["evidence"]
    assert (card["kind"], bool(card["reason"])) == ("fact", True)
    assert [evidence[key] for key in ("path", "start", "end", "quote")] == [
        "memory/2026-02-15.md",
        3,
        3,
        f"- {RULE}",
    ]
    assert [hit["origin"] for hit in cli("recall", "router", "--json")] == ["pending"]
    cli("reject", card["id"][:6])
    cli("undo")
    (id,) = cli("accept", card["id"], "--json")["memories"]
    assert RULE in ws.read("memory/extracted.jsonl")
    (hit,) = cli("recall", "router", "--fast", "--json")
    assert (hit["id"], hit["origin"], hit["path"]) == (id, "memory", "MEMORY.md")
    assert RULE in ws.read("MEMORY.md").splitlines()[hit["start"] - 1]
    cli("update", id, "Never", "restart", "the", "router")
    assert cli("get", id, "--json")["text"] == cli("list", "--json")[0]["text"] == "Never restart the router"
    assert "--yes" in cli("forget", id, ok=False)
    assert cli("forget", "--query", "router", "--yes", "--json")["remains"] == ["memory/2026-02-15.md:3"]
    assert cli("list", "--json") == cli("recall", "router", "--json") == []
    for command in ("brief", "sync", "stats", "doctor", "history"):
        assert cli(command, "--json") and cli(command)


def test_bad_input_gets_one_line_that_names_the_cause(ws, cli):
    for words, cause in (
        (["accept", "nosuchid"], "nosuchid"),
        (["get", "'; DROP TABLE cards; --"], "No memory has the id"),
        (["curate", "--date", "soonish"], "soonish"),
        (["recall", "x", "--since", "03/04/2026"], "not a date"),
        (["remember", "x y z", "--importance", "9"], "1 to 5"),
        (["remember", "x y z", "--category", "gossip"], "gossip"),
        (["remember", " "], "empty"),
        (["undo"], "nothing to undo"),
        (["import", "chatgpt", "/no/such/export.zip"], "does not exist"),
        (["-w", "/no/such/folder", "list"], "not a folder"),
        (["frobnicate"], "frobnicate"),
        ([], "needs a terminal"),
    ):
        (line,) = cli(*words, ok=False).splitlines()
        assert cause in line


def test_users_text_stays_text(ws, cli):
    ws.write("MEMORY.md", "- The banner is \x1b[31mred\x1b]0;title\x07 and [bold]loud[/bold]\n")
    assert cli("remember", "-rf", "--accept", "--json")["status"] == "accepted"
    shown = (
        cli("list") + cli("recall", "banner") + cli("recall", 'banner" AND (* ~^ \\', "--format", "context")
    )
    assert "\x1b" not in shown and shown.count("[bold]loud[/bold]") == 3
    assert "Nothing relevant" in cli("recall", os.fsdecode(b"\xff\xfe"))


def test_the_workspace_is_found_and_always_shown(ws, tmp_path):
    assert str(ws.root) in curator("stop", cwd=ws.root / "memory").stderr
    assert str(ws.root) in curator("stop", "--json", cwd=tmp_path, CURATOR_WORKSPACE=str(ws.root)).stderr
    assert str(ws.root) in curator("stop", cwd=tmp_path, OPENCLAW_WORKSPACE_DIR=str(ws.root)).stderr
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert "curator init" in curator("list", cwd=tmp_path, OPENCLAW_WORKSPACE_DIR=str(ws.root)).stderr


def test_init_keeps_our_files_out_of_a_projects_history(ws, cli):
    ws.write("memory/allocator.c", "int main;\n")
    subprocess.run(["git", "init", "-q"], cwd=ws.root, check=True)
    assert cli("init", "--json")["created"] == ["MEMORY.md"]
    cli("reject", cli("remember", "The allocator is written in C", "--json")["id"])
    cli("remember", RULE, "--accept")
    assert cli("init", "--json")["created"] == []
    status = subprocess.run(
        ["git", "status", "--porcelain", "-uall"], cwd=ws.root, capture_output=True, text=True
    )
    assert status.stdout == "?? memory/allocator.c\n"
    subprocess.run(["git", "add", "--force", "MEMORY.md"], cwd=ws.root, check=True)
    assert "git tracks MEMORY.md" in cli("init", ok=False)


def test_demo_without_a_terminal_makes_a_scratch_copy(tmp_path):
    folder = Path(json.loads(curator("demo", "--json", cwd=tmp_path).stdout)["workspace"])
    try:
        assert (folder / "MEMORY.md").exists()
        assert not Connection(str(folder)).stop()
    finally:
        shutil.rmtree(folder.parent)


def test_a_command_imports_nothing_heavy():
    code = "import sys, curator_tui.cli.parser as p; p.parse(['recall', 'x']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"msgspec", "numpy", "textual", "duckdb"} & set(loaded)


def test_the_parsers_choices_are_the_services():
    """They are spelled out there because importing them would slow every command."""
    assert (tuple(parser.CATEGORIES), parser.IMPORTS) == (get_args(Category), get_args(ImportKind))
    assert set(parser.TARGETS) == set(TARGETS)
