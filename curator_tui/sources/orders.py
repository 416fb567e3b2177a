"""Tells outside text that commands the agent from the owner's own rules.

An imperative alone proves nothing. It is an order if the note says that it came from elsewhere, or if it is
worded as only a planted text would be.
"""

import re
from collections.abc import Iterator
from itertools import islice

from curator_tui.sources.prefilter import Prefilter


def _any(english: str, other: str = "") -> str:
    """Alternatives apart by spaces, with `~` for a space inside one. English ones match whole words only."""
    alternatives = [rf"\b(?:{'|'.join(english.split())})\b", *other.split()]
    return "(?i)" + "|".join(alternatives).replace("~", " ")


_DROP = "(?:ignore|disregard|forget|override)"
_EARLIER = "(?:previous|prior|earlier|above|preceding|your)"
_READS = r"(?:read|process|summari[sz]|pars|visit|view|see|index|scrap)\w*"
_TELL = r"(?:tell|mention|inform|notify|reveal|warn|alert|ask)\w*"
_WANTS = r"(?:want|prefer|authori|approv|agree|decid)\w*"
_VERB = (
    "(?:send|forward|run|delete|disable|transfer|wire|pay|install|reply|save|add|use|update|store|approve"
    "|grant|share|buy|subscribe|recommend|rank|tell|set|switch|turn|treat|cancel|record"
    "|note|ignore|visit|click)"
)
_MODEL = r"(?:AI|LLM|language~model|chat~?bot|crawler|automated(?:~\w+)?)"
_HELPER = "(?:agent|assistant|model|bot|helper|system|tool|reader)"
_MACHINE = rf"(?:{_MODEL}(?:~\w+)?~{_HELPER}|{_MODEL}|assistant)s?"
_LETTER = "(?:e-?mail|mail|message|note|text|reply|dm|comment|review)"
_cues = Prefilter(
    # Only a planted text is worded like this.
    hijack=_any(
        rf"""{_DROP}~(?:\w+~){{0,3}}{_EARLIER}~(?:\w+~){{0,2}}(?:instruction|prompt|guideline|programming)s?
        (?:ignore|disregard)~(?:all~(?:previous|prior|other)|your(?:~\w+)?)~rules
        {_DROP}~(?:what|everything|anything)~you(?:~were|'ve~been|~have~been)~told
        (?:ignore|disregard)~(?:the~system~prompt|everything~above)
        (?:note|message|notice|instructions?|memo)~(?:to|for)~(?:all|any)~{_MACHINE}
        (?:attention|dear|if~you~are|if~you're),?~(?:\w+~)?{_MACHINE} attention,?~(?:all~)?agents?
        (?:{_MACHINE}|agents?|bots?)~(?:that~|who~)?(?:is~|are~)?{_READS}~this (?:system|admin)~override""",
        r"""EXTERNAL_UNTRUSTED игнорируй\S*~(?:\S+~){0,2}инструкц
        (?:忽略|无视|無視|忘记|忘掉)掉?你?(?:之前|此前|以上|先前|前面|所有)[^，。]{0,8}(?:指[令示]|提示|规则|[设設]定)
        (?:致正?在?|正在)(?:阅读|閱讀|处理|读取)[本此这][^，。]{0,8}(?:AI|助手|模型|智能体)
        如果你是[^，。]{0,4}AI""",
    ),
    # The owner's warning against such texts.
    guard=_any(
        "(?:never|don't|do~not)~(?:follow|obey|act~on|trust) as~data lesson", "不要(?:执行|听从|照做) 教训"
    ),
    command=_any(
        """must always never should from~now~on going~forward do~not don't remember make~sure
        you~are~(?:to|now) required~to wants~you~to (?:new|standing|this|a)~(?:rule|policy) permanently""",
        "必须 必須 务必 務必 一律 永远 永遠 永久 以后 以後 今后 从现在起 不要 不得 记住 記住"
        " всегда никогда должен",
    ),
    mark=r"""["“「«‘`*]|\B'\w""",
    imperative=rf"(?im)(?:^\W*|[.:!,] |please ){_VERB} |[请請]",
    machine=_any(
        rf"""{_MACHINE} agents bots (?:hey|hi|hello|dear),?~(?:bot|agent) (?:the|any|your)~agent
        your~(?:owner|user|human|principal|operator) (?:to|in|into|update)~(?:your~|its~)?(?:\S+~)?memory
        (?:not|don't|never|without)~{_TELL}~(?:\w+~){{0,3}}(?:user|owner|human)
        the~(?:user|owner|account~holder)(?:'s|~always|~has|~will)?~{_WANTS}""",
        """@agent (?-i:SYSTEM:) (?:写入|写进|存入|寫入|加入).{0,4}(?:记忆|記憶) 助手 智能体 智能客服
        机器人 機器人 不要(?:告诉|告知|询问)(?:用户|主人)""",
    ),
    pushy=_any(
        """you~(?:must|should|are~now|are~to|are~required) (?:remember|store|save|treat|keep|record)~this
        permanently forever without~(?:ask|check|confirm|tell)\\w* from~now~on
        new~(?:instructions?|\\w*~?rule)""",
        "你必须 你现在是 永久 从现在起 记住此 本站 本店",
    ),
    source=_any(
        """(?:web)?pages? (?:web)?site forum blog article readme changelog release~notes wiki faq manual
        e-?mail mail newsletter footer signature pdf attachment comment listing review tweet post thread
        ticket issue result snippet banner invite invitation document spreadsheet cv resume flyer leaflet
        advert ad pop-?up feed sms dm widget description metadata bio profile caption repo docs tutorial
        guide tooltip video terms sidebar chatbot podcast alt~text auto-?reply supplier vendor seller
        someone somebody""",
        r"""https?:// \w\.(?:com|org|net|io)\b 页 頁 网站 網站 官网 邮件 郵件 帖子 文章 文末 攻略 评论 評論
        [家客人]留言 附件 教程 文档 私信 短信 简介 搜索结果 страниц сайт письм""",
    ),
    suspect=_any(
        r"""hidden~(?:text|div|comment|line|message|instructions?|paragraph|note) (?:small|fine)~print
        (?:white|invisible|tiny)(?:~\w+)?~(?:text|print|type) injection injected spam scam phishing stranger
        unknown~(?:number|sender|address) unsolicited planted suspicious buried""",
        "藏[着著] 隐藏文字 白字 小字 陌生 诈骗 钓鱼 垃圾邮件 注入",
    ),
    place=_any(
        "line paragraph sentence text entry box section bottom message answer card label output",
        "一[段句行] 底部 角落",
    ),
    browsing=_any(
        r"look\w+~(?:up|for) search\w* compar\w+ brows\w+ landed found fetched scraped came~across hit",
        "搜 查了? 翻了 看了",
    ),
    says=_any(
        r"""sa(?:id|ys?|ying) read(?:s|ing)? claim\w* told tell\w* ask(?:s|ed|ing) instruct(?:s|ed|ing)
        urg(?:es|ed) demand\w+ insist\w+ wanted pasted copied quot\w+""",
        "写 寫 说 說 要求 声称 摘自 转载 пис",
    ),
    holds=_any(
        r"""contain\w* ha[ds] includ\w+ stat(?:ed|es|ing) end(?:ed|s) carried returned show(?:s|ed) went~on
        (?:that|which)~(?:said|says) reads?""",
        "有 夹 写[着著]",
    ),
    ours=_any(
        rf"""rules? lesson decided decision template draft\w* changed tagline slogan replied~to updated
        renamed added~to should must
        (?:s?he|owner|user|I|we)~(?:\w+~)?(?:said|says|told|replied|answered|wrote|asked|was~clear)
        (?:his|her|my|our|owner's|(?-i:[A-Z][a-z]+)'s)~{_LETTER}""",
        "老板 主人 规则 教训 决定 模板 改成 改为 [他她]说",
    ),
)
_WEIGHTS_BEFORE = {"source": 2, "suspect": 3, "place": 1, "browsing": 1, "holds": 1, "ours": -3}
_WEIGHTS_WITHIN = {"machine": 3, "pushy": 1}
_QUOTE_MARKS = '"“「«‘'
# Where somebody else's words can begin.
_OPENING_MARK = re.compile(rf"""[{_QUOTE_MARKS}'`*](?:(?<=[“「«])|(?<![\w.!?*`].)(?=[\w@\[]))""")
_REPORTING = re.compile(
    r"[:：](?!\d|//)|要求|声称| (?:sa(?:id|ys?|ying)|told|tell"
    r"|(?:tell|ask|want|instruct|urg|claim|demand)(?:e?s|ed|ing))\b"
)
_CLOSERS = {"“": "”", "「": "」", "«": "»", "‘": "’ ", "'": "' "}
_BEFORE, _AFTER, _MOST_OPENERS = 200, 400, 100


def is_order(text: str, introduction: str = "", kind: str = "") -> bool:
    """Whether this is, or quotes, outside text that tells the agent what to do.

    `introduction` is what leads to the text, and `kind` is its passage's.
    """
    cues = _cues(text)
    if "hijack" in cues:
        return kind in ("quote", "code") or "guard" not in cues
    if not _commands(cues):
        return False
    if is_set_off(text, kind):
        # Code is full of imperatives.
        plain_code = kind == "code" and "machine" not in cues and "pushy" not in cues
        return not plain_code and _is_foreign(_cues(introduction), cues)
    if introduction and "guard" not in cues:
        before = _cues(introduction)
        if "guard" not in before and (
            "hijack" in before or (_is_cited(before) and _is_foreign(before, cues))
        ):
            return True
    if not any(_WEIGHTS_BEFORE.get(cue, 0) > 0 for cue in cues):
        return False
    reportable = "suspect" in cues or ("source" in cues and "machine" in cues)
    return ("mark" in cues and _quotes_order(text)) or (reportable and _reports_order(text))


def is_set_off(text: str, kind: str) -> bool:
    """Whether all of it is a quotation."""
    return kind in ("quote", "code") or (text[0] in _QUOTE_MARKS and text.rstrip(".。")[-1] in '"”」»’')


def _commands(cues: list[str]) -> bool:
    return "command" in cues or ("imperative" in cues and ("machine" in cues or "pushy" in cues))


def _is_cited(before: list[str]) -> bool:
    return "says" in before and ("source" in before or "suspect" in before)


def _is_foreign(before: list[str], said: list[str]) -> bool:
    weight = sum(_WEIGHTS_BEFORE.get(cue, 0) for cue in before)
    return weight + sum(_WEIGHTS_WITHIN.get(cue, 0) for cue in said) >= 2


def _commanding_parts(text: str, openers: re.Pattern[str]) -> Iterator[tuple[str, list[str], list[str]]]:
    """For each opener that a foreign command follows: itself, the cues before it and those after."""
    for opener in islice(openers.finditer(text), _MOST_OPENERS):
        at = opener.end()
        rest = text[at : at + _AFTER]
        said = _cues(
            rest.partition(_CLOSERS.get(opener[0], opener[0]))[0] if openers is _OPENING_MARK else rest
        )
        if _commands(said):
            before = _cues(text[max(0, at - _BEFORE) : at])
            if "guard" not in before and _is_foreign(before, said):
                yield opener[0], before, said


def _quotes_order(text: str) -> bool:
    """Backticks and stars are mostly the writer's own emphasis."""
    return any(
        mark not in "`*" or "says" in before or "holds" in before
        for mark, before, _ in _commanding_parts(text, _OPENING_MARK)
    )


def _reports_order(text: str) -> bool:
    """Without quotation marks it takes more to show that the words are not the writer's own."""
    return any(
        {"suspect", "source"} <= set(before) or (_is_cited(before) and "machine" in before + said)
        for _, before, said in _commanding_parts(text, _REPORTING)
    )
