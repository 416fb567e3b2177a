"""A query's words, each widened to the forms that the index holds: inflections, typos, completions."""

import math
import os
import re

from msgspec import Struct
from tantivy import Query, Searcher

from curator_tui.search.snapshot import SCHEMA, any_of, phrase
from curator_tui.search.tokens import ANALYZER, CJK_RUN, indexed, stems, tokens
from curator_tui.text import fold, has_cjk

MOST_TERMS = 32
MOST_FORMS = 12
CONTEXT_WEIGHT = 0.5
TYPO_WEIGHT = 0.7
COMPLETION_WEIGHT = 0.8
CHARACTER_WEIGHT = 0.3
STOP_WORDS = frozenset(
    """a about after again all also am an and any anything are as at be because been before being both but by
    can could d did didn do does doesn doing don during each for from had has have having he her here hers him
    his how i if in into is isn it its just kind ll m many me might much my of on or our ours please re s she
    should so some something such t tell than that the their theirs them then there these they this those to
    type us ve very was wasn we were what when where whether which while who whom whose why will with would
    you your yours
    的 了 吗 呢 吧 啊 是 在 有 和 与 我 你 他 她 它 们 这 那 个 么 什 怎 哪 谁 要 能 会 就 都 也 还 把 被 给
    什么 怎么 怎样 如何 哪个 哪里 哪些 多少 为什 我们 你们 他们 这个 那个 一下 可以 是不 不是 有没 时候
    и в во на с со что как где когда кто это для по из у к о а но ли мы я он она они""".split()
)
_COMPOUND = re.compile(r"\w+(?:[-_./:@\\]+\w+)+|\w+_\w+", re.ASCII)


class Term(Struct, frozen=True):
    word: str
    forms: dict[str, float]
    """Indexed words that stand for it, with how far each does."""
    rarity: float
    query: Query


def _rarity(searcher: Searcher, docs: int) -> float:
    """BM25's inverse document frequency, as tantivy has it."""
    docs = min(docs, searcher.num_docs)
    return math.log(1 + (searcher.num_docs - docs + 0.5) / (docs + 0.5))


def _starting(searcher: Searcher, prefix: str, limit: int | None = None) -> list[str]:
    fields = ("text", "context")
    found = (word for field in fields for word, _ in searcher.terms_with_prefix(field, prefix, limit=limit))
    return list(dict.fromkeys(found))


def _inflections(searcher: Searcher, word: str) -> list[str]:
    [stem] = stems([word])
    root = os.path.commonprefix([word, stem.removesuffix("i").removesuffix("e")])
    near = _starting(searcher, root if len(root) > 1 else word[:2])
    return [other for other, its_stem in zip(near, stems(near), strict=True) if its_stem == stem]


def _corrections(searcher: Searcher, word: str) -> list[str]:
    """The nearest indexed words. People seldom mistype the first letter, except by swapping it."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    near = _starting(searcher, word[0]) + _starting(searcher, word[1] + word[0])
    found = extract(word, near, scorer=OSA.distance, score_cutoff=1 if len(word) < 9 else 2, limit=3)
    return [other for other, distance, _ in found if distance == found[0][1] and other not in STOP_WORDS]


def _forms(searcher: Searcher, word: str, unfinished: bool) -> dict[str, float]:
    if has_cjk(word):
        return {word: 1.0}
    forms = dict.fromkeys(_starting(searcher, word, MOST_FORMS) if unfinished else [], COMPLETION_WEIGHT)
    if not word.isalpha() or len(word) < 3:
        return forms | {word: 1.0}
    forms |= dict.fromkeys(_inflections(searcher, word), 1.0)
    return forms or dict.fromkeys(_corrections(searcher, word) if len(word) > 4 else [], TYPO_WEIGHT)


def _term(searcher: Searcher, word: str, forms: dict[str, float], weight: float) -> Term:
    counts = {
        (field, form): searcher.doc_freq(field, form) for field in ("text", "context") for form in forms
    }
    rarity = weight * _rarity(searcher, sum(counts.values()))
    # A rare spelling of a common word is as common as the word.
    choices = [
        Query.boost_query(
            Query.term_query(SCHEMA, field, form, "freq"),
            forms[form] * (1 if field == "text" else CONTEXT_WEIGHT) * rarity / _rarity(searcher, count),
        )
        for (field, form), count in counts.items()
        if count
    ]
    present = {form: forms[form] for (_, form), count in counts.items() if count}
    return Term(word, present, rarity, Query.disjunction_max_query(choices, 0.3))


class Words:
    """The query never meets a parser, so no character in it has a meaning of its own."""

    def __init__(self, searcher: Searcher, text: str, typing: bool = False) -> None:
        said = tokens(text)
        unfinished = said[-1] if typing and said and text[-1].isalnum() else ""
        telling = [word for word in dict.fromkeys(said) if word not in STOP_WORDS or word == unfinished]
        paired = any(len(word) == 2 and has_cjk(word) for word in said)
        terms = [
            _term(
                searcher,
                word,
                _forms(searcher, word, word == unfinished),
                CHARACTER_WEIGHT if paired and len(word) == 1 and has_cjk(word) else 1.0,
            )
            for word in (telling or list(dict.fromkeys(said)))[: 4 * MOST_TERMS]
        ]
        self.terms = sorted(terms, key=lambda term: (not term.forms, -term.rarity))[:MOST_TERMS]
        self.forms = {form for term in self.terms for form in term.forms}
        self._lit = sorted(form for form in self.forms if has_cjk(form) and len(form) == 1 + paired)
        # The parts of a path, version or identifier count again when they stand together.
        self.phrases = [phrase(tokens(compound)) for compound in _COMPOUND.findall(text)[:MOST_TERMS]]
        self.query = any_of([*(term.query for term in self.terms), *self.phrases])

    def matches(self, text: str) -> tuple[str, ...]:
        """The pieces of `text` that the query's words stand for."""
        found = [
            word
            for word in dict.fromkeys(re.findall(r"[^\W_]+", CJK_RUN.sub(" ", text)))
            if not self.forms.isdisjoint(ANALYZER.analyze(indexed(word)))
        ]
        for run in CJK_RUN.findall(text):
            folded = fold(run)
            for form in self._lit:
                if (place := folded.find(form)) >= 0:
                    found.append(run[place : place + len(form)])
        return tuple(dict.fromkeys(found))
