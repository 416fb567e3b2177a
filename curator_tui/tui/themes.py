"""Curator's own themes, and what each role of text looks like in any theme."""

from functools import cached_property

from rich.style import Style
from textual.color import Color
from textual.theme import Theme

DARK = Theme(
    name="curator-dark",
    primary="#e2b165",
    secondary="#7fb4d8",
    accent="#c49fe0",
    success="#93c98b",
    warning="#eb9a5e",
    error="#ec8185",
    foreground="#dcdad3",
    background="#16181d",
    surface="#1d2027",
    panel="#282c36",
)
LIGHT = Theme(
    name="curator-light",
    primary="#96590a",
    secondary="#22648f",
    accent="#7a45a3",
    success="#2d7236",
    warning="#b04e0c",
    error="#b5313a",
    foreground="#2a2925",
    background="#faf7f0",
    surface="#f2eee3",
    panel="#e4dfd1",
    dark=False,
)
COLOURS = ("primary", "secondary", "accent", "success", "warning", "error")


class Inks(dict[str, Style]):
    """Styles by role. Roles combine, as in `bold primary`."""

    def __init__(self, theme: Theme, variables: dict[str, str]) -> None:
        self.theme = theme
        self.variables = variables

    def __missing__(self, roles: str) -> Style:
        self[roles] = Style.combine([Style(), *(self._roles[role] for role in roles.split())])
        return self[roles]

    @cached_property
    def _roles(self) -> dict[str, Style]:
        plain = {name: Style.parse(name) for name in ("bold", "italic", "strike")}
        # Other themes' colours are made for fills; Textual derives readable text colours from them.
        prefix = "" if self.theme in (DARK, LIGHT) else "text-"
        colours = {name: Color.parse(self.variables[prefix + name]) for name in COLOURS}
        plain |= {name: Style(color=colour.rich_color) for name, colour in colours.items()}
        plain["match"] = plain["primary"] + Style(bold=True, underline=True)
        if self.theme.ansi:
            dim, reverse = Style(dim=True), Style(reverse=True)
            fills = dict.fromkeys(("added", "removed", "quoted"), Style())
            fills |= dict.fromkeys(("cut", "new"), Style(bold=True, underline=True))
            return plain | fills | {"muted": dim, "faint": dim, "cursor": reverse, "tab": reverse}
        paper, ink = Color.parse(self.variables["background"]), Color.parse(self.variables["foreground"])

        def wash(colour: Color, share: float) -> Style:
            return Style(bgcolor=paper.blend(colour, share).rich_color)

        return plain | {
            "muted": Style(color=paper.blend(ink, 0.66).rich_color),
            "faint": Style(color=paper.blend(ink, 0.36).rich_color),
            "cursor": wash(colours["primary"], 0.17),
            "added": wash(colours["success"], 0.14),
            "removed": wash(colours["error"], 0.14),
            "new": wash(colours["success"], 0.3) + Style(color=ink.rich_color, bold=True),
            "cut": wash(colours["error"], 0.3) + Style(color=ink.rich_color, bold=True),
            "quoted": wash(ink, 0.06),
            "tab": Style(color=paper.rich_color, bgcolor=colours["primary"].rich_color, bold=True),
        }
