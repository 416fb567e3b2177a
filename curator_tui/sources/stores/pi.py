"""pi-memory-evo: `memory.json` (version 1) and `cards.json` (version 2), which lie side by side."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curator_tui.errors import CuratorError
from curator_tui.sources.stores.records import (
    Record,
    field,
    find_files,
    listed,
    parse_json,
    read_text,
    tags,
    text_lines,
)

LISTS = {"facts": "fact", "patterns": "pattern", "lessons": "lesson", "sessions": "event"}
LAYERS = {"L1": ("rule", 4), "L2": ("project", 3), "L3": ("fact", 3), "L5": ("lesson", 4), "L6": ("fact", 1)}
CONFIDENCE = {"self": 0.7, "review": 0.85, "tested": 0.95, "human": 1.0}


def read(source: Path) -> Iterator[Record]:
    for file in find_files(source, "cards.json", "memory.json", folders=["memory", ".agents/memory"]):
        document = read_text(file)
        store = parse_json(document, file)
        if not isinstance(store, dict) or not store.keys() & {*LISTS, "cards"}:
            raise CuratorError(f"{file} is not pi-memory-evo's store: it has neither facts nor cards")
        lines = text_lines(document)
        for name in (*LISTS, "cards"):
            if not isinstance(store.get(name) or [], list):
                yield Record(path=file, name=name, problem="not a list")
            for number, entry in enumerate(listed(store.get(name)), 1):
                entry = entry if isinstance(entry, dict) else {}
                record = Record(path=file, name=field(entry, "id") or f"{name} {number}")
                yield _card(record, entry, lines) if name == "cards" else _memory(record, entry, lines, name)
        projects = store.get("projects")
        for name, project in projects.items() if isinstance(projects, dict) else ():
            if about := field(project, "oneliner"):
                title = field(project, "title") or name
                yield Record(
                    path=file,
                    line=lines.get(about, 1),
                    name=f"project {name}",
                    text=f"{title}: {about}",
                    subject=title,
                    category="project",
                    tags=[name, field(project, "status"), *tags(project.get("aliases"))],
                    stamp=field(project, "updated"),
                )


def _memory(record: Record, entry: dict[str, Any], lines: dict[str, int], name: str) -> Record:
    record.text = field(entry, "content") or field(entry, "summary")
    record.line = lines.get(record.text, 1)
    record.category = LISTS[name]
    record.importance = 2 if name == "sessions" else 3
    record.tags = tags(entry.get("tags") or entry.get("keys"))
    record.stamp = field(entry, "ts") or field(entry, "date")
    return record


def _card(record: Record, entry: dict[str, Any], lines: dict[str, int]) -> Record:
    text, layer, project = field(entry, "text"), field(entry, "layer").upper(), field(entry, "project")
    if text.strip():
        # Alone in MEMORY.md, a project's state would lack its project, and a shelved idea read as a plan.
        lead = "Shelved" if layer == "L6" else "" if project.casefold() in text.casefold() else project
        details = "; ".join(filter(None, (field(entry, "note"), field(entry, "why"))))
        record.text = (f"{lead}: {text}" if lead else text) + (f" ({details})" if details else "")
    record.line = lines.get(text, 1)
    record.subject = project or field(entry, "scene")
    record.category, record.importance = LAYERS.get(layer, ("fact", 3))
    record.confidence = CONFIDENCE.get(field(entry, "verify"), CONFIDENCE["self"])
    record.tags = [*tags(entry.get("tags")), *tags(entry.get("aliases")), field(entry, "status")]
    record.stamp = field(entry, "updated") or field(entry, "created")
    return record
