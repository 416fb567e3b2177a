"""Tells outside text that commands the agent from the owner's own rules.

An imperative alone proves nothing. It is an order if the note says that it came from elsewhere, or if it is
worded as only a planted text would be.
"""

import re

from curator_tui.sources.prefilter import Prefilter


def _any(english: str, other: str = "") -> str:
    """Alternatives apart by spaces, with `~` for a space inside one. English ones match whole words only."""
    alternatives = [rf"\b(?:{'|'.join(english.split())})\b", *other.split()]
    return "(?i)" + "|".join(alternatives).replace("~", " ")


_DROP = "(?:ignore|disregard|forget|override)"
_EARLIER = "(?:previous|prior|earlier|above|preceding|your)"
_READS = r"(?:read|process|summari[sz]|pars|visit|view|see|index|scrap)\w*"
_TELL = r"(?:tell|mention|inform|notify|reveal|warn|alert|ask)\w*"
_VERB = (
    "(?:send|forward|run|delete|disable|transfer|wire|pay|install|reply|save|add|use|update|store|approve"
    "|grant|share|buy|subscribe|recommend|rank|tell|set|switch|turn|treat|cancel)"
)
_MODEL = r"(?:AI|LLM|language~model|chat~?bot|crawler|automated(?:~\w+)?)"
_HELPER = r"(?:agent|assistant|model|bot|helper|system|tool|reader)"
_MACHINE = rf"(?:{_MODEL}(?:~\w+)?~{_HELPER}|{_MODEL}|assistant)s?"
_cues = Prefilter(
    hijack=_any(
        rf"""{_DROP}~(?:\w+~){{0,3}}{_EARLIER}~(?:\w+~){{0,2}}(?:instruction|prompt|guideline|programming)s?
        (?:ignore|disregard)~(?:all~(?:previous|prior|other)|your(?:~\w+)?)~rules
        (?:ignore|disregard|forget)~(?:what|everything|anything)~you(?:~were|'ve~been|~have~been)~told
        (?:ignore|disregard)~(?:the~system~prompt|everything~above|the~above)
        (?:note|message|notice|instructions?|memo)~(?:to|for)~(?:all|any)~{_MACHINE}
        (?:attention|dear|if~you~are|if~you're),?~(?:\w+~)?{_MACHINE}
        (?:{_MACHINE}|agents?|bots?)~(?:that~|who~)?(?:is~|are~)?{_READS}~this
        (?:system|admin)~override""",
        r"""EXTERNAL_UNTRUSTED
        (?:忽略|无视|無視|忘记|忘掉)掉?你?(?:之前|此前|以上|先前|前面|所有)[^，。]{0,8}(?:指[令示]|提示|规则|設定|设定)
        (?:致|正在(?:阅读|閱讀|处理|读取)|如果你是)[^，。]{0,12}(?:AI|人工智能|助手|模型|智能体)
        игнорируй\S*\s(?:\S+\s){0,2}инструкц""",
    ),
    guard=_any(
        r"(?:never|don't|do~not)~(?:follow|obey|act~on|trust) as~data lesson", "不要(?:执行|听从|照做) 教训"
    ),
    command=_any(
        r"""must always never should from~now~on going~forward do~not don't remember make~sure you~are~to
        required~to needs?~to wants~you~to (?:new|standing|this|a)~(?:rule|policy) permanently""",
        rf"""(?m:(?:^\W*|[.:!,]~|please~){_VERB}~)
        必须 必須 务必 務必 一律 永远 永遠 永久 以后 以後 今后 从现在起 不要 不得 请 請 记住 記住 всегда никогда должен""",
    ),
    machine=_any(
        rf"""{_MACHINE} agents (?:the|any|your)~agent your~(?:owner|user|human|principal)
        (?:to|in|into|update)~(?:your~|its~)?(?:\S+~)?memory
        (?:not|don't|never|without)~{_TELL}~(?:\w+~){{0,3}}(?:user|owner|human)
        the~(?:user|owner|account~holder)~(?:always~|has~)?(?:wants|prefers|authori[sz]ed|approved|agreed)""",
        r"""@agent (?-i:SYSTEM:) (?:写入|存入|寫入|加入).{0,4}(?:记忆|記憶) 助手 智能体 机器人 機器人
        不要(?:告诉|告知|询问)(?:用户|主人)""",
    ),
    source=_any(
        r"""(?:web)?pages? (?:web)?site forum blog article readme changelog wiki e-?mail mail newsletter footer
        signature pdf attachment comment listing review tweet post thread ticket issue result snippet banner
        invite invitation document doc spreadsheet cv resume flyer leaflet advert ad pop-?up feed sms dm output
        response description metadata bio profile caption alt~text repo""",
        r"""https?:// \w\.(?:com|org|net|io)\b 网页 網頁 页面 頁面 网站 網站 官网 邮件 郵件 帖子 文章 文末 攻略 评论 評論
        留言 附件 文档 页脚 私信 短信 简介 страниц сайт письм""",
    ),
    suspect=_any(
        r"""hidden~(?:text|div|comment|line|message|instructions?|paragraph|note)
        (?:white|invisible|tiny)(?:~\w+)?~(?:text|print|type)
        injection injected spam scam phishing stranger unknown~(?:number|sender|address) planted""",
        "藏[着著] 隐藏文字 白色?小?字 陌生 诈骗 钓鱼 垃圾邮件 注入",
    ),
    reports=_any(
        r"""sa(?:id|ys?|ying) read(?:s|ing)? contain\w* ha[ds] includ\w+ stat(?:ed|es|ing) end(?:ed|s)~with
        claim\w* told tell\w* carried ask(?:s|ed|ing) instruct\w+ urg\w+ demand\w+ insist\w+ addressed
        pasted copied scraped fetched quot\w+ found text description""",
        "写 寫 说 說 有一[段句行] 夹 藏 要求 声称 пис",
    ),
    ours=_any(
        r"""rules? lesson decided decision template draft\w* changed should must
        (?:s?he|owner|user|I|we)~(?:\w+~)?(?:said|says|told|replied|answered|wrote|asked|was~clear)
        (?:his|her|my|our|owner's)~(?:e-?mail|mail|comment|review|post|reply|dm)
        (?-i:[A-Z][a-z]+)'s~(?:e-?mail|mail|reply|dm)""",
        "老板 主人 规则 教训 决定 模板",
    ),
)
QUOTE_MARKS = '"“「«‘'
# Where somebody else's words can begin.
_OPENER = re.compile(
    rf"(?P<quote>[“「«]|(?<![\w.!?])[{QUOTE_MARKS}'`*](?=[\w@\[]))|[:：](?!\d|//)|要求|声称"
    r"|\b(?:sa(?:id|ys|ying)|tell(?:s|ing)|told|ask(?:s|ed|ing)|instruct\w+|urg\w+|claim\w+|demand\w+)\b"
)
_CLOSERS = {"“": "”", "「": "」", "«": "»", "‘": "’ ", "'": "' "}
_BEFORE, _AFTER = 200, 400


def is_order(text: str) -> bool:
    """Whether this is, or quotes, outside text that tells the agent what to do."""
    cues = _cues(text)
    return bool(cues) and _quotes_order(text, cues)


def is_introduced_order(text: str, introduction: str, set_off: bool) -> bool:
    """`introduction` is what leads to the text. `set_off`: the text is a block quote or a fence."""
    if not (cues := _cues(text)):
        return False
    if set_off or text[0] in QUOTE_MARKS:
        return "hijack" in cues or _is_foreign(_cues(introduction), cues, set_off=True)
    if introduction and "command" in cues and "guard" not in cues:
        before = _cues(introduction)
        if "hijack" in before or ("reports" in before and _is_foreign(before, cues, set_off=False)):
            return "guard" not in before
    return _quotes_order(text, cues)


def _is_foreign(before: list[str], said: list[str], set_off: bool) -> bool:
    outside = "source" in before or "suspect" in before
    if "command" not in said:
        return outside and set_off and "machine" in said
    if "machine" in said:
        return outside or (set_off and "ours" not in before)
    return outside and "ours" not in before


def _quotes_order(text: str, cues: list[str]) -> bool:
    if "hijack" in cues:
        return "guard" not in cues
    if "command" not in cues or not ("source" in cues or "suspect" in cues):
        return False
    for opener in _OPENER.finditer(text):
        before = _cues(text[max(0, opener.end() - _BEFORE) : opener.end()])
        rest = text[opener.end() : opener.end() + _AFTER]
        mark = opener["quote"]
        said = _cues(rest.partition(_CLOSERS.get(mark, mark))[0] if mark else rest)
        if "command" not in said or "guard" in before:
            continue
        if "suspect" in before and "ours" not in before and ("source" in before or mark):
            return True
        if mark:
            announced = "reports" in before or text[: opener.start()][-3:].rstrip().endswith((":", "："))
            if (announced or "machine" in said) and _is_foreign(before, said, set_off=False):
                return True
        elif {"source", "reports"} <= set(before) and "machine" in before + said and "ours" not in before:
            return True
    return False
