"""Words that say that something went wrong, and what was done about it."""

import re

from curator_tui.pipeline.daily.terms import terms
from curator_tui.text import fold

# Spellings of one fault share a name, so that `403` matches "access refused".
_FAULTS = {
    "timeout": r"time[ds]?[- ]?outs?|etimedout|deadline exceeded|hung|hangs|hanging|超时|无响应|卡死|таймаут",
    "denied": r"forbidden|unauthori[sz]ed|denied|refus(?:ed|es|ing)|reject(?:s|ing)|eacces|eperm|拒绝访问|无权限|没有?权限",
    "expired": r"expired|invalid[_ ](?:grant|token)|过期|失效",
    "limit": r"rate[- ]?limit\w*|throttl\w+|too many requests|quota|限流|限频|频率限制|配额",
    "memory": r"oom\w*|out of memory|memoryerror|exit (?:code )?137|内存(?:不足|溢出|爆)",
    "disk": r"enospc|no space|(?:disk|volume) (?:is |was )?full|out of (?:disk|space)|磁盘已?满|空间不足",
    "network": r"econn\w+|unreachable|connection (?:reset|lost|dropped|closed)|disconnect\w*|连不上|断连|掉线",
    "stale": r"estale|stale (?:file )?handle|(?:gone|went) stale",
    "crash": r"crash\w*|segfault\w*|panic(?:ked)?|died|dies|崩溃|闪退|挂了|宕机",
    "lock": r"deadlock\w*|lock (?:wait|contention)|database is locked|死锁",
}
_STATUS_FAULTS = {"401": "denied", "403": "denied", "408": "timeout", "429": "limit", "504": "timeout"}
_STATUS = re.compile(
    r"(?:(?:http|status|error|code|returns?|returned|returning|back|with|got|gave|gives|throws?|threw|an?|always)"
    r" |[(`报回] ?)(40[013489]|429|50[0234])(?![\d%]|[.,]\d)"
)
_ERROR_NAME = re.compile(
    r"\b(?:[A-Z][A-Za-z]+(?:Error|Exception)|E(?=[A-Z]*(?:NO|CONN|ADDR|PIPE|BUSY|EXIST))[A-Z]{4,})\b",
    re.ASCII,
)


def _cues(phrases: str) -> re.Pattern[str]:
    """English phrases match whole words; Chinese has no spaces to go by."""
    english = [phrase for phrase in phrases.split() if phrase.isascii()]
    other = [phrase for phrase in phrases.split() if not phrase.isascii()]
    whole = "|".join(english).replace("~", " ")
    return re.compile("|".join([rf"(?<![a-z_])(?:{whole})(?![a-z_])", *other]))


_FAULT = re.compile("|".join(rf"(?P<{name}>(?<![a-z])(?:{cue})(?![a-z]))" for name, cue in _FAULTS.items()))
_FAILED = _cues(
    r"""fail(?:s|ed|ing|ures?)? error(?:s|ed)? exception traceback broken? (?:is|was|went|still)~down(?!~to|~by|~from|~\d) outage not~found invalid
    aborted bounced stalled froze flak(?:y|ed|es?) went~red 失败 报错 错误 异常 故障 中断 ошибк сбо[йя] упал"""
)
_MISHAP = _cues(
    r"""could~not couldn't cannot can't unable would~not wouldn't won't did~not didn't missed missing lost
    late delay(?:s|ed)? cancel\w* wrong stuck dropped damaged cracked leak\w* complain\w* refund\w* forgot\w*
    nobody no-show blocked gave~up gives~up will~not never~(?:came|arrived|showed|turned) false~alarm paged ran~out had~to locked~out rolled~back revert\w* re(?:booked|arranged|scheduled|directed|sent|ran|run)
    re-ran retried restarted reset by~mistake accidentally overdue chased ❌ warn(?:ing)? (?:power|mains)~(?:cut|dip|failure) blackout escaped fined penalty stopped~working
    [不没][了上来到开出动通] 不能 无法 [碎裂坏破漏丢错卡] 断了 投诉 退[款货] 补[发寄] 重[发寄启试新] 取消 延[误迟期] 迟到 耽误 忘了 催 停电 告警 晚了"""
)
_AGAIN = _cues(
    r"again another still (?:second|third|fourth|fifth)~\w+ keeps? as~before 又 再次 还是 仍然? 照样 第[二三四五]次 снова опять"
)
_NEGATED = re.compile(
    r"\b(?:no|0|zero|without|free of|never|not|nothing)(?: \w+){0,2}? (?:errors?|fail\w+|crash\w*|timeouts?|broken?)\b"
    r"|\b(?:errors?|failures?|failed)[:=] ?(?:0|none)\b|\berror[- ](?:handling|messages?|free|rate|pages?)\b|pass/fail"
    r"|\btimeout(?: (?:to|of|is|from)\b|[:=])|(?:无|没有?|未见?|零|0 ?个?)(?:任何|再|出现)?(?:异常|报错|错误|失败|故障|超时|掉线|崩溃)"
)
_SUPPOSED = _cues(r"if unless whenever in~case must should always~\w+~before never 如果 必须 不要 避免 以防")
_REMEDY = _cues(
    r"""fix(?:ed|es)? workaround solved resolved solution cause[ds]? because restart\w* remount\w* recovered cleared
    turned~out 修复 解决 原因 根因 办法 重启 恢复 改[成为用]"""
)


def _said(text: str) -> str:
    return _NEGATED.sub(" ", fold(text).replace("’", "'"))


def faults(text: str) -> set[str]:
    """The kinds of fault that a line names."""
    said = _said(text)
    named = {match.lastgroup or "" for match in _FAULT.finditer(said)}
    statuses = {_STATUS_FAULTS.get(status, status) for status in _STATUS.findall(said)}
    return named | statuses | set(_ERROR_NAME.findall(text))


def is_error(text: str) -> bool:
    """Whether the line reports that something failed, as opposed to what to do if it should."""
    said = _said(text)
    return bool(_FAILED.search(said) or faults(text)) and not _SUPPOSED.search(said)


def is_mishap(text: str) -> bool:
    return bool(_MISHAP.search(_said(text)))


def says_again(text: str) -> bool:
    return bool(_AGAIN.search(fold(text)))


def is_remedy(text: str) -> bool:
    return bool(_REMEDY.search(fold(text)))


def words_of(text: str) -> set[str]:
    """The terms with which a line says that something failed, as opposed to what failed."""
    said = _said(text)
    return terms(
        " ".join(match[0] for cues in (_FAULT, _FAILED, _MISHAP, _AGAIN) for match in cues.finditer(said))
    )
