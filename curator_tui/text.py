"""Small text measures that every layer shares."""

import hashlib
import re
import unicodedata
from collections.abc import Callable
from functools import cache

REDACTED = "[redacted]"
# Takes the place of a parent bullet, so that its children do not become another one's.
PLACEHOLDER = "(removed)"
# Wraps whatever we hand to an agent, so that readers can drop it when it comes back.
OWN_TAG = "curator-memory"

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_CJK = re.compile(f"[{CJK}]")
_WORD = re.compile(rf"[{CJK}]+|[^\W{CJK}]+")
_CONTROL = re.compile(
    r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_LIST_MARK = re.compile(r"^\s*(?:[-*+•]|\d{1,3}[.)])\s+")
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+(?=[^a-z\s])")


def printable(text: str) -> str:
    """Without terminal escapes or control characters; tabs and newlines stay."""
    return _CONTROL.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def normalise(text: str) -> str:
    """What two spellings of the same line share. Signs, digits and emoji stay: they carry meaning."""
    folded = _LIST_MARK.sub("", unicodedata.normalize("NFKC", text).casefold())
    return " ".join(folded.replace("**", "").replace("`", "").replace("\\", "").split()).rstrip(".。!;")


def fingerprint(text: str) -> str:
    """The id of a card or memory with this text."""
    return hashlib.blake2b(normalise(text).encode(errors="replace"), digest_size=6).hexdigest()


def has_cjk(text: str) -> bool:
    return not text.isascii() and bool(_CJK.search(text))


@cache
def _to_simplified() -> Callable[[str], str]:
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert


def fold(text: str) -> str:
    """Lower case, plain width and Simplified script, for matching only."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return _to_simplified()(folded) if has_cjk(folded) else folded


def words(text: str) -> list[str]:
    """Folded words; CJK, which has no spaces, comes as overlapping pairs of characters."""
    found: list[str] = []
    for run in _WORD.findall(fold(text)):
        if len(run) > 2 and has_cjk(run):
            found += [run[i : i + 2] for i in range(len(run) - 1)]
        else:
            found.append(run)
    return found


def stands_out(text: str) -> bool:
    """Whether a longer text that holds this one must be repeating it. `Use Postgres` does not stand out."""
    size = len(text.encode(errors="replace"))
    return size >= 18 or (size >= 10 and text.count(" ") != 1 and not has_cjk(text))


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]
