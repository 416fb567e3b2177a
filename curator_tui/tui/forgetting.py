"""Forgetting: what would go, one question, then where the text remains."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from curator_tui.tui import parts
from curator_tui.tui.dialogs import Answer, Reader
from curator_tui.tui.lines import BLANK, Line, Span, say
from curator_tui.views import Forgotten

if TYPE_CHECKING:
    from curator_tui.tui.shell import Shell


def _listed(texts: Iterable[str], role: str) -> Iterator[Line]:
    return (Line([Span(text)], [Span("• ", role)]) for text in texts)


async def forget(shell: "Shell", ids: list[str], query: str = "", sources: bool = False) -> None:
    """`query` found the ids, and leaves headings and History too. With `sources`, so do lines of notes."""
    if not (ids or query):
        return shell.explain("There is nothing here to forget.")

    async def go() -> None:
        reader = Reader("Forget", [say("Forgetting…", "muted")])

        def done(result: Forgotten) -> None:
            shell.succeed("Forgotten")
            lines = [say("✓ Gone from every file that Curator writes.", "success")]
            if result.remains:
                lines += [*parts.section("The text remains in"), *_listed(result.remains, "warning")]
            if reader.is_active:
                reader.show(lines)
            elif result.remains:
                shell.notify("\n".join(result.remains), title="The text remains in", timeout=20, markup=False)

        shell.then(
            shell.backend.in_order(lambda api: api.forget(ids, sources, query=query)), done, reader.fail
        )
        await shell.push_screen(reader)

    preview = await shell.fetch(lambda api: api.forget(ids, sources, True, query))
    lines = [
        parts.callout("This cannot be undone.", "warning"),
        BLANK,
        *_listed(preview.texts.values(), "error"),
    ]
    if query:
        lines += [BLANK, say(f"“{query}” also leaves headings, History and reports.")]
    answers = [Answer("y", "forget", go)]
    if preview.remains:
        lines += [*parts.section("Also in"), *_listed(preview.remains, "muted")]
        if not sources:
            answers.append(Answer("s", "include the notes…", partial(forget, shell, ids, query, True)))
    what = parts.count(len(preview.texts), "entry", "entries") if preview.texts else f"“{query}”"
    return await shell.push_screen(Reader(f"Forget {what}{', notes included' * sources}?", lines, *answers))
