"""The typed client: each method of `api.Curator`, turned into a call over the wire."""

import inspect
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

import msgspec

from curator_tui.api import Curator
from curator_tui.client.wire import Connection


class _Client:
    def __init__(self, workspace: str) -> None:
        self._workspace = workspace
        self._threads = threading.local()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        declared = getattr(Curator, name)
        signature = inspect.signature(declared)

        @wraps(declared)
        def call(*args: Any, **kwargs: Any) -> Any:
            _, *given = signature.bind(self, *args, **kwargs).arguments.items()
            if not hasattr(self._threads, "connection"):
                self._threads.connection = Connection(self._workspace)
            reply = self._threads.connection.exchange(name, msgspec.to_builtins(dict(given), enc_hook=str))
            return msgspec.json.decode(reply, type=signature.return_annotation)

        setattr(self, name, call)
        return call

    def __dir__(self) -> list[str]:
        return dir(Curator)


def typed_client(workspace: str) -> Curator:
    return cast(Curator, _Client(workspace))
