"""Text as the keyword index sees it. Words are indexed as written; stemming happens in the query."""

import re
from functools import cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from curator_tui.text import CJK, fold

LONGEST_TOKEN = 130  # bytes: a SHA-512 in hex still counts as a word
CJK_RUN = re.compile(f"[{CJK}]+")
_HUMP = re.compile(r"[A-Z](?<=[a-z][A-Z])")
_CAMEL_CASE = re.compile(r"\b[A-Za-z]*[a-z][A-Z][A-Za-z]*")
_CYRILLIC = re.compile("[а-я]")

ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(LONGEST_TOKEN))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .build()
)


def _spread(run: re.Match[str]) -> str:
    characters = run.group()
    pairs = (characters[i : i + 2] for i in range(len(characters) - 1))
    return f" {' '.join(pairs)} {' '.join(characters)} "


def spaced(text: str) -> str:
    """Folded, with CJK, which has no spaces, spread into pairs of characters and then single ones."""
    return text if text.isascii() else CJK_RUN.sub(_spread, fold(text))


def indexed(text: str) -> str:
    """What ANALYZER is given for a stored text: `maxRetries` is also found by `retries`."""
    if not _HUMP.search(text):
        return spaced(text)
    parts = _HUMP.sub(r" \g<0>", " ".join(_CAMEL_CASE.findall(text)))
    return f"{spaced(text)} {parts}"


def tokens(text: str) -> list[str]:
    return ANALYZER.analyze(spaced(text))


@cache
def _stemmer(language: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.whitespace()).filter(Filter.stemmer(language)).build()


def stems(words: list[str]) -> list[str]:
    """The stem of each token. All are taken to be in the first one's script."""
    language = "russian" if words and _CYRILLIC.match(words[0]) else "english"
    return _stemmer(language).analyze(" ".join(words))
