"""Turns a request into a call on the facade, checked against the types in `api`."""

import inspect
from contextlib import nullcontext
from functools import cache

import msgspec
from msgspec import Raw, Struct

from curator_tui.api import Curator
from curator_tui.errors import CuratorError
from curator_tui.review import journal
from curator_tui.service.parts import Parts
from curator_tui.views import Decision

_SLOW = ("wait", "settle", "curate", "import_from", "doctor")
"""Background work does not pause for these."""


class Request(Struct):
    method: str
    params: Raw = Raw(b"{}")
    version: str = ""
    token: str = ""
    again: bool = False
    """The client lost its connection, so an earlier service may have carried this out."""


@cache
def _signature(method: str) -> tuple[type[Struct], object]:
    if method.startswith("_") or not hasattr(Curator, method):
        raise CuratorError(f"There is no call named {method!r}.")
    signature = inspect.signature(getattr(Curator, method))
    fields = [
        (p.name, p.annotation, msgspec.NODEFAULT if p.default is p.empty else p.default)
        for p in list(signature.parameters.values())[1:]
    ]
    return msgspec.defstruct(method, fields, forbid_unknown_fields=True), signature.return_annotation


def dispatch(facade: Curator, parts: Parts, request: Request) -> bytes:
    shape, result = _signature(request.method)
    arguments = msgspec.structs.asdict(msgspec.json.decode(request.params, type=shape))
    if parts.settings_problem:
        raise CuratorError(parts.settings_problem)
    if not getattr(arguments.get("options"), "dry_run", arguments.get("dry_run")):
        parts.worker.begin()
    journal.request_token.set(request.token)
    if request.again and result is Decision and (done := journal.given(parts.core.desk)):
        return msgspec.json.encode(journal.as_decision(done))
    with nullcontext() if request.method in _SLOW else parts.worker.giving_way():
        return msgspec.json.encode(getattr(facade, request.method)(**arguments))
