"""The `curator` command."""

import os
import sys

from curator_tui.errors import CuratorError


def main() -> None:
    words, named = sys.argv[1:], None
    if words[:1] in (["-w"], ["--workspace"]) and len(words) > 2:
        named, words = words[1], words[2:]
    # A hook runs on every prompt, and cannot afford the parser.
    if words[:1] == ["hook"] and not {"-h", "--help"} & set(words):
        from curator_tui.agents import hooks

        sys.exit(hooks.main(words[1:], named))
    sys.exit(_run(sys.argv[1:]))


def _run(words: list[str]) -> int:
    from curator_tui.cli.parser import parse
    from curator_tui.cli.terminal import Terminal

    args = parse(words)
    terminal = Terminal(args.workspace, args.json)
    try:
        status: int | None = args.run(terminal, args)
        sys.stdout.flush()
    except CuratorError as error:
        terminal.fail(str(error))
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        terminal.fail(f"{error.filename or 'A file'}: {error.strerror or error}.")
        return 1
    except KeyboardInterrupt:
        return 130
    return status or 0
