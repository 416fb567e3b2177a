"""The commands that a shell script runs, as opposed to the words that it only mentions."""

import re
import shlex
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", "su"}
# Programs that run the command that follows their own options.
LAUNCHERS = {
    *("builtin", "caffeinate", "chronic", "command", "conda", "doas", "env", "exec", "flock", "hatch"),
    *("ionice", "micromamba", "nice", "nohup", "parallel", "pdm", "pipenv", "pipx", "pixi", "poetry"),
    *("setsid", "stdbuf", "sudo", "time", "timeout", "uv", "uvx", "watch", "xargs"),
}
MAX_DEPTH = 6
MAX_LAUNCHER_WORDS = 24

PYTHON = re.compile(r"python[\d.]*")
_LAUNCHER_WORD = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?|run|tool|exec|.*\.lock", re.DOTALL)
_LOOKUP = re.compile(r"(?:\$\(|`)\s*(?:which|command -v|type -p)\s+([\w.-]+)\s*[)`]")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_parser = Parser(Language(tree_sitter_bash.language()))


def commands(script: str, depth: int = 0) -> Iterator[list[str]]:
    """Each command as unquoted words, its program without the folder.

    A script that Python reads from its input comes as `python -c SCRIPT`.
    """
    if depth > MAX_DEPTH:
        return
    variables: dict[str, str] = {}
    for node in _walk(_parser.parse(script.encode(errors="replace")).root_node):
        if node.type == "variable_assignment":
            name, _, value = _text(node).partition("=")
            variables[name] = " ".join(_words(value, variables))[:1000]
        elif node.type == "command":
            words = [word for part in _parts(node) for word in _words(_text(part), variables)]
            for command in _launched(words):
                yield from _interpreted(command, node, depth)


def _walk(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(node.named_children)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _parts(command: Node) -> list[Node]:
    parts = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    # The grammar files the words after a redirection under it.
    for after in _redirections(command):
        parts += after.children_by_field_name("destination")[1:]
    return parts


def _redirections(command: Node) -> list[Node]:
    outer = command
    while outer.parent and outer.parent.type in ("list", "pipeline") and not outer.next_named_sibling:
        outer = outer.parent
    holders = [command]
    if outer.parent and outer.parent.type == "redirected_statement":
        holders.append(outer.parent)
    return [child for holder in holders for child in holder.named_children if child.type.endswith("redirect")]


def _words(source: str, variables: dict[str, str]) -> list[str]:
    if source.startswith("'") and source.count("'") == 2:
        return [source[1:-1]]
    known = _VARIABLE.sub(lambda use: variables.get(use[1], use[0]), _LOOKUP.sub(r"\1", source))
    if known.startswith('"') and known.endswith('"'):
        return [known[1:-1].replace('\\"', '"')]
    if "$(" in known or "`" in known or len(known) > 4000:
        return [known]
    try:
        return shlex.split(known)
    except ValueError:
        return [known]


def _launched(words: list[str]) -> Iterator[list[str]]:
    """The command and whatever it launches. The word after an option may be its value or the program."""
    for at, word in enumerate(words[:MAX_LAUNCHER_WORDS]):
        program = word.rpartition("/")[2]
        if at and _LAUNCHER_WORD.fullmatch(word):
            if word in ("-v", "-V") and words[at - 1] == "command":
                return
            continue
        yield [program, *words[at + 1 :]]
        if program not in LAUNCHERS and not (at and words[at - 1].startswith("-")):
            break
    if words and words[0] == "find":
        for at in [at for at, word in enumerate(words) if word in ("-exec", "-execdir")][:MAX_DEPTH]:
            yield from _launched(["exec", *words[at + 1 :]])


def _interpreted(command: list[str], node: Node, depth: int) -> Iterator[list[str]]:
    yield command
    program, *arguments = command
    if program in ("eval", "watch"):
        yield from commands(" ".join(word for word in arguments if not word.startswith("-n")), depth + 1)
    elif program in SHELLS or PYTHON.fullmatch(program):
        inline = next((at for at, word in enumerate(arguments) if re.fullmatch(r"-\w*c\w?", word)), None)
        if inline is not None:
            scripts = [word for word in arguments[inline + 1 :] if not word.startswith("-")][:1]
        else:
            scripts = _input(node) if all(word.startswith("-") for word in arguments) else []
        for script in scripts:
            yield from commands(script, depth + 1) if program in SHELLS else [[program, "-c", script]]


def _input(command: Node) -> list[str]:
    """The literal text that reaches a command: a here-document, a here-string or what `echo` pipes in."""
    feeds = _redirections(command)
    pipeline = command.parent
    if pipeline and pipeline.type == "pipeline":
        source = command.prev_named_sibling or pipeline.parent
        feeds += [source] if source else []
    texts = []
    for feed in feeds:
        if feed.type == "heredoc_redirect":
            texts += [_text(child) for child in feed.named_children if child.type == "heredoc_body"]
        elif feed.type == "herestring_redirect" or _text(feed).startswith(("echo ", "printf ")):
            parts = feed.children_by_field_name("argument") or feed.named_children
            words = [word for part in parts for word in _words(_text(part), {})]
            texts.append(" ".join(words).replace("\\n", "\n"))
    return texts
