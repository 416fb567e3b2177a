"""Words that say that something went wrong."""

import re
from functools import lru_cache
from itertools import chain

from msgspec import Struct

from curator_tui.pipeline.daily.terms import terms
from curator_tui.text import fold

# Spellings of one kind of trouble share a name, so that `403` matches "access refused".
_FAULTS = {
    "timeout": r"time[ds]?[- ]?outs?|timing out|etimedout|deadline exceeded|hung(?! up)|hangs|超时|无响应"
    r"|卡死|таймаут",
    "denied": r"forbidden|unauthori[sz]ed|denied|refus(?:ed|es|ing)|reject(?:s|ing)|eacces|eperm|拒绝访问"
    r"|被拒|没有?权限|无权限",
    "expired": r"expired|lapsed|invalid[_ ](?:grant|token)|re-?auth\w*|logged out|过期|失效",
    "limit": r"rate[- ]?limit\w*|throttl\w+|too ?many ?requests|quota|限流|限频|频率限制|配额|额度|达上限",
    "memory": r"oom\w*|out of (?:memory|heap|v?ram)|memoryerror|exit (?:code )?137"
    r"|[内显]存(?:不足|不够|溢出|爆)",
    "disk": r"enospc|no space|(?:disk|volume|drive) (?:is |was )?full|out of (?:disk|space)|盘.{0,2}满"
    r"|空间不[足够]",
    "network": r"econn\w+|unreachable|connection (?:reset|lost|dropped|closed)|disconnect\w*"
    r"|(?:went|was|is|showed) offline"
    r"|(?:not|stopped) (?:answering|responding)|连不上|断连|断开|掉线|离线|没响应",
    "server": r"bad gateway|service unavailable|internal server error|overloaded|服务不可用",
    "dns": r"nxdomain|servfail|enotfound|eai_again|(?:not|cannot|n't) resolve",
    "certificate": r"err_cert\w+|x509|certificate (?:error|verify|has expired|expired)"
    r"|证书(?:过期|错误|到期)",
    "encoding": r"mojibake|garbled|unicode\w+error|乱码",
    "stale": r"estale|stale (?:file )?handle|(?:gone|went) stale",
    "crash": r"crash\w*|segfault\w*|panic(?:ked)?|died|dies|崩溃|闪退|挂了|宕机|死机",
    "lock": r"deadlock\w*|lock (?:wait|contention)|(?:is|already) locked|死锁",
    "jam": r"jam(?:s|med)|paper (?:jam|feed)|卡纸",
}
_MISHAPS = {
    "undone": r"roll(?:ed|ing)? ?(?:\w+ ){0,2}back|revert\w*|back(?:ed|ing) (?:\w+ ){0,2}out|downgraded"
    r"|回滚|回退|撤回",
    "late": r"(?:was|were|is|came|arrived|running|out|min\w*|hours?|days?|weeks?) late"
    r"|late (?:again|for|by|pay\w+|deliver\w+)"
    r"|delay(?:s|ed)?|overdue|past due|behind schedule|延[误迟期]|迟[到迟]|晚[了到点]|拖了|逾期",
    "moved": r"cancell?(?:ed|ation)|called off|postponed|put off|re(?:booked|arranged|scheduled)|取消|改期"
    r"|推迟|改约|请假",
    "absent": r"no-?shows?|(?:never|not|n't) (?:came|come|arrived?|show(?:ed)? up|turn(?:ed)? up)|missed"
    r"|skipped|没来|缺[席课勤]|爽约",
    "forgot": r"forg[eo]t(?:s|ten)?|left (?:\w+ ){0,4}(?:at home|behind)|忘[了记带]|落在",
    "damaged": r"damaged|cracked|smashed|chipped|dented|leak(?:s|ed|ing)|[碎裂]|破损|[摔压磕]坏|漏水",
    "wrong": r"wrong|by (?:mistake|accident)|accidentally|mixed up|[发寄拿装填写送弄搞贴][错反]"
    r"|[漏少][发放送]",
    "unhappy": r"complain\w*|refund\w*|money back|chargeback|投诉|差评|退[款货]",
    "shortage": r"r[au]n out|sold out|out of stock|oversold|[缺断]货|卖完|超卖|售罄",
    "clash": r"double[- ]book\w*|clash(?:ed|es)?|conflicts?|collided|冲突|撞[了车期]",
    "power": r"(?:power|mains) (?:cut|dip|failure|outage|went)|b(?:lack|rown)out|tripped|[停断]电|跳闸",
    "alarm": r"false (?:alarm|positive)|paged|woken|误报|[吵叫]醒",
    "shut_out": r"locked out|shut out|(?:not|n't) (?:sign|log|get) in|进不去|登不上",
}
_STATUS_FAULTS = {"401": "denied", "403": "denied", "408": "timeout", "429": "limit", "504": "timeout"}
_STATUS = re.compile(
    r"(?:(?:http|status|error|code|returns?|returned|returning|back|with|got|gave|gives|throws?|threw|an?|us)"
    r" |[(`报回] ?)(40[013489]|429|50[0234])(?![\d%]|[.,]\d)"
)
_ERROR_NAME = re.compile(
    r"\b(?:[A-Z][A-Za-z]+(?:Error|Exception)|E(?=[A-Z]*(?:NO|CONN|ADDR|PIPE|BUSY|EXIST))[A-Z]{4,})\b",
    re.ASCII,
)


def _cues(pattern: str) -> re.Pattern[str]:
    """English matches whole words; Chinese has no spaces to go by."""
    return re.compile(rf"(?:(?<![a-z_])|(?=[^ -~]))(?:{pattern})(?:(?![a-z_])|(?<=[^ -~]))")


_KINDS = {name: _cues(pattern) for name, pattern in (_FAULTS | _MISHAPS).items()}
_FAILED = _cues(
    r"fail(?:s|ed|ing|ures?)?|error(?:s|ed)?|exception|traceback|broken?"
    r"|(?:is|was|went|still) down(?! to| by| from| \d)"
    r"|outage|not found|invalid|aborted|bounced|stalled|froze|flak(?:y|ed|es?)|went red|fell over"
    r"|失败|报错|错误|异常|故障|中断|ошибк|сбо[йя]|упал"
)
_HINDERED = _cues(
    r"(?:could|would|did|will)(?: not|n't)|cannot|can't|won't|unable|missing|lost|stuck|dropped|nobody"
    r"|blocked"
    r"|g[ai]ves? up|had to|re-?(?:ran|run|sent)|retried|restarted|warn(?:ing)?|stopped"
    r"|❌|[不没][了上来到开出动通]|不能|无法|[坏丢卡]|断了|补[发寄]|重[发寄启试新]|耽误|催|告警"
)
_AGAIN = _cues(
    r"again|another|still|once more|(?:second|third|fourth|fifth) \w+|keeps? \w+ing|as before"
    r"|又|再次|还是|仍|照样|第[二三四五][次回]|снова|опять"
)
_NEGATED = re.compile(
    r"\b(?:no|0|zero|without|free of|never|not|nothing)(?: \w+){0,2}? (?:errors?|fail\w+|crash\w*|timeouts?"
    r"|broken?)\b"
    r"|\b(?:errors?|failures?|failed)[:=] ?(?:0|none)\b|\berror[- ](?:handling|messages?|free|rate|pages?)\b"
    r"|pass/fail|\bfailing tests?\b|\btimeout(?: (?:to|of|is|from)\b|[:=])"
    r"|(?:无|没有?|未见?|零|0 ?个?)(?:任何|再|出现|新增)?(?:异常|报错|错误|失败|故障|超时|掉线|崩溃|差评"
    r"|投诉)"
)
_SUPPOSED = _cues(r"if|unless|whenever|in case|must|should|如果|必须|不要|避免|以防")


class Trouble(Struct, frozen=True):
    faults: frozenset[str]
    """The technical faults that a line names."""
    mishaps: frozenset[str]
    error: bool
    """It reports that something failed, as opposed to what to do if it should."""
    supposed: bool
    hindered: bool
    again: bool
    wording: frozenset[str]
    """The terms with which it says so, as opposed to what failed."""

    def __bool__(self) -> bool:
        return self.error or self.hindered or self.again or bool(self.mishaps)


@lru_cache(maxsize=20_000)
def trouble(text: str) -> Trouble:
    said = _NEGATED.sub(" ", fold(text).replace("’", "'"))
    kinds = {name: found for name, cues in _KINDS.items() if (found := cues.findall(said))}
    faults = {_STATUS_FAULTS.get(status, status) for status in _STATUS.findall(said)}
    faults |= {*_ERROR_NAME.findall(text), *(kinds.keys() & _FAULTS)}
    failed, hindered, again = (cues.findall(said) for cues in (_FAILED, _HINDERED, _AGAIN))
    supposed = bool(_SUPPOSED.search(said))
    return Trouble(
        faults=frozenset(faults),
        mishaps=frozenset(kinds.keys() & _MISHAPS),
        error=bool(failed or faults) and not supposed,
        supposed=supposed,
        hindered=bool(hindered),
        again=bool(again),
        wording=frozenset(terms(" ".join(chain(failed, hindered, again, *kinds.values())))),
    )
