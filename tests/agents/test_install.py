import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import json5
import msgspec
import pytest

from curator_tui import CuratorError
from curator_tui.agents import install

SECRET = "correct" + "-horse-battery"
LOCAL = ".claude/settings.local.json"


@pytest.fixture
def project(tmp_path, program):
    folder = tmp_path.resolve() / "my project's [1] é"
    folder.mkdir()
    git(folder, "init", "-q")
    return folder


def git(folder, *words):
    return subprocess.run(["git", "-C", folder, *words], check=True, capture_output=True, text=True).stdout


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def run(target, workspace, remove=False):
    return install.apply(install.plan(target, workspace, remove))


def snapshot(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def state(target, workspace):
    return install._check(target, workspace)


def owners_settings(home, project):
    hook = {"hooks": [{"type": "command", "command": f"notify --token {SECRET}"}]}
    settings = json.dumps({"hooks": {"Stop": [hook]}, "env": {"KEY": SECRET}}, indent=4)
    write(project / LOCAL, "\ufeff" + settings.replace("\n", "\r\n"))
    write(home / ".claude.json", json.dumps({"projects": {str(project): {"key": SECRET}}}))
    write(project / ".codex/config.toml", f'# mine\r\n[mcp_servers.mail]\r\nenv = {{ KEY = "{SECRET}" }}\r\n')
    write(home / ".codex/AGENTS.md", f"Use {SECRET}.\n")
    write(project / ".codex/hooks.json", settings)
    write(
        home / ".codex/config.toml",
        f'[projects."{project}"]\ntrust_level = "trusted"\n'
        f'[hooks.state."{project}/.codex/hooks.json:stop:1:0"]\ntrusted_hash = "sha256:0"\n',
    )
    write(
        home / ".openclaw/openclaw.json",
        f'{{\n  // mine\n  agents: {{defaults: {{workspace: "{project}"}}}},\n'
        f"  plugins: {{allow: ['voice']}},\n  token: '{SECRET}', // gateway\n}}\n",
    )


@pytest.mark.parametrize("existing", [False, True])
@pytest.mark.parametrize("target", ["claude-code", "codex", "openclaw", "skill"])
def test_install_repeat_remove(target, existing, home, project):
    if existing:
        owners_settings(home, project)
    before = snapshot(home, project)
    plan = install.plan(target, project)
    assert snapshot(home, project) == before
    assert SECRET not in msgspec.json.encode(plan).decode()
    assert "not installed" in state(target, project).detail

    assert len(install.apply(plan)) == len(plan.changes) > 0
    assert not install.plan(target, project).changes
    assert state(target, project).detail.startswith("installed")
    assert state(target, project).state == "ok" or not existing
    if not existing:
        assert git(project, "status", "--porcelain") == ""

    assert SECRET not in install.plan(target, project, remove=True).summary
    run(target, project, remove=True)
    assert snapshot(home, project) == before
    assert not install.plan(target, project, remove=True).changes


@pytest.mark.parametrize("text", ["a = 1\r\nb = 2\nc = 3\r\n", "a = 1"])
def test_odd_line_ends_stay(text, home, project):
    config = write(project / ".codex/config.toml", text)
    write(home / ".codex/AGENTS.md", "Be brief.\rBe kind.\r")
    run("codex", project)
    assert run("codex", project) == []
    run("codex", project, remove=True)
    assert config.read_bytes() == text.encode()


def test_the_installed_hook_runs_without_a_path_beside_a_projects_own_modules(home, project):
    write(project / "json.py", "raise SystemExit(2)")
    run("claude-code", project)
    hook = json.loads((project / LOCAL).read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": "curator undo"}})
    done = subprocess.run(
        hook["command"], shell=True, cwd=project, env={}, input=payload, capture_output=True, text=True
    )
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    server = json.loads((home / ".claude.json").read_text())["projects"][str(project)]["mcpServers"][
        "curator"
    ]
    assert server["command"] == sys.executable
    assert server["args"][-3:] == ["-w", str(project), "mcp"]


def test_a_moved_program_is_noticed_and_replaced(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/gone/python")
        run("claude-code", project)
    assert state("claude-code", project).remedy == "curator install claude-code"
    run("claude-code", project)
    hooks = json.loads((project / LOCAL).read_text())["hooks"]
    assert [shlex.split(group["hooks"][0]["command"])[0] for group in hooks["Stop"]] == [sys.executable]


def test_what_is_written_while_the_plan_shows_is_kept(home, project):
    plan = install.plan("claude-code", project)
    write(home / ".claude.json", '{"numStartups": 3}')
    install.apply(plan)
    assert json.loads((home / ".claude.json").read_text())["numStartups"] == 3


def test_a_symlink_and_its_mode_stay(home, project):
    real = write(home / "dotfiles/claude.json", '{"theme": "dark"}')
    real.chmod(0o640)
    (home / ".claude.json").symlink_to(real)
    run("claude-code", project)
    assert (home / ".claude.json").is_symlink()
    assert "curator" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("target", "name", "text"),
    [
        ("claude-code", LOCAL, '{"hooks": '),
        ("claude-code", LOCAL, '{"hooks": "none"}'),
        ("claude-code", LOCAL, "[]"),
        ("claude-code", "~/.claude.json", "{,}"),
        ("codex", ".codex/config.toml", "[mcp_servers"),
        ("codex", ".codex/config.toml", '[mcp_servers.curator]\ncommand = "museum"'),
        ("openclaw", "~/.openclaw/openclaw.json", "{plugins: "),
        ("skill", "~/.agents/skills/curator/SKILL.md", "somebody else's"),
    ],
)
def test_a_damaged_or_foreign_file_is_named_and_left_alone(target, name, text, home, project):
    file = write(project / os.path.expanduser(name), text)
    before = snapshot(home, project)
    with pytest.raises(CuratorError, match=file.name):
        run(target, project)
    assert snapshot(home, project) == before


def test_files_that_git_tracks_get_no_machine_paths(home, project):
    files = [write(project / name, "") for name in (LOCAL, ".codex/config.toml", ".codex/hooks.json")]
    git(project, "add", "-f", ".")
    with pytest.raises(CuratorError, match="git tracks"):
        run("claude-code", project)
    run("codex", project)
    assert [file.read_text() for file in files] == [""] * 3
    assert "BRIEFING.md" in (home / ".codex/AGENTS.md").read_text()


def test_codex_gets_a_server_and_instructions_in_the_file_that_it_reads(home, project):
    override = write(home / ".codex/AGENTS.override.md", "Be brief.")
    run("codex", project)
    assert tomllib.loads((project / ".codex/config.toml").read_text())["mcp_servers"]["curator"]["args"]
    assert override.read_text().startswith("Be brief.\n<!-- curator")
    assert "trust" in state("codex", project).remedy


def test_the_openclaw_plugin_stays_until_its_last_workspace_goes(home, project, tmp_path):
    run("openclaw", project)
    run("openclaw", tmp_path)
    run("openclaw", project, remove=True)
    plugins = json5.loads((home / ".openclaw/openclaw.json").read_text())["plugins"]
    assert plugins["entries"]["curator"]["config"]["workspaces"] == [str(tmp_path.resolve())]
    assert plugins["entries"]["curator"]["hooks"] == {"allowConversationAccess": True}
    assert "allow" not in plugins
    assert Path(plugins["load"]["paths"][0], "index.js").exists()


def test_openclaw_records_the_install_and_the_owners_comments_survive_it(home, project, program):
    config = write(home / ".openclaw/openclaw.json", "{\n  // mine\n  port: 1,\n}\n")
    rewrite = "import json5, json, sys; v = json5.load(open(sys.argv[1])); json.dump({**v, 'meta': 2}, "
    rewriting = shlex.join([sys.executable, "-c", rewrite + "open(sys.argv[1], 'w'))", str(config)])
    program("openclaw", f'echo "$@" >> "$HOME/calls"; {rewriting}')
    run("openclaw", project)
    run("openclaw", project, remove=True)
    assert config.read_text() == '{\n  // mine\n  port: 1,\n  "meta": 2,\n}\n'
    assert [call.split()[1] for call in (home / "calls").read_text().splitlines()] == ["install", "uninstall"]


def test_the_skill_is_valid(home, project):
    (home / ".claude").mkdir()
    run("skill", project)
    validator = Path(sys.executable).with_name("agentskills")
    subprocess.run([validator, "validate", home / ".agents/skills/curator"], check=True)
    assert sys.executable in (home / ".claude/skills/curator/SKILL.md").read_text()


def test_an_unknown_target_lists_the_known(project):
    with pytest.raises(CuratorError, match="claude-code, openclaw"):
        install.plan("cursor", project)
