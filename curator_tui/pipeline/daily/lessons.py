"""A lesson is a method when it gives steps in order that would hold on another machine too."""

import re

from curator_tui.pipeline.daily.markup import CODE_SPAN, clip
from curator_tui.pipeline.daily.skill_text import Method, slug
from curator_tui.pipeline.daily.terms import key_words
from curator_tui.pipeline.facts.wording import capitalised, plain, width, without_generic_label
from curator_tui.records import Statement
from curator_tui.text import REDACTED

_NEXT_STEP = re.compile(
    r"(?:^|[,;:.，；：。] ?)(?:and )?(?:first|then|next|finally|afterwards|after that),? |,? and then | then "
    r"|(?:^|[，；。：])(?:首?先|然后|接着|再|最后)|(?:^|\s)\(?\d[.)] ",
    re.IGNORECASE,
)
# After "To ship a release:", a plain list is a list of steps.
_PURPOSE = re.compile(
    r"(?i)((?:how to|to|when|before|after)\b[^:.]{3,80}"
    r"|[^:：.。]{0,40}(?:steps|workflow|procedure|checklist|流程|步骤|步驟))(?:: |：)"
)
_LISTED = re.compile(r" ?(?:[;；→]|->) ?|, (?:and )?|，")
_NO_INSTRUCTION = re.compile(
    r"(?i)(?:i|we|he|she|it|they|the|an?|\w+[^e]ed|ran|went|took|got|came|was|had"
    r"|but|so|or|because|otherwise|which|not|never)\b"
)
_ONE_MACHINE = re.compile(
    r"(?i)\b\d{1,3}(?:\.\d{1,3}){3}\b|\bport \d|localhost|\b[a-z]:\\|这台|本机"
    r"|(?<![\w.])(?:~|/(?:home|users|srv|mnt|opt|etc|var|dev))/"
    r"|\b(?:this|my|his|her|our) (?:machine|laptop|mac|host|server|box|account|pc)\b"
)


def lesson_method(lesson: Statement) -> Method | None:
    if REDACTED in lesson.text or _ONE_MACHINE.search(lesson.text):
        return None
    text = without_generic_label(plain(lesson.text))
    when, *steps = _split(text, _NEXT_STEP)
    if purpose := _PURPOSE.match(text):
        listed = _split(text[purpose.end() :], _NEXT_STEP if steps else _LISTED)
        when, steps = purpose[1], list(filter(None, listed)) if steps or len(listed) >= 3 else []
    if len(steps) < 2 or any(width(step) < 4 or _NO_INSTRUCTION.match(step) for step in steps):
        return None
    when = capitalised(when or lesson.subject or steps[0])
    return Method(
        name=slug(" ".join(key_words(when)[:4])) or f"method-{lesson.id}",
        title=clip(when, 80),
        description=f"{when}: {len(steps)} steps, learned from experience. Use whenever that applies.",
        when=(when,),
        steps=tuple(map(capitalised, steps)),
        pitfalls=(),
        evidence=lesson.evidence,
        confidence=0.6,
        reason=f"A lesson that gives a method in {len(steps)} steps",
    )


def _split(text: str, marks: re.Pattern[str]) -> list[str]:
    """Outside code spans."""
    masked = CODE_SPAN.sub(lambda span: "x" * len(span[0]), text)
    cuts = [0, *(edge for mark in marks.finditer(masked) for edge in mark.span()), len(text)]
    return [text[start:end].strip(" ,;:.，；：。") for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
