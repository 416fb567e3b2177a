"""The inbox for an AI agent's long-term memory."""

# Hooks run on every prompt and import this package, so nothing is imported until it is used.
from curator_tui.errors import CuratorError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike

    from curator_tui.api import Curator

__version__ = "0.1.0"
__all__ = ["CuratorError", "connect"]


def connect(workspace: "str | PathLike[str] | None" = None) -> "Curator":
    """A client of the workspace's service, which is started if it is not running."""
    from curator_tui.client.locate import find_workspace
    from curator_tui.client.typed import typed_client

    return typed_client(find_workspace(workspace))
