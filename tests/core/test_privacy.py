import json
import os
import shlex
import shutil
import subprocess

import pytest

from benchmarks.measure import CURATOR
from curator_tui import paths
from curator_tui.inference.local import LocalModels


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_with_default_settings_no_process_opens_a_network_socket(ws, tmp_path):
    """System calls, so that native libraries are seen too. A key in the environment is not consent."""
    LocalModels().prepare("english")
    (ws.root / paths.SETTINGS).unlink()
    shutil.copytree(paths.bundled("fixtures/demo"), ws.root, dirs_exist_ok=True)
    ws.write("memory/2026-03-14.md", "- The build printed " + "Zq8xK2mVw9Lp4Rt7" * 2 + "\n")
    curator, prompt = shlex.join([CURATOR, "-w", str(ws.root)]), json.dumps({"prompt": "free shipping?"})
    commands = (
        "curate",
        "remember 'Tea is sold by weight' --accept",
        "recall tea",
        "doctor",
        "sync --embeddings",
    )
    script = " && ".join(f"{curator} {words}" for words in commands)
    script += f" && echo '{prompt}' | {curator} hook claude-code UserPromptSubmit; {curator} stop"
    trace = ["strace", "-f", "-qq", "--seccomp-bpf", "-e", "trace=socket", "-o", tmp_path / "calls"]
    keys = {"GEMINI_API_KEY": "unused", "OPENAI_API_KEY": "unused"}
    done = subprocess.run([*trace, "sh", "-c", script], env=os.environ | keys, capture_output=True, text=True)
    assert "english encoder is in use" in done.stdout and "additionalContext" in done.stdout, done.stderr
    calls = (tmp_path / "calls").read_text()
    assert "AF_UNIX" in calls
    assert "AF_INET" not in calls
