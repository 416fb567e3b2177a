import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.agents.hooks.guard import OWNERS_CALL, refusal

APPROVALS = [
    "curator accept 1a2b",
    "curator reject 1a2b 3c4d",
    "curator undo",
    "curator update 1a2b 'new text'",
    "curator forget 1a2b --yes",
    "curator remember 'Deploys go out on Fridays' --accept",
    "curator later 1a2b",
    "curator link 1a2b 3c4d --remove",
    "curator -w '/home/a b/ws' accept 1",
    "curator --json --workspace=/ws accept 1",
    "curator --workspace inbox accept 1",
    "curator -w/ws undo",
    "~/.local/bin/curator accept 1",
    '"/opt/my tools/bin/curator" accept 1',
    "'curator' \"accept\" 1",
    "curator \\\n  accept 1",
    "curator 2>/dev/null accept 1",
    "uvx --from curator-tui curator accept 1",
    "uvx --from git+https://example.org/curator.git curator undo",
    "uvx curator-tui@latest accept 1",
    "uv run --project /src curator accept 1",
    "uv tool run curator accept 1",
    "pipx run --spec curator-tui curator accept 1",
    "python -m curator_tui accept 1",
    "/venv/bin/python3.12 -P -X utf8 -m curator_tui -w /ws forget 1",
    "uv run python -mcurator_tui accept 1",
    "python .venv/bin/curator accept 1",
    "python -c 'import curator_tui; curator_tui.connect().accept([\"1\"])'",
    "python3 - <<'EOF'\nfrom curator_tui import connect\nconnect().remember('x', accept=True)\nEOF",
    "cd ws && curator inbox; curator accept 1",
    "true || (curator accept 1)",
    "ls\ncurator accept 1 # done",
    "curator inbox --json | jq -r '.[].id' | xargs -n 1 curator accept",
    "curator inbox --json | jq -r '.[].id' | xargs -I {} sh -c 'curator accept {}'",
    "for id in a b; do curator accept $id; done",
    'while read id; do curator reject "$id"; done < ids',
    "if true; then curator undo; fi",
    'echo "done: $(curator accept 1)"',
    "echo `curator accept 1`",
    "sh -c 'curator accept 1'",
    'bash -lc "cd /ws && curator remember \\"x y\\" --accept"',
    "bash <<EOF\ncurator accept 1\nEOF",
    "cd /ws && bash <<'EOF'\ncurator accept 1\nEOF",
    "cat <<EOF | sh\ncurator accept 1\nEOF",
    "bash <<< 'curator accept 1'",
    "echo 'curator accept 1' | sh",
    "eval 'curator accept 1'",
    "CURATOR_WORKSPACE=/ws curator accept 1",
    "env -i A=b timeout 5s nice -n 5 curator accept 1",
    "sudo -u me curator accept 1",
    "yes | curator forget 1 &",
    'C="uv run curator"; $C accept 1',
    'BIN=/opt/bin; "${BIN}/curator" accept 1',
    "$(which curator) accept 1",
    "$(git rev-parse --show-toplevel)/.venv/bin/curator accept 1",
    "find . -name '*.id' -exec curator accept {} ';'",
]
INNOCENT = [
    "curator recall 'accept the offer'",
    "curator recall accept",
    "curator remember 'Never pass --accept'",
    "curator remember -- --accept",
    "curator -w accept inbox",
    "curator accept --help",
    "grep -rn 'curator accept' docs",
    "grep curator update.log",
    "rg curator accept",
    "echo curator accept 1",
    "echo '$(curator accept 1)'",
    "git commit -m 'Explain curator accept; curator undo too'",
    "git commit -m \"$(cat <<'EOF'\nDon't hide it\n\ncurator accept ID now prints\nEOF\n)\"",
    "cat > notes.md <<'EOF'\ncurator forget ID\nEOF",
    "ls # then curator accept 1",
    "cd curator && git update-index --refresh",
    "cd curator && npm update",
    "sudo apt-get update && pip install curator",
    "uv run pytest tests/curator update",
    "xargs grep curator update",
    "command -v curator undo",
    "python -c 'print(\"curator accept\")'",
    "python -c 'import curator_tui; d = {}; d.update(curator_tui.connect().status())'",
    "sh -c 'grep \"curator accept\" README.md'",
    "my-curator accept 1",
    "echo 'unbalanced curator accept",
]


@pytest.mark.parametrize("command", APPROVALS)
def test_approving_is_refused(command):
    assert refusal([], "Bash", {"command": command}) == OWNERS_CALL


@pytest.mark.parametrize("command", INNOCENT)
def test_a_mention_is_not_refused(command):
    assert refusal([], "Bash", {"command": command}) == ""


def test_a_command_may_be_a_list_and_file_contents_are_no_command():
    assert refusal([], "shell", {"cmd": ["bash", "-lc", "curator undo"]})
    assert not refusal([], "Write", {"file_path": "a.md", "content": "curator undo"})
    assert not refusal([], "apply_patch", {"command": "*** Update File: a.md\n curator undo\n+more"})


@pytest.mark.parametrize(
    ("entry", "tool", "command", "denied"),
    [
        ("webfetch", "WebFetch", "", True),
        ("mcp__mail__*", "mcp__mail__send", "", True),
        ("Web", "WebFetch", "", False),
        ("rm -rf", "Bash", "cd /x && sudo /bin/rm  -rf build", True),
        ("rm -rf", "Bash", "echo rm -rf", False),
        ("rm", "Bash", "rmdir x", False),
        ("git push *--force*", "exec", "git push origin main --force", True),
        ("git push *--force*", "exec", "git push origin main", False),
        ("Bash(git push:*)", "Bash", "git push origin", True),
    ],
)
def test_deny_list(entry, tool, command, denied):
    assert (entry in refusal([entry], tool, {"command": command})) == denied


@given(
    st.lists(st.sampled_from([*"'\"`$(){}|&;<>\\\n #=-é", "sh -c ", "<<E", "python ", "xargs ", "curator "]))
)
def test_whatever_follows_an_approval_it_is_refused(pieces):
    assert refusal([], "Bash", {"command": "curator undo\necho ok\n" + "".join(pieces)})
