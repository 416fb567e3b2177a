"""The words by which two tellings of the same thing are matched."""

import re
from collections.abc import Set
from functools import lru_cache

from curator_tui.search import lexicon
from curator_tui.search.tokens import stems
from curator_tui.text import CJK, words

_VAGUE = """
ago another back came come done down else even every few get go goes got last left like made make may more
most must new next no none not nothing now off once only onto other out over own per put said same says see
set since still through told too took under until up use used using via way well went without yet
one two three four five six ten first second third twice time times min minutes pm day days week morning
afternoon evening night today tonight yesterday monday tuesday wednesday thursday friday saturday sunday
今天 昨天 明天 上午 下午 晚上 中午 没有 分钟 小时 之后 然后
"""
STOP_WORDS = lexicon.STOP_WORDS | frozenset(_VAGUE.split())
_PARTICLE = re.compile("[的了是在也都就又和把被我他她你这那一已个]")


@lru_cache(maxsize=50_000)
def _term(word: str) -> str:
    if len(word) < 2 or word in STOP_WORDS or word[0].isdigit() or _PARTICLE.search(word):
        return ""
    return "".join(stems([word]))


def terms(text: str) -> set[str]:
    """Stems of the words that carry meaning. Numbers change from day to day, so they are left out."""
    return {term for word in words(text) if (term := _term(word))}


def key_words(text: str) -> list[str]:
    """As they are written, for a name."""
    found = re.findall(rf"[{CJK}]{{2,12}}|[^\W\d_{CJK}]{{2,20}}", text.lower())
    return list(dict.fromkeys(word for word in found if word not in STOP_WORDS))


def overlap(first: Set[object], second: Set[object]) -> float:
    """The share of the smaller set that the other has too."""
    return len(first & second) / max(1, min(len(first), len(second)))
