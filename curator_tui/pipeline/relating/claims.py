"""What a statement's words say: its terms, names, values and cues."""

import re
from functools import lru_cache

from msgspec import Struct

from curator_tui.pipeline.relating.quantities import Quantity, quantities
from curator_tui.text import CJK, fold, has_cjk, words

LONGEST = 600
"""Characters of a statement that are compared."""


def _cue(english: str, other: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{english})(?![a-z])|{other}")


CUES = {
    "negation": _cue(
        r"not|no|never|none|nothing|nobody|without|cannot|\w+n't|dont|avoid\w*|forbid\w*|banned|disabled?"
        r"|off|out of|dislikes?|hates?|refuses?|skip",
        r"不(?![过同错少断到够再])|没|无需|别(?![的人])|禁|勿|关闭|关掉|讨厌|\b(?:не|нет|нельзя|никогда)\b",
    ),
    "change": _cue(
        r"now|(?:from|starting) (?:now|here|today|this|next)|going forward|henceforth|these days|onwards?"
        r"|as of|in future|for good|switch(?:ed|ing)|chang(?:ed|ing)|(?:move|shift|switch|change)e?s? to"
        r"|mov(?:ed|ing|es)|migrated|bumped|raised|lowered|cut|reduced|increased|(?:up|down)graded|renamed"
        r"|pushed|shifted|rescheduled|swapped|extended|shortened|relocated|went (?:up|down)|(?:up|down) to"
        r"|t(?:ook|akes|aken|aking) over|hand(?:ed|ing)|new|correction|actually|updated|reverted",
        r"→|->|改[为成到用找由在走了]|换[成到为了用]|[搬挪迁调提涨降切缩升延加减转][到至成为]|现在|[以今往]后"
        r"|[日天月周在]起|接手|更正|放宽|收紧|延长|缩短|提前|推迟|теперь|перен[её]с|переш[её]л|сменил",
    ),
    "ending": _cue(
        r"no longer|any ?more|instead|replac(?:e[sd]|ing)|retired|dropped|stopped|cancell?ed|gave up|quit"
        r"|ditched|scrapped|removed|decommissioned|is out|was|used to|previously|formerly|left|closed|lifted",
        r"不再|停[用掉了止]|取消|下线|作废|取代|替[代换]|原[来先]|之前|弃用|离职|戒|больше не|вместо",
    ),
    "temporary": _cue(
        r"until|till|temporar\w+|for now|for the (?:moment|time being|duration|next|rest|week\w*|day|demo)"
        r"|this (?:once|time|week\w*|month|morning|evening|afternoon|sprint|\w+day)|just (?:this|for)|tonight"
        r"|(?<!from )(?<!of )today|tomorrow|during|while|one-off|exception\w*|trial|promo\w*"
        r"|meanwhile|next week",
        r"暂[时停]|临时|[这本下]周(?!起)|[这本]次|今[天晚](?!起)|明天|期间|为止|之前先|先[用不停]|[这明][几两]天|照常"
        r"|破例|временно|пока",
    ),
    "addition": _cue(
        r"also|too|as well|additional\w*|another|second|added|adds|plus|alongside|besides|extra|on top|both",
        r"也|还|兼|另外|同时|新增|加了|又|额外|также|тоже",
    ),
    "condition": _cue(
        r"if|when|whenever|unless|except|only|in case|otherwise|fallback",
        r"如果|若|除[了非]|仅|只|时[，,]|的话|если|только",
    ),
    "doubt": _cue(
        r"might|maybe|perhaps|consider\w*|could|would|thinking|wonder\w*|asked|propos\w+|suggest\w*|idea"
        r"|evaluat\w+|todo|plans?|planning|whether",
        r"[?？]|可能|考虑|也许|建议|要不要|打算|想试|待定|возможно",
    ),
    "event": _cue(
        r"released|shipped|sent|paid|ran|read|spent|took|met|bought|ordered|finished|completed|failed|passed"
        r"|deployed|posted|published|merged|fixed|checked|had|got|went|came|weighed|visited|yesterday|done|ok",
        r"已|完成|发布|昨[天晚]|花了|买了|发了|跑了|去了|收到",
    ),
    "dated": _cue(
        r"\d{4}-\d\d-\d\d|(?:on|in|for) (?:\d\d?\w* )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*"
        r"|q[1-4]|week \d+|(?:in|for) 20\d\d",
        r"\d ?月|[一二三四五六七八九十]月|20\d\d ?年",
    ),
}
_STOP = re.compile(
    "a|an|the|and|or|but|so|of|to|in|on|at|by|for|from|with|as|into|via|per|is|are|was|were|be|been|being|am|"
    "it|its|this|that|these|those|there|here|i|we|you|he|she|they|me|us|him|her|them|my|our|your|his|their|"
    "do|does|did|don|doesn|isn|has|have|had|will|should|must|can|get|gets|go|goes|not|no|now|also|any|all|"
    "every|each|always|never|only|just|than|then|when|if|up|use|uses|used|using|s|t|d|ll|re|ve|m|v"
)
_STOP_HAN = re.compile("[的了是在和与就都要把被给为个也还很着得地吗呢吧]")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ings?|ies|ied|ers?|e[sd]|ly|(?<!s)s|e|y)$")
_HAN = re.compile(f"[{CJK}]")
# Capitals, or the inner punctuation of a path, host or identifier.
_NAME = re.compile(r"[A-ZА-Я][A-Za-zА-Яа-я]+|[a-z][a-z\d]*(?:[-_./@][a-z\d]+)+")
# Where two statements both have one of these, it must be the same one.
_EXACT = [
    re.compile(r"[\w.+-]{1,64}@[a-z\d-]+(?:\.[a-z\d-]+)+", re.ASCII),
    re.compile(r"(?<![\w/:])[~.]?(?:/[\w-]+(?:\.[\w-]+)*)+", re.ASCII),
    re.compile(r"(?<![\w.@-])(?:[a-z\d-]+\.)+[a-z]{2,}\b", re.ASCII),
]
_MEASURES = [
    {
        "dollar": r"\$|dollar|usd|美元",
        "euro": r"€|eur(?:os?)?\b|欧元",
        "pound": "£|gbp|英镑",
        "yuan": "rmb|人民币",
    },
    {"least": "at least|minimum|至少|最少|以上", "most": "at most|maximum|至多|最多|以下"},
]
_LATIN = re.compile(r"[A-Za-z]{2,}")


class Claim(Struct, frozen=True):
    text: str
    terms: tuple[str, ...]
    """Stems of the content words in order, without values; CJK as pairs of characters."""
    units: frozenset[str]
    """The same, but CJK as single characters, which survive rewording better."""
    names: frozenset[str]
    values: tuple[Quantity, ...]
    exact: tuple[frozenset[str], ...]
    """Its email addresses, paths, hosts and files, currencies, and bounds."""
    cues: frozenset[str]
    latin: bool
    """Written mostly in Latin script."""


@lru_cache(maxsize=4096)
def claim(text: str) -> Claim:
    text = text[:LONGEST]
    folded = fold(text).replace("’", "'")
    values, rest = quantities(folded)
    terms = terms_of(rest)
    cjk = has_cjk(text)
    units = {unit for term in terms for unit in (term if cjk and _HAN.match(term) else (term,))}
    # A first word has a capital whatever it is.
    names = _LATIN.findall(text) if cjk else _NAME.findall(text, 0 if text[:1].islower() else 1)
    return Claim(
        text,
        terms,
        frozenset(units),
        frozenset(terms_of(" ".join(names))) & units,
        tuple(values),
        (
            *(frozenset(pattern.findall(folded)) for pattern in _EXACT),
            *(frozenset(name for name in kinds if re.search(kinds[name], folded)) for kinds in _MEASURES),
        ),
        frozenset(name for name, pattern in CUES.items() if pattern.search(folded)),
        latin=5 * sum(char > "\u036f" and char.isalpha() for char in text) < len(text) / 2,
    )


def terms_of(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(_stem, words(_STOP_HAN.sub(" ", text[:LONGEST]).replace("_", " ")))))


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    if _STOP.fullmatch(word):
        return ""
    stem = _ENDING.sub("", word)
    return (stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem)[:7]
