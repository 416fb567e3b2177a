"""Makes a code project's folder a workspace."""

from pathlib import Path

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.workspace import files, git, layout

SETTINGS = """\
# Curator's settings. All are optional.

[memory]
host = "{host}"
"""
_OURS_IN_MEMORY = (
    *(paths.EXTRACTED, paths.GRAPH, paths.GRAPH_SUMMARY, paths.DECLINED, paths.AFTER_ACTION),
    *(paths.TOPICS, paths.ARCHIVE, paths.REPORTS, paths.IMPORTS),
)


def set_up(root: Path, track: bool) -> list[str]:
    """Returns the files that it made. What is there already stays."""
    ours = [paths.MEMORY, paths.BRIEFING, paths.SKILL_DRAFTS, *_OURS_IN_MEMORY]
    if not track and root.is_dir() and (seen := git.tracked(root, ours)):
        raise CuratorError(
            f"git tracks {seen[0]}, which Curator writes to. Untrack it, or use `init --track`."
        )
    with files.explained(root, "set up"):
        root.mkdir(parents=True, exist_ok=True)
        paths.state_dir(root)
    memory = layout.memory_file(root)
    if not track:
        # A project may have a `memory` folder of its own, with code in it.
        inside = _OURS_IN_MEMORY if (root / "memory").exists() else ("memory",)
        git.keep_out_of_history(root, [memory, paths.BRIEFING, paths.SETTINGS, paths.SKILL_DRAFTS, *inside])
    host = "auto" if (root / "SOUL.md").exists() else "claude-code"
    wanted = {memory: "# Memory\n", paths.SETTINGS: SETTINGS.format(host=host)}
    missing = [name for name in wanted if not (root / name).exists()]
    for name in missing:
        files.overwrite(root / name, wanted[name].encode())
    return missing
