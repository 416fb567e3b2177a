"""Every action with its keys. `[tui.keys]` remaps them by id."""

from typing import NamedTuple

from textual.keys import Keys, format_key, key_to_character

from curator_tui import paths
from curator_tui.errors import CuratorError

TABS = ("inbox", "patterns", "skills", "memory", "history", "status")
CARDS = TABS[:3]
LISTS = TABS[:5]


class Action(NamedTuple):
    id: str
    keys: str
    help: str
    tabs: tuple[str, ...] = TABS


GROUPS = {
    "Review": (
        Action("accept", "a", "Accept; on a contradiction, take the new", CARDS),
        Action("reject", "r", "Reject for good; on a contradiction, keep the old", CARDS),
        Action("both", "b", "Both sides of a contradiction are true", ("inbox",)),
        Action("edit", "e", "Edit; a card is then accepted", ("inbox", "skills", "memory")),
        Action("later", "l", "Leave until tomorrow", ("inbox",)),
        Action("destination", "d", "Choose the file and heading", ("inbox",)),
        Action("links", "t", "Toggle the suggested links", ("inbox",)),
        Action("backlog", "B", "Switch between today's batch and the backlog", ("inbox",)),
        Action("undo", "u,z", "Undo the last verdict; in History, the chosen one"),
        Action("open", "o", "Open the source at its line in $EDITOR", LISTS),
    ),
    "Skills": (
        Action("install", "i", "Install an approved draft in the workspace", ("skills",)),
        Action("share", "S", "Install it in ~/.agents/skills", ("skills",)),
        Action("archive", "x", "Archive an installed skill", ("skills",)),
    ),
    "Memory": (
        Action("add", "n", "Add a memory", ("memory",)),
        Action("filters", "f", "Filter by category, tag, entity, origin or date", ("memory",)),
        Action("forget", "x,delete", "Forget for good", ("memory",)),
        Action("forget_matches", "X", "Forget all that holds every word of the search", ("memory",)),
        Action("walk", "enter,l,right", "Walk to a memory's links, or go to a pending card", ("memory",)),
        Action("walk_back", "h,left,backspace", "Walk back", ("memory",)),
        Action("link", "+", "Link to another memory", ("memory",)),
        Action("unlink", "-", "Remove the link under the cursor", ("memory",)),
    ),
    "Move and select": (
        Action("down", "j,down", "Down"),
        Action("up", "k,up", "Up"),
        Action("first", "g,home", "First"),
        Action("last", "G,end", "Last"),
        Action("page_down", "pagedown,ctrl+f", "A page down"),
        Action("page_up", "pageup,ctrl+b", "A page up"),
        Action("detail_down", "J,ctrl+d,shift+down", "Scroll the detail down"),
        Action("detail_up", "K,ctrl+u,shift+up", "Scroll the detail up"),
        Action("search", "/", "Filter the list; in Memory, search everything"),
        Action("select", "space", "Select or deselect", TABS[:4]),
        Action("select_all", "*,ctrl+a", "Select all or none", TABS[:4]),
        Action("back", "escape", "Clear the selection, then the search"),
    ),
    "Tabs": (
        *(Action(tab, str(number), f"Go to {tab.title()}") for number, tab in enumerate(TABS, 1)),
        Action("next_tab", "tab,]", "Next tab"),
        Action("previous_tab", "shift+tab,[", "Previous tab"),
    ),
    "Commands": (
        Action("curate", "C", "Curate now"),
        Action("import_from", "I", "Import chats, Markdown or another tool's memory"),
        Action("provider", "P", "Choose a provider"),
        Action("brief", "W", "Write the briefing"),
        Action("theme", "T", "Change the theme"),
        Action("doctor", "D", "Doctor: check the set-up"),
        Action("help", "?,f1", "Help"),
        Action("quit", "q,ctrl+q,ctrl+c", "Quit"),
        Action("palette", ":,ctrl+p", "Find a command by name"),
    ),
}
ACTIONS = {action.id: action for group in GROUPS.values() for action in group}
COMMANDS = {action.id for action in GROUPS["Commands"]} - {"quit"}
NAMED = {key.value for key in Keys}


def _spellings(id: str, keys: str) -> list[str]:
    """Printable keys as their character, others by name."""
    found = []
    for typed in [keys] if keys == "," else filter(None, map(str.strip, keys.split(","))):
        key = typed if len(typed) == 1 else typed.lower()
        last = key.rpartition("+")[2] or key
        if not (len(last) == 1 or last in NAMED or key_to_character(last)):
            raise CuratorError(f"{paths.SETTINGS}: tui.keys.{id}: {typed!r} is not a key like y or ctrl+y")
        character = key_to_character(key)
        found.append(character if character and character.isprintable() and key != "space" else key)
    return found


class Keymap:
    """The owner's keys replace an action's own, and win over any other action's."""

    def __init__(self, remapped: dict[str, str]) -> None:
        if unknown := sorted(remapped.keys() - ACTIONS.keys()):
            known = ", ".join(ACTIONS)
            raise CuratorError(f"{paths.SETTINGS}: tui.keys has no id {unknown[0]!r}. The ids are {known}")
        self._ids: dict[tuple[str, str], str] = {}
        for action in sorted(ACTIONS.values(), key=lambda action: action.id not in remapped):
            for key in _spellings(action.id, remapped.get(action.id, action.keys)):
                for tab in action.tabs:
                    owner = self._ids.setdefault((tab, key), action.id)
                    if owner != action.id and action.id in remapped:
                        raise CuratorError(
                            f"{paths.SETTINGS}: tui.keys gives {key} to {owner} and {action.id}"
                        )
        self._shown: dict[str, list[str]] = {id: [] for id in ACTIONS}
        for key, id in dict.fromkeys((key, id) for (_, key), id in self._ids.items()):
            self._shown[id].append(key if len(key) == 1 or key in ("enter", "space") else format_key(key))

    def find(self, tab: str, key: str, character: str | None) -> str | None:
        return self._ids.get((tab, key)) or self._ids.get((tab, character or ""))

    def all(self, id: str) -> list[str]:
        """The action's keys, as they are shown."""
        return self._shown[id]

    def first(self, id: str) -> str:
        return next(iter(self.all(id)), "")
