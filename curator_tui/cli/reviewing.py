"""inbox, show, accept, reject, later, undo and history."""

from argparse import Namespace
from collections.abc import Iterator

from curator_tui.cli.terminal import Json, Terminal, counted


def place(item: Json) -> str:
    if not item["path"]:
        return ""
    lines = item["start"] if item["start"] == item["end"] else f"{item['start']}-{item['end']}"
    return f"{item['path']}:{lines}" if item["start"] else str(item["path"])


def _edits(edits: list[Json]) -> Iterator[str]:
    shown = None
    for edit in edits:
        lines = [
            f"  {sign} {line}"
            for sign, key in (("-", "removed"), ("+", "added"))
            for line in edit[key]
            if line
        ]
        where = " › ".join(filter(None, (edit["path"], edit["heading"])))
        if lines and where != shown:
            yield (shown := where)
        yield from lines


def _card(card: Json) -> Iterator[str]:
    label = card["category"] if card["kind"] == "fact" else card["kind"]
    text = f"Summary of {card['date']}" if card["kind"] == "summary" else card["text"]
    indent = " " * 14
    yield f"{card['id']}  {label}: {' '.join(text.split())}"
    if card["old"]:
        yield f"{indent}was: {card['old']['text']}"
    if evidence := card["evidence"]:
        yield indent + place(evidence[0]) + (f" and {len(evidence) - 1} more" if len(evidence) > 1 else "")


def inbox(terminal: Terminal, args: Namespace) -> None:
    status = terminal.call("settle")
    cards = terminal.call("inbox", backlog=args.all)
    waiting = sum(status["pending"].values()) - len(cards)

    def lines(cards: list[Json]) -> Iterator[str]:
        for card in cards:
            yield from _card(card)
        if waiting > 0:
            yield f"{counted(waiting, 'more card')} in the backlog: `curator inbox --all`."
        elif not cards:
            yield "Nothing waits for review."

    terminal.show(cards, lines)
    terminal.report_notices(status)
    if status["work"] and status["work"]["label"] != "Embedding":
        terminal.note(f"{status['work']['label']}: more cards may follow. `curator curate` waits for them.")


def show(terminal: Terminal, args: Namespace) -> None:
    def lines(preview: Json) -> Iterator[str]:
        for excerpt in preview["excerpts"]:
            yield " › ".join(filter(None, (excerpt["path"], excerpt["heading"])))
            for number, line in enumerate(excerpt["lines"], excerpt["first"]):
                yield f"{'>' if excerpt['start'] <= number <= excerpt['end'] else ' '}{number:4}  {line}"
            yield ""
        yield from _edits(preview["edits"])
        yield from filter(None, (preview["notice"], preview["problem"]))

    terminal.show(terminal.call("preview", id=args.id), lines)


def decided(terminal: Terminal, done: str, decision: Json) -> None:
    terminal.write_derived_files()
    edits = [] if decision["undone"] else decision["edits"]
    terminal.show(decision, lambda _: [f"{done}: {decision['text']}", *_edits(edits)])


def accept(terminal: Terminal, args: Namespace) -> None:
    if terminal.is_interactive and (preview := terminal.call("preview", id=args.ids[0]))["permanent"]:
        terminal.confirm([*_edits(preview["edits"]), preview["notice"]], "Go ahead?")
    choice = {"text": args.text, "path": args.path, "heading": args.heading, "both": args.both}
    decided(terminal, "Accepted", terminal.call("accept", ids=args.ids, choice=choice))


def reject(terminal: Terminal, args: Namespace) -> None:
    decided(terminal, "Rejected", terminal.call("reject", ids=args.ids))


def later(terminal: Terminal, args: Namespace) -> None:
    decided(terminal, "Left for tomorrow", terminal.call("later", ids=args.ids))


def undo(terminal: Terminal, args: Namespace) -> None:
    decision = terminal.call("undo", id=args.id)
    decided(terminal, f"Undid {decision['action']}", decision)


def history(terminal: Terminal, args: Namespace) -> None:
    def line(verdict: Json) -> str:
        marks = "".join(f" ({mark})" for mark in ("automatic", "undone") if verdict[mark])
        when = verdict["time"][:16].replace("T", " ")
        return f"{verdict['id']}  {when}  {verdict['action']}{marks}: {' '.join(verdict['text'].split())}"

    terminal.show(
        terminal.call("history", limit=args.limit), lambda found: [*map(line, found)] or ["No verdicts yet."]
    )
