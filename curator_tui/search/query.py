"""A query's words, each widened to the forms that the index holds: inflections, typos, completions."""

import math
import re

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import extract
from tantivy import Query, Searcher

from curator_tui.search.lexicon import CHINESE_FILLER, IRREGULAR, PLAIN_FORM, STOP_WORDS, sounding_like
from curator_tui.search.snapshot import SCHEMA, Integers, any_of, phrase
from curator_tui.search.tokens import ANALYZER, CJK_RUN, indexed, stems, tokens
from curator_tui.text import CJK, fold, has_cjk

MOST_TERMS = 22  # their marks must fit a 32-bit float
MOST_CORRECTED = 12  # a longer query has words enough without its typos
ENOUGH_WORDS = 4  # so many rare words in common cover a query of any length
MOST_FORMS = 12
CONTEXT_WEIGHT = 0.5
TYPO_WEIGHT = 0.7
COMPLETION_WEIGHT = 0.8
CHARACTER_WEIGHT = 0.3
_SPELLED = re.compile(rf"[^\W_{CJK}]+")
_COMPOUND = re.compile(r"\w+(?:[-_./:@\\]+\w+)+|\w+_\w+", re.ASCII)


class Term(Struct, frozen=True):
    word: str
    forms: dict[str, float]
    """Indexed words that stand for it, with how far each does."""
    rarity: float
    choices: list[Query]


def _rarity(searcher: Searcher, docs: int) -> float:
    """BM25's inverse document frequency, as tantivy has it."""
    return math.log(1 + (max(searcher.num_docs - docs, 0) + 0.5) / (docs + 0.5))


def _starting(searcher: Searcher, prefix: str, limit: int | None = None) -> list[str]:
    fields = ("text", "context")
    found = (word for field in fields for word, _ in searcher.terms_with_prefix(field, prefix, limit=limit))
    return list(dict.fromkeys(found))


def _inflections(searcher: Searcher, word: str) -> list[str]:
    word = PLAIN_FORM.get(word, word)
    [stem] = stems([word])
    root = word[: Prefix.similarity(word, stem.removesuffix("i").removesuffix("e"))]
    near = _starting(searcher, root if len(root) > 1 else word[:2])
    regular = [other for other, its_stem in zip(near, stems(near), strict=True) if its_stem == stem]
    return regular + [form for form in IRREGULAR.get(stem, ()) if searcher.doc_freq("text", form)]


def _corrections(searcher: Searcher, word: str) -> list[str]:
    """The nearest indexed words. People seldom mistype the first letter, except by swapping it."""
    near = _starting(searcher, word[0]) + _starting(searcher, word[1] + word[0])
    found = extract(word, near, scorer=OSA.distance, score_cutoff=1 if len(word) < 9 else 2, limit=3)
    return [other for other, distance, _ in found if distance == found[0][1] and other not in STOP_WORDS]


def _homophones(searcher: Searcher, pair: str) -> list[str]:
    """Indexed pairs that sound the same and differ in one character: the slip of a pinyin keyboard."""
    first, second = pair[0], pair[1]
    spellings = [other + second for other in sounding_like(first)]
    spellings += [first + other for other in sounding_like(second)]
    return [spelling for spelling in spellings if searcher.doc_freq("text", spelling)]


def _forms(searcher: Searcher, word: str, unfinished: bool, correct: bool) -> dict[str, float]:
    if has_cjk(word):
        mistyped = correct and len(word) == 2 and not searcher.doc_freq("text", word)
        return dict.fromkeys(_homophones(searcher, word) if mistyped else [], TYPO_WEIGHT) | {word: 1.0}
    forms = dict.fromkeys(_starting(searcher, word, MOST_FORMS) if unfinished else [], COMPLETION_WEIGHT)
    if not word.isalpha() or len(word) < 3:
        return forms | {word: 1.0}
    forms |= dict.fromkeys(_inflections(searcher, word), 1.0)
    return forms or dict.fromkeys(
        _corrections(searcher, word) if correct and len(word) > 4 else [], TYPO_WEIGHT
    )


def _term(searcher: Searcher, word: str, unfinished: bool, correct: bool, paired: bool) -> Term:
    forms = _forms(searcher, word, unfinished, correct)
    weight = CHARACTER_WEIGHT if paired and len(word) == 1 and has_cjk(word) else 1.0
    counts = {
        (field, form): searcher.doc_freq(field, form) for field in ("text", "context") for form in forms
    }
    rarity = weight * _rarity(searcher, sum(counts.values()) or 1)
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
    return Term(word, present, rarity, choices)


class Words:
    """The query never meets a parser, so no character in it has a meaning of its own.

    `scoring` is BM25, and `finding` a quicker form of it that counts each form of a word.
    `marking` scores a doc with a bit for each term that it has: its marks.
    """

    def __init__(self, searcher: Searcher, text: str, typing: bool = False, optional: str = "") -> None:
        """`optional` words help a doc that has them and are not missed in one that has not."""
        said = list(dict.fromkeys(tokens(text)))
        unfinished = tokens(text)[-1] if typing and said and text[-1].isalnum() else ""
        unfilled = dict.fromkeys(tokens(CHINESE_FILLER.sub(" ", fold(text))))
        telling = [word for word in unfilled if word not in STOP_WORDS or word == unfinished]
        self.vague = not telling
        paired = any(len(word) == 2 and has_cjk(word) for word in telling or said)
        correct = sum(len(word) > 1 for word in telling) <= MOST_CORRECTED
        terms = [
            _term(searcher, word, word == unfinished, correct, paired)
            for word in (telling or ([] if optional else said))[: 4 * MOST_TERMS]
        ]
        self.rarest = _rarity(searcher, 1)
        # Half the pairs of characters in a Chinese query straddle two words, and no doc need have those.
        asked = sum(term.rarity / (2 if has_cjk(term.word) and not term.forms else 1) for term in terms)
        self._asked = min(asked, ENOUGH_WORDS * self.rarest) or 1.0
        extra = [word for word in tokens(optional) if word not in STOP_WORDS and word not in said]
        terms = sorted((term for term in terms if term.forms), key=lambda term: -term.rarity)[:MOST_TERMS]
        self._rarities = np.array([term.rarity * max(term.forms.values()) for term in terms])
        self.forms = {form for term in terms for form in term.forms}
        self._lit = sorted(form for form in self.forms if has_cjk(form) and len(form) == 1 + paired)
        # The parts of a path, version or identifier count again when they stand together.
        compounds = [tokens(compound) for compound in _COMPOUND.findall(text)[:MOST_TERMS]]
        phrases = [phrase(parts) for parts in (*compounds, extra) if parts]
        best_forms = [Query.disjunction_max_query(term.choices, 0.3) for term in terms]
        self.scoring = any_of([*best_forms, *phrases])
        self.finding = any_of([*(choice for term in terms for choice in term.choices), *phrases])
        names = tokens(" ".join(word for word in text.split() if not word.islower()))
        leads = Query.term_set_query(SCHEMA, "lead", [name for name in names if name not in STOP_WORDS])
        bits = [Query.const_score_query(query, 2 << place) for place, query in enumerate(best_forms)]
        self.marking = any_of([*bits, Query.const_score_query(leads, 1)])

    def worth(self, marks: Integers) -> NDArray[np.float64]:
        """The summed rarity of the marked terms."""
        bits = marks[:, None] >> np.arange(1, len(self._rarities) + 1) & 1
        return np.asarray(bits @ self._rarities)

    def coverage(self, marks: Integers) -> NDArray[np.float64]:
        """How much of what was asked for is there, from 0 to 1."""
        return np.minimum(self.worth(marks) / self._asked, 1)

    def labelled(self, marks: Integers) -> Integers:
        return marks & 1

    def matches(self, text: str) -> tuple[str, ...]:
        """The pieces of `text` that the query's words stand for."""
        present = self.forms.intersection(ANALYZER.analyze(indexed(text)))
        found = [
            word
            for word in dict.fromkeys(_SPELLED.findall(text) if present else ())
            if word.lower() in present
            or (not (word.isascii() and word[1:].islower()) and present & {*ANALYZER.analyze(indexed(word))})
        ]
        for run in CJK_RUN.findall(text) if self._lit else ():
            folded = fold(run)
            for form in self._lit:
                if (place := folded.find(form)) >= 0:
                    found.append(run[place : place + len(form)])
        return tuple(dict.fromkeys(found))
