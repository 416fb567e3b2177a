import errno
import os
import resource

import pytest

from benchmarks import faults
from benchmarks.measure import scratch_workspace
from curator_tui import CuratorError
from curator_tui.views import Choice
from curator_tui.workspace.files import ChangedMeanwhile, SharedFiles

RULE = "Never restart the router during calls"


@pytest.mark.parametrize(
    ("trial", "size"), [(faults.kills, 6), (faults.appender, 40), (faults.stale_copy, 10), (faults.crowd, 8)]
)
def test_a_short_seeded_run_of_the_harness(trial, size):
    with scratch_workspace() as root:
        assert trial(root, size, seed=1)


def test_a_line_appended_between_the_check_and_the_rename_survives(tmp_path, monkeypatch):
    (file := tmp_path / "MEMORY.md").write_bytes(b"old\n")
    rename = os.replace

    def append_then_rename(source, target):
        with file.open("ab") as other:
            other.write(b"theirs\n")
        rename(source, target)

    monkeypatch.setattr(os, "replace", append_then_rename)
    SharedFiles().replace(file, b"old\n", b"old\nours\n")
    assert file.read_bytes() == b"old\nours\ntheirs\n"
    with pytest.raises(ChangedMeanwhile):
        SharedFiles().replace(file, b"another\n", b"")


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_when_nothing_can_be_written_verdicts_fail_clearly_and_reads_go_on(ws):
    """A file size limit of zero fails every write, as a full disk does."""
    api = ws.api
    api.remember("Always send invoices as PDF", accept=True)
    card, before = api.remember(RULE).id, ws.read("MEMORY.md")
    api.sync()
    api.recall("invoices")
    pid = api.status().pid
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    with pytest.raises(CuratorError, match="cannot be written"):
        api.accept([card])
    assert (ws.read("MEMORY.md"), [c.id for c in api.inbox()]) == (before, [card])
    assert api.recall("invoices")[0].origin == "memory"
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    api.accept([card])
    ws.stop()
    assert len(api.memories()) == 2


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EROFS])
def test_a_verdict_whose_second_file_fails_is_taken_back_whole(ws, app, monkeypatch, number):
    ws.write("MEMORY.md", "# Memory\n")
    card, rename = app.stage(RULE), os.replace

    def failing(source, target):
        if str(target).endswith("MEMORY.md"):
            raise OSError(number, os.strerror(number))
        rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(CuratorError, match=os.strerror(number)):
        patch.setattr(os, "replace", failing)
        app.accept([card], Choice(path="memory/topics/network.md"))
    assert (ws.read("MEMORY.md"), list(ws.root.glob("memory/topics/*")), app.history()) == (
        "# Memory\n",
        [],
        [],
    )
    assert app.accept([card]).memories
