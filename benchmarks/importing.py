"""Imports a large ChatGPT export through the service, with prompt hooks firing throughout.

python -m benchmarks.importing [MEGABYTES]
"""

import json
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psutil

from benchmarks import workspaces
from benchmarks.measure import command, scratch_workspace, table, timed
from benchmarks.sources import dice, prose
from curator_tui import connect
from tests.sources import hosts

PROMPT = json.dumps({"prompt": "Who looks after the boiler in Porto?"})


def write_export(file, megabytes):
    """Nearly all of it is text, which is the slowest kind."""
    size = count = 0
    archive = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("conversations.json", "w", force_zip64=True) as member:
        while size < megabytes * 10**6:
            texts = [prose(lines) for _ in range(dice.randint(2, 20)) for lines in (3, 25)]
            size += member.write(
                (b"," if count else b"[") + json.dumps(hosts.chatgpt_chat(f"c{count}", texts)).encode()
            )
            count += 1
        member.write(b"]")


def main():
    megabytes = int(sys.argv[1]) if sys.argv[1:] else 500
    with scratch_workspace() as root, ThreadPoolExecutor(1) as pool:
        workspaces.build(root, 14, 200)
        write_export(export := root.parent / "export.zip", megabytes)
        api = connect(root)
        api.curate()
        api.recall("boiler")
        service, hooks, bare, memory = psutil.Process(api.status().pid), [], [], []

        def private():
            """Without the index files that are mapped in, which the system can drop."""
            used = service.memory_info()
            return (used.rss - getattr(used, "shared", 0)) / 1e6

        before, importing = private(), pool.submit(timed, api.import_from, "chatgpt", str(export))
        while not importing.done():
            hooks.append(timed(command, root, "hook", "claude-code", "UserPromptSubmit", stdin=PROMPT))
            bare.append(timed(subprocess.run, [sys.executable, "-c", "pass"]))
            memory.append(private())
            time.sleep(1)
        assert any("knowledge" in hit.path for hit in api.recall("jasmine tea crate", depth="keywords"))
        rows = [
            (f"{megabytes} MB, until searchable by keyword, s", importing.result() / 1000),
            ("Extra memory at the peak, MB", max(memory) - before),
            ("Prompt hook meanwhile, median ms", median(hooks)),
            ("… slowest, ms", max(hooks)),
            ("… times `python -c pass`", f"{median(hooks) / median(bare):.1f}"),
            ("The same export again, s", timed(api.import_from, "chatgpt", str(export)) / 1000),
        ]
    table(("Measure", "Result"), rows)


if __name__ == "__main__":
    main()
