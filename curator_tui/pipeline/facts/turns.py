"""Cards from conversations. Most of a conversation is one-off work, so only plain cues count here."""

import re
from collections.abc import Iterator, Sequence

from msgspec import structs

from curator_tui.pipeline.facts import screening
from curator_tui.pipeline.facts.description import describe
from curator_tui.pipeline.facts.turn_cues import AGENT, ASKED, FILLER, OWNER, REQUEST, Cue
from curator_tui.pipeline.facts.wording import (
    capitalised,
    plain,
    whole_sentences,
    width,
    without_generic_label,
)
from curator_tui.records import Card, Passage
from curator_tui.text import REDACTED, fingerprint, fold, has_cjk

# In memory everything holds from now on.
_FROM_NOW = re.compile(
    r"(?i)^(?:from now on|going forward|from here on(?: out)?|in (?:the )?future|以后|今后|往后|отныне"
    r"|впредь)"
    r"[,，]? *(?:please )?|,? (?:from now on|going forward)(?=[.!]?$)"
)
_POINTS_BACK = re.compile(
    r"(?i)\b(?:do(?:ing)?|use|using|touch|say|like|prefer) (?:that|this|it|them|those)\b(?! when)"
    r"(?: (?:again|way|for|in|to|one|before|after)\b|\W*$)|\b(?:that|this) way\b|[这那]样|[这那]么做"
)
_FIRST_PERSON = re.compile(r"(?i)\b(?:i(?!\.e|/o)|my|me|mine|я|меня|мой|моя)\b|我(?!们)")
_MAY_HOLD_A_LESSON = re.compile(r"(?i)lesson|note to self|gotcha|教[训訓]|урок")
_ONE_OFF = re.compile(
    r"\b(?:for now|this time|this once|today|tonight|tomorrow|right now"
    r"|this (?:one|afternoon|evening|morning)"
    r"|remind me|pretend|role-?play|act as)\b|这次|今天|今晚|明天|暂时|提醒我|再说|扮演|сегодня|завтра"
)
_PASSING = re.compile(
    r"\b(?:prefer|like) (?:the (?:\w+ one|first|second|former|latter)|option \w)\b|再说\W*$"
)
_STATE_OF_WORK = re.compile(r"\b(?:now|again|first|yet)\W*$")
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
    if not owner and not _MAY_HOLD_A_LESSON.search(turn.text):
        return
    text = _PASTED.sub("", turn.text)
    cues = AGENT if not owner else (ASKED,) if width(text) > _TYPED else (ASKED, *OWNER)
    listing = owner and _is_bare_request(turn.lead_in)
    for line in text.split("\n"):
        if not line.strip() or width(line) > 5 * _TYPED:
            continue
        if owner and line.rstrip().endswith((":", "：")):
            listing = _is_bare_request(line)
            continue
        listing = listing and bool(turn.lead_in or _BULLET.match(line))
        parts = whole_sentences(_BULLET.sub("", line))
        for at, sentence in enumerate(parts):
            cue = ASKED if listing else _cue_of(plain(sentence), cues)
            if cue and (said := _statement(parts[max(at - 1, 0) : at + 1], cue)):
                yield _card(turn, *said, cue)


def _is_bare_request(line: str) -> bool:
    """Such as "Remember these:", above a list."""
    request = REQUEST.match(f"{plain(line).rstrip(':：')}:")
    return request is not None and width(request.string[request.end() :]) < 20


def _statement(sentences: Sequence[str], cue: Cue) -> tuple[str, str] | None:
    """The last sentence as a memory, and its quote. "Never do that" needs the sentence before."""
    *before, quote = sentences
    said = (REQUEST if cue is ASKED else FILLER).sub("", plain(quote))
    said = capitalised(without_generic_label(_FROM_NOW.sub("", FILLER.sub("", said))))
    if width(said) < 50 and _POINTS_BACK.search(said):
        if not before:
            return None
        gap = "" if has_cjk(quote) else " "
        said, quote = (
            f"{capitalised(FILLER.sub('', plain(before[0])))}{gap}{said}",
            f"{before[0]}{gap}{quote}",
        )
    is_sound = 10 <= width(said) <= _WIDEST and REDACTED not in said and not screening.is_command(said)
    return (said, quote) if is_sound else None


def _cue_of(sentence: str, cues: Sequence[Cue]) -> Cue | None:
    folded = FILLER.sub("", _QUOTED.sub("…", fold(sentence).replace("’", "'")))
    cue = next((cue for cue in cues if cue.pattern.search(folded)), None)
    if cue is None or (
        _QUESTION.search(folded)
        and not (cue.name in ("remember", "correction") and folded.startswith(("can", "could")))
    ):
        return None
    if cue.prior < 0.7 and _STATE_OF_WORK.search(folded):
        return None
    return None if _PASSING.search(folded) or (cue.name != "standing" and _ONE_OFF.search(folded)) else cue


def _card(turn: Passage, statement: str, quote: str, cue: Cue) -> Card:
    card = describe(statement)
    # In the agent's memory a bare "I" would be the agent.
    if turn.speaker == "owner" and _FIRST_PERSON.search(statement):
        statement = f"用户说：{statement}" if has_cjk(statement) else f"User says: {statement}"
    return structs.replace(
        card,
        id=fingerprint(statement),
        text=statement,
        category=cue.category or card.category,
        importance=max(card.importance, 4 if cue.prior >= 0.8 else 3),
        confidence=cue.prior,
        reason=cue.reason,
        evidence=(structs.replace(turn.evidence(), quote=quote),),
        date=turn.date,
        source="transcript",
        prior=cue.prior,
        score=cue.prior,
        cues=(*card.cues, "kind:turn", f"turn:{cue.name}"),
    )
