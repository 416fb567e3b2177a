"""The command palette, what it offers, and the help."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from curator_tui import paths
from curator_tui.records import Run
from curator_tui.settings import load_settings, save_setting
from curator_tui.tui import cards, parts
from curator_tui.tui.dialogs import Answer, Field, Form, Option, Picker, Reader
from curator_tui.tui.importing import choose_import
from curator_tui.tui.keys import GROUPS
from curator_tui.tui.lines import BLANK, Line, Span, say
from curator_tui.views import Finding

if TYPE_CHECKING:
    from curator_tui.tui.shell import Shell

PROVIDERS = (
    Option("None", "", "nothing leaves this machine"),
    Option("Gemini", "gemini", "sends redacted notes to Google"),
    Option("OpenAI", "openai", "sends redacted notes to OpenAI"),
    Option("Anthropic", "anthropic", "sends redacted notes to Anthropic"),
    Option("Ollama", "ollama", "your own server"),
    Option("llama.cpp", "llama.cpp", "your own server"),
)
FINDING_MARKS = {
    "ok": Span("✓ ", "success"),
    "mended": Span("✓ ", "secondary"),
    "warning": Span("! ", "bold warning"),
    "error": Span("✗ ", "bold error"),
}


class Commands:
    def __init__(self, shell: "Shell") -> None:
        self.shell = shell
        self.workspace = shell.backend.workspace

    async def palette(self) -> None:
        options: list[Option[Callable[[], object]]] = [
            Option("Curate now", self.curate),
            Option("Import…", partial(choose_import, self.shell)),
            Option("Choose a provider…", self.provider),
            Option("Write the briefing", self.brief),
            Option("Change the theme…", self.theme),
            Option("Doctor: check the set-up", self.doctor),
        ]
        options += [
            Option(action.help, partial(self.shell.do, action.id), self.shell.keymap.first(action.id))
            for name, group in GROUPS.items()
            for action in group
            if self.shell.tab in action.tabs and name != "Move and select" and action.id != "palette"
        ]
        await self.shell.push_screen(Picker("Commands", options, lambda command: command()))

    async def help(self) -> None:
        await self.shell.push_screen(Reader(f"Keys in {self.shell.tab.title()}", list(self._help())[1:]))

    def _help(self) -> Iterator[Line]:
        for name, group in GROUPS.items():
            if actions := [action for action in group if self.shell.tab in action.tabs]:
                yield from parts.section(name)
                for action in actions:
                    keys = " ".join(self.shell.keymap.all(action.id)[:2])
                    yield Line([Span(action.help)], [Span(f"{keys:<16}", "bold primary")])
        yield from parts.section("Marks")
        marks = {"fact": parts.category_mark(None), **parts.CATEGORY_MARKS, **cards.KIND_MARKS}
        yield Line(
            [
                span
                for name, mark in marks.items()
                for span in (Span(mark.text[0] + "\xa0", mark.role), Span(f"{name}  "))
            ]
        )
        yield from (BLANK, say(f"Remap keys under [tui.keys] in {paths.SETTINGS}.", "muted"))

    def curate(self) -> None:
        def done(run: Run) -> None:
            cards = parts.count(sum(run.proposed.values()), "new card")
            failures = run.failures and parts.count(len(run.failures), "failure") + ": see Status"
            self.shell.succeed("Curated", parts.dotted(parts.count(run.notes, "note"), cards, failures))
            self.shell.pane.load()

        self.shell.work("Curating", lambda api: api.curate(), done)

    def brief(self) -> None:
        def done(text: str) -> None:
            self.shell.succeed(f"Wrote {paths.BRIEFING}", parts.count(len(text), "character"))
            self.shell.pane.load()

        self.shell.work("Writing the briefing", lambda api: api.brief(), done)

    async def doctor(self, mend: bool = False) -> None:
        reader = Reader("Doctor", [say("Mending…" if mend else "Checking…", "muted")])

        def done(findings: list[Finding]) -> None:
            lines = []
            for finding in sorted(findings, key=lambda finding: finding.state == "ok"):
                spans = [Span(f"{finding.check}  ", "bold"), Span(finding.detail)]
                lines.append(Line(spans, [FINDING_MARKS[finding.state]]))
                if finding.remedy:
                    lines.append(Line([Span(finding.remedy, "muted")], [Span("  ")]))
            ailing = not mend and any(finding.state in ("warning", "error") for finding in findings)
            reader.show(lines, *[Answer("m", "mend what can be mended", partial(self.doctor, True))] * ailing)

        self.shell.work("Checking the set-up", lambda api: api.doctor(mend), done, reader.fail)
        await self.shell.push_screen(reader)

    async def provider(self) -> None:
        current = load_settings(self.workspace).provider

        def save(name: str, values: dict[str, str]) -> None:
            # Off first, so that one provider's text never goes to another's address.
            for key, value in (("name", ""), *values.items(), ("name", name)):
                save_setting(self.workspace, "provider", key, value)
            self.shell.succeed("Provider", name or "none")

        async def chosen(name: str) -> None:
            if not name:
                return save("", {})
            same = name == current.name
            fields = [
                Field("model", "Model", current.model * same, "the provider's default"),
                Field("base_url", "Address", current.base_url * same, "the provider's default"),
            ]
            intro = (
                f"Redacted passages of your notes will be sent to {name}. A key is read from the environment "
                f"or from ~/.config/{name}/api_key, and is never stored."
            )
            return await self.shell.push_screen(
                Form("Provider", fields, dict, partial(save, name), [say(intro)])
            )

        options = [
            each._replace(label=each.label + " ✓" * (each.value == current.name)) for each in PROVIDERS
        ]
        await self.shell.push_screen(Picker("Provider", options, chosen))

    async def theme(self) -> None:
        shell, kept = self.shell, self.shell.theme
        if shell.no_color:
            return shell.explain("NO_COLOR is set, so there are no themes.")

        def wear(name: str) -> None:
            shell.theme = name

        def chosen(name: str) -> None:
            nonlocal kept
            wear(kept := name)
            save_setting(self.workspace, "tui", "theme", name)

        themes = sorted(
            shell.available_themes.values(),
            key=lambda theme: (theme.name != kept, not theme.name.startswith("curator"), theme.name),
        )
        options = [Option(theme.name, theme.name, "dark" if theme.dark else "light") for theme in themes]
        return await shell.push_screen(Picker("Theme", options, chosen, hovered=wear), lambda _: wear(kept))
