"""What a heading or lead-in does to the lines under it."""

import re

_NEGATING = re.compile(
    r"(?i)\b(?:not|never|don['’]?ts?|no longer|avoid|old|former|outdated|obsolete|deprecated|dropped|rejected"
    r"|forbidden|banned)\b|不要|不再|禁止|严禁|废弃|过时|[❌🚫⛔]"
)
_FILE_TITLE = re.compile(r"(?i)^(?:.{0,30}\W)?memory(?:\.md| index)?(?: ?[-—–:].*)?$|记忆$")
_GENERIC = re.compile(
    r"(?i)\W*(?:(?:key|important|critical|active|recent) )?"
    r"(?:(?:rule|preference|decision|project|lesson|fact|note|event|correction)s?(?: learned)?|general|misc"
    r"|people|规则|偏好|决定|项目|教训|事实)\W*"
)


def negates(title: str) -> bool:
    """It turns them round, as "Never do" does."""
    return bool(_NEGATING.search(title))


def is_file_title(title: str) -> bool:
    return bool(_FILE_TITLE.search(title))


def is_telling(title: str) -> bool:
    """It says more than what kind of entry they are."""
    return not (_GENERIC.fullmatch(title) or is_file_title(title))
