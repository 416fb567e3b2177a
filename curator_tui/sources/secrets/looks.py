"""How much a word looks like a password, whatever stands around it."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from curator_tui.text import REDACTED


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


class Look(IntEnum):
    NONE = 0
    WEAK = 1
    """`hunter22`: as likely a host or a branch."""
    STRONG = 2
    """`Blue-Heron-12`"""
    SURE = 3
    """`Blue!Heron12`"""


WORD = r"[!#-_a-{}~À-ɏ£€§]+"
_WORD = re.compile(WORD)
_OPENERS, _CLOSERS = "*_'([{<", "*_')]}>.,;:?"
UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_EXTENSIONS = (
    "md|txt|jsonl?|ya?ml|toml|ini|conf|cfg|env|log|csv|xlsx?|docx?|pdf|png|jpe?g|svg|html?|css|[jt]sx?|py|sh|"
    "rs|go|sql|db|zip|gz|pem|key|pub|crt|kdbx|gpg|age|bak|service|com|org|net|io|dev|app|ai|cn|local|lan"
)
EMAIL = r"[\w.+-]{1,64}@[\w-]{1,63}(?:(?:\.[\w-]{1,63}){0,4}\.[a-z]{2,10})"
# Stands for a secret that is kept elsewhere.
REFERENCE = re.compile(
    rf"""\$\{{?[A-Z_][A-Z0-9_]*\}}? | \$[a-z_]+ | \$[({{].* | %\w+% | <.*>? | \{{.*\}}? | [*xX•.…_-]+
    | [A-Z][A-Z0-9]*(?:_[A-Z][A-Z0-9]*)+
    | (?i: (?:your|my|the)[-_][a-z_-]+ | [a-z]+://.* | (?:~|\.\.?|\$\w+)?/[\w.-]+(?:/[\w.@-]*)* | [a-z]:\\.*
        | [\w./-]+\.(?:{_EXTENSIONS})(?::\d+)? | (?:os|process|self|env|config|settings|args|req\w*)\..*
        | [a-z_.]+[(\[](?:[a-z_.,'=]*[)\]]*) | .*{re.escape(REDACTED[1:-1])}.* )""",
    re.VERBOSE,
)
_ORDINARY = re.compile(
    rf"""{UUID} | {EMAIL} | (?-i:[0-9a-f]{{7,64}}) | @[\w/-]+ | \#\d+ | --?[a-z][\w-]*
    | [a-z]+@(?:\d+\.){{3}}\d+ | [\w/.-]+\.git
    | [\w.-]+(?:/[\w.@-]+){{2,}}/? | .*\][(\[].* | (?:.*:)?//.* | [\d.]+[a-z]+/s
    | \{{?[a-z_][\w.]*[(\[=](?:[a-z_'{{].*)?
    | (?-i:[a-z_]\w*(?:\.[A-Za-z_]\w*)+[(\[].*|[a-z]+\d?(?:_[a-z]+\d?){{2,}})
    | [a-z]*(?:float|int)\d+
    | [v~$€£]?\d[\d.,:/x+_-]*(?:t[\d:.+-]+z?|[a-z%]{{0,4}}|-?(?:day|hour|minute|char|digit|bit|week|month)\w*)
    | v?\d+(?:\.\d+)+[\w.+-]* | (?-i:[A-Z]{{2,6}}-\d{{1,5}})""",
    re.VERBOSE | re.IGNORECASE,
)
_PRODUCT = re.compile(
    r"""(?:[\w-]+/)?(?:gpt|claude|gemini|llama|qwen|deepseek|glm|kimi|minimax|mistral|opus|sonnet|haiku|iphone
        |ipad|pixel|rtx|python|node|ubuntu|debian|windows|macos|ios|oauth|argon|fido|esp|ipv|wpa|utf|tls|http)
        [-_]?[a-z]?\d\d?(?!\d)(?:[a-z]{1,2}|[-_.][\w.-]*)?
    | (?:sha|aes|rsa|pbkdf|base|ed|x|rtx)-?\d+(?:[-_][\w-]*)?
    | (?:[\w-]+/)?(?:gpt|claude|gemini|deepseek)-[\w.-]+ | 1password\S* | wi-?fi\d""",
    re.VERBOSE | re.IGNORECASE,
)
_SYMBOL = re.compile(r"[!#$%&*@^+?~£€§]")
_SURE = re.compile(r"(?=.*[a-z].*[a-z])(?=.*[A-Z])(?=.*\d)(?!.*[#@]v?\d+$)[\w-]+(?:[!#$%&@]+[\w-]*)+")
_LONGEST = 200


def words(line: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, str]]:
    """Each word that could be typed as a password, without the punctuation around it, and where it starts."""
    for match in _WORD.finditer(line, start, len(line) if end is None else end):
        opened = match[0].lstrip(_OPENERS)
        if word := opened.rstrip(_CLOSERS):
            yield match.end() - len(opened), word


def look(word: str) -> Look:
    if not 6 <= len(word) <= _LONGEST or word.isalpha():
        return Look.NONE
    digit = any(map(str.isdigit, word))
    symbol = bool(_SYMBOL.search(word.rstrip("!?")))
    if not (digit or symbol) or word.lower() == word.upper() or is_ordinary(word):
        return Look.NONE
    mixed_case = not word.islower() and not word.isupper()
    if len(word) < 8 or digit + symbol + mixed_case < 2:
        return Look.WEAK
    return Look.SURE if len(word) < 40 and "__" not in word and _SURE.fullmatch(word) else Look.STRONG


def is_reference(word: str) -> bool:
    return len(word) <= _LONGEST and bool(REFERENCE.fullmatch(word))


def is_ordinary(word: str) -> bool:
    """A path, address, hash, date, version, product or variable name."""
    return is_reference(word) or (
        len(word) <= _LONGEST and bool(_ORDINARY.fullmatch(word) or _PRODUCT.fullmatch(word))
    )


def looking(line: str, least: Look, start: int = 0, end: int | None = None) -> Iterator[Secret]:
    for at, word in words(line, start, end):
        if look(word) >= least:
            yield Secret(at, at + len(word), "password")
