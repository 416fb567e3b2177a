"""The form for Memory's filters."""

from collections.abc import Callable
from datetime import date
from typing import get_args

import msgspec

from curator_tui.errors import CuratorError
from curator_tui.records import Category, Origin
from curator_tui.tui import parts
from curator_tui.tui.dialogs import Field, Form
from curator_tui.views import Filters

DAY = "YYYY-MM-DD"
FIELDS = (
    Field("category", "Category", hint="rule, decision, lesson, …", options=get_args(Category)),
    Field("tag", "Tag"),
    Field("entity", "Entity", hint="a person, project, tool or file"),
    Field("importance", "Importance", hint="at least 1 to 5", options=tuple("12345")),
    Field("origin", "Origin", hint="of hits: memory, note or pending", options=get_args(Origin)),
    Field("since", "Since", hint=DAY),
    Field("until", "Until", hint=DAY),
    Field("as_of", "As of", hint=DAY),
)


def _value(field: Field, typed: str) -> str:
    if field.options:
        fitting = [option for option in field.options if option.startswith(typed.lower())]
        if len(fitting) != 1:
            raise CuratorError(f"{field.label} is one of {', '.join(fitting or field.options)}.")
        return fitting[0]
    try:
        return date.fromisoformat(typed).isoformat() if field.hint == DAY else typed.removeprefix("#")
    except ValueError as error:
        raise CuratorError(f"{field.label}: {typed} is not a day like 2026-03-04.") from error


def _read(typed: dict[str, str]) -> Filters:
    values = {field.name: _value(field, typed[field.name]) for field in FIELDS if typed[field.name]}
    return msgspec.convert(values, Filters, strict=False)


def form(current: Filters, done: Callable[[Filters], object]) -> Form[Filters]:
    fields = [field._replace(value=str(getattr(current, field.name) or "")) for field in FIELDS]
    return Form("Filters", fields, _read, done)


def describe(filters: Filters) -> str:
    values = ((field.label.lower(), getattr(filters, field.name)) for field in FIELDS)
    return parts.dotted(*(f"{label} {value}" for label, value in values if value))
