"""Imports: chats become searchable files; Markdown and other tools' stores become cards."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from curator_tui import paths
from curator_tui.api import ImportKind
from curator_tui.errors import CuratorError
from curator_tui.pipeline.facts import WORTHY, propose
from curator_tui.records import Card, Cleanup
from curator_tui.service.core import Core
from curator_tui.service.tray import Tray, changes_of
from curator_tui.sources.files import note_date, read_text
from curator_tui.sources.markdown import parse
from curator_tui.sources.masking import without_private
from curator_tui.sources.redact import redact
from curator_tui.text import REDACTED, fingerprint, one_line, shorten
from curator_tui.views import Imported, ImportOptions, Progress
from curator_tui.workspace import files, layout
from curator_tui.workspace.echoes import in_output

STAGED_AT_ONCE = 50
MOST_CITED = 5
MARKDOWN = f"{paths.IMPORTS}/markdown"


def run(core: Core, tray: Tray, kind: ImportKind, source: Path, options: ImportOptions) -> Imported:
    if not source.exists():
        raise CuratorError(f"{one_line(str(source))} does not exist.")
    try:
        if kind == "chatgpt" or kind == "claude":
            from curator_tui.sources.chats import import_chats

            def report(done: int, total: int) -> None:
                core.progress("import", Progress("Importing", done, total))

            declined = core.desk.declined
            hidden = partial(in_output, declined) if declined.any_forgotten else None
            return import_chats(kind, source, core.root, options, report, hidden)
        if kind == "markdown":
            return _import_markdown(core, tray, source, options)
        return replace(stage_store(core, tray, kind, source), dry_run=options.dry_run)
    finally:
        core.progress("import", None)


def stage_store(core: Core, tray: Tray, kind: str, source: Path) -> Imported:
    from curator_tui.sources.stores import read_store

    stored = read_store(kind, source)
    inside = f"{core.root}/"
    cards = [
        replace(card, evidence=tuple(replace(e, path=e.path.removeprefix(inside)) for e in card.evidence))
        for card in stored.cards
        if REDACTED not in card.text
    ]
    secret = [f"It holds a credential: {shorten(c.text, 80)}" for c in stored.cards if REDACTED in c.text]
    return replace(_stage(core, tray, cards, kind), skipped=(*stored.skipped, *secret))


def _stage(core: Core, tray: Tray, cards: Sequence[Card], origin: str) -> Imported:
    """Each entry is a card of its own, kept out of the daily batch, and one more card stands for them all."""
    said = {fingerprint(memory.text) for memory in tray.memories.values()}
    new = [
        replace(card, source="import", prior=max(card.prior, WORTHY))
        for card in sorted(cards, key=lambda card: card.date, reverse=True)
        if card.id not in said and card.id not in tray.cards and not tray.is_declined(card)
    ]
    staged: list[Card] = []
    try:
        for at in range(0, len(new), STAGED_AT_ONCE):
            core.progress("staging", Progress("Importing", at, len(new)))
            with core.turn:
                staged += tray.put(changes_of(tray.judge(new[at : at + STAGED_AT_ONCE])))
    finally:
        core.progress("staging", None)
    # Those of an earlier try that was cut short belong to it too.
    found = filter(None, map(tray.cards.get, dict.fromkeys(card.id for card in (*staged, *cards))))
    members = [
        card for card in found if (card.status, card.kind, card.source) == ("pending", "fact", "import")
    ]
    whole = _whole(members, origin) if members else None
    if whole:
        tray.put({whole.id: whole})
    clashes = sum(card.kind == "contradiction" for card in staged)
    notice = f"{clashes} of them differ from what is known, and have their own cards." if clashes else ""
    return Imported(len(staged), len(cards) - len(staged), card=whole.id if whole else "", notice=notice)


def _whole(members: Sequence[Card], origin: str) -> Card:
    ids = tuple(sorted(card.id for card in members))
    return Card(
        id=fingerprint(f"import {' '.join(ids)}"),
        kind="cleanup",
        text=f"Import {len(ids)} {'entries' if len(ids) > 1 else 'entry'} from {origin}",
        reason="Accept to take them all. Each is also in the backlog, to be decided by itself.",
        evidence=tuple(piece for card in members[:MOST_CITED] for piece in card.evidence[:1]),
        source="import",
        prior=0.95,
        score=0.95,
        cleanup=Cleanup("import", ids),
    )


def _import_markdown(core: Core, tray: Tray, source: Path, options: ImportOptions) -> Imported:
    """Files from outside the workspace are copied in, redacted, so that they can be searched and cited."""
    pages, skipped = {}, []
    for file in _markdown_files(source, options.exclude):
        try:
            path, text = _place(core.root, source, file), redact(without_private(read_text(file)))
            shown = [p for p in parse(text, path, note_date(file.name)) if not core.desk.declined.hides(p)]
            pages[path] = file, text, shown
        except CuratorError as error:
            skipped.append(str(error))
    if not pages:
        raise CuratorError(skipped[0] if skipped else f"{one_line(str(source))} holds no Markdown file.")
    cards: list[Card] = []
    for done, (path, (file, text, passages)) in enumerate(pages.items()):
        core.progress("import", Progress("Importing", done, len(pages)))
        if not options.dry_run and not file.is_relative_to(core.root):
            files.overwrite(core.root / path, _without_forgotten(core, path, text).encode())
        # One file was chosen for what it says; in a folder, only what ranks well is offered.
        keeps_all = options.keep_all or source.is_file()
        cards += [card for card in propose(passages, core.models) if keeps_all or card.prior >= WORTHY]
    staged = _stage(core, tray, list({card.id: card for card in cards}.values()), one_line(source.name))
    return replace(staged, skipped=tuple(skipped), dry_run=options.dry_run)


def _without_forgotten(core: Core, path: str, text: str) -> str:
    hidden = (p for p in parse(text, path) if core.desk.declined.hides(p))
    gone = {number for passage in hidden for number in range(passage.start, passage.end + 1)}
    return "\n".join("" if number in gone else line for number, line in enumerate(text.split("\n"), 1))


def _markdown_files(source: Path, exclude: Sequence[str]) -> Iterator[Path]:
    if source.is_file():
        yield from [source.resolve()] if source.suffix.lower() in (".md", ".markdown", ".txt") else ()
    else:
        yield from (
            source.resolve() / path for _, found in layout.walk(source, exclude) for path in sorted(found)
        )


def _place(root: Path, source: Path, file: Path) -> str:
    if file.is_relative_to(root):
        return file.relative_to(root).as_posix()
    # Two sources may share a name.
    folder = f"{_plain(source.stem)}-{files.digest(os.fsencode(source.resolve()))[:6]}"
    inside = file.relative_to(source.resolve()) if source.is_dir() else Path(file.name)
    return "/".join((MARKDOWN, folder, *map(_plain, inside.with_suffix(".md").parts)))


def _plain(name: str) -> str:
    return re.sub(r"[^\w .-]+", "-", name).lstrip(".") or "file"
