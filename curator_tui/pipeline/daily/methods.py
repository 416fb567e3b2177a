"""Gathers a reusable method from a pattern. Where there is none, there is no draft."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from curator_tui.pipeline.daily.commands import commands_in, commands_of, is_shell, tools_called, tools_of
from curator_tui.pipeline.daily.failed_calls import complaint
from curator_tui.pipeline.daily.markup import clip, code
from curator_tui.pipeline.daily.sightings import Sighting, happenings_in
from curator_tui.pipeline.daily.skill_text import Method, slug
from curator_tui.pipeline.daily.terms import key_words, terms
from curator_tui.pipeline.daily.tools import tool_uses
from curator_tui.pipeline.daily.trouble import trouble
from curator_tui.pipeline.facts.lexicon import cues_in, prose
from curator_tui.pipeline.facts.wording import (
    capitalised,
    heading_topics,
    mentions,
    plain,
    prefixed,
    without_generic_label,
)
from curator_tui.records import Card, Evidence, Passage, Statement, ToolCall
from curator_tui.text import REDACTED, normalise, sentences

MOST_STEPS = 10
MOST_PITFALLS = 6
_FOLLOWING = 5
_WARNINGS = {"lesson", "forbid", "must", "always"}
_CAUSE = re.compile(r"(?i)(?:root )?cause|lesson|reason|原因|根因|教[训訓]")
_REMEDY = re.compile(
    r"(?i)\b(?:fix|workaround|solved|resolved|solution|re(?:start|mount|run|set|cover)|cleared)"
    r"|修复|解决|办法|重启|恢复|改[成为用]"
)


class Experience:
    """The notes and calls that drafts draw on."""

    def __init__(
        self, passages: Sequence[Passage], calls: Sequence[ToolCall], lessons: Sequence[Statement]
    ) -> None:
        self._notes = happenings_in(passages)
        self._calls = sorted(calls, key=lambda call: (call.session, call.evidence.start))
        self._note_at = {(one.path, one.start): n for n, one in enumerate(self._notes)}
        self._call_at = {call.evidence: n for n, call in enumerate(self._calls) if call.error}
        self._uses = tool_uses(self._notes, calls)
        self._lessons = lessons

    def method(self, card: Card) -> Method | None:
        if card.pattern is None:
            return None
        return (self._using if card.pattern.kind == "tool" else self._handling)(card, card.pattern.name)

    def _using(self, card: Card, tool: str) -> Method | None:
        uses = [(seen, _pitfall(seen, tool)) for seen in self._uses.get(tool, [])]
        worked = [seen for seen, pitfall in uses if not pitfall]
        steps = _distinct((step for seen in worked for step in _commands(seen, tool)), MOST_STEPS)
        if not steps:
            return None
        named = re.compile(rf"(?<![\w-]){re.escape(tool)}(?![\w-])(?: +([a-z][a-z-]+)(?=[ `]))?", re.ASCII)
        learned = [lesson.text for lesson in self._lessons if named.search(lesson.text)]
        typed = " ".join(f"`{command}`" for step in steps for command in commands_in(step))
        verbs = ", ".join(list(dict.fromkeys(filter(None, named.findall(typed))))[:8])
        topics = Counter(
            name for seen in worked if seen.passage for name in heading_topics(seen.passage)[-1:]
        )
        when = f"a task calls for {tool}" + (f" ({verbs})" if verbs else "")
        earlier = "; ".join(name for name, _ in topics.most_common(3))
        purposes = f"It has served for: {earlier}." if earlier else ""
        return Method(
            name=slug(tool) or "tool",
            title=f"Using {tool}",
            description=f"Commands that have worked before. Use when {when}. {purposes}",
            when=(f"When {when}. {purposes}",),
            steps=steps,
            pitfalls=_distinct([*learned, *(pitfall for _, pitfall in uses if pitfall)], MOST_PITFALLS),
            evidence=card.evidence,
            confidence=card.confidence,
            reason=card.text,
            tool=tool,
        )

    def _handling(self, card: Card, name: str) -> Method | None:
        """What was done about a recurring error or event, if a command was part of it."""
        after = [one for seen in card.evidence for one in self._story(seen)]
        done = [one for one in after if commands_of(one) and _REMEDY.search(one.text)]
        typed = next(filter(None, map(self._recovery, card.evidence[::-1])), [])
        steps = _distinct((_told(one.text, commands_of(one)[0]) for one in done), MOST_STEPS)
        if not (steps := steps or _distinct((code(call.command) for call in typed), MOST_STEPS)):
            return None
        causes = [one for one in after if _CAUSE.match(plain(one.text)) and one not in done]
        # The words that most tellings share name the thing itself, and not one day's details.
        counts = Counter(term for seen in card.evidence for term in terms(seen.quote) - trouble(name).wording)
        shared = [word for word in key_words(name) if any(counts[term] > 1 for term in terms(word))]
        return Method(
            name=slug(" ".join(["fix", *(shared or key_words(name))[:3]])),
            title=f"What to do about “{name}”",
            description=f"What has helped before. Use when this happens again: {name}.",
            when=tuple(
                dict.fromkeys(clip(plain(seen.quote.lstrip("-*+ ")), 160) for seen in card.evidence[-3:])
            ),
            steps=steps,
            pitfalls=_distinct((plain(one.text) for one in causes), MOST_PITFALLS),
            evidence=tuple(dict.fromkeys([*card.evidence, *(one.evidence() for one in (*done, *causes))])),
            confidence=0.9 * card.confidence,
            reason=f"This came back {len(card.evidence)} times, and something helped",
        )

    def _story(self, evidence: Evidence) -> Iterator[Passage]:
        """A line with the next few under its heading."""
        if (at := self._note_at.get((evidence.path, evidence.start))) is not None:
            line = self._notes[at]
            # With no heading of their own, neighbouring bullets have little to do with each other.
            following = self._notes[at : at + 1 + (_FOLLOWING if heading_topics(line) else 1)]
            yield from takewhile(
                lambda one: (one.path, one.headings) == (line.path, line.headings), following
            )

    def _recovery(self, evidence: Evidence) -> list[ToolCall]:
        """The commands from a failure to the same tool's next success, unless it was a mere retry."""
        if (at := self._call_at.get(evidence)) is None:
            return []
        failed, steps = self._calls[at], []
        for call in self._calls[at + 1 : at + 1 + _FOLLOWING]:
            if call.session == failed.session and is_shell(call) and _is_whole(call) and tools_called(call):
                steps.append(call)
                if tools_called(failed)[0] in tools_called(call):
                    return steps if any(step.command != failed.command for step in steps) else []
        return []


def _is_whole(call: ToolCall) -> bool:
    """It worked, and can be shown on one line just as it was run."""
    return not call.error and len(call.command) <= 200 and "\n" not in call.command.strip()


def _told(text: str, command: str) -> str:
    """The sentence that holds a command, or the command alone if that is too long."""
    sentence = next((one for one in sentences(plain(text)) if command in one), "")
    return capitalised(sentence) if 0 < len(sentence) <= 240 else code(command)


def _commands(seen: Sighting, tool: str) -> list[str]:
    if call := seen.call:
        return [code(call.command if is_shell(call) else f"{tool} {call.command}")] * _is_whole(call)
    assert seen.passage
    commands = [one for one in commands_of(seen.passage) if tool in tools_of(one)]
    if seen.passage.kind == "code":
        return list(map(code, commands))
    told = [_told(seen.text, command) for command in commands or [tool]]
    topics = heading_topics(seen.passage)[-1:]
    return [prefixed([name for name in topics if not mentions(step, name)], step) for step in told]


def _pitfall(seen: Sighting, tool: str) -> str:
    if seen.call:
        said = complaint(seen.call)
        return f"{code(clip(seen.call.command, 200))} failed with “{said}”" if said else ""
    assert seen.passage
    for sentence in sentences(seen.text) if seen.passage.kind != "code" else ():
        # A failure further on is what the tool found, and no fault of its own.
        outcome = re.search(rf"`{re.escape(tool)}[^`]*`(.{{,14}})", sentence)
        warns = cues_in(prose(f"{seen.evidence.heading} {sentence}")) & _WARNINGS
        if outcome and (warns or trouble(outcome[1]).error):
            return without_generic_label(sentence)
    return ""


def _distinct(steps: Iterable[str], limit: int) -> tuple[str, ...]:
    """One of each shape of command: its first words and its options, whatever their values."""
    kept: dict[object, str] = {}
    for step in steps:
        shapes = tuple(
            (*command.split()[:2], *re.findall(r"(?<= )--?[A-Za-z][\w-]*", command))
            for command in commands_in(step)
        )
        if REDACTED not in step:
            kept.setdefault(shapes or normalise(step), step)
    return tuple(kept.values())[:limit]
