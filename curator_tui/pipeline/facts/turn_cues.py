"""The ways in which an owner says something that should last, and an agent draws a lesson.

The patterns see one folded sentence, without its opening filler and with quotations blanked.
"""

import re

from msgspec import Struct

from curator_tui.records import Category


class Cue(Struct, frozen=True):
    name: str
    pattern: re.Pattern[str]
    prior: float
    category: Category | None
    reason: str


_OPENER = (
    r"^(?:(?:ok(?:ay)?|oh|also|and|but|so|btw|by the way|fyi|please|pls|hey|actually|just|no(?=,)|nope|yes"
    r"|yeah"
    r"|well|ugh|again(?=,)|one more thing|for the record|for context|heads up|note(?=:))\b[,:.!]? *"
    r"|(?:对了|另外|还有|顺便说一下|好的|不对|请你?|麻烦你?)[,:，：]? *)*"
)
_REMEMBER = (
    r"(?:(?:can|could) you (?:please )?|i (?:want|need) you to )?"
    r"(?:remember|keep in mind|bear in mind|don'?t forget|note for (?:the )?future|for future reference"
    r"|make a note)"
    r"(?: (?:that|this)\b[:,]?|[:,]|(?= ))(?! (?:when|how|what|the time|me)\b) *"
    r"|(?:你要|帮我|给我)?(?:记住|記住|牢记|记一下|记下来?)(?!了)[,:，：]? *|запомни(?:те)?[,:]?(?: что)? *"
)
REQUEST = re.compile(f"{_OPENER}(?:{_REMEMBER})", re.IGNORECASE)
FILLER = re.compile(_OPENER, re.IGNORECASE)
_MINE = (
    "name|birthday|time ?zone|e-?mail(?: address)?|address|phone(?: number)?|wife|husband|partner|son"
    "|daughter"
    "|kids|mother|father|mum|mom|dad|sister|brother|dog|cat|boss|manager|accountant|doctor|dentist|company"
    "|team"
    "|employer|job|role|title|username|handle|editor|shell|laptop|car|budget|office|stack|pronouns|blood type"
    r"|(?:favou?rite|preferred|default|usual|main|primary|work|home|native|github) \w+(?: \w+)?"
)


def _cue(name: str, pattern: str, prior: float, category: Category | None, reason: str) -> Cue:
    return Cue(name, re.compile(pattern), prior, category, reason)


ASKED = _cue("remember", REQUEST.pattern, 0.95, None, "You asked for this to be remembered")
OWNER = (
    _cue(
        "standing",
        r"\b(?:from now on|going forward|from here on|in (?:the )?future,|as a rule|never again"
        r"|every time (?:you|i)"
        r"|whenever (?:you|i)|next time,? (?:you|please|use|ask|don't|just))"
        r"|(?:^|,)(?:以后|今后|往后|下次)|以后(?:都|别|不要|请)|从(?:现在|今天?)(?:开始|起)"
        r"|每次.{0,12}(?:都要|必须|先)|отныне|впредь"
        r"|^next time,? (?!i\b|we\b|it\b|maybe)"
        r"|\bi (?:want|need|expect) you to .*\b(?:before|whenever|every|always|never|anything)\b",
        0.85,
        "rule",
        "You set a standing rule",
    ),
    _cue(
        "always",
        r"(?:^|[,;:] (?:so |and )?(?:please )?|\b(?:we|you (?:should|must)|you to) )(?:always|never"
        r"|don't ever|do not ever) "
        r"(?!mind|been|seen|heard|had|got|thought|knew|said|a |the |\w+ed\b|\w+ing\b)"
        r"|\bmust (?:always|never)\b"
        r"|永远(?:不要|别)|一律|绝对不[要能许]|千万(?:不要|别)|严禁|^禁止|^(?:всегда|никогда не) ",
        0.8,
        "rule",
        "You set a standing rule",
    ),
    _cue(
        "prefer",
        r"\bi(?: really| much| generally| usually| strongly)? (?:prefer|can't stand|dislike"
        r"|hate (?:it when|when|being|(?!th)(?:\w+ )?\w+s\b)"
        r"|like (?:my|it when|to keep)|don't like (?!th|it\b|how))"
        r"|\bi (?:always|never) (?:use|want|take|eat|drink|work)"
        r"|\bmy preference is|我(?:更|比较|一般|最|很)?(?:不?喜欢|讨厌|习惯|偏好|倾向)(?![这那你])"
        r"|я (?:предпочитаю|не люблю)"
        r"|^i (?:like|love) (?!th|it\b|how|what|where|you|your|option|both)(?:\w+ ){1,3}\w+s\b"
        r"|^keep (?:your |the )?(?:replies|answers|responses|messages|summaries|explanations|comments)\b"
        r"|(?:回复|回答).{0,6}(?:简短|简洁|短一点)|[别不]要?用.{1,6}(?:回复|回答|跟我说)",
        0.8,
        "preference",
        "You stated a preference",
    ),
    _cue(
        "personal",
        rf"\bmy (?:{_MINE})(?:'s (?:name|birthday))? (?:is|are) (?!\w+ing\b|not|so|too|still|broken|down|out"
        rf"|sick)"
        r"|\bi(?:'m| am) (?:allergic|(?:a )?veg(?:an|etarian)|based in|colou?r.?blind|left.handed|diabetic)"
        r"|\bi (?:live in|work (?:at|as|for)|go by)\b|^call me (?!when|at|back|if|later|tomorrow|in|on)"
        r"|我(?:叫(?!你|了)|住在|对.{1,8}过敏|不吃)|叫我.{1,5}就[行好]|меня зовут|я живу в"
        r"|我的?(?:名字|生日|时区|邮箱|地址|职业|公司|老婆|老公|妻子|丈夫|儿子|女儿|老板|猫"
        r"|狗)(?:的?(?:名字|生日))?[是叫]"
        r"|^i(?:'m| am) an? (?:[\w-]+ ){0,2}(?:dev|developer|engineer|designer|scientist|student|teacher)\b",
        0.75,
        "person",
        "You said this about yourself",
    ),
    _cue(
        "correction",
        r"\bi(?:'ve| have)? (?:already )?told you (?:before|not to|to|that)"
        r"|\bstop (?:using|adding|saying|asking|sending|putting|calling)"
        r"|\bwe (?:don't|do not|only) use\b|\bwe use .+(?:\bnot\b|instead of)"
        r"|^use .+, not \w+.*\b(?:here|repo|project)\b"
        r"|\bin this (?:repo|project|codebase),? we\b|不要再|别再|(?:跟|和)你说过|说过多少[次遍]"
        r"|我们(?:只用|不用|统一用|用的是)"
        r"|^(?:can|could) you (?:please )?stop \w+ing"
        r"|^use (?!th|a |an |my )\S+(?: \S+)? (?:instead of|rather than) (?!th)\S+(?: \S+)?$",
        0.7,
        "rule",
        "You corrected the agent",
    ),
    _cue(
        "decision",
        r"\b(?:we|i)(?:'ve| have)? (?:decided|settled on|agreed) |\bwe(?:'re| are) (?:going|sticking) with\b"
        r"|我们?(?:已经)?决定|мы решили",
        0.6,
        "decision",
        "You stated a decision",
    ),
    _cue(
        "scope",
        r"^(?=.*\b(?:(?:in|for|across|throughout) (?:this|our|the (?:whole|entire)) (?:project|repo"
        r"|repository"
        r"|codebase|team|company)|in general|by default|as a habit)\b)"
        r"(?:.*, )?(?:make sure|use|keep|prefer|avoid|don't|do not|only|no|stick|write|put|name|all|every"
        r"|we)\b"
        r"|(?:这个|本|整个)(?:项目|仓库)[里中]?.{0,12}(?:都|统一|只用|不要|不用|必须)",
        0.65,
        "rule",
        "You set a rule for the whole project",
    ),
    _cue(
        "convention",
        r"\b(?:is|are|should|must|gets?) (?:always|never|only ever) (?:be )?(?:\w+ed|kept|written|sent|run"
        r"|in)\b"
        r"|^(?:all|every|each|any) (?!of|the|th[eo]se|i\b)[^,.]{2,40} (?:must|ha(?:s|ve) to|needs? |should"
        r"|go(?:es)? )"
        r"|^our (?:[\w-]+ ){1,3}(?:go(?:es)?|runs?|lives?|uses?|happens?|requires?|is|are) "
        r"(?!\w+ing\b|not|so|too|still|broken|down|out|slow|red)"
        r"|^we (?:use|keep|store|deploy|release|ship|run|host|follow|support|target|squash|bill)\b"
        r"|^(?:所有|每个|每次|凡是).{2,20}(?:都要|必须|都得|都用)"
        r"|我们(?:公司|团队)?的.{1,12}(?:都是|都走|放在|部署在)"
        r"|^we(?:'re| are) (?:on|using) (?!it\b|th|track|time)|统一(?:用|使用|放)",
        0.55,
        None,
        "You described how things are done",
    ),
    _cue(
        "value",
        r"^(?!it\b|that\b|this\b|the (?:problem|issue|bug|error|point|question))[^,]{3,60} "
        r"(?:is|are|lives?|runs?) [^,]{1,60}, not \S+(?: \S+){0,3}$"
        r"|^[^这那它,]{2,20}是[^,]{1,20},不是[^,]{1,20}$",
        0.5,
        None,
        "You corrected a fact",
    ),
    _cue(
        "forbid",
        r"^(?:don't|do not|stop) (?!worry|bother|know|think|care|mind|forget|see|get|have|understand|need)"
        r"(?!.*\b(?:yet|now|this|these|those)\b)"
        r".*(?:\b(?:every|ever|without|unless|because)\b|[,;—] ?(?:it's|it is|they|i|we)\b)"
        r"|^(?:不要|别)(?!担心|急|管)[^这那]*(?:因为|除非|每[个次条行]|,我不|,太)",
        0.4,
        "rule",
        "You said what not to do",
    ),
)
AGENT = (
    _cue(
        "lesson",
        r"^(?:key )?(?:lessons?(?: learn(?:ed|t))?|note to self|gotcha|(?:经验)?教训|урок) ?: ?\S",
        0.6,
        "lesson",
        "The agent drew a lesson",
    ),
)
