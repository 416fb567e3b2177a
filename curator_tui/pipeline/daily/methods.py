"""Gathers a reusable method from a pattern or a lesson. Where there is none, there is no draft."""

import re
from collections.abc import Iterable, Sequence

from curator_tui.pipeline.daily.commands import commands_of, is_shell, tools_of
from curator_tui.pipeline.daily.failed_calls import complaint
from curator_tui.pipeline.daily.markup import clip
from curator_tui.pipeline.daily.sightings import Neighbours, Sighting, happened, written_notes
from curator_tui.pipeline.daily.skill_text import Method, Step, slug
from curator_tui.pipeline.daily.terms import STOP_WORDS
from curator_tui.pipeline.daily.tools import tool_uses
from curator_tui.pipeline.daily.trouble import trouble
from curator_tui.pipeline.facts.lexicon import cues_in, prose
from curator_tui.pipeline.facts.wording import (
    capitalised,
    heading_topics,
    plain,
    topic,
    width,
    without_generic_label,
)
from curator_tui.records import Card, Evidence, Passage, Pattern, Statement, ToolCall
from curator_tui.text import REDACTED, normalise, sentences

MOST_STEPS = 10
MOST_PITFALLS = 6
_WARNINGS = {"lesson", "forbid", "must", "always"}
_NEXT_STEP = re.compile(
    r"(?:^|[,;:.，；：。] ?)(?:and )?(?:first|then|next|finally|afterwards|after that),? | and then | then "
    r"|[，；。：](?:首?先|然后|接着|再|最后)|(?:^|\s)\(?\d[.)] ",
    re.IGNORECASE,
)
_TOLD_IN_THE_PAST = re.compile(
    r"(?i)(?:i|we|he|she|it|they|the|an?|\w+[^e]ed|ran|went|took|got|came|was|had)\b"
)
_ONE_MACHINE = re.compile(
    r"(?i)\b\d{1,3}(?:\.\d{1,3}){3}\b|\bport \d|localhost|(?<![\w.])(?:~|/(?:home|users|srv|mnt|opt|etc|var|dev))/|\b[a-z]:\\"
    r"|\b(?:this|my|his|her|our) (?:machine|laptop|mac|host|server|box|account|pc)\b|这台|本机"
)
_REMEDY = re.compile("fix|restart")


class Experience:
    """The notes and calls that drafts draw on."""

    def __init__(
        self, passages: Sequence[Passage], calls: Sequence[ToolCall], lessons: Sequence[Statement]
    ) -> None:
        notes = [one for one in written_notes(passages) if happened(one)]
        self._neighbours = Neighbours(notes)
        self._uses = tool_uses(notes, calls)
        self._calls = calls
        self._lessons = lessons

    def method(self, card: Card) -> Method | None:
        if card.pattern is None:
            return None
        if card.pattern.kind == "tool":
            return self._using(card, card.pattern.name)
        return self._handling(card, card.pattern)

    def _using(self, card: Card, tool: str) -> Method | None:
        uses = self._uses.get(tool, [])
        troubles = [step for seen in uses if (step := _pitfall(seen))]
        learned = [
            Step(lesson.text, lesson.evidence[0])
            for lesson in self._lessons
            if lesson.evidence and re.search(rf"(?<![\w-]){re.escape(tool)}(?![\w-])", lesson.text, re.ASCII)
        ]
        warned = {step.evidence for step in troubles}
        steps = _distinct(
            (step for seen in uses if seen.evidence not in warned for step in _commands(seen, tool)),
            MOST_STEPS,
        )
        if not steps:
            return None
        topics = list(
            dict.fromkeys(
                name
                for seen in uses
                if (name := topic(seen.evidence.heading)) and seen.passage and heading_topics(seen.passage)
            )
        )[:5]
        verbs = list(dict.fromkeys(verb for step in steps if (verb := _verb(step.command, tool))))
        offers = f" ({', '.join(verbs[:6])})" if verbs else ""
        occasion = f"working on: {'; '.join(topics)}" if topics else f"a task calls for {tool}"
        return Method(
            name=slug(tool) or "tool",
            title=f"Using {tool}",
            description=f"The {tool} commands that have worked here{offers}. Use when {occasion}.",
            when=(f"When {occasion}.",),
            steps=steps,
            pitfalls=_distinct([*learned, *troubles], MOST_PITFALLS, one_a_place=True),
            evidence=card.evidence,
            confidence=card.confidence,
            reason=card.text,
            ordered=False,
            tool=tool,
        )

    def _handling(self, card: Card, pattern: Pattern) -> Method | None:
        """What was done about a recurring error or event, if a command was part of it."""
        after = [one for seen in card.evidence for one in self._neighbours.of(seen)]
        done = [one for one in after if commands_of(one) and _REMEDY.search(one.text)]
        steps = _distinct(
            (
                Step(_sentence(one.text, commands_of(one)[0]), one.evidence(), commands_of(one)[0])
                for one in done[::-1]
            ),
            MOST_STEPS,
        )
        if not steps:
            return None
        causes = (one for one in after if cues_in(prose(one.text)) & {"cause", "lesson"} and one not in done)
        return Method(
            name=slug(f"{'fix' if pattern.kind == 'error' else 'handle'} {_key_words(pattern.name)}"),
            title=f"When this happens: {pattern.name}",
            description=f"What has helped before. Use when this happens again: {pattern.name}.",
            when=tuple(
                dict.fromkeys(clip(plain(seen.quote.lstrip("-*+ ")), 160) for seen in card.evidence[-3:])
            ),
            steps=tuple(Step(step.text, step.evidence) for step in steps),
            pitfalls=_distinct((Step(plain(one.text), one.evidence()) for one in causes), MOST_PITFALLS),
            evidence=tuple(dict.fromkeys([*card.evidence, *(step.evidence for step in steps)])),
            confidence=0.9 * card.confidence,
            reason=f"This came back {len(card.evidence)} times, and the notes say what helped",
        )


def lesson_method(lesson: Statement) -> Method | None:
    """A lesson is a method when it gives steps in order that would hold on another machine too."""
    if REDACTED in lesson.text or _ONE_MACHINE.search(lesson.text):
        return None
    text = without_generic_label(plain(lesson.text))
    when, *steps = (part.strip(" ,;:.，；：。") for part in _split(text))
    if len(steps) < 2 or any(width(step) < 8 or _TOLD_IN_THE_PAST.match(step) for step in steps):
        return None
    when = when or lesson.subject or steps[0]
    source = lesson.evidence[0] if lesson.evidence else Evidence("", 0, 0, "")
    return Method(
        name=slug(_key_words(when)) or f"method-{lesson.id}",
        title=clip(capitalised(when), 80),
        description=f"Steps learned from experience. Use when this applies: {when}.",
        when=(capitalised(when),),
        steps=tuple(Step(capitalised(step), source) for step in steps),
        pitfalls=(),
        evidence=lesson.evidence,
        confidence=0.6,
        reason=f"A lesson that gives a method in {len(steps)} steps",
    )


def _split(text: str) -> list[str]:
    """At the words that start a step, outside code spans."""
    masked = re.sub(r"`[^`]*`", lambda span: "x" * len(span[0]), text)
    cuts = [0, *(edge for mark in _NEXT_STEP.finditer(masked) for edge in mark.span()), len(text)]
    return [text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def _key_words(text: str) -> str:
    found = (word for word in re.findall(r"[^\W\d_]{2,}", text.lower()) if word not in STOP_WORDS)
    return " ".join([word[:12] for word in found if not trouble(word).error or not word.isascii()][:4])


def _sentence(text: str, command: str) -> str:
    return clip(next((one for one in sentences(plain(text)) if command in one), plain(text)), 200)


def _commands(seen: Sighting, tool: str) -> list[Step]:
    if seen.call:
        command = seen.call.command if is_shell(seen.call) else f"{tool} {seen.call.command}"
        whole = len(command) <= 200 and "\n" not in command.strip()
        return [Step("", seen.evidence, command)] if whole and not seen.call.error else []
    assert seen.passage
    commands = [one for one in commands_of(seen.passage) if tool in tools_of(one)]
    if seen.passage.kind == "code":
        return [Step("", seen.evidence, command) for command in commands]
    return [Step(_sentence(seen.text, command), seen.evidence, command) for command in commands] or [
        Step(_sentence(seen.text, tool), seen.evidence)
    ]


def _pitfall(seen: Sighting) -> Step | None:
    if seen.call:
        said = complaint(seen.call)
        return Step(f"failed with “{said}”", seen.evidence, clip(seen.call.command, 200)) if said else None
    if seen.passage and seen.passage.kind != "code":
        for sentence in sentences(seen.text):
            if "`" in sentence and (cues_in(prose(sentence)) & _WARNINGS or trouble(sentence).error):
                return Step(without_generic_label(sentence), seen.evidence)
    return None


def _verb(command: str, tool: str) -> str:
    after = re.search(rf"{re.escape(tool)} +([a-z][a-z-]+)(?: |$)", command)
    return after[1] if after else ""


def _distinct(steps: Iterable[Step], limit: int, one_a_place: bool = False) -> tuple[Step, ...]:
    """One of each shape of command: its first words and its options, whatever their values."""
    kept: dict[object, Step] = {}
    for step in steps:
        shape = (*step.command.split()[:2], *re.findall(r"(?<= )--?[A-Za-z][\w-]*", step.command))
        place = step.evidence.path, step.evidence.start
        if REDACTED not in step.text + step.command:
            kept.setdefault(
                place if one_a_place and not step.command else shape or normalise(step.text), step
            )
    return tuple(kept.values())[:limit]
