"""remember, recall, list, get, update, link and forget."""

from argparse import Namespace
from collections.abc import Iterator

from curator_tui.cli.reviewing import decided, place
from curator_tui.cli.terminal import Json, Terminal, counted
from curator_tui.errors import CuratorError

_OUTCOMES = {
    "pending": "Proposed as card {id}. It waits in the inbox.",
    "accepted": "Remembered as {id}, at {where}.",
    "duplicate": "Known already: {id}.",
    "contradiction": "That differs from what is known, so card {id} waits in the inbox with both sides.",
}


def _filters(args: Namespace) -> Json:
    names = ("category", "tag", "entity", "importance", "origin", "since", "until", "as_of")
    return {name: getattr(args, name) for name in names if name in args}


def remember(terminal: Terminal, args: Namespace) -> None:
    options = {name: getattr(args, name) for name in ("category", "importance", "accept", "branch")}
    told = terminal.call("remember", text=" ".join(args.words), tags=args.tag, **options)
    terminal.write_derived_files()
    where = place(terminal.call("get", id=told["id"])["memory"]) if told["status"] == "accepted" else ""
    terminal.show(told, lambda _: [_OUTCOMES[told["status"]].format(**told, where=where)])


def recall(terminal: Terminal, args: Namespace) -> None:
    if not args.words:
        raise CuratorError("Say what to search for.")
    depth = "fast" if args.fast else "full"
    search = {"query": " ".join(args.words), "top_k": args.top_k, "depth": depth, "filters": _filters(args)}

    def lines(hits: list[Json]) -> Iterator[str]:
        for hit in hits:
            yield " ".join(hit["text"].split())
            yield "    " + "  ".join(filter(None, (hit["origin"], hit["id"], place(hit), hit["context"])))
        if not hits:
            yield "Nothing relevant was found."

    if args.format == "context":
        terminal.show(terminal.call("context", budget=args.budget, **search), lambda block: [block])
    else:
        terminal.show(terminal.call("recall", **search), lines)
    terminal.report_notices(terminal.call("status"))


def _in_context(memory: Json) -> str:
    return " ".join(
        " › ".join(filter(None, (memory["context"].rpartition(" › ")[2], memory["text"]))).split()
    )


def list_all(terminal: Terminal, args: Namespace) -> None:
    def lines(memories: list[Json]) -> list[str]:
        found = [f"{m['id']}  {m['category']:10}  {_in_context(m)}" for m in memories]
        return found or ["No memories yet. Accept a card, or try `curator remember TEXT --accept`."]

    terminal.relay("memories", lines, filters=_filters(args), limit=args.limit)


def get(terminal: Terminal, args: Namespace) -> None:
    def lines(node: Json) -> Iterator[str]:
        yield node["text"]
        if "category" in node:
            about = (
                node["category"],
                f"importance {node['importance']}",
                node["status"],
                node["date"],
                place(node),
            )
            yield "  " + "  ".join(filter(None, (node["id"], *about, *(f"#{tag}" for tag in node["tags"]))))
            yield from (
                f"  from {place(piece)}: {' '.join(piece['quote'].split())}" for piece in node["evidence"]
            )
        yield from (f"  {edge['relation']}: {edge['text']}  ({edge['id']})" for edge in node["edges"])

    node = terminal.call("get", id=args.id)
    terminal.show((node.pop("memory") or {}) | node, lines)


def update(terminal: Terminal, args: Namespace) -> None:
    decided(terminal, "Updated", terminal.call("update", id=args.id, text=" ".join(args.words)))


def link(terminal: Terminal, args: Namespace) -> None:
    decision = terminal.call("unlink" if args.remove else "link", source=args.ids[0], target=args.ids[1])
    decided(terminal, "Unlinked" if args.remove else "Linked", decision)


def _remains(result: Json, tense: str) -> list[str]:
    places = [f"  {where}" for where in result["remains"]]
    return [f"The text {tense} in:", *places] if places else []


def _preview(result: Json) -> list[str]:
    if not (result["texts"] or result["remains"]):
        return ["No entry holds that now. Any trace of it in History, the database and the indexes will go."]
    return [
        *(f"{id}  {' '.join(text.split())}" for id, text in result["texts"].items()),
        *_remains(result, "will remain"),
    ]


def forget(terminal: Terminal, args: Namespace) -> None:
    ids = args.ids + (terminal.call("matching", query=args.query) if args.query else [])
    if not (ids or args.query):
        raise CuratorError("Name ids, or words with --query.")
    wish = {"ids": ids, "sources": args.sources, "query": args.query or ""}
    if args.dry_run or not args.yes:
        plan = terminal.call("forget", dry_run=True, **wish)
        if args.dry_run:
            terminal.show(plan, _preview)
            return
        terminal.confirm(_preview(plan), "Forget for good?")
    result = terminal.call("forget", **wish)
    terminal.write_derived_files()
    done = f"Forgot {counted(len(result['ids']), 'entry', 'entries')}."
    terminal.show(result, lambda _: [done, *_remains(result, "remains")])
