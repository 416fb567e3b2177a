import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.errors import CuratorError
from curator_tui.sources.stores import repository
from curator_tui.workspace import git
from curator_tui.workspace.git_lines import merge_lines

GRAPH = "memory/knowledge-graph.json"
START = "# Memory\n\n- Tea at four\n- Backups at 02:30\n"


def hook(folder, name, script):
    (folder / "hooks").mkdir(exist_ok=True)
    (folder / "hooks" / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / "hooks" / name).chmod(0o755)


def test_current_branch_starts_no_process(repo, tmp_path, monkeypatch):
    repo.git("worktree", "add", "-b", "feature/ü", str(tmp_path / "linked"))
    repo.git("worktree", "add", "--detach", str(tmp_path / "detached"))
    repo.write("deep/er/file", "")
    monkeypatch.delattr(subprocess, "Popen")
    assert git.current_branch(repo.root / "deep/er") == "main"
    assert git.current_branch(tmp_path / "linked") == "feature/ü"
    assert git.current_branch(tmp_path / "detached") == ""
    assert git.current_branch(tmp_path) == ""


def test_excluded_paths_are_literal_anchored_and_written_once(repo, tmp_path):
    repo.git("worktree", "add", str(tmp_path / "linked"))
    repo.write(".git/info/exclude", "*.tmp")
    linked = type(repo)(tmp_path / "linked")
    for path in ("a [b]/memory/x.md", "a [b]/BRIEFING.md", "a [b]/src/memory/keep.py", "x.tmp"):
        linked.write(path, "x")
    git.keep_out_of_history(linked.root / "a [b]", ["memory/", "BRIEFING.md"])
    once = repo.read(".git/info/exclude")
    git.keep_out_of_history(linked.root / "a [b]", ["BRIEFING.md", "memory"])
    assert repo.read(".git/info/exclude") == once
    assert linked.git("ls-files", "--others", "--exclude-standard") == "a [b]/src/memory/keep.py"


def test_commit_takes_our_files_and_leaves_the_rest(repo, monkeypatch):
    repo.save({"memory/topics/old.md": "x", ".gitignore": "BRIEFING.md\n"})
    (repo.root / "memory/topics/old.md").unlink()
    repo.write("code.py", "staged")
    repo.git("add", "code.py")
    for path in ("code.py", "MEMORY.md", "BRIEFING.md", "memory/topics/家 *.md", "memory/2026-02-01.md"):
        repo.write(path, "changed")
    ours = ["MEMORY.md", "BRIEFING.md", "memory/topics", "missing.md"]
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", str(repo.root / "elsewhere"))
        assert git.commit(repo.root, ours, "--Approve $(entries)")
    assert repo.git("log", "-1", "--format=%s") == "--Approve $(entries)"
    assert repo.git("status", "--porcelain", "-uall") == "MM code.py\n?? memory/2026-02-01.md"
    assert repo.git("show", ":code.py") == "staged"
    assert not git.commit(repo.root, ours, "Again")
    assert not git.commit(repo.root, [], "Nothing")


@pytest.mark.parametrize(
    ("added", "cause"),
    [("- Router password: hunter2" + "Zx9\n", "credential"), ("<<<<<<< a\n=======\n>>>>>>> b\n", "conflict")],
)
def test_credentials_and_conflict_marks_are_never_committed(repo, added, cause):
    repo.write("MEMORY.md", START + added)
    with pytest.raises(CuratorError, match=cause) as error:
        git.commit(repo.root, ["MEMORY.md"], "Add")
    assert "hunter2" not in str(error.value)
    assert repo.git("status", "--porcelain") == " M MEMORY.md"


def test_a_credential_that_the_owner_committed_stops_nothing(repo):
    repo.save({"MEMORY.md": "- Router password: hunter2" + "Zx9\n"})
    repo.write("MEMORY.md", repo.read("MEMORY.md") + "- Tea at four\n")
    assert git.commit(repo.root, ["MEMORY.md"], "Add")


def test_first_commit_from_a_folder_with_no_identity(repo):
    repo.git("switch", "--orphan", "fresh")
    repo.git("config", "user.useConfigOnly", "true")
    repo.write("agent/MEMORY.md", "- x\n")
    assert git.commit(repo.root / "agent", ["MEMORY.md"], "First")
    assert repo.git("show", "--name-only", "--format=%an").split() == ["Curator", "agent/MEMORY.md"]


@pytest.mark.parametrize(
    ("script", "cause"), [("echo no thanks; exit 1", "no thanks"), ("sleep 30", "within")]
)
def test_a_hook_that_refuses_or_hangs_leaves_the_index_alone(repo, monkeypatch, script, cause):
    monkeypatch.setattr(repository, "TIMEOUT", 1.5)
    hook(repo.root / ".git", "pre-commit", script)
    repo.write("new.md", "x")
    with pytest.raises(CuratorError, match=cause):
        git.commit(repo.root, ["new.md"], "Add")
    assert repo.git("status", "--porcelain") == "?? new.md"


def test_says_why_it_cannot_work(repo, tmp_path):
    with pytest.raises(CuratorError, match="not in a git repository"):
        git.commit(tmp_path, ["MEMORY.md"], "Add")
    with pytest.raises(CuratorError, match="set-upstream"):
        git.share(repo.root, [])
    repo.git("switch", "--detach")
    repo.save({"side.md": "x"})
    repo.write("MEMORY.md", "changed")
    with pytest.raises(CuratorError, match="detached"):
        git.commit(repo.root, ["MEMORY.md"], "Add")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--no-commit", "HEAD@{1}")
    with pytest.raises(CuratorError, match="middle of a merge"):
        git.commit(repo.root, ["MEMORY.md"], "Add")


def test_two_machines_that_both_approved_end_up_alike(repo, other):
    facts = "memory/extracted.jsonl"
    other.save({"MEMORY.md": START + "- Theirs\n", facts: '{"a":1}\n', GRAPH: "1", "code.py": "A\nb\nc\nd\n"})
    git.share(other.root, [GRAPH])
    repo.save({"MEMORY.md": START + "- Ours\n", facts: '{"b":2}\n', GRAPH: "2", "code.py": "a\nb\nc\nD\n"})
    repo.write("draft.txt", "staged")
    repo.git("add", "draft.txt")
    git.share(repo.root, [GRAPH])
    git.share(other.root, [GRAPH])
    for machine in (repo, other):
        assert machine.read("MEMORY.md") == START + "- Ours\n- Theirs\n"
        assert machine.read(facts) == '{"b":2}\n{"a":1}\n'
        assert machine.read("code.py") == "A\nb\nc\nD\n"
        assert machine.read(GRAPH) == "2"
    assert repo.git("status", "--porcelain") == "A  draft.txt"
    assert repo.git("rev-parse", "HEAD") == other.git("rev-parse", "HEAD")


@pytest.mark.parametrize("path", ["MEMORY.md", "code.py"])
def test_a_conflict_changes_nothing(repo, other, path):
    other.save({path: "Theirs" + repo.read(path)})
    git.share(other.root, [])
    mine = "Ours" + repo.read(path)
    head = repo.save({path: mine})
    with pytest.raises(CuratorError, match=f"{path}.*git pull"):
        git.share(repo.root, [])
    assert (repo.read(path), repo.git("rev-parse", "--short", "HEAD")) == (mine, head)
    assert not repo.git("status", "--porcelain")
    assert not (repo.root / ".git/MERGE_HEAD").exists()


@pytest.mark.parametrize("path", ["MEMORY.md", "untracked.md", "ignored.md"])
def test_uncommitted_text_is_never_overwritten(repo, other, path):
    other.save({path: "theirs\n"})
    git.share(other.root, [])
    repo.git("config", "merge.autoStash", "true")
    git.keep_out_of_history(repo.root, ["ignored.md"])
    repo.write(path, "mine\n")
    with pytest.raises(CuratorError, match=path):
        git.share(repo.root, [])
    assert repo.read(path) == "mine\n"


def test_losing_a_race_to_push_is_tried_again(repo, other):
    other.save({"theirs.md": "x"})
    repo.save({"ours.md": "x"})
    hook(repo.root / ".git", "pre-push", f'rm "$0"; unset GIT_DIR; git -C "{other.root}" push -q')
    git.share(repo.root, [])
    assert repo.git("ls-tree", "--name-only", "origin/main", "ours.md", "theirs.md") == "ours.md\ntheirs.md"


def test_a_refused_push_is_reported(repo, other, tmp_path):
    hook(tmp_path / "remote.git", "pre-receive", "echo protected; exit 1")
    repo.save({"ours.md": "x"})
    with pytest.raises(CuratorError, match=r"not shared.*protected"):
        git.share(repo.root, [])


def test_commits_with_finds_files_notes_and_escaped_json(repo, tmp_path, monkeypatch):
    text = '发票 "only" as <PDF>'
    in_file = repo.save({"MEMORY.md": '- 发票 "only" as \\<PDF>\n'})
    repo.save({"MEMORY.md": "- gone\n"})
    in_json = repo.save({"memory/extracted.jsonl": json.dumps({"content": text})})
    repo.note("mem-main", {"1": {"d": text}})
    in_note = repo.git("rev-parse", "--short", "refs/notes/mem-main")
    assert git.commits_with(repo.root, ["absent", text]) == [in_json, in_file, in_note]
    assert git.commits_with(repo.root, ["absent", ""]) == git.commits_with(tmp_path, [text]) == []
    repo.save({"long.md": "line\n" * 200_000})
    monkeypatch.setattr(git, "SEARCH_SECONDS", 0)
    assert git.commits_with(repo.root, [text])[-1] == git.UNSEARCHED


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("- a|- secret", "- a", "- a|- secret|- b", "- a|- b"),
        ("- a|- b", "- a|- B", "- a|- b|- c", "- a|- B|- c"),
        ("- a", "- a|- b|- c", "- a|- c|- d", "- a|- b|- c|- d"),
        ("## A|- a", "## A|- a||## B|- b", "## A|- a|- c", "## A|- a|- c||## B|- b"),
        ("# M", "# M||## B||- b", "# M||## B||- c||## D||- d", "# M||## B||- b|- c||## D||- d"),
        ("# M", "# M|## 1|### E|- a", "# M|## 2|### E|- a", "# M|## 1|### E|- a||## 2|### E|- a"),
        ("# M", "# M|- p|  - a", "# M|- p|  - b", "# M|- p|  - a|- p|  - b"),
        ("- a|- b", "- b|- x", "- a|- y", "- y|- x"),
        ("- a", "- b", "- c", None),
        ("- a|- z", "- z", "- c|- z", None),
    ],
)
def test_merge_lines(base, ours, theirs, merged):
    found = merge_lines(*(text.replace("|", "\n") for text in (base, ours, theirs)))
    assert found == (merged and merged.replace("|", "\n") + "\n")


def test_merge_lines_keeps_our_line_ends():
    assert merge_lines("- a\n", "- a\r\n- b", "- a\n- c\n") == "- a\r\n- b\r\n- c\r\n"


ADDITIONS = st.lists(st.tuples(st.integers(0, 8), st.sampled_from(["- ", "## ", "### ", "  - ", ""])))


@given(ADDITIONS, ADDITIONS)
def test_additions_always_merge_and_lose_no_line(our_additions, their_additions):
    base = ["# M", "", "## A", "- a", "- b", "", "## B", "- c"]
    sides = []
    for name, additions in (("ours", our_additions), ("theirs", their_additions)):
        lines = list(base)
        for number, (place, mark) in enumerate(additions):
            lines.insert(place, mark and f"{mark}{name} {number}")
        sides.append(lines)
    merged = merge_lines(*("\n".join(lines) + "\n" for lines in (base, *sides)))
    assert sorted(filter(None, merged.split("\n"))) == sorted(set(sides[0] + sides[1]) - {""})
