"""The command line: every command, its arguments and the function that runs it."""

import argparse
import importlib
from collections.abc import Callable
from typing import Any, NoReturn

from curator_tui import __version__

CATEGORIES = "fact decision event rule preference lesson pattern commitment person project".split()  # noqa: SIM905
IMPORTS = ("chatgpt", "claude", "markdown", "memory-pipeline", "pi", "git-notes", "baidu")
TARGETS = ("claude-code", "openclaw", "codex", "skill", "schedule")
Argument = tuple[tuple[str, ...], dict[str, Any]]


def _text(word: str) -> str:
    """A shell can pass bytes that are no text."""
    return word.encode(errors="replace").decode()


def _count(word: str) -> int:
    if not word.isdecimal():
        raise argparse.ArgumentTypeError(f"{word!r} is not a number of 0 or more")
    return int(word)


def _arg(*names: str, help: str | None = None, **options: Any) -> Argument:
    return names, {"help": help, "type": _text, **options}


def _flag(*names: str, help: str) -> Argument:
    return names, {"help": help, "action": "store_true"}


_IDS = _arg("ids", nargs="+", metavar="ID", help="an id, or its first four or more characters")
_CATEGORY = _arg("--category", choices=CATEGORIES, type=str.lower, metavar="C", help=", ".join(CATEGORIES))
_DRY_RUN = _flag("--dry-run", help="say what would happen, and change nothing")
_YES = _flag("-y", "--yes", help="do not ask")
_FILTERS = (
    _CATEGORY,
    _arg("--tag", default=""),
    _arg("--entity", default="", help="a person, project, tool or file"),
    _arg("--importance", type=_count, default=0, metavar="N", help="at least this, from 1 to 5"),
    _arg("--since", default="", metavar="DATE"),
    _arg("--until", default="", metavar="DATE"),
    _arg("--as-of", default="", metavar="DATE", help="what held on that day"),
)

# For each command: its function as `module.name`, what it does, and its arguments.
COMMANDS: dict[str, tuple[str, str, tuple[Argument, ...]]] = {
    "demo": ("setup.demo", "open the app on a scratch copy of a sample workspace", ()),
    "init": (
        "setup.init",
        "set up memory for a code project",
        (_flag("--track", help="let git see the memory files"),),
    ),
    "curate": (
        "keeping.curate",
        "read what is new and propose cards",
        (
            _flag("--today", help="only today's notes"),
            _arg("--date", default="", metavar="DATE", help="only that day's notes"),
            _flag("--all", help="every note and transcript (the default)"),
            _DRY_RUN,
        ),
    ),
    "inbox": (
        "reviewing.inbox",
        "list today's cards, best first",
        (_flag("--all", help="everything pending"),),
    ),
    "show": (
        "reviewing.show",
        "show a card's evidence and the change that it makes",
        (_arg("id", metavar="ID"),),
    ),
    "accept": (
        "reviewing.accept",
        "accept cards",
        (
            _IDS,
            _arg("--text", help="accept one card in these words"),
            _arg("--path", help="the memory file that takes it"),
            _arg("--heading", help="the heading that takes it"),
            _flag("--both", help="on a contradiction: both are true"),
        ),
    ),
    "reject": ("reviewing.reject", "reject cards for good", (_IDS,)),
    "later": ("reviewing.later", "leave cards until tomorrow", (_IDS,)),
    "undo": (
        "reviewing.undo",
        "reverse a verdict, by default the latest",
        (_arg("id", nargs="?", default="", metavar="ID"),),
    ),
    "history": (
        "reviewing.history",
        "list verdicts",
        (_arg("--limit", type=_count, default=20, metavar="N"),),
    ),
    "remember": (
        "memory.remember",
        "propose a memory",
        (
            _arg("words", nargs="*", metavar="TEXT"),
            _CATEGORY,
            _arg("--importance", type=_count, metavar="N", help="from 1 to 5"),
            _arg("--tag", action="append", default=[]),
            _arg("--branch", default="", help="recall it only on this git branch"),
            _flag("--accept", help="approve it at once"),
        ),
    ),
    "recall": (
        "memory.recall",
        "search memories, notes and pending cards",
        (
            _arg("words", nargs="*", metavar="QUERY"),
            _arg("--top-k", type=_count, default=10, metavar="N"),
            _arg(
                "--format", choices=("list", "context"), default="list", help="context: a block for a prompt"
            ),
            _arg("--budget", type=_count, default=2000, metavar="N", help="characters in that block"),
            _flag("--fast", help="skip reranking"),
            _arg("--origin", choices=("memory", "note", "pending")),
            *_FILTERS,
        ),
    ),
    "list": (
        "memory.list_all",
        "list memories",
        (*_FILTERS, _arg("--limit", type=_count, default=0, metavar="N")),
    ),
    "get": ("memory.get", "show a memory, or entity:NAME, with its links", (_arg("id", metavar="ID"),)),
    "update": (
        "memory.update",
        "reword a memory",
        (_arg("id", metavar="ID"), _arg("words", nargs="*", metavar="TEXT")),
    ),
    "link": (
        "memory.link",
        "link two memories",
        (_arg("ids", nargs=2, metavar="ID"), _flag("--remove", help="unlink them")),
    ),
    "forget": (
        "memory.forget",
        "remove text from every file that Curator writes, for good",
        (
            _arg("ids", nargs="*", metavar="ID"),
            _arg("--query", help="everything that holds these words"),
            _flag("--sources", help="also remove its lines from notes and imports"),
            _DRY_RUN,
            _YES,
        ),
    ),
    "brief": ("keeping.brief", "write BRIEFING.md", ()),
    "sync": (
        "keeping.sync",
        "refresh the derived files",
        (_flag("--embeddings", help="put vectors in the graph"),),
    ),
    "stats": ("keeping.stats", "show figures", ()),
    "doctor": (
        "keeping.doctor",
        "say what is wrong and how to mend it",
        (_flag("--mend", help="mend what can be"),),
    ),
    "import": (
        "keeping.import_from",
        "import chats, Markdown or another tool's store",
        (
            _arg("kind", choices=IMPORTS, type=str.lower, metavar="KIND", help=", ".join(IMPORTS)),
            _arg("path", metavar="PATH"),
            _arg("--min-turns", type=_count, default=2, metavar="N", help="skip shorter chats (2)"),
            _arg(
                "--min-length",
                type=_count,
                default=200,
                metavar="N",
                help="skip chats of fewer characters (200)",
            ),
            _flag("--keep-all", help="skip nothing"),
            _arg("--exclude", action="append", default=[], metavar="PATTERN"),
            _DRY_RUN,
            _YES,
        ),
    ),
    "install": (
        "setup.install",
        "connect an agent, or schedule the daily curation",
        (
            _arg("target", choices=TARGETS, metavar="TARGET", help=", ".join(TARGETS)),
            _flag("--remove", help="take it out again"),
            _DRY_RUN,
            _YES,
        ),
    ),
    "hook": (
        "setup.hook",
        "answer an agent's hook",
        (_arg("host", metavar="HOST"), _arg("event", metavar="EVENT")),
    ),
    "mcp": ("setup.mcp", "serve MCP on stdio", ()),
    "serve": ("setup.serve", "run the service in the foreground", ()),
    "stop": ("setup.stop", "stop the service", ()),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"curator: {message}. See `{self.prog} --help`.\n")


def _add_common(parser: argparse.ArgumentParser, **default: Any) -> None:
    parser.add_argument("-w", "--workspace", metavar="DIR", help="the workspace", **default)
    parser.add_argument("--json", action="store_true", help="print one JSON value", **default)


def _function(dotted: str) -> Callable[..., int | None]:
    module, _, name = dotted.partition(".")
    found: Callable[..., int | None] = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    return found


def parse(words: list[str]) -> argparse.Namespace:
    about = "The inbox for an AI agent's long-term memory. With no command, it opens the app."
    parser = _Parser(prog="curator", description=about, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"curator {__version__}")
    _add_common(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (_, help, arguments) in COMMANDS.items():
        command = commands.add_parser(
            name, help=help, description=help, add_help=name in words, allow_abbrev=False
        )
        if name in words:
            _add_common(command, default=argparse.SUPPRESS)
            for names, options in arguments:
                command.add_argument(*names, **options)
    args, rest = parser.parse_known_args(words)
    # Text may follow an option, or look like one, as "-rf" does.
    is_text = "words" in args and not (args.words and any(word.startswith("-") for word in rest))
    if is_text:
        args.words += map(_text, rest)
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    args.run = _function(COMMANDS[args.command][0] if args.command else "setup.open_app")
    return args
