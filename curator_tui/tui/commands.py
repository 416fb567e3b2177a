"""The actions in the group "Commands": each is the method named by its id."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from curator_tui import paths
from curator_tui.records import Run
from curator_tui.settings import load_settings, save_setting
from curator_tui.tui import cards, parts
from curator_tui.tui.dialogs import Answer, Option, Picker, Reader
from curator_tui.tui.importing import choose_import
from curator_tui.tui.keys import GROUPS, Action
from curator_tui.tui.lines import BLANK, Line, Span, say
from curator_tui.views import Finding

if TYPE_CHECKING:
    from curator_tui.tui.shell import Shell

PROVIDERS = (
    Option("None", "", "nothing leaves this machine"),
    Option("Gemini", "gemini", "sends redacted notes to Google"),
    Option("OpenAI", "openai", "sends redacted notes to OpenAI"),
    Option("Anthropic", "anthropic", "sends redacted notes to Anthropic"),
    Option("Ollama", "ollama", "runs on this machine"),
    Option("llama.cpp", "llama.cpp", "runs on this machine"),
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

    def _here(self, *groups: str) -> list[Action]:
        return [action for name in groups for action in GROUPS[name] if self.shell.tab in action.tabs]

    async def palette(self) -> None:
        actions = self._here("Commands", "Review", "Skills", "Memory", "Tabs")
        options = [Option(a.help, a.id, self.shell.keymap.first(a.id)) for a in actions if a.id != "palette"]
        await self.shell.push_screen(Picker("Commands", options, self.shell.do))

    async def import_from(self) -> None:
        await choose_import(self.shell)

    async def help(self) -> None:
        await self.shell.push_screen(Reader(f"Help: {self.shell.tab.title()}", self._help()))

    def _help(self) -> Iterator[Line]:
        yield say(self.shell.pane.ABOUT)
        for name in ("Memory", "Skills", "Review", "Commands", "Move and select", "Tabs"):
            if actions := self._here(name):
                yield from parts.section(name)
            for action in actions:
                keys = " ".join(self.shell.keymap.all(action.id)[:2])
                yield Line([Span(action.help)], [Span(f"{keys:<13} ", "bold primary")])
        yield from parts.section("Marks")
        marks = {"fact": parts.category_mark(None), **parts.CATEGORY_MARKS, **cards.KIND_MARKS}
        legend = [(mark, Span(f"{name:<14}")) for name, mark in marks.items()]
        for first in range(0, len(legend), 4):
            yield Line([span for pair in legend[first : first + 4] for span in pair], wrap=False)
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
            lines, indent = [], max(len(finding.check) for finding in findings) + 2
            for finding in sorted(findings, key=lambda finding: finding.state == "ok"):
                gutter = [FINDING_MARKS[finding.state], Span(finding.check.ljust(indent), "bold")]
                lines.append(Line([Span(finding.detail)], gutter))
                if finding.remedy:
                    lines.append(Line([Span(finding.remedy, "muted")], [Span(" " * (indent + 2))]))
            ailing = not mend and any(finding.state in ("warning", "error") for finding in findings)
            reader.show(lines, *[Answer("m", "mend what can be mended", partial(self.doctor, True))] * ailing)

        self.shell.work("Checking the set-up", lambda api: api.doctor(mend), done, reader.fail)
        await self.shell.push_screen(reader)

    async def provider(self) -> None:
        current = load_settings(self.workspace).provider

        def chosen(name: str) -> None:
            if name != current.name:
                # Off first, so that one provider's text never goes to another's address.
                stale = [key for key in ("name", "model", "base_url") if getattr(current, key)]
                for key, value in (*((key, "") for key in stale), ("name", name)):
                    save_setting(self.workspace, "provider", key, value)
            self.shell.succeed("Provider", name or "none")

        options = [
            each._replace(label=each.label + " ✓" * (each.value == current.name))
            for each in sorted(PROVIDERS, key=lambda each: each.value != current.name)
        ]
        await self.shell.push_screen(Picker("Provider: rewrites cards and finds more", options, chosen))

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
