"""Secrets that their place gives away: in a URL, a header, a command, or after an account name."""

import re
from collections.abc import Iterator

from curator_tui.sources.secrets.looks import EMAIL, WORD, Look, Secret, is_reference, look, words

_VALUE = r"""(?:"([^"]{1,200})"|'([^']{1,200})'|([^\s"'`]{1,2000}))"""
_ARGUMENTS = r"\s(?:[^\s|;&]{1,200}\s{1,4}){0,12}?"
_OPTION = "--(?:[a-z]{1,12}-)?"
_URL_PARAMETER = r"(?:sig|signature|X-Amz-Signature|code|auth|appid|ak|\w{0,12}_?token)"
# Each rule has a literal that its line must hold, which spares most lines the search.
_RULES = [
    (literal, kind, re.compile(pattern, re.ASCII))
    for literal, kind, pattern in (
        ("://", "password in a URL", r"://[^\s/:@]{0,100}:(?!\d{1,5}/)([^\s/]{1,200})@[\w\[]"),
        ("://", "token in a URL", r"https?://([\w-]{20,200})@\w"),
        ("=", "token in a URL", rf"[?&]{_URL_PARAMETER}=([\w%.~+-]{{12,}})"),
        ("earer", "token", r"\b[Bb]earer\s+(?=[\w.~+/-]{0,80}[\d_.-]\w|\w{20})([\w.~+/=-]{8,})"),
        ("ation", "token", r"(?i:authorization\W{1,7}(?:basic|bearer|token|bot)) ([\w.~+/=-]{6,})"),
        ("ookie", "cookie", r"\b[Cc]ookie: ?([\w-]{1,60}=[^\"'`]{8,})"),
        ("--", "password", rf"{_OPTION}(?:password|passwd|passphrase|pass|pwd)[= ](?!-){_VALUE}"),
        ("--", "token", rf"{_OPTION}(?:token|secret|api-?key|auth-?key)[= ](?!-)(?=\S{{8}}){_VALUE}"),
        ("curl", "password", r"\s(?:-u|--user)[ =]?[\"']?[^\s:]{1,100}:([^\s\"'`]{1,200})"),
        (" -p", "password", rf"\b(?:mysql\w{{0,8}}|mariadb|7z){_ARGUMENTS}-p{_VALUE}"),
        (" -p", "password", rf"\b(?:sshpass|mongo\w{{0,8}}|login|mosquitto\w*){_ARGUMENTS}-p\s?{_VALUE}"),
        (" -P", "password", rf"\b(?:(?:un)?zip|sqlcmd|ipmitool|mosquitto\w*){_ARGUMENTS}-P\s?{_VALUE}"),
        (" -a", "password", rf"\bredis-cli{_ARGUMENTS}-a {_VALUE}"),
        ("sudo", "password", rf"\becho {_VALUE}\s?\|\s?sudo -S"),
        ("|", "password", rf"\becho {_VALUE}\s?\|[^|]{{0,100}}(?:--password-stdin|chpasswd)"),
        ("pass", "password", rf"(?:\brequirepass |-pass(?:in|out)? pass:){_VALUE}"),
        ("CV", "card code", r"\bCV[VC]\W{1,4}(?:is )?(\d{3,4})\b"),
        ("asic auth", "login", r"(?i:basic auth)[^.:]{0,60}(?::| is) `?[\w.-]{1,40}:(?!/)([^\s`]{4,80})"),
        ("p:", "password", rf"\bu: ?\S{{1,80}},? p: ?{_VALUE}"),
        (" login ", "password", rf"\bmachine \S{{1,200}} login \S{{1,80}} password {_VALUE}"),
        ("'", "password", r"(?i:identified by) '([^']{1,200})'"),
        ("</", "password", r"(?i:<(?:password|secret|token|apikey)>)([^<]{1,2000})</"),
    )
]  # fmt: skip
_ACCOUNT = rf"(?:{EMAIL}|\b(?:\w{{0,12}}admin\w{{0,8}}|root|guest|user)|\b1\d{{10}})"
_KNOWN_ACCOUNT = re.compile(rf"{_ACCOUNT}[`*\"']{{0,2}}\s?$", re.IGNORECASE | re.ASCII)
_SLASH = re.compile(r"(?<=\S)(?:\s{1,3}/\s{1,3}|\s?／\s?)[`*\"']{0,2}")
_TIGHT = re.compile(
    rf"(?<![\w/.@-])(?!git@){_ACCOUNT}[`*\"']{{0,2}}(?:[/:]|\s?[,|：]\s?|: )[`*\"']{{0,2}}", re.I | re.ASCII
)
_ANY_TIGHT = re.compile(rf"(?<![!-~])[`\"(]?[A-Za-z][\w.@-]{{1,60}}[/:](?!/)(?={WORD})", re.ASCII)
_LOGIN_LABEL = re.compile(r"(?i)(?:login|credentials|creds|账号)\W{1,4}[\w.@+-]{1,60}`?$")
_WORD_AND_NUMBER = re.compile(r"[a-z]{4}\d\d")
_ENDS_CLAUSE = re.compile(r"[`*\"']{0,2}(?:\s{0,3}$|[.,;)，。；）]|\s?[(（]|\s[-—–|]\s)")


def placed(line: str) -> Iterator[Secret]:
    for literal, kind, rule in _RULES:
        if literal in line:
            for match in rule.finditer(line):
                group = match.lastindex or 0
                if not is_reference(match[group]):
                    yield Secret(*match.span(group), kind)


def _word_at(line: str, at: int) -> str:
    start, word = next(words(line, at, at + 200), (0, ""))
    return word if start == at else ""


def pairs(line: str, about_logins: bool) -> Iterator[Secret]:
    """`account / value`. The likelier the left side is an account, the less the right side has to show."""
    for slash in _SLASH.finditer(line):
        at, word = slash.end(), _word_at(line, slash.end())
        left = line[max(0, slash.start() - 100) : slash.start()]
        known = bool(_KNOWN_ACCOUNT.search(left))
        last = bool(_ENDS_CLAUSE.match(line, at + len(word)))
        if look(word) == Look.WEAK:
            # `worker-01 / worker-02` are two of a kind.
            alike = left.rpartition(" ")[2].strip("`*")[:4] == word[:4] and not known
            found = not alike and (known or about_logins or (last and bool(_WORD_AND_NUMBER.search(word))))
        else:
            labelled = bool(_LOGIN_LABEL.search(left))
            plain = word.isalnum() and len(word) >= 5 and last
            found = (bool(look(word)) and (last or not word.isalnum() or known or about_logins)) or (
                plain and (labelled or (known and (about_logins or word.isdigit())))
            )
        if found:
            yield Secret(at, at + len(word), "login")
    for rule in (_TIGHT, _ANY_TIGHT) if about_logins else (_TIGHT,):
        for account in rule.finditer(line):
            at, word = account.end(), _word_at(line, account.end())
            tight = account[0].endswith(("/", ":") if rule is _TIGHT else ":") and not word[:1].isdigit()
            if look(word) >= (Look.WEAK if tight else Look.STRONG):
                yield Secret(at, at + len(word), "login")
