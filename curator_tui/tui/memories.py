"""What memories, search hits and steps of the graph look like."""

from collections.abc import Iterator

from curator_tui.records import Memory
from curator_tui.tui import parts
from curator_tui.tui.lines import Line, Span, highlighted, inline, say
from curator_tui.views import Edge, Hit, Node

Entry = Memory | Hit | Node | Edge

ORIGINS = {"memory": "success", "note": "muted", "pending": "warning"}
TITLES = {"note": "From the notes, not approved", "pending": "Waiting in the Inbox"}
RELATIONS = {"related": "secondary", "contradicts": "warning", "entity": "accent", "mentioned in": "accent"}
SHOWN_EDGES = 30


def row(item: Entry, roomy: bool) -> Line:
    if isinstance(item, Node):
        return Line([Span(item.text, "bold")], [Span("◉ ", "primary")])
    if isinstance(item, Edge):
        return Line([Span(item.text)], [Span(f"{item.relation:<13}", RELATIONS.get(item.relation, "muted"))])
    right = [Span(f" {parts.day(item.date):>11}", "muted")] if roomy and item.date else []
    if isinstance(item, Hit):
        return Line(
            highlighted(item.text, item.matches), [Span(f"{item.origin:<8}", ORIGINS[item.origin])], right
        )
    role = "" if item.status == "active" else "muted"
    return Line(inline(item.standalone, role), [parts.category_mark(item.category)], right)


def title(item: Entry) -> str:
    if isinstance(item, Hit) and item.origin in TITLES:
        return TITLES[item.origin]
    return "Entity" if item.id.startswith("entity:") else f"Memory · {item.id}"


def _standing(memory: Memory) -> Iterator[Line]:
    standing = "approved" if memory.approved else "written in the file"
    yield parts.traits(memory, standing, parts.day(memory.date))
    if memory.path:
        where = parts.place(f"{memory.path}:{memory.start or 1}", memory.heading)
        yield Line([Span(where, "muted")], action=f"visit {memory.start or 1}:{memory.path}")
    if memory.promoted:
        yield parts.callout("Put here by OpenClaw's dreaming, unreviewed. It is never injected.", "warning")
    if memory.status != "active":
        until = memory.valid_to and f"held until {parts.day(memory.valid_to)}"
        yield parts.callout(parts.dotted(memory.status.capitalize(), until), "warning")


def detail(item: Entry, node: Node | None) -> Iterator[Line]:
    memory = item if isinstance(item, Memory) else node and node.memory
    text = memory.standalone if memory else item.text
    yield Line(highlighted(text, item.matches if isinstance(item, Hit) else (), "bold"))
    if memory:
        yield from _standing(memory)
    elif isinstance(item, Hit):
        yield say(parts.dotted(item.category, parts.day(item.date)), "muted")
        if item.path:
            where = parts.place(f"{item.path}:{item.start or 1}", item.context)
            yield Line([Span(where, "muted")], action=f"visit {item.start or 1}:{item.path}")
    elif node and node.entity:
        yield say(node.entity.kind, "accent")
    if node and node.edges:
        yield from parts.section("Links", f"{len(node.edges):,}")
        for edge in node.edges[:SHOWN_EDGES]:
            yield row(edge, False)._replace(wrap=False, action=f"walk {edge.id}")
    if memory:
        here = memory.path, memory.start
        yield from parts.quotes("Evidence", [at for at in memory.evidence if (at.path, at.start) != here])
