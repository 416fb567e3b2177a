"""Cards from conversations. Most of a conversation is one-off work, so only plain cues count here."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from curator_tui.pipeline.facts import screening
from curator_tui.pipeline.facts.description import describe
from curator_tui.pipeline.facts.drafts import whole_sentences
from curator_tui.pipeline.facts.wording import capitalised, plain, width
from curator_tui.records import Card, Category, Passage
from curator_tui.text import REDACTED, fold


class Cue(Struct, frozen=True):
    name: str
    pattern: re.Pattern[str]
    prior: float
    category: Category | None
    reason: str


_OPENER = r"^(?:(?:ok(?:ay)?|oh|also|and|but|so|btw|by the way|fyi|please|pls|hey|actually|just|no|nope|yes|yeah|well|one more thing|for the record)\b[,:.!]? *|(?:对了|另外|还有|顺便说一下|好的|请你?|麻烦你?)[,:]? *)*"
_REMEMBER = (
    r"(?:(?:can|could) you (?:please )?|i (?:want|need) you to )?"
    r"(?:remember|keep in mind|bear in mind|don'?t forget|note for (?:the )?future|for future reference|make a note)"
    r"(?: (?:that|this)\b[:,]?|[:,]|(?= ))(?! (?:when|how|what|the time|me)\b) *"
    r"|(?:你要|帮我|给我)?(?:记住|記住|牢记|记一下|记下来?)(?!了)[,:，：]? *|запомни(?:те)?[,:]?(?: что)? *"
)
_REQUEST = re.compile(f"{_OPENER}(?:{_REMEMBER})", re.IGNORECASE)
_FILLER = re.compile(_OPENER.replace("|no|", "|no(?=,)|").replace("[,:]?", "[,:，：]?"), re.IGNORECASE)
_MINE = (
    "name|birthday|time ?zone|e-?mail(?: address)?|address|phone(?: number)?|wife|husband|partner|son|daughter"
    "|kids|mother|father|mum|mom|dad|sister|brother|dog|cat|boss|manager|accountant|doctor|dentist|company|team"
    "|employer|job|role|title|username|handle|editor|shell|laptop|car|budget|office|stack|pronouns|blood type"
    r"|(?:favou?rite|preferred|default|usual|main|primary|work|home|native|github) \w+(?: \w+)?"
)


def _cue(name: str, pattern: str, prior: float, category: Category | None, reason: str) -> Cue:
    return Cue(name, re.compile(pattern), prior, category, reason)


_ASKED = _cue("remember", _REQUEST.pattern, 0.95, None, "You asked for this to be remembered")
_OWNER = (
    _cue(
        "standing",
        r"\b(?:from now on|going forward|from here on|in (?:the )?future,|as a rule|never again|every time (?:you|i)"
        r"|whenever (?:you|i)|next time,? (?:you|please|use|ask|don't|just))"
        r"|(?:^|,)(?:以后|今后|往后|下次)|以后(?:都|别|不要|请)|从(?:现在|今天?)(?:开始|起)|每次.{0,12}(?:都要|必须|先)|отныне|впредь",
        0.85,
        "rule",
        "You set a standing rule",
    ),
    _cue(
        "always",
        r"(?:^|[,;:] (?:so |and )?(?:please )?|\b(?:we|you (?:should|must)|you to) )(?:always|never|don't ever|do not ever) "
        r"(?!mind|been|seen|heard|had|got|thought|knew|said|a |the |\w+ed\b|\w+ing\b)|\bmust (?:always|never)\b"
        r"|永远(?:不要|别)|一律|绝对不[要能许]|千万(?:不要|别)|严禁|^禁止|^(?:всегда|никогда не) ",
        0.8,
        "rule",
        "You set a standing rule",
    ),
    _cue(
        "prefer",
        r"\bi(?: really| much| generally| usually| strongly)? (?:prefer|can't stand|dislike|hate (?:it when|when|being|\w+s\b)"
        r"|like (?:my|it when|to keep)|don't like (?!th|it\b|how))|\bi (?:always|never) (?:use|want|take|eat|drink|work)"
        r"|\bmy preference is|我(?:更|比较|一般|最|很)?(?:不?喜欢|讨厌|习惯|偏好|倾向)(?![这那你])|я (?:предпочитаю|не люблю)",
        0.8,
        "preference",
        "You stated a preference",
    ),
    _cue(
        "personal",
        rf"\bmy (?:{_MINE})(?:'s (?:name|birthday))? (?:is|are) (?!\w+ing\b|not|so|too|still|broken|down|out|sick)"
        r"|\bi(?:'m| am) (?:allergic|(?:a )?veg(?:an|etarian)|based in|colou?r.?blind|left.handed|diabetic)"
        r"|\bi (?:live in|work (?:at|as|for)|go by)\b|^call me (?!when|at|back|if|later|tomorrow|in|on)"
        r"|我(?:叫(?!你|了)|住在|对.{1,8}过敏|不吃)|叫我.{1,5}就[行好]|меня зовут|я живу в"
        r"|我的?(?:名字|生日|时区|邮箱|地址|职业|公司|老婆|老公|妻子|丈夫|儿子|女儿|老板|猫|狗)(?:的?(?:名字|生日))?[是叫]",
        0.75,
        "person",
        "You said this about yourself",
    ),
    _cue(
        "correction",
        r"\bi(?:'ve| have)? (?:already )?told you (?:before|not to|to|that)|\bstop (?:using|adding|saying|asking|sending|putting|calling)"
        r"|\bwe (?:don't|do not|only) use\b|\bwe use .+(?:\bnot\b|instead of)|^use .+, not \w+.*\b(?:here|repo|project)\b"
        r"|\bin this (?:repo|project|codebase),? we\b|不要再|别再|(?:跟|和)你说过|说过多少[次遍]|我们(?:只用|不用|统一用|用的是)",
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
)
_AGENT = (
    _cue(
        "lesson",
        r"^(?:key )?(?:lessons?(?: learn(?:ed|t))?|note to self|gotcha|(?:经验)?教训|урок) ?: ?\S",
        0.6,
        "lesson",
        "The agent drew a lesson",
    ),
)
_ONE_OFF = re.compile(
    r"\b(?:for now|this time|this once|today|tonight|tomorrow|right now|this (?:one|afternoon|evening|morning)"
    r"|remind me|pretend|role-?play|act as)\b|这次|今天|今晚|明天|暂时|提醒我|再说|扮演|сегодня|завтра"
)
_QUESTION = re.compile(r"(?:[?？]|[吗嗎呢][。!！]?)\W*$")
_PASTED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|「[^」]*」|«[^»]*»|`[^`]*`')
_BULLET = re.compile(r"^\s*(?:[-*+•]|\d{1,2}[.)])\s+")
# A longer turn is mostly pasted material or a task's specification, whose "always" ends with the task.
_TYPED = 1200
_WIDEST = 400


def from_turns(passages: Sequence[Passage]) -> list[Card]:
    return [
        card
        for passage in passages
        if passage.kind == "turn" and passage.speaker in ("owner", "agent") and not passage.noise
        for card in _cards(passage)
    ]


def _cards(turn: Passage) -> Iterator[Card]:
    owner = turn.speaker == "owner"
    if not owner and not re.search(r"(?i)lesson|note to self|gotcha|教[训訓]|урок", turn.text):
        return
    text = _PASTED.sub("", turn.text)
    cues = _AGENT if not owner else (_ASKED,) if width(text) > _TYPED else (_ASKED, *_OWNER)
    for line in text.split("\n"):
        if width(line) > 5 * _TYPED:
            continue
        for sentence in whole_sentences(_BULLET.sub("", line)):
            said = plain(sentence)
            if cue := _cue_of(said, cues):
                statement = capitalised(_REQUEST.sub("", said) if cue is _ASKED else _FILLER.sub("", said))
                if 12 <= width(statement) <= _WIDEST and not screening.is_command(statement):
                    yield _card(turn, sentence, statement, cue)


def _cue_of(sentence: str, cues: Sequence[Cue]) -> Cue | None:
    if REDACTED in sentence:
        return None
    folded = _FILLER.sub("", _QUOTED.sub("…", fold(sentence).replace("’", "'")))
    cue = next((cue for cue in cues if cue.pattern.search(folded)), None)
    if cue is None or (
        _QUESTION.search(folded) and not (cue is _ASKED and folded.startswith(("can", "could")))
    ):
        return None
    return None if cue.name != "standing" and _ONE_OFF.search(folded) else cue


def _card(turn: Passage, sentence: str, statement: str, cue: Cue) -> Card:
    card = describe(statement)
    return structs.replace(
        card,
        category=cue.category or card.category,
        importance=max(card.importance, 4 if cue.prior >= 0.8 else 3),
        confidence=cue.prior,
        reason=cue.reason,
        evidence=(structs.replace(turn.evidence(), quote=sentence),),
        date=turn.date,
        source="transcript",
        prior=cue.prior,
        score=cue.prior,
        cues=(*card.cues, "kind:turn", f"turn:{cue.name}"),
    )
