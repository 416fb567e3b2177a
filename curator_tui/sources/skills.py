"""The skills that the agent's hosts load, and the drafts that wait to be installed."""

import os
import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from pathlib import Path

from curator_tui import paths
from curator_tui.client.locate import openclaw_state
from curator_tui.errors import CuratorError
from curator_tui.records import Skill
from curator_tui.sources.files import plain, read_text
from curator_tui.sources.redact import redact
from curator_tui.text import one_line

# OpenClaw's limits: it loads nothing larger or deeper.
MAX_BYTES = 256_000
MAX_DEPTH = 6

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)


def read_inventory(workspace: Path) -> list[Skill]:
    """Approved drafts, then installed skills, the workspace's own first."""
    drafts = _markdown_files(workspace / paths.SKILL_DRAFTS)
    installed = [file for root in _roots(workspace) for file in _skill_files(root, MAX_DEPTH)]
    home = Path.home()
    loose = [
        file for root in (workspace / ".pi", home / ".pi/agent") for file in _markdown_files(root / "skills")
    ]
    skills: dict[str, Skill] = {}
    for file in (*drafts, *installed, *loose):
        real = os.path.realpath(file)
        if real not in skills and (skill := _read(file, workspace, draft=file in drafts)):
            skills[real] = skill
    return list(skills.values())


def check_skill(name: str, body: str) -> None:
    """Refuse a SKILL.md that `agentskills validate` would refuse in a folder of this name."""
    from skills_ref.parser import parse_frontmatter
    from skills_ref.validator import validate_metadata

    if Path(name).name != name:
        raise CuratorError(f"{name!r} is no skill name: use lowercase letters, digits and hyphens")
    try:
        fields, _ = parse_frontmatter(body)
    # Its YAML reader lets errors of several kinds through, on control characters for one.
    except Exception as error:
        raise CuratorError(f"The skill's front matter cannot be read: {one_line(str(error))}") from error
    if problems := validate_metadata(fields, Path(name)):
        raise CuratorError(f"The skill is not valid: {one_line('; '.join(problems))}")


def _roots(workspace: Path) -> list[Path]:
    home, state = Path.home(), openclaw_state()
    hosts = [
        *(workspace / folder for folder in ("", ".agents", ".claude", ".pi")),
        home / ".agents",
        state,
        Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude"),
        home / ".pi/agent",
    ]
    return [*(host / "skills" for host in hosts), *sorted(state.glob("agents/*/agent/workshop-skills"))]


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
    except OSError:
        return []


def _markdown_files(folder: Path) -> list[Path]:
    return [file for file in _entries(folder) if file.suffix.lower() == ".md" and file.name != "SKILL.md"]


def _skill_files(folder: Path, depth: int) -> Iterator[Path]:
    entries = _entries(folder)
    if folder / "SKILL.md" in entries:
        yield folder / "SKILL.md"
    elif depth:
        for entry in entries:
            if entry.name != "node_modules":
                yield from _skill_files(entry, depth - 1)


def _read(file: Path, workspace: Path, draft: bool) -> Skill | None:
    try:
        status = file.stat()
        if status.st_size > MAX_BYTES:
            return None
        body = _redacted(read_text(file))
    except (OSError, CuratorError):
        return None
    return Skill(
        name=_field(body, "name") or (file.parent.name if file.name == "SKILL.md" else file.stem),
        description=_field(body, "description"),
        path=(file.relative_to(workspace) if file.is_relative_to(workspace) else file).as_posix(),
        body=body,
        draft=draft,
        last_used=date.fromtimestamp(status.st_mtime).isoformat(),
    )


@lru_cache(maxsize=512)
def _redacted(text: str) -> str:
    return redact(plain(text))


@lru_cache(maxsize=1024)
def _field(body: str, key: str) -> str:
    """One field at a time, as real skills hold JSON5 or bare colons that spoil the whole as YAML."""
    import yaml

    front = _FRONT_MATTER.match(body)
    field = front and re.search(
        rf"^{key}[ \t]*:(.*(?:\n(?:[ \t].*)?$)*)", front[1], re.MULTILINE | re.IGNORECASE
    )
    if not field:
        return ""
    try:
        value = yaml.load(f"value: {field[1]}", yaml.BaseLoader)["value"]
    except (yaml.YAMLError, RecursionError):
        value = None
    return one_line(value if isinstance(value, str) else field[1])
