"""A conversation, whichever service exported it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]


class Message(NamedTuple):
    from_owner: bool
    text: str
    time: Any = None


class Chat(NamedTuple):
    id: str
    title: str
    created: Any
    updated: Any
    messages: list[Message]
    private: bool = False
    """The owner kept it out of the service's own memory."""


def branch(nodes: dict[str, Json], leaf: str | None, parent_key: str) -> Iterator[Json]:
    """From the root to the leaf. Edits and regenerations leave other branches, which were abandoned."""
    path: dict[str, Json] = {}
    while leaf is not None and leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = nodes[leaf].get(parent_key)
    return reversed(path.values())
