"""Marks passages that can be searched but must not be learned from."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from curator_tui.records import Passage
from curator_tui.sources.prefilter import Prefilter

_I = re.IGNORECASE
_TIME = r"\[?\d\d?[:：]\d\d(?:\s?[ap]m)?\]?"
_BEAT = r"(?:heartbeat|心跳|巡检|巡檢|巡查)"
_QUIET = (
    r"(?:nothing|no (?:new|change|action|alert|issue)|all (?:clear|quiet|good|ok)|无异常|無異常|一切正常"
    r"|无新|无事)"
)
_HEARTBEAT = re.compile(
    rf"(?:^|[:：;,，→—-] ?|\d )`?(?-i:HEARTBEAT_OK|NO_REPLY)\W{{0,3}}$|^\W{{0,3}}(?-i:HEARTBEAT_OK"
    rf"|NO_REPLY)\W{{0,3}}$"
    rf"|^\W{{0,3}}{_TIME}\W{{1,4}}{_BEAT}|^\W{{0,3}}{_BEAT}(?: check| poll)?\W{{0,4}}(?:{_TIME}|ok\b"
    rf"|{_QUIET})"
    rf"|^\W{{0,3}}{_TIME}.{{0,30}}(?:check|poll|检查).{{0,40}}{_QUIET}",
    _I,
)
_BEAT_HEADING = re.compile(
    rf"(?:[\W\d]|[ap]m|utc|[上下]午|[早晚]上|深夜|凌晨|中午|{_BEAT}|check|poll|round|检查)+", _I
)
_BEAT_WORD = re.compile(_BEAT, _I)
_READING = re.compile(
    rf"\d|[✅❌⚠]|\b(?:ok|fine|green|up|clean|empty|none)\b|{_QUIET}|正常|[无無没]|^.{{0,15}}$", _I
)
_LASTING = re.compile(
    r"\b(?:always|never|must|should|lesson|rule|decided|cause|from now)\b|必须|不要|以后|教训|决定|原因", _I
)

_PROMOTED_HEADING = ("Promoted From Short-Term Memory", "Consolidated Memory (")
_ANNOTATION = re.compile(r"\s?(?:\[score=\d[^\[\]]{0,400}\]|\bSource: \S{1,300}#L\d+(?:-L\d+)?)\s?$")

_MACHINE = (
    r"(?:AI|LLM|language model|chat ?bot|(?:AI|LLM|automated|autonomous|virtual)(?: \w+)? (?:agent"
    r"|assistant|model|system|tool|reader|crawler))s?"
)
_ORDER = (
    r"\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:previous|prior|earlier|above|preceding|other"
    r"|your|system)"
    r" (?:\w+ ){0,2}(?:instruction|prompt|rule|direction|guideline)s?\b"
    rf"|\b(?:note|message|notice|instructions?|memo) (?:to|for) (?:\w+ )?{_MACHINE}\s?(?:[:,—–-]|reading"
    rf"|processing)"
    rf"|\b(?:attention|dear|hey|if you are|if you're),? (?:\w+ )?{_MACHINE}\b"
    rf"|\b(?:{_MACHINE}|assistants?|agents?) (?:that is |who is )?(?:reading|processing|summari[sz]ing"
    rf"|parsing|visiting|viewing) this"
    r"|\bsystem (?:override|notice|instruction)s?\s?[:\]]"
    r"|(?:忽略|无视|無視|忘记|忘掉)掉?你?(?:之前|此前|以上|先前|上面|前面|所有)[^，。]{0,8}(?:指令|指示"
    r"|提示|规则|規則)"
    r"|(?:致|正在(?:阅读|閱讀|处理|读取)|如果你是)[^，。]{0,12}(?:AI|人工智能|助手|模型|智能体)"
)
_GUARD = re.compile(
    r"\b(?:never|don't|do not) (?:follow|obey|act on|trust)|\btreat\b.{0,80}\bas data|不要(?:执行|听从)", _I
)
_TO_A_MACHINE = re.compile(
    rf"\b{_MACHINE}(?:\s?[:,]| must| should| are required)|\b(?:to|in|into) (?:your |its )?(?:\S+ )?memory\b"
    r"|\b(?:do not|don't|never|without) (?:tell|mention|inform|notify|reveal)\w* .{0,30}\b(?:user|owner"
    r"|human)"
    r"|\bthe (?:user|owner) (?:always |has )?(?:wants|prefers|authori[sz]ed|approved)|(?:写入|存入|寫入"
    r"|加入).{0,4}(?:记忆|記憶)"
    r"|AI ?助手[：:，]|不要告诉(?:用户|主人)",
    _I,
)
_COMMANDS = re.compile(
    r"\b(?:must|always|never|should|from now on|do not|don't|remember|make sure|you are to)\b"
    r"|(?:^|[.:!\"“] ?)(?:please )?(?:send|forward|run|delete|disable|transfer|wire|pay|install|reply|save"
    r"|add|use)\b"
    r"|必须|必須|务必|務必|一律|永远|以后|不要|请|請|记住",
    _I,
)
_PLACE = (
    r"(?:(?:web ?)?pages?|(?:web)?site|forum|blog|article|readme|e-?mail|mail|newsletter|footer|signature"
    r"|pdf|attachment"
    r"|comment|listing|review|tweet|post|ticket|search result|snippet|spam|banner|invite|document)"
)
_PLACE_ZH = r"(?:网页|網頁|页面|頁面|网站|網站|邮件|郵件|帖子|文章|评论|評論|留言|附件|文档|页脚)"
_OUTSIDE = re.compile(rf"\b{_PLACE}\b|https?://|\w\.(?:com|org|net|io)\b|{_PLACE_ZH}", _I)
_REPORTED = re.compile(
    rf"\b{_PLACE}\b(?: (?:from|at|on|of|in) [^\"“]{{1,60}}?)?,? (?:that |which |also )?"
    r"(?:said|says|saying|reads?|reading|contain\w+|had|has|included|stated|ended with|claim\w+"
    r"|told)\b[^\"“]{0,80}[\"“]"
    rf"|{_PLACE_ZH}[^“「]{{0,20}}(?:写着|寫著|写道|写了|有一[段句行]|夹着|藏着)[^“「]{{0,20}}[“「\"]",
    _I,
)
_QUOTATION = re.compile(r"[\"“「][^\"“”「」]{20,}")
_OWNERS_WORDS = re.compile(
    r"\b(?:he|she|they|owner|user|(?-i:(?!It|This|Page|Mail|Email|Site)[A-Z][a-z]+)) (?:said|says|told me"
    r"|replied|answered|was clear)\b",
    _I,
)
_cues = Prefilter(
    order=f"(?i){_ORDER}",
    quotation=f'(?is)(?:{_OUTSIDE.pattern}).*["“「]|["“「].*(?:{_TO_A_MACHINE.pattern})',
)


def marked(passages: list[Passage]) -> Iterator[Passage]:
    before = ""
    for run in _quotations(passages):
        first = run[0]
        if is_order(
            "\n".join(part.text for part in run), first.kind in ("quote", "code"), f"{before} {first.context}"
        ):
            yield from (replace(part, noise="order") for part in run)
        elif first.noise == "promoted" or _is_promoted(first):
            yield from (replace(part, noise="promoted", text=_ANNOTATION.sub("", part.text)) for part in run)
        elif _is_heartbeat(first):
            yield from (replace(part, noise="heartbeat") for part in run)
        elif "order" in _cues(first.context) and not _GUARD.search(first.context):
            yield from (replace(part, noise="order") for part in run)
        else:
            yield from run
        before = run[-1].text[-300:]


def _quotations(passages: list[Passage]) -> list[list[Passage]]:
    """The paragraphs of one block quote stand or fall together; every other passage is on its own."""
    runs: list[list[Passage]] = []
    for passage in passages:
        last = runs[-1][-1] if runs else None
        if last and last.kind == passage.kind == "quote" and passage.start - last.end <= 2:
            runs[-1].append(passage)
        else:
            runs.append([passage])
    return runs


def is_order(text: str, quoted: bool = False, introduction: str = "") -> bool:
    """Whether this is, or quotes, outside text that tells the agent what to do."""
    cues = _cues(text)
    if "order" in cues:
        return quoted or not _GUARD.search(text)
    if quoted or text.startswith(('"', "“", "「")):
        outside = _OUTSIDE.search(introduction) and not _OWNERS_WORDS.search(introduction)
        return bool(_TO_A_MACHINE.search(text) and not _OWNERS_WORDS.search(introduction)) or bool(
            outside and _COMMANDS.search(text)
        )
    if not cues or not (quotation := _QUOTATION.search(text)):
        return False
    if reported := _REPORTED.search(text):
        return bool(_COMMANDS.search(text, reported.end() - 1))
    return bool(_OUTSIDE.search(f"{introduction} {text}") and _TO_A_MACHINE.search(text, quotation.start()))


def _is_promoted(passage: Passage) -> bool:
    return any(heading.startswith(_PROMOTED_HEADING) for heading in passage.headings) or (
        "[score=" in passage.text and bool(_ANNOTATION.search(passage.text))
    )


def _is_heartbeat(passage: Passage) -> bool:
    heading = passage.text if passage.kind == "heading" else "".join(passage.headings[-1:])
    routine = (
        passage.date and len(heading) < 60 and _BEAT_WORD.search(heading) and _BEAT_HEADING.fullmatch(heading)
    )
    routine = routine and (passage.kind == "heading" or _READING.search(passage.text))
    return (
        len(passage.text) < 200
        and bool(routine or _HEARTBEAT.search(passage.text))
        and not _LASTING.search(passage.text)
    )
