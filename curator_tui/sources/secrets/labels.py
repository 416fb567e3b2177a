"""Secrets that a word on their line gives away: `password: X`, `KEY=X`, "the wifi password is now X"."""

import re
from collections.abc import Iterator
from itertools import islice

from curator_tui.sources.secrets.cues import KEY, LOGIN, PASSWORD
from curator_tui.sources.secrets.looks import (
    WORD,
    Look,
    Secret,
    is_ordinary,
    is_reference,
    look,
    looking,
    words,
)
from curator_tui.text import CJK, has_cjk

_FLAGS = re.IGNORECASE | re.ASCII
PASSWORD_CUE = re.compile(PASSWORD.replace("парол", "[пП]арол"), _FLAGS)
KEY_CUE = re.compile(KEY.replace("токен|ключ", "[тТ]окен|[кК]люч"), _FLAGS)
LOGIN_CUE = re.compile(LOGIN, _FLAGS)

_QUALIFIER = (
    r"(?:\s?[(（][^()（）]{1,40}[)）]|\s(?:for|of|on|to|at|от|для)\s[^:：=,;.]{1,50}?|[_-]?\d|_[A-Z]{2,12})?"
)
_ASSIGNS = re.compile(rf"{_QUALIFIER}[*_`\"'\\\]]{{0,4}}\s{{0,20}}(?:[:=]=?>?|：|＝)(?:\*\*|__)?[ \t\u3000]*")
_STATES = re.compile(
    r"(?:\b(?:is|was|are|be|now|still|remains|becomes?|reads|as|being|ist|es|est|теперь)\b|'s|[:=：＝→—–]"
    r"|->|\s-\s"
    r"|[是为為成]了?|\b(?P<to>to|from|with|на)\b)(?:\s{1,3}(?:now|just|still|simply))?[\s*]{0,6}",
    re.IGNORECASE,
)
_CHANGE = re.compile(r"chang|set\b|rotat|updat|switch|protect|encrypt|смен|измен", re.IGNORECASE)
_BESIDE = re.compile(r"[\s*,，(（]{0,6}")
_QUOTED = re.compile(
    r"""\\?(?:`([^`]{1,200})`|"([^"]{1,200}?)\\?"|'([^']{1,200})'|[“‘「]([^”’」]{1,200})[”’」])"""
)
_BARE = re.compile(rf"[^\s`\"，。；：、！？（）{CJK}]+")
_CLAUSE = re.compile(r"[^,;(，。；（|]{0,120}?(?=[,;(，。；（|]|[.!]\s|\s[-—–#]\s|[.!]?\s*$)")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]")
_PROSE = re.compile(
    r"""\b(?:a|an|the|in|on|at|to|of|for|from|by|with|via|and|or|is|are|was|not?|none|null|nil|true|false|yes
    |see|ask|same|use[sd]?|has|have|it|its|my|your|his|her|their|our|this|that|n/a|tbd|todo|ok|never|always|only
    |must|should|will|can|do|don't|all|any|every|each|new|old|set|reset|sent|kept|known|unknown|forgotten|lost
    |wrong|correct$|incorrect|valid|invalid|weak|strong|empty|blank|hidden|missing|pending|optional|default
    |long|short|fine|good|bad|safe|secure|secret$|private|there|here|gone|done|off|out|ready|different|what
    |manager|policy|prompt|field|hint|expiry|length|rules|page|login
    |str|string|int|bool|text|varchar|bytes|password$|(?:chang|rotat|stor|sav|requir|updat|expir|remov|hash
    |encrypt|configur|shar|provid|need|disabl|enabl|reject|accept|fail|leak|compromis|generat|protect|omitt
    |mask|unchang|work|revok|lock|fix|verifi|confirm|reus|expos)(?:ed|ing|e?s|e)?
    |1password|bitwarden|vaultwarden|keepass\w*|lastpass|dashlane|keychain|vault|env)\b
    |[已见見在问問无無不没沒未改存同请請由用需要的了过過待找略空]|錯|错|重置|默认|忘|[✅❌⚠]""",
    re.VERBOSE | re.IGNORECASE,
)
_DIGITS = re.compile(
    r"(?!\d{4}-\d\d-\d\d)\d(?:[ -]?\d){3,19}[#*]?(?![\w:/%]|[.,-]\d| ?(?:char|time|bit|day))", re.ASCII
)
_CHINESE_AND_DIGITS = re.compile(rf"[{CJK}]{{1,8}}[0-9]{{3,}}[!-~]*(?=$|[\s，。])")
_JOINED_WORDS = re.compile(r"[A-Za-z]+(?:[-_.][A-Za-z]+){2,}|(?:[A-Za-z][a-z]+)(?:[A-Z][a-z]+){2,}")
_NAMED_KEY = re.compile(
    r"(?:secret|token|credential|(?:api|access|secret|private|license|licence|auth|app|master|signing"
    r"|encryption)"
    r"[ _-]?key|(?-i:[A-Z0-9]_(?:KEY|AUTH))|[钥鑰牌]|токен)$",
    re.IGNORECASE,
)
_PUBLIC_KEY = re.compile(
    r"(?:public|pub|primary|foreign|session|cache|sort|partition|idempotency|issue|project|object|s3|host|hot"
    r"|mon|tur|don|hoc|whis|lineage)[ _-]?key$",
    re.IGNORECASE,
)
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9]{12}|(?:[A-Za-z0-9]{4,}-){3}")
_AFTERWARDS = re.compile(rf"({WORD})[`\"*]{{0,2}}\s?(?:is|as|for|是|作为)\s?(?:[\w']{{1,20}} ){{0,4}}$")
_LEADS_TO_VALUE = re.compile(
    r"(?: (?:for|of|to|on|at) (?:[\w'-]{1,20} ){0,3}[\w'-]{1,20}(?= is ))?"
    r"\s?(?:is |(?:re)?set |changed |改|换|设置?|现在)?"
    r"(?:is|was|are|now|still|remains|to|'s|[=＝→是为為成]|->|ist|est?|теперь|на)了?"
    r"(?: now| just| still| simply)?[\s*]*",
    re.IGNORECASE,
)
_COUNTS_PASSES = re.compile(
    r"(?:first|second|third|last|next|tests?|season|boarding|bus|day|\d) $", re.IGNORECASE
)
_CODE = re.compile(r"\b(?!\d{4}-\d\d-)(?=[\w-]{0,12}\d)[\w-]{6,24}", re.ASCII)
_INTRODUCES = re.compile(
    r"(?:\b(?:with|using|is|was|are|now|and|try|use|type|enter|(?:changed|set|it) to)"
    r"|'s|[:：=/→—–,，(（是用为]|\s-)[\s`*\"'“]{0,4}$",
    re.IGNORECASE,
)
_NAME_LABEL = re.compile(
    r"(?:account|user|name|ssid|network|host|model|branch|id|tag|ref|handle|room|[账帐帳賬][号號户戶]|用[户戶]名?)\W{0,6}$",
    re.IGNORECASE,
)
_LINKS = ("", "is", "is now", "to", "是", "为", "改成", "改为")
_WORDED = re.compile(
    r"(?=.*[A-Z][a-z]{2})(?!.*(?:19|20)\d\d)(?:[A-Za-z]{3,}[-_.]){1,3}"
    r"(?:[A-Za-z]{3,}[-_.]?[1-9]\d{1,3}(?:[-_][A-Za-z]{3,})?|\d{2,4}[-_][A-Za-z]{3,})!?"
)
_NUMERIC_CUE = re.compile(r"(?i)code|pin|combination")
_UNLOCKS = re.compile(r"\bunlock\w* (?:\w+ ){0,3}(?:with|is) (\d{4,8})\b")
_ENDS_IN_DIGITS = re.compile(r"(?<![\w#.:/-])[a-z]*\d{3,8}(?=[.,;)]?(?:\s|$)|[，。])", re.ASCII)
_BREAK = re.compile(rf"[\s`\"，。；：、{CJK}]")
_REACH = 160


def _value(line: str, at: int) -> tuple[int, int, bool]:
    """The span of the quoted text or bare word that starts at `at`, and whether it is quoted."""
    if quoted := _QUOTED.match(line, at):
        return *quoted.span(quoted.lastindex or 0), True
    at += line.startswith(('"', "`"), at)
    bare = _BARE.match(line, at, at + 8192)
    word = bare[0] if bare else ""
    if word.startswith("**"):
        at, word = at + 2, word[2:]
    return at, at + len(word.removesuffix("**").rstrip(".,;:)'").removesuffix("**")), False


def assigned_password(line: str, at: int) -> Iterator[Secret]:
    """Whatever stands where a password belongs, unless it is prose about one."""
    start, end, quoted = _value(line, at)
    value = line[start:end]
    if is_reference(value):
        return
    if digits := _DIGITS.match(line, start) or _CHINESE_AND_DIGITS.match(line, start):
        yield Secret(start, max(end, digits.end()), "password")
    elif quoted or look(value) or _JOINED_WORDS.fullmatch(value):
        yield Secret(start, end, "password")
    elif clause := _CLAUSE.match(line, start):
        phrase = clause[0].rstrip("* ")
        counted = " " in phrase and phrase[:1].isdigit()
        too_long = has_cjk(phrase) and len(phrase) > 10
        prose = _PROSE.search(phrase) if " " in phrase or has_cjk(phrase) else _PROSE.match(phrase)
        if len(phrase) >= 4 and not (prose or counted or too_long):
            yield Secret(start, start + len(phrase), "password")
        elif len(value) >= 4 and not _PROSE.search(value) and line[start - 1 : start] == "=":
            yield Secret(start, end, "password")


def _stated_password(line: str, at: int, adjacent: bool) -> Iterator[Secret]:
    """A value in a sentence. Only right beside its label can it be a plain word."""
    start, end, quoted = _value(line, at)
    value = line[start:end]
    if digits := _DIGITS.match(line, start):
        if adjacent or not re.fullmatch(r"(?:19|20)\d\d", digits[0]):
            yield Secret(*digits.span(), "password")
    elif look(value) or (not is_ordinary(value) and _JOINED_WORDS.fullmatch(value)):
        yield Secret(start, end, "password")
    elif (
        adjacent and len(value) >= 4 and not is_reference(value) and (quoted or not _PROSE.search(value[:80]))
    ):
        clause = _CLAUSE.match(line, start)
        last_word = clause and clause[0] in (value, f"{value} for now", f"{value} now")
        if quoted or (last_word and not value.endswith(("ed", "ing", "able", "ible", "ive", "ly"))):
            yield Secret(start, end, "password")


def _cues(cue: re.Pattern[str], line: str) -> Iterator[re.Match[str]]:
    """Within one unbroken run only the first few, as each of them reads the run to its end."""
    seen, previous = 0, 0
    for match in cue.finditer(line):
        apart = _BREAK.search(line, previous, match.start())
        seen, previous = 1 if apart else seen + 1, match.start()
        if seen <= 8:
            yield match


def passwords(line: str) -> Iterator[Secret]:
    certain = False
    for cue in _cues(PASSWORD_CUE, line):
        # "pass", "pin" and "pwd" have other meanings, so only a value right beside them counts.
        doubtful = cue[0].lower() in ("pass", "pin", "pwd") and cue[0] != "PIN"
        yield from _next_to(line, cue, doubtful)
        if not doubtful or LOGIN_CUE.search(line, max(0, cue.start() - 60), cue.end() + 12):
            certain = True
            yield from _in_sentence(line, cue, cue.end() + (12 if doubtful else _REACH))
        elif (states := _STATES.match(line, cue.end() + 1)) and not states["to"]:
            yield from _stated_password(line, states.end(), adjacent=False)
    if certain:
        yield from looking(line, Look.STRONG)


def _next_to(line: str, cue: re.Match[str], doubtful: bool) -> Iterator[Secret]:
    if assigns := _ASSIGNS.match(line, cue.end()):
        if not doubtful or line[assigns.end() - 1] == "=":
            yield from assigned_password(line, assigns.end())
        elif not _COUNTS_PASSES.search(line[max(0, cue.start() - 10) : cue.start()]):
            alone = not any(map(str.isalnum, line[max(0, cue.start() - 20) : cue.start()]))
            if alone and " " not in line[assigns.end() : assigns.end() + _REACH].strip():
                yield from assigned_password(line, assigns.end())
            yield from _stated_password(line, assigns.end(), adjacent=True)
        if cue[0].lower().endswith("codes"):
            yield from (
                Secret(*code.span(), "password") for code in _CODE.finditer(line, cue.end(), cue.end() + 400)
            )
    if beside := _BESIDE.match(line, cue.end()):
        start, end, quoted = _value(line, beside.end())
        listed = line[max(0, cue.start() - 2) : cue.start()] == ", " and beside[0] == " "
        if (
            (quoted or listed)
            and not doubtful
            and beside[0]
            and (" " not in line[start:end] or line[start - 1] == "`")
        ):
            yield from _stated_password(line, beside.end(), adjacent=True)
        elif (
            has_cjk(cue[0])
            and end - start >= 6
            and not is_ordinary(line[start:end])
            and not line[end : end + 1].isalpha()
        ):
            # Among Chinese words, a Latin one stands out as a quoted one would.
            yield from assigned_password(line, beside.end())
        elif (
            look(line[start:end]) > (cue[0].lower() == "pin")
            or _DIGITS.match(line, start)
            or "(" in beside[0]
        ):
            yield from _stated_password(line, beside.end(), adjacent=False)


def _in_sentence(line: str, cue: re.Match[str], reach: int) -> Iterator[Secret]:
    stop = _SENTENCE_END.search(line, cue.end(), reach)
    near = max(0, cue.start() - 60)
    for states in islice(_STATES.finditer(line, cue.end(), stop.end() if stop else reach), 6):
        if states["to"] and not _CHANGE.search(line, near, states.start()):
            continue
        adjacent = bool(_LEADS_TO_VALUE.fullmatch(line, cue.end(), states.end()))
        if adjacent and "phrase" in cue[0].lower():
            yield from assigned_password(line, states.end())
        yield from _stated_password(line, states.end(), adjacent)
    for word in _ENDS_IN_DIGITS.finditer(line, cue.end(), stop.end() if stop else reach):
        is_code = word[0].isdigit() and len(word[0]) >= 6 and _NUMERIC_CUE.search(cue[0])
        if is_code or look(word[0]):
            yield Secret(*word.span(), "password")
    if (before := _AFTERWARDS.search(line[near : cue.start()])) and look(before[1]):
        yield Secret(near + before.start(1), near + before.end(1), "password")


def is_key(word: str) -> bool:
    """Long and random. A hash or UUID counts, so this is for values that a label has named as keys."""
    return (
        len(word) >= 16
        and not is_reference(word)
        and bool(_KEY_MATERIAL.search(word))
        and (any(map(str.isdigit, word)) or sum(map(str.isupper, word)) * 3 > len(word))
    )


def keys(line: str) -> Iterator[Secret]:
    for cue in _cues(KEY_CUE, line):
        label = line[max(0, cue.start() - 12) : cue.end()]
        if _PUBLIC_KEY.search(label):
            continue
        named = bool(_NAMED_KEY.search(label))
        after = cue.end() + line.startswith("s", cue.end())
        if assigns := _ASSIGNS.match(line, after):
            start, end, quoted = _value(line, assigns.end())
            value = line[start:end]
            literal = (quoted or line[start - 1] == "=") and len(value) >= 8 and after == cue.end()
            shouted = label[-3:].isupper() or bool(_JOINED_WORDS.fullmatch(value) and "-" in value)
            plain = (literal and shouted and not is_reference(value)) or (len(value) >= 8 and look(value))
            if is_key(value) or (named and plain) or look(value) >= Look.STRONG:
                yield Secret(start, end, "API key or token")
        elif not line[after : after + 1].isalpha() or not line[after].isascii():
            for at, word in words(line, after, after + 300):
                if at > after + (60 if named else 12):
                    break
                direct = line[after:at].strip(" `\"'*") in _LINKS
                if (is_key(word) and (direct or not is_ordinary(word))) or (
                    named and direct and look(word) >= Look.STRONG
                ):
                    yield Secret(at, at + len(word), "API key or token")


def logins(line: str) -> Iterator[Secret]:
    """ "Logged in with X", "wifi: X"."""
    if cue := LOGIN_CUE.search(line):
        yield from introduced(line, cue.end())
        if code := _UNLOCKS.search(line):
            yield Secret(*code.span(1), "password")


def introduced(line: str, start: int = 0) -> Iterator[Secret]:
    """Password-like words that are offered as a value. One after "SSID" or the like is a name."""
    for secret in looking(line, Look.STRONG, start):
        before = line[max(0, secret.start - 16) : secret.start]
        if (_INTRODUCES.search(before) or not any(map(str.isalpha, before))) and not _NAME_LABEL.search(
            before
        ):
            yield secret


def worded(line: str) -> Iterator[Secret]:
    """`Blue-Heron-12` needs no label: few things but passwords are spelled so."""
    return (secret for secret in introduced(line) if _WORDED.fullmatch(line, secret.start, secret.end))
