"""One step through the knowledge graph."""

from curator_tui.errors import CuratorError
from curator_tui.records import Memory
from curator_tui.service.core import Core
from curator_tui.text import one_line, shorten
from curator_tui.views import Edge, Node

ENTITY = "entity:"


def memory_node(core: Core, memory: Memory) -> Node:
    memories, edges = core.store.memories, {}
    for id, link in core.links().get(memory.id, ()):
        other = memories.get(id)
        if other and other.superseded_by == memory.id:
            edges[id] = Edge(id, other.text, "replaced", other.valid_to)
        elif other and (other.is_held or link.kind == "contradicts"):
            edges[id] = Edge(id, other.text, link.kind, other.date)
    if successor := memories.get(memory.superseded_by):
        edges[successor.id] = Edge(successor.id, successor.text, "replaced by", memory.valid_to)
    history_first = sorted(edges.values(), key=lambda edge: edge.relation == "related")
    entities = (Edge(ENTITY + entity.name, entity.name, "entity") for entity in memory.entities)
    return Node(memory.id, memory.text, (*history_first, *entities), memory=memory)


def entity_node(core: Core, name: str) -> Node:
    wanted = name.strip().casefold()
    held = (memory for memory in core.store.memories.values() if memory.is_held)
    found = [
        (memory, entity) for memory in held for entity in memory.entities if entity.name.casefold() == wanted
    ]
    if not found:
        raise CuratorError(f"No memory names {shorten(one_line(name), 40)!r}.")
    found.sort(key=lambda pair: pair[0].date, reverse=True)
    edges = tuple(Edge(memory.id, memory.text, "mentioned in", memory.date) for memory, _ in found)
    entity = found[0][1]
    return Node(ENTITY + entity.name, entity.name, edges, entity=entity)
