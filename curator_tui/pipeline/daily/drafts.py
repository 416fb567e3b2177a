"""Methods become skill cards: a new skill, or an addition to the one that covers the ground."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from curator_tui.inference.contract import Models
from curator_tui.pipeline.daily.commands import commands_in
from curator_tui.pipeline.daily.history import clearly_more, decided, sightings_of, succeeding
from curator_tui.pipeline.daily.methods import Experience, lesson_method
from curator_tui.pipeline.daily.skill_text import Method, Step, extended_skill, new_skill
from curator_tui.pipeline.daily.terms import overlap, terms
from curator_tui.pipeline.daily.usage import skill_tools
from curator_tui.records import Card, Passage, Skill, SkillDraft, Statement, ToolCall
from curator_tui.text import REDACTED, fingerprint, normalise

MOST_CARDS = 6


def draft_skills(
    patterns: Sequence[Card],
    lessons: Sequence[Statement],
    passages: Sequence[Passage],
    calls: Sequence[ToolCall],
    inventory: Sequence[Skill],
    models: Models,
    known: Collection[Card],
) -> list[Card]:
    """The skill cards that should be pending now, best first."""
    methods = [lesson_method(lesson) for lesson in sorted(lessons, key=lambda one: one.date, reverse=True)]
    if patterns:
        methods = [*map(Experience(passages, calls, lessons).method, patterns), *methods]
    taken = {card.id for card in decided(known)}
    cards: dict[str, Card] = {}
    for method in sorted(filter(None, methods), key=lambda method: -method.confidence):
        card = _card(method, _covering(method, inventory)) if len(cards) < MOST_CARDS else None
        # Two drafts of one file would each undo the other, so the second waits for the first one's verdict.
        if card is None or card.subject in cards:
            continue
        earlier = [one for one in known if _same(card, one)]
        if all(_has_grown(card, one) for one in decided(earlier)):
            cards[card.subject] = succeeding(card, earlier, taken)
    return list(cards.values())


def _same(card: Card, other: Card) -> bool:
    if card.tags[-1:] == other.tags[-1:]:
        return True
    return (
        card.tags[:1] == other.tags[:1] != ("tool",)
        and overlap(sightings_of(card), sightings_of(other)) >= 0.5
    )


def _has_grown(card: Card, verdict: Card) -> bool:
    return clearly_more(len(card.evidence), len(verdict.evidence))


def _covering(method: Method, inventory: Sequence[Skill]) -> Skill | None:
    """The skill of that name, or that teaches the same tool, or whose stated purpose is the method's."""
    about = terms(" ".join([*method.when, *(step.text for step in method.steps)]))

    def closeness(skill: Skill) -> float:
        if skill.name == method.name:
            return 3
        purpose = terms(f"{skill.name} {skill.description}".replace("_", " "))
        if not method.tool:
            return overlap(about, purpose) if len(about & purpose) >= 3 else 0
        program = method.tool.split()[0]
        if program not in skill.body or method.tool not in skill_tools(skill):
            return float(terms(method.tool) <= terms(skill.name) and bool(terms(method.tool)))
        return 1 + overlap(about, purpose)

    # An installed skill is ahead of the draft that it came from.
    best = max(inventory, key=lambda skill: (closeness(skill), not skill.draft), default=None)
    return best if best and closeness(best) >= 0.4 else None


def _is_new(step: Step, skill: Skill) -> bool:
    said = normalise(skill.body)
    if commands := [step.command] if step.command else commands_in(step.text):
        return any(normalise(command) not in said for command in commands)
    return not terms(step.text) <= terms(skill.body)


def _card(method: Method, covering: Skill | None) -> Card | None:
    if covering is None:
        draft = SkillDraft(method.name, new_skill(method))
        text = f"New skill {method.name}: {method.title}"
    else:
        new_steps = tuple(step for step in method.steps if _is_new(step, covering))
        pitfalls = tuple(step for step in method.pitfalls if not terms(step.text) <= terms(covering.body))
        # Its text is redacted, and a redaction mark must never be written over the owner's own line.
        if not (new_steps or pitfalls) or REDACTED in covering.body:
            return None
        steps = method.steps if method.ordered and new_steps else new_steps
        body = extended_skill(covering, replace(method, steps=steps, pitfalls=pitfalls))
        draft = SkillDraft(covering.name, body, covering.path)
        text = f"Update {covering.name}: {method.title}"
    score = round(0.8 * method.confidence, 3)
    return Card(
        id=fingerprint(f"skill {method.name}"),
        kind="skill",
        text=text,
        subject=draft.name,
        category="lesson",
        confidence=round(method.confidence, 2),
        tags=("tool" if method.tool else "method", method.name),
        evidence=method.evidence,
        date=max((seen.date for seen in method.evidence), default=""),
        source="curator",
        reason=method.reason,
        prior=score,
        score=score,
        skill=draft,
    )
