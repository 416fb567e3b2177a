"""Writes a SKILL.md, or the part that extends one, from what was really done."""

import json
import re
import unicodedata
from collections.abc import Sequence

from msgspec import Struct

from curator_tui.pipeline.daily.markup import clip, code, document, inline, section
from curator_tui.records import Evidence, Skill
from curator_tui.text import one_line


class Step(Struct, frozen=True):
    text: str
    evidence: Evidence
    command: str = ""


class Method(Struct, frozen=True):
    """All that a draft says. Its strings are users' text, not yet escaped."""

    name: str
    title: str
    description: str
    when: tuple[str, ...]
    steps: tuple[Step, ...]
    pitfalls: tuple[Step, ...]
    evidence: tuple[Evidence, ...]
    confidence: float
    reason: str
    ordered: bool = True
    """False for a tool's commands, which are choices and not a sequence."""
    tool: str = ""


def slug(text: str) -> str:
    """A name that is valid for a skill and safe for a file; "" when the text has no letters."""
    parts = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).lower()))
    name = "-".join(parts)
    if len(name) > 40:
        name = name[:41].rpartition("-")[0] or name[:40]
    return name if name == unicodedata.normalize("NFKC", name).lower() else ""


def new_skill(method: Method) -> str:
    return document(
        _front_matter(method.name, method.description),
        f"# {inline(method.title)}\n",
        section("## When to use", (f"- {inline(line)}" for line in method.when)),
        *_sections(method, "##"),
    )


def extended_skill(skill: Skill, method: Method) -> str:
    """The owner's text stays as it is, with a section after it."""
    kept = skill.body if skill.body.endswith("\n") else skill.body + "\n"
    return document(kept, f"## {inline(method.title)}\n", *_sections(method, "###"))


def _front_matter(name: str, description: str) -> str:
    # The validator ends the front matter at any `---`, even inside a value.
    text = re.sub(r"-{3,}", "—", "".join(filter(str.isprintable, clip(one_line(description), 400))))
    quoted_name = (
        name
        if name[0].isalpha() and name not in ("true", "false", "null", "yes", "no", "on", "off")
        else f'"{name}"'
    )
    return f"---\nname: {quoted_name}\ndescription: {json.dumps(text, ensure_ascii=False)}\n---\n"


def _sections(method: Method, level: str) -> list[str]:
    marks = [f"{n}." if method.ordered else "-" for n in range(1, len(method.steps) + 1)]
    steps = (f"{mark} {_step(step)}" for mark, step in zip(marks, method.steps, strict=True))
    return [
        section(f"{level} {'Steps' if method.ordered else 'Commands'}", steps),
        section(f"{level} Pitfalls", (f"- {_step(step)}" for step in method.pitfalls)),
        section(f"{level} Evidence", _places(method.evidence)),
    ]


def _step(step: Step) -> str:
    return ": ".join(part for part in (code(step.command), inline(step.text)) if part)


def _places(evidence: Sequence[Evidence]) -> list[str]:
    """A transcript's path tells of the owner's machine, and a skill may be shared."""
    places = (
        f"- A session on {seen.date}"
        if seen.path.startswith("/")
        else f"- {code(f'{seen.path}:{seen.start}')}"
        for seen in evidence
    )
    return list(dict.fromkeys(places))[-12:]
