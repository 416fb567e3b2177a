"""Writes a SKILL.md, or the part that extends one, from what was really done."""

import json
import re
import unicodedata
from collections.abc import Sequence

from msgspec import Struct

from curator_tui.pipeline.daily.markup import clip, code, document, inline, section
from curator_tui.records import Evidence, Skill
from curator_tui.text import one_line

LONGEST_NAME = 64


class Method(Struct, frozen=True):
    """All that a draft says. Its strings are users' text, not yet escaped."""

    name: str
    title: str
    description: str
    when: tuple[str, ...]
    steps: tuple[str, ...]
    pitfalls: tuple[str, ...]
    evidence: tuple[Evidence, ...]
    confidence: float
    reason: str
    tool: str = ""
    """Set when the steps are a tool's commands, which are choices and not a sequence."""


def slug(text: str) -> str:
    """A name that is valid for a skill and safe for a file; "" when the text has no letters."""
    parts = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).lower()))
    name = "-".join(parts)[:LONGEST_NAME].rstrip("-")
    return name if name == unicodedata.normalize("NFKC", name).lower() else ""


def new_skill(method: Method) -> str:
    # The validator ends the front matter at any `---`, even inside a value.
    purpose = re.sub(r"-{3,}", "—", "".join(filter(str.isprintable, clip(one_line(method.description), 400))))
    # YAML would read these names as numbers, truth values or null.
    bare = not re.fullmatch(r"\d.*|true|false|null|yes|no|on|off", method.name)
    name = method.name if bare else f'"{method.name}"'
    return document(
        f"---\nname: {name}\ndescription: {json.dumps(purpose, ensure_ascii=False)}\n---\n",
        f"# {inline(method.title)}\n",
        section("## When to use", (f"- {inline(line)}" for line in method.when)),
        *_sections(method, "##"),
    )


def extended_skill(skill: Skill, method: Method) -> str:
    """The owner's text stays as it is, with a section after it."""
    kept = skill.body if skill.body.endswith("\n") else skill.body + "\n"
    return document(kept, f"## {inline(method.title)}\n", *_sections(method, "###"))


def _sections(method: Method, level: str) -> list[str]:
    steps = (f"{'-' if method.tool else f'{n}.'} {inline(step)}" for n, step in enumerate(method.steps, 1))
    return [
        section(f"{level} {'Commands' if method.tool else 'Steps'}", steps),
        section(f"{level} Pitfalls", (f"- {inline(line)}" for line in method.pitfalls)),
        section(f"{level} Evidence", _places(method.evidence)),
    ]


def _places(evidence: Sequence[Evidence]) -> list[str]:
    """A transcript's path tells of the owner's machine, and a skill may be shared."""
    places = (
        f"A session on {seen.date}" if seen.path.startswith("/") else code(f"{seen.path}:{seen.start}")
        for seen in evidence
    )
    return [f"- {place}" for place in dict.fromkeys(places)][-12:]
