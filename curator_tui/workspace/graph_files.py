"""`extracted.jsonl`, the graph and its summary, in memory-pipeline's shapes plus our own fields."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from curator_tui.records import Entity, Link, Memory
from curator_tui.text import one_line, shorten

_TYPES = {
    "decision": "decision",
    "preference": "preference",
    "rule": "preference",
    "lesson": "learning",
    "commitment": "commitment",
}
_OWN_FIELDS = ("category", "importance", "tags", "entities", "evidence", "branch", "status", "approved")
_PLACE_FIELDS = ("path", "heading", "valid_to", "superseded_by")
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
SIGNATURE = "Written by Curator from approved memories"
SUBJECTS_SHOWN, FACTS_A_SUBJECT, RECENT_SHOWN = 20, 5, 10


class Extracted(Struct):
    memories: list[Memory] = []
    links: list[Link] = []
    foreign: list[str] = []
    """Lines that another tool wrote."""


def worth_keeping(memories: Collection[Memory], links: Collection[Link]) -> list[Memory]:
    """What the memory files alone could not bring back, oldest first."""
    linked = {id for link in links for id in (link.source, link.target)}
    kept = (m for m in memories if m.approved or m.status == "superseded" or m.id in linked)
    return sorted(kept, key=lambda memory: (memory.date, memory.id))


def _fact(memory: Memory) -> dict[str, Any]:
    return {
        "type": _TYPES.get(memory.category, "fact"),
        "content": memory.text,
        "subject": memory.subject,
        "confidence": round(memory.confidence, 2),
        "date": memory.date,
        "source": "session" if memory.source == "transcript" else "daily-note",
    }


def render_extracted(memories: Sequence[Memory], links: Collection[Link], foreign: Sequence[str]) -> bytes:
    outgoing = defaultdict(list)
    for link in links:
        outgoing[link.source].append(link)
    lines = [
        {"id": m.id, **_fact(m), "proposer": m.source, "links": outgoing.get(m.id, ())}
        | {name: getattr(m, name) for name in (*_OWN_FIELDS, *_PLACE_FIELDS)}
        for m in memories
    ]
    return msgspec.json.Encoder().encode_lines(lines) + "".join(f"{line}\n" for line in foreign).encode()


def _lines(data: bytes) -> Iterator[str]:
    """Without git's conflict markers: both sides of a conflict are taken in."""
    lines = data.decode("utf-8-sig", "replace").replace("\r", "\n").split("\n")
    return (line for line in lines if line.strip() and not line.startswith(_CONFLICT_MARKS))


def foreign_lines(data: bytes) -> list[str]:
    """In a file that we wrote, without parsing it."""
    return [line for line in _lines(data) if '"proposer":' not in line]


def parse_extracted(data: bytes) -> Extracted:
    found = Extracted()
    for line in _lines(data):
        try:
            fields = msgspec.json.decode(line, type=dict[str, Any])
            memory = msgspec.convert(
                fields | {"text": fields["content"], "source": fields["proposer"]}, Memory
            )
            found.links += msgspec.convert(fields["links"], list[Link])
            found.memories.append(memory)
        except (msgspec.DecodeError, KeyError):
            found.foreign.append(line)
    return found


def render_graph(
    memories: Sequence[Memory], links: Collection[Link], now: str, vectors: Mapping[str, list[float]]
) -> bytes:
    """A fact's node id is its line in extracted.jsonl, counted from 0. Entities follow the facts."""
    number = {memory.id: n for n, memory in enumerate(memories)}
    edges = [_edge(number[link.source], number[link.target], link.kind, link.strength) for link in links]
    entities: dict[str, tuple[int, Entity]] = {}
    for memory in memories:
        for entity in memory.entities:
            node, _ = entities.setdefault(entity.name.casefold(), (len(memories) + len(entities), entity))
            edges.append(_edge(number[memory.id], node, "related", 1.0))
    neighbours = defaultdict(list)
    for edge in edges:
        neighbours[edge["source"]].append(edge["target"])
        neighbours[edge["target"]].append(edge["source"])

    def node_of(n: int, memory: Memory) -> dict[str, Any]:
        return {
            "id": n,
            "memory": memory.id,
            **_fact(memory),
            "keywords": [entity.name.casefold() for entity in memory.entities],
            "tags": memory.tags,
            "embedding": vectors.get(memory.id),
            "valid_from": memory.date,
            "valid_to": memory.valid_to or None,
            "links": neighbours.get(n, ()),
            "evidence": memory.evidence,
        }

    nodes = [node_of(n, memory) for n, memory in enumerate(memories)]
    for n, entity in entities.values():
        as_memory = Memory(
            id=f"entity:{entity.name}", text=entity.name, subject=entity.name, tags=(entity.kind,)
        )
        nodes.append(node_of(n, as_memory) | {"type": "entity"})
    metadata = {
        "generator": SIGNATURE,
        "created": now,
        "total_facts": len(memories),
        "has_embeddings": bool(vectors),
    }
    return msgspec.json.encode({"nodes": nodes, "links": edges, "metadata": metadata}) + b"\n"


def _edge(source: int, target: int, kind: str, strength: float) -> dict[str, Any]:
    return {"source": source, "target": target, "strength": round(strength, 2), "type": kind}


def render_summary(memories: Sequence[Memory], links: Collection[Link], now: str) -> bytes:
    """Current facts only: the host indexes this file, and would recall a superseded one from it."""
    current = [m for m in reversed(memories) if m.is_held and not m.branch]
    by_subject = defaultdict(list)
    for memory in current:
        by_subject[one_line(memory.subject) or "General"].append(memory)
    lines = [
        "# Knowledge Graph Summary",
        "",
        f"*{SIGNATURE}.*",
        "",
        f"Generated: {now}",
        f"Total Facts: {len(current)}",
    ]
    lines += [f"Total Links: {len(links)}", "", "## Facts by Subject"]
    for subject, facts in sorted(by_subject.items(), key=lambda item: -len(item[1]))[:SUBJECTS_SHOWN]:
        lines += ["", f"### {subject} ({len(facts)} facts)"]
        for memory in facts[:FACTS_A_SUBJECT]:
            lines.append(f"- **[{_fact(memory)['type']}]** {shorten(one_line(memory.standalone), 300)}")
            lines.append(f"  - Date: {memory.date} | Confidence: {memory.confidence:.2f}")
            lines += [f"  - Tags: {one_line(', '.join(memory.tags))}"] if memory.tags else []
    for title, category in (("Recent Decisions", "decision"), ("Recent Learnings", "lesson")):
        recent = [memory for memory in current if memory.category == category][:RECENT_SHOWN]
        lines += ["", f"## {title}", *(f"- **{m.date}**: {one_line(m.standalone)}" for m in recent)]
    return "\n".join([*lines, ""]).encode()
