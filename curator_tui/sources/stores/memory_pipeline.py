"""memory-pipeline: facts in `extracted.jsonl`; their tags and retirement in `knowledge-graph.json`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curator_tui.errors import CuratorError
from curator_tui.sources.stores.records import (
    Record,
    bounded,
    field,
    find_files,
    parse_json,
    read_text,
    tags,
    text_lines,
)

FACTS, GRAPH = "extracted.jsonl", "knowledge-graph.json"


def read(source: Path) -> Iterator[Record]:
    file = find_files(source, FACTS, GRAPH, folders=["memory"])[0]
    if file.suffix.lower() == ".json":
        document = read_text(file)
        lines = text_lines(document)
        for number, node in enumerate(_nodes(document, file)):
            yield _record(node, file, lines.get(field(node, "content"), 1), f"node {number}")
        return

    graph = file.with_name(GRAPH)
    try:
        nodes = _nodes(read_text(graph), graph) if graph.exists() else []
    except CuratorError:
        nodes = []
        yield Record(path=graph, name="tags", problem="the graph cannot be read")
    # The graph may be older than the facts, so its line numbers are not to be trusted.
    known = {_key(node): node for node in nodes if isinstance(node, dict)}
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if not line.strip():
            continue
        try:
            fact = json.loads(line)
        except (ValueError, RecursionError):
            fact = None
        if isinstance(fact, dict):
            yield _record(known.get(_key(fact), {}) | fact, file, number, f"line {number}")
        else:
            yield Record(path=file, name=f"line {number}", problem="not a JSON object")


def _key(fact: Any) -> tuple[str, str]:
    return field(fact, "content"), field(fact, "date")


def _nodes(document: str, file: Path) -> list[Any]:
    graph = parse_json(document, file)
    nodes = graph.get("nodes") if isinstance(graph, dict) else None
    if not isinstance(nodes, list):
        raise CuratorError(f"{file} is not memory-pipeline's graph: it has no list of nodes")
    return nodes


def _record(fact: Any, file: Path, line: int, name: str) -> Record:
    fact = fact if isinstance(fact, dict) else {}
    retired = field(fact, "valid_to").strip()
    return Record(
        path=file,
        line=line,
        name=name,
        text=field(fact, "content"),
        subject=field(fact, "subject"),
        category=field(fact, "category") or field(fact, "type"),
        importance=round(bounded(fact.get("importance"), 1, 5, 3)),
        confidence=bounded(fact.get("confidence"), 0, 1, 1),
        tags=tags(fact.get("tags")),
        stamp=field(fact, "date"),
        problem=f"superseded on {retired}" if retired else "",
    )
