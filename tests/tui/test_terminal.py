import os
import pty
import subprocess
import sys

from tests.tui.shop import BACKUP, ROUTER


def test_the_command_leaves_with_every_verdict_in_the_files(shop):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "curator_tui", "-w", shop.root]
    env = os.environ | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env) as process:
        os.close(theirs)
        output = b""
        for shown, keys in ((b"Today: 5", b"aaq"), (b"\x1b[?1049l", b"")):
            while shown not in output:
                output += os.read(ours, 1 << 16)
            os.write(ours, keys)
    os.close(ours)
    assert process.returncode == 0
    for file in ("MEMORY.md", "memory/knowledge-graph.json"):
        assert BACKUP in shop.read(file) and ROUTER in shop.read(file)
