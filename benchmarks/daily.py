"""A daily run over a year of notes: `python benchmarks/daily.py [--quick]`."""

import json
import sys

from measure import command, scratch_workspace, table, timed
from workspaces import build


def main():
    days = 60 if "--quick" in sys.argv else 365
    with scratch_workspace() as root:
        build(root, days, memories=200)
        first = timed(command, root, "curate", "--all")
        daily = min(timed(command, root, "curate") for _ in range(3))
        kinds = [card["kind"] for card in json.loads(command(root, "inbox", "--all", "--json"))]
        command(root, "stop")
        cold = timed(command, root, "curate")
    rows = [("first curation", first), ("daily run", daily), ("daily run, no service running", cold)]
    table((f"{days} days of notes", "ms"), rows)
    print("\nCards:", ", ".join(f"{kinds.count(kind)} {kind}" for kind in ("pattern", "skill", "summary")))


if __name__ == "__main__":
    main()
