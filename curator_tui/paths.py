"""Where things live. Workspace paths are relative POSIX strings, as in evidence."""

import os

MEMORY = "MEMORY.md"
BRIEFING = "BRIEFING.md"
SETTINGS = "curator.toml"
STATE = ".curator"
TOOL_OUTPUT = f"{STATE}/tool-output"
TOPICS = "memory/topics"
ARCHIVE = "memory/archive"
REPORTS = "memory/patterns"
IMPORTS = "memory/knowledge"
EXTRACTED = "memory/extracted.jsonl"
GRAPH = "memory/knowledge-graph.json"
GRAPH_SUMMARY = "memory/knowledge-summary.md"
DECLINED = "memory/declined.jsonl"
AFTER_ACTION = "memory/AFTER_ACTION.md"
SKILL_DRAFTS = "skills/candidates"


def state_dir(workspace: "str | os.PathLike[str]") -> str:
    """The workspace's private folder, made on first use."""
    folder = os.path.join(workspace, STATE)
    ignore = os.path.join(folder, ".gitignore")
    if not os.path.exists(ignore):
        os.makedirs(folder, exist_ok=True)
        with open(ignore, "w", encoding="utf-8") as file:
            file.write("*\n")
    if os.stat(folder).st_mode & 0o077:
        os.chmod(folder, 0o700)
    return folder


def cache_dir() -> str:
    """Holds the local models, which all workspaces share."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.environ.get("CURATOR_CACHE") or os.path.join(base, "curator")


def bundled(name: str) -> str:
    """`styles` or `fixtures/demo`: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(__file__)
    inside = os.path.join(package, name)
    return inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), name)
