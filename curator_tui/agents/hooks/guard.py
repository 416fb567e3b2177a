"""Before a tool runs: the owner's deny list, and the agent's attempts to approve for itself."""

import re
from fnmatch import fnmatchcase

from curator_tui import paths
from curator_tui.agents.hooks import Json

APPROVING = ("accept", "reject", "later", "undo", "update", "link", "forget")
OWNERS_CALL = (
    "Only the owner approves, changes or forgets memories. Propose with `curator remember TEXT` or ask with "
    "the request_update and request_forget tools; the owner decides in `curator`."
)
_PROGRAM = r"curator(?:[-_]tui)?(?:(?:@|==|\[|\.cli|\.__main__).*)?"
# Two arguments tell ours from a dictionary's `update` and a path's `unlink`.
_API_CALL = (
    r"\.(?:accept|reject|later|undo|forget|\w+_skill)\(|\.(?:update|link|unlink)\([^{(),]+,"
    r"|\baccept\s*=\s*True"
)


def refusal(deny: list[str], tool: str, arguments: Json) -> str:
    """Why the call may not run, or ""."""
    # Codex hands over a patch as a command.
    script = "" if tool == "apply_patch" else _script(arguments)
    commands = []
    if script and (deny or "curator" in script):
        from curator_tui.agents.hooks import shell

        commands = list(shell.commands(script))
    for entry in deny:
        if _denies(entry, tool, commands):
            return f"The owner's deny list (hooks.deny in {paths.SETTINGS}) has {entry!r}."
    return OWNERS_CALL if any(map(_approves, commands)) else ""


def _script(arguments: Json) -> str:
    command = arguments.get("command") or arguments.get("cmd") or ""
    if isinstance(command, list):
        import shlex

        return shlex.join(map(str, command))
    return str(command)


def _denies(entry: str, tool: str, commands: list[list[str]]) -> bool:
    """An entry names a tool, or how a command begins. `Bash(git push:*)` is Claude Code's spelling."""
    if fnmatchcase(tool.lower(), entry.lower()):
        return True
    inner = re.fullmatch(r"\w+\((.+?)(?::\*)?\)", entry)
    program, *rest = (inner[1] if inner else entry).split() or [""]
    start = " ".join([program.rpartition("/")[2], *rest])
    lines = (" ".join(command) for command in commands)
    return any(fnmatchcase(line, start) or fnmatchcase(line, f"{start} *") for line in lines)


def _approves(command: list[str]) -> bool:
    program, *words = command
    if program.startswith("python"):
        if "-c" in words:
            return any("curator_tui" in word and re.search(_API_CALL, word) for word in words)
        while words and words[0].startswith("-") and not words[0].startswith("-m"):
            del words[: 2 if words[0] in ("-X", "-W") else 1]
        program, *words = [word for word in words if word != "-m"] or [""]
        program = program.removeprefix("-m").rpartition("/")[2]
    if not re.fullmatch(_PROGRAM, program):
        return False
    if "--" in words:
        options, words = words[: words.index("--")], [word for word in words if word != "--"]
    else:
        options = words
    if {"-h", "--help", "--dry-run"} & set(options):
        return False
    return "--accept" in options or _subcommand(words) in APPROVING


def _subcommand(words: list[str]) -> str:
    for before, word in zip(["", *words], words, strict=False):
        if not word.startswith("-") and before not in ("-w", "--workspace"):
            return word
    return ""
