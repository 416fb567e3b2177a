"""Whether a model's sentence says only what its source says.

The checks lean towards no: a good sentence that is dropped costs only the local wording.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from curator_tui.inference.contract import Models
from curator_tui.pipeline.relating.quantities import Quantity, kind, quantities, same
from curator_tui.search.lexicon import STOP_WORDS
from curator_tui.search.tokens import stems
from curator_tui.text import CJK, fold, has_cjk

LEAST_SHARED = 2 / 3
MOST_CONTRADICTION = 0.3
LEAST_ENTAILMENT = 0.8
_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+(?:'[a-z]+)?|❌")
_CAPITALISED = re.compile(rf"(?<![^\W{CJK}])[^\W{CJK}]*[A-ZÀ-ÞА-Я][^\W{CJK}]*")
_LITERAL = re.compile(r"`([^`]+)`|([\w~-]*[a-z][\w-]*(?:[./@_][\w-]{2,})+)", re.ASCII)
_CLAUSE_END = re.compile(
    r"[,.;:!?](?:\s|$)|[,;:!?](?![ -~])|[\n。()—→]| - |\b(?:but|because|so|since|when)\b|但"
)
_NEGATION = re.compile(
    r"\b(?:no longer|no|not|never|none|nothing|nobody|neither|nor|cannot|dont|without|instead of|rather than"
    r"|avoid\w*|stop(?:s|ped)?(?= \w+ing)|reject\w*|forbid\w*|prohibit\w*|ruled out|decided against"
    r"|dislike\w*|hates?|не|нет|нельзя|никогда|без)\b|\b\w+n't\b|❌"
    r"|不(?![同错仅过断少然])[要能得再可用许准会是]?|没有?|无法|勿|禁止|严禁|避免|未(?!来)|(?<![特分区级类识性告个])别|否决|放弃"
)
# What it takes to turn a jotted line into a sentence, and says nothing new.
_LINKING = """owner user agent always must use uses used using keep keeps make need needs prefer prefers want
    wants decided decision chose rule lesson problem cause caused fix fixed set now currently every per via
    get gets go goes take takes given done happens called named located going forward only"""
_GLUE = STOP_WORDS | {
    *_LINKING.split(),
    *"用使户需应该须必已为将对于由以后并且其一从到中时现因所进行得地及或则向按让",
}


def supported(claim: str, source: str, under: str = "", dates: Sequence[str] = ()) -> bool:
    """`under` is what stands above the source, which may name its subject or reject it."""
    for date in dates:
        claim = claim.replace(date, " ") if date and date not in source else claim
    known = f"{under}\n{source}"
    return (
        not _unknown_numbers(claim, known)
        and _names_known(claim, known)
        and _words_known(claim, known)
        and _negations(claim) <= _negations(known)
        and _same_polarity(claim, source, under)
    )


def contradicts(claim: str, source: str, models: Models) -> bool:
    """What words cannot show: "first" for "last", or two people who swapped places."""
    return _chances(claim, source, models)[0] > MOST_CONTRADICTION


def _chances(claim: str, source: str, models: Models) -> tuple[float, float]:
    """Of contradiction and of entailment. The pair model knows only English, and may be missing."""
    found = None if has_cjk(claim) else models.entail([(source, claim)])
    return (0, 0) if found is None else (float(found[0][0]), float(found[0][1]))


def keeps(rewrite: str, original: str, source: str) -> bool:
    """Whether a rewrite still has the original's numbers, commands, paths, negation and half of its words.

    Only what the original took from `source` counts: a heading in front of it may go.
    """
    wanted = set(_content(original)) & set(_content(source))
    literals = (code or path for code, path in _LITERAL.findall(original))
    return (
        _unknown_numbers(original, rewrite) <= _unknown_numbers(original, source)
        and all(literal in rewrite for literal in literals if literal in source)
        and _negated(rewrite) == _negated(original)
        and 2 * len(wanted & set(_content(rewrite))) >= len(wanted)
    )


def could_repeat(later: str, earlier: str, models: Models) -> bool:
    """False where calling it a repeat would lose a new number, name or value, or a reversal."""
    first, _, rest = later.partition(" ")
    contradiction, entailment = _chances(later, earlier, models)
    return (
        not _unknown_numbers(later, earlier)
        and _names_known(rest if first.istitle() else later, earlier)
        and _negated(later) == _negated(earlier)
        and contradiction <= MOST_CONTRADICTION
        and (entailment >= LEAST_ENTAILMENT or _words_known(later, earlier))
    )


def _plain(text: str) -> str:
    return fold(text).replace("’", "'").replace("**", "")


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    return "".join(stems([word]))


@lru_cache(maxsize=256)
def _tokens(text: str) -> list[str]:
    """Without numbers, times and days, which are compared by their value."""
    return [token.removesuffix("'s") for token in _TOKEN.findall(quantities(_plain(text))[1])]


def _telling(token: str) -> bool:
    return token not in _GLUE and not token[0].isdigit() and "'" not in token


def _content(text: str) -> list[str]:
    return [_stem(token) for token in _tokens(_NEGATION.sub(" ", _plain(text))) if _telling(token)]


def _unknown_numbers(claim: str, known: str) -> set[Quantity]:
    held, _ = quantities(_plain(known))
    said, _ = quantities(_plain(claim))
    return {one for one in said if not any(kind(one) == kind(other) and same(one, other) for other in held)}


def _names_known(claim: str, known: str) -> bool:
    plain = _plain(known)
    names = set(_content(" ".join(_CAPITALISED.findall(claim)))) & set(_content(claim))
    return names <= set(_content(known)) and all(
        (code or path) in plain for code, path in _LITERAL.findall(_plain(claim))
    )


def _words_known(claim: str, known: str) -> bool:
    words, said = set(_content(known)), _content(claim)
    if sum(word in words for word in said) < LEAST_SHARED * len(said):
        return False
    # Chinese has no capitals: two new characters in a row may be a name.
    names_another = any(has_cjk(a) and has_cjk(b) and not {a, b} & words for a, b in pairwise(said))
    return not (names_another or _swaps_a_word(claim, known))


def _swaps_a_word(claim: str, known: str) -> bool:
    """A new word in the very place of another is a changed value, such as a tool's lower-case name."""
    words, said = set(_content(known)), set(_content(claim))
    slots = {(before, after) for before, word, after in _triples(known) if word not in said}
    return any(word not in words and (before, after) in slots for before, word, after in _triples(claim))


def _triples(text: str) -> Iterator[tuple[str, str, str]]:
    for clause in _CLAUSE_END.split(_plain(text)):
        tokens = _tokens(clause)
        row = ["", *map(_stem, tokens), ""]
        for place, token in enumerate(tokens):
            if _telling(token) and not _NEGATION.fullmatch(token):
                yield row[place], row[place + 1], row[place + 2]


def _negations(text: str) -> int:
    return len(_NEGATION.findall(_plain(text)))


def _negated(text: str) -> bool:
    return _negations(text) > 0


def _polarity(text: str) -> tuple[set[str], list[list[str]]]:
    """The words that a text affirms, and the words of each thing that it denies."""
    affirmed: set[str] = set()
    denied: list[list[str]] = []
    pending = False  # After a bare label such as "Rejected:", the next clause is what is denied.
    for clause in _CLAUSE_END.split(_plain(text)):
        before, *scopes = map(_content, _NEGATION.split(clause))
        if scopes and not any(scopes):  # "Zigbee was rejected"
            before, scopes = [], [before]
        if pending and before:
            before, scopes = [], [before, *scopes]
        pending = not any(scopes) and (pending or bool(scopes))
        affirmed.update(before)
        denied += filter(None, scopes)
    return affirmed, denied


def _same_polarity(claim: str, source: str, under: str) -> bool:
    lead_in = under.rpartition(" › ")[2]
    if any(_negated(part) and len(_content(part)) <= 1 for part in under.split(" › ")):
        return _negated(claim)  # Listed under "Rejected options" or "Don't".
    claim_affirms, claim_denies = _polarity(claim)
    source_affirms, source_denies = _polarity(source)
    source_denied = {word for scope in source_denies + _polarity(lead_in)[1] for word in scope}
    claim_denied = {word for scope in claim_denies for word in scope[:3]}
    invented = any(not source_denied.intersection(scope[:3]) for scope in claim_denies)
    lost = any(
        not claim_denied.intersection(scope) and (claim_affirms - source_affirms).intersection(scope[:3])
        for scope in source_denies
    )
    return not (invented or lost or _flipped(claim, source))


def _flipped(claim: str, source: str) -> bool:
    """Whether two words are neighbours in both texts, with a negation between them in only one."""
    said, known = _neighbours(claim), _neighbours(source)
    return any((first, second, not negated) in known for first, second, negated in said - known)


def _neighbours(text: str) -> set[tuple[str, str, bool]]:
    found = set()
    for clause in _CLAUSE_END.split(_plain(text)):
        last = ""
        for place, part in enumerate(_NEGATION.split(clause)):
            for at, token in enumerate(_TOKEN.findall(part)):
                found.add((last, token, place > 0 and at == 0))
                last = token
    return found
