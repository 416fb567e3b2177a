"""Importing: the kind, the path, a dry run to approve, then the import."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from curator_tui.api import ImportKind
from curator_tui.errors import CuratorError
from curator_tui.tui import parts
from curator_tui.tui.dialogs import Answer, Field, Form, Option, Picker, Reader
from curator_tui.tui.lines import BLANK, Line, Span, say
from curator_tui.views import Imported, ImportOptions

if TYPE_CHECKING:
    from curator_tui.tui.shell import Shell

KINDS: tuple[Option[ImportKind], ...] = (
    Option("ChatGPT export", "chatgpt", "zip, folder or JSON"),
    Option("Claude export", "claude", "zip, folder or JSON"),
    Option("Markdown", "markdown", "any file or folder"),
    Option("memory-pipeline", "memory-pipeline", "its facts and graph"),
    Option("pi", "pi", "its memory folder"),
    Option("git-notes", "git-notes", "a repository"),
    Option("Baidu", "baidu", "its memory database"),
)
NAMES = {option.value: option.label for option in KINDS}
CHAT_FIELDS = (
    Field("min_turns", "Min. turns", str(ImportOptions().min_turns)),
    Field("min_length", "Min. length", str(ImportOptions().min_length)),
    Field("exclude", "Exclude", hint="patterns, with commas between"),
)


def _read(values: dict[str, str]) -> tuple[str, ImportOptions]:
    # A file dropped on a terminal arrives in quotes, or with its spaces escaped.
    typed = values["path"].strip("'\"").replace("\\ ", " ")
    path = Path(os.path.expanduser(typed)).absolute() if typed else None
    if not (path and path.exists()):
        raise CuratorError(f"There is nothing at {path}." if path else "Type the path to import from.")
    if "exclude" not in values:
        return str(path), ImportOptions()
    if not (values["min_turns"].isdecimal() and values["min_length"].isdecimal()):
        raise CuratorError("Turns and length are whole numbers; 0 keeps everything.")
    exclude = tuple(filter(None, map(str.strip, values["exclude"].split(","))))
    return str(path), ImportOptions(
        False, int(values["min_turns"]), int(values["min_length"]), False, exclude
    )


def _outcome(result: Imported) -> Iterator[Line]:
    yield parts.field("To import" if result.dry_run else "Imported", Span(f"{result.imported:,}", "bold"))
    yield parts.field("Already here", Span(f"{result.unchanged:,}"))
    yield parts.field("Filtered out", Span(f"{result.filtered:,}"))
    if result.notice:
        yield from (BLANK, parts.callout(result.notice, "warning"))
    if result.card:
        yield from (BLANK, say("One card in the Inbox accepts the whole import."))
    if result.skipped:
        yield from parts.section("Could not be read")
        yield from map(say, result.skipped)


async def _run(shell: "Shell", kind: ImportKind, path: str, options: ImportOptions) -> None:
    label = "Reading the import" if options.dry_run else "Importing"
    reader = Reader(f"Import {Path(path).name}", [say(f"{label}… You can close this and go on.", "muted")])

    def done(result: Imported) -> None:
        go = Answer("y", "import", partial(_run, shell, kind, path, replace(options, dry_run=False)))
        if reader.is_active:
            reader.show(_outcome(result), *[go] * (options.dry_run and result.imported > 0))
        if not options.dry_run:
            skipped = result.skipped and f"{len(result.skipped):,} could not be read"
            shell.succeed("Imported", parts.dotted(parts.count(result.imported, "item"), skipped))

    if options.dry_run:
        reader.show([say("Reading; nothing is written yet…", "muted")])
    shell.work(label, lambda api: api.import_from(kind, path, options), done, reader.fail)
    await shell.push_screen(reader)


async def choose_import(shell: "Shell") -> None:
    async def ask_path(kind: ImportKind) -> None:
        async def rehearse(typed: tuple[str, ImportOptions]) -> None:
            await _run(shell, kind, typed[0], replace(typed[1], dry_run=True))

        fields = [Field("path", "Path", hint="~/Downloads/…"), *CHAT_FIELDS * (kind in ("chatgpt", "claude"))]
        await shell.push_screen(Form(f"Import: {NAMES[kind]}", fields, _read, rehearse))

    await shell.push_screen(Picker("Import", KINDS, ask_path))
