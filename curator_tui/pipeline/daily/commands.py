"""Finds the commands in notes and tool calls, and names the tool that each one uses."""

import re
from collections.abc import Iterator

from curator_tui.pipeline.daily.markup import CODE_SPAN
from curator_tui.records import Passage, ToolCall


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BASIC = _set(
    "ls cd cat echo printf grep rg find fd sed awk head tail wc sort uniq cut tr tee cp mv rm mkdir rmdir "
    "touch ln chmod chown pwd which type test true false date sleep export set source env ps top df du free "
    "kill pkill pgrep diff xargs jq less tree stat file tar zip unzip open vim nano code exit wait read "
    "for do done if then else elif fi while case esac function import from def class return const let var "
    "apply_patch nl basename dirname uname whoami curator"
)
# No skill is needed for these, though a failure that keeps coming back is still worth a card.
_EVERYDAY = _set(
    "git curl wget ssh scp ping pytest ruff mypy black eslint prettier tsc jest vitest "
    "python python3 node bash sh zsh pip pip3 apt apt-get brew"
)
_SUITES = _set(
    "git npm pnpm yarn bun uv pipx poetry cargo go make just docker podman kubectl systemctl launchctl gh "
    "openclaw clawdbot claude codex aws gcloud az"
)
_EVERYDAY_VERBS = _set(
    "install i ci add remove update upgrade sync test tests build lint check fmt format vet clippy typecheck "
    "dev start status ps ls list logs get describe help version mod"
)
_WRAPPER = re.compile(
    r"^(?:\$ +|\w+=\S* +|(?:sudo|time|nice|nohup|env|npx|bunx|uvx|(?:uv|poetry) run|timeout \d\w*)"
    r"(?: +-\S+)* +|(?:python[\d.]*(?: +-m)?|node|bash|sh|zsh) +(?!-))+"
)
_PROGRAM = re.compile(
    r"(?:[\w.~/-]*/)?([a-z][a-z0-9_-]{1,39}(?:\.(?:sh|py|js|mjs|ts|rb))?)(?: +(?![=:(→]|-?> )|$)"
)
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'|<<.*", re.DOTALL)
_SHELLS = _set(
    "bash sh shell exec exec_command local_shell local_shell_call run_command terminal bashexecution"
)
_BUILT_IN = re.compile(
    r"(?:multi|notebook)?(?:read|write|edit)\w*|glob|grep|ls|find|task\w*|agent|skill|todo\w+|web_?\w+|process"
    r"|apply_patch|update_plan|view_image|\w+planmode|askuser\w+|toolsearch|bashoutput|kill\w+|message|cron"
    r"|(?:memory|sessions?)_\w+|.*curator.*"
)
_NARRATED = re.compile(
    r"(?:\b(?:[Ww]ith|[Uu]sing|[Uu]sed|[Vv]ia|[Rr]an|[Rr]eran|[Rr]unning) "
    r"|(?:用|跑了?|运行了?|执行了?|通过) ?)"
    r"`?([a-z][a-z0-9_-]{2,39}(?:\.(?:sh|py|js))?)(?![A-Za-z0-9_/'’-]|\.\w)"
)


def tools_of(command: str) -> list[str]:
    """`sheetctl` for a tool of its own; `docker compose` for one part of a suite."""
    tools = []
    for part in re.split(r"&&|\|\|?|[;\n]", _QUOTED.sub("''", command[:2000])):
        part = _WRAPPER.sub("", part.strip())
        program = _PROGRAM.match(part)
        if not program or program[1] in _BASIC:
            continue
        verbs = [word for word in part.split()[1:] if re.fullmatch(r"[a-z][\w:-]*", word) and word != "run"]
        tools.append(" ".join([program[1], *verbs[: program[1] in _SUITES]]))
    return list(dict.fromkeys(tools))


def is_generic(tool: str) -> bool:
    program, _, verb = tool.partition(" ")
    if program in _SUITES and (not verb or verb in _EVERYDAY_VERBS):
        return True
    return program in _EVERYDAY or program in _BASIC


def commands_in(text: str) -> list[str]:
    """Code spans that read as a program with arguments, or as a script that is run."""
    spans = (span[2].strip() for span in CODE_SPAN.finditer(text))
    return [span for span in spans if (" " in span or span.startswith("./")) and tools_of(span)]


def commands_of(passage: Passage) -> list[str]:
    if passage.kind != "code":
        return commands_in(passage.text)
    return list(_fenced(passage.text))


def _fenced(text: str) -> Iterator[str]:
    """A fence holds output and source code too, so a line needs a prompt, an option or a known program."""
    for line in map(str.strip, text.replace("\\\n", " ").splitlines()):
        marked = (
            line.startswith(("$ ", "./")) or re.search(r" --?[a-z]", line) or line.split(" ")[0] in _SUITES
        )
        if marked and tools_of(line):
            yield line.removeprefix("$ ")


def narrated_tools(text: str) -> list[str]:
    """Words that stand where a tool's name would: "pulled the sheet with sheetctl"."""
    return _NARRATED.findall(text)


def is_shell(call: ToolCall) -> bool:
    return call.tool.lower() in _SHELLS


def tools_called(call: ToolCall) -> list[str]:
    """Nothing for the tools that every host has built in."""
    if is_shell(call):
        return tools_of(call.command)
    return [] if _BUILT_IN.fullmatch(call.tool.lower()) else [call.tool]
