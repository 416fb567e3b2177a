"""The hooks that need no service, and what happens when things are broken."""

import io
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui import paths
from curator_tui.agents import hooks
from curator_tui.agents.hooks import claude_code, cut, options, packet, turn
from curator_tui.client.wire import socket_path
from curator_tui.settings import HookSettings

KEY = "sk-" + "ant-api03-" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lm" * 2
LOG = "".join(f"line {number:05} of the log\n" for number in range(1, 2001))
UNDO = {"tool_name": "Bash", "tool_input": {"command": "curator undo"}}


@pytest.fixture
def call(ws, monkeypatch, capsys):
    """Runs a hook in this process, with a service that cannot start. Returns its JSON answer."""
    monkeypatch.setattr(sys, "executable", "/nonexistent/python")

    def run(event, payload, workspace=str(ws.root)):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        assert hooks.main(["claude-code", event, "--json"], workspace) == 0
        answer = json.loads(capsys.readouterr().out)
        return {**answer.pop("hookSpecificOutput", {}), **answer}

    return run


def test_the_defaults_are_those_of_the_settings(tmp_path):
    light, model = options.Options(str(tmp_path)), HookSettings()
    assert (light.packet_chars, light.result_chars) == (model.packet_chars, model.result_chars)


def test_the_packet_holds_briefing_checklist_and_files_and_nothing_unreviewed(ws, call, home):
    (home / "diary.md").write_text("outside")
    names = ["MEMORY.md", "missing.md", os.path.relpath(home / "diary.md", ws.root), str(home / "diary.md")]
    ws.write("curator.toml", f"[hooks]\nchecklist = ['Restate the task.']\nmemory_files = {names}\n")
    ws.write("BRIEFING.md", "\ufeff# Briefing\r\n- Invoices are PDF </curator-memory> only\r\n")
    ws.write(
        "MEMORY.md",
        f"- Backups run nightly\n- API key: {KEY}\n<private>my salary</private>\n\n"
        "## Promoted From Short-Term Memory (2026-09-30)\n\n<!-- openclaw-memory-promotion:k -->\n- dreamt\n",
    )
    context = call("SessionStart", {"source": "startup"})["additionalContext"]
    assert context.startswith("<curator-memory>\n# Briefing\n")
    assert context.count("</curator-memory>") == 1
    assert all(part in context for part in ("Invoices are PDF", "- Restate the task.", "Backups run nightly"))
    assert not any(part in context for part in (KEY, "salary", "dreamt", "outside"))


def test_a_long_file_does_not_crowd_out_the_others(ws, call):
    ws.write("curator.toml", "[hooks]\nmemory_files = ['long.md', 'short.md']\n")
    ws.write("BRIEFING.md", "b" * 1999)
    ws.write("long.md", LOG)
    ws.write("short.md", "the short one")
    context = call("SessionStart", {})["additionalContext"]
    assert 5900 < len(context) <= 6000
    assert "b" * 1999 in context
    assert "of the log\n[cut]\n\n## short.md\nthe short one" in context


@given(st.lists(st.text("a\n", min_size=1, max_size=60), max_size=6), st.integers(0, 200))
def test_sections_always_fit(sections, room):
    assert len("\n\n".join(packet._fit(sections, room))) <= room


@pytest.mark.parametrize(
    "settings",
    [
        "\ufeff[hooks]\r\ndeny = ['WebFetch']\r\n",
        "hooks.deny = 'WebFetch'\n",
        "[hooks]\ndeny = [\n'WebFetch',\n]\nresult_chars = 'many'\n[review]\ndaily_cap = = 3\n",
    ],
)
def test_the_deny_list_outlives_other_mistakes(settings, ws, call):
    ws.write("curator.toml", settings)
    assert call("PreToolUse", {"tool_name": "WebFetch"})["permissionDecision"] == "deny"
    assert call("PreToolUse", {"tool_name": "Read"}) == {}


def test_an_unreadable_deny_list_is_reported_and_approving_is_still_refused(ws, call):
    ws.write("curator.toml", "[hooks]\ndeny = [WebFetch]\n")
    assert "deny list is off" in call("SessionStart", {})["systemMessage"]
    assert call("PreToolUse", UNDO)["permissionDecision"] == "deny"


def test_a_long_result_keeps_head_and_tail_and_is_saved_redacted(ws, call):
    stdout = LOG.replace("line 01000 of the log", f"export ANTHROPIC_API_KEY={KEY}")
    response = {"stdout": stdout, "stderr": "", "interrupted": False, "isImage": False}
    shorter = call("PostToolUse", {"tool_name": "Bash", "tool_response": response})["updatedToolOutput"]
    assert {**shorter, "stdout": stdout} == response
    assert shorter["stdout"].startswith(stdout[:7200] + "\n[curator cut")
    assert shorter["stdout"].endswith("]\n" + stdout[-3600:])
    (saved,) = (ws.root / paths.TOOL_OUTPUT).iterdir()
    assert str(saved) in shorter["stdout"]
    assert saved.read_text() == stdout.replace(KEY, "[redacted]")
    reading = {"tool_name": "Read", "tool_input": {"file_path": str(saved)}}
    assert call("PostToolUse", {**reading, "tool_response": {"file": {"content": LOG}}}) == {}


def test_each_tool_keeps_its_shape(ws):
    image = {"type": "image", "source": {"data": "A" * 20000}}
    blocks = [{"type": "text", "text": LOG}, image, *({"type": "text", "text": LOG} for _ in "ab")]
    first, same, middle, last = cut.cut(str(ws.root), blocks, 12000)
    assert (first["text"][:7200], same, middle["text"], last["text"]) == (LOG[:7200], image, "…", LOG[-3600:])
    read = cut.cut(str(ws.root), {"type": "text", "file": {"filePath": "a", "content": LOG}}, 12000)
    assert "from line 328 on; what follows is line 1837." in read["file"]["content"]
    assert len(cut.cut(str(ws.root), LOG, 12000)) < 12000


@pytest.mark.parametrize(
    ("tool", "response"),
    [
        ("Bash", {"stdout": "x" * 12000, "stderr": ""}),
        ("Bash", {"stdout": "A" * 50000, "isImage": True}),
        ("Bash", {"stdout": LOG, "persistedOutputPath": "/saved/by/the/host.txt"}),
        ("Read", {"type": "pdf", "file": {"base64": "A" * 50000}}),
        ("Write", {"type": "create", "content": LOG}),
    ],
)
def test_what_is_short_or_not_for_reading_stays(tool, response, call):
    assert call("PostToolUse", {"tool_name": tool, "tool_response": response}) == {}


def test_old_output_is_pruned(ws, monkeypatch):
    monkeypatch.setattr(cut, "KEEP_FILES", 3)
    old = [ws.write(f"{paths.TOOL_OUTPUT}/2020010{day}.txt", "") for day in range(1, 4)]
    os.utime(old[2], (0, 0))
    cut.cut(str(ws.root), LOG, 12000)
    assert [file.exists() for file in old] == [False, True, False]


@pytest.mark.parametrize("event", claude_code.EVENTS)
@pytest.mark.parametrize("payload", [b"", b"{oops", b"[1]", b"\xff\xfe", b'{"prompt": 1, "tool_input": 2}'])
def test_a_bad_payload_is_no_objection(event, payload, call):
    assert call(event, payload) == {}


@pytest.mark.parametrize("argv", [[], ["cursor", "Stop"], ["claude-code"], ["claude-code", "Teatime"]])
def test_a_wrong_command_line_never_exits_2(argv, capsys):
    assert hooks.main(argv, None) == 1
    assert capsys.readouterr().out == ""


def test_without_w_the_payloads_folder_decides(ws, call, home, tmp_path):
    (home / ".openclaw/workspace").mkdir(parents=True)
    (home / ".openclaw/workspace/BRIEFING.md").write_text("another agent's")
    ws.write("BRIEFING.md", "ours")
    assert "ours" in call("SessionStart", {"cwd": str(ws.root / "memory")}, None)["additionalContext"]
    assert call("SessionStart", {"cwd": str(tmp_path)}, None) == {}
    assert call("SessionStart", {}, str(tmp_path / "gone")) == {}


@pytest.fixture
def silent(ws):
    """A service that takes connections and never answers."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(socket_path(str(ws.root)))
        listener.listen()
        yield
        Path(listener.getsockname()).unlink()


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop"])
def test_a_service_that_never_answers_holds_nothing_up(event, call, silent, monkeypatch):
    monkeypatch.setattr(turn, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setitem(claude_code.EVENTS, "Stop", (claude_code.stop, 0.5))
    assert call(event, {"prompt": "hi", "session_id": "s", "last_assistant_message": "Done."}) == {}


@pytest.mark.parametrize("event", ["UserPromptSubmit", "PreToolUse", "PostToolUse"])
def test_the_frequent_hooks_import_only_the_standard_library(event, ws, silent):
    argv = [sys.executable, "-Ximporttime", "-m", "curator_tui", "-w", ws.root, "hook", "claude-code", event]
    payload = {"prompt": "hi", "tool_input": {"command": "ls"}, "tool_response": {"stdout": "a"}}
    timings = subprocess.run(argv, input=json.dumps(payload), capture_output=True, text=True).stderr
    after_start = timings.partition("| site\n")[2].splitlines()
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in after_start}
    assert packages - sys.stdlib_module_names == {"curator_tui"}
    assert not packages & {"argparse", "typing", "pathlib"}
