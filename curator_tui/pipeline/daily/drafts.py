"""Methods become skill cards: a new skill, or an addition to the one that covers the ground."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from curator_tui.inference.contract import Models
from curator_tui.pipeline.daily.commands import commands_in
from curator_tui.pipeline.daily.history import clearly_more, decided, sightings_of, succeeding
from curator_tui.pipeline.daily.lessons import lesson_method
from curator_tui.pipeline.daily.methods import Experience
from curator_tui.pipeline.daily.patterns import LIKELY
from curator_tui.pipeline.daily.sightings import Noise
from curator_tui.pipeline.daily.skill_text import Method, extended_skill, new_skill, slug
from curator_tui.pipeline.daily.terms import overlap, terms
from curator_tui.pipeline.daily.usage import skill_tools
from curator_tui.records import Card, Memory, Passage, Skill, SkillDraft, Statement, ToolCall
from curator_tui.text import REDACTED, fingerprint, normalise

MOST_CARDS = 6
_SAME_PURPOSE = {"english": 0.86, "multilingual": 0.55}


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
    noise = Noise(passages)
    lessons = [
        one
        for one in sorted(lessons, key=lambda one: one.date, reverse=True)
        if not (isinstance(one, Memory) and one.promoted) and not noise.is_in(one.evidence)
    ]
    methods = list(map(lesson_method, lessons))
    if likely := [card for card in patterns if card.confidence >= LIKELY]:
        methods += map(Experience(passages, calls, lessons).method, likely)
    known = [card for card in known if card.kind == "skill"]
    taken = {card.id for card in decided(known)}
    cards: dict[str, Card] = {}
    for method in sorted(filter(None, methods), key=lambda method: -method.confidence):
        card = _card(method, _covering(method, inventory, models)) if len(cards) < MOST_CARDS else None
        # Two drafts of one file would each undo the other, so the second waits for the first one's verdict.
        if card is None or card.subject in cards:
            continue
        earlier = [one for one in known if _same(card, one)]
        if all(clearly_more(len(card.evidence), len(one.evidence)) for one in decided(earlier)):
            cards[card.subject] = succeeding(card, earlier, taken)
    return list(cards.values())


def _same(card: Card, other: Card) -> bool:
    """The tags are the kind of method and its name."""
    by_method = "tool" not in (card.tags[0], *other.tags[:1])
    return card.tags == other.tags or (by_method and overlap(sightings_of(card), sightings_of(other)) >= 0.5)


def _covering(method: Method, inventory: Sequence[Skill], models: Models) -> Skill | None:
    """The skill of that name, or that teaches the same tool, or whose stated purpose is the method's."""
    about = terms(" ".join([*method.when, *method.steps]))

    def closeness(skill: Skill) -> float:
        stated = f"{skill.name}: {skill.description}".replace("_", " ")
        purpose = terms(stated)
        if slug(skill.name) == method.name:
            return 3
        if method.tool:
            taught = method.tool.split()[0] in skill.body and method.tool in skill_tools(skill)
            return 1 + overlap(about, purpose) if taught else set() < terms(method.tool) <= terms(skill.name)
        if set() < terms(skill.name) <= terms(method.title) or len(about & purpose) >= max(
            3, 0.4 * len(purpose)
        ):
            return 1 + overlap(about, purpose)
        if models.encoder and about & purpose:
            wanted, offered = models.embed([method.title, stated])
            return float(wanted @ offered) - _SAME_PURPOSE[models.encoder]
        return 0

    score, _, best = max(
        ((closeness(one), not one.draft, n) for n, one in enumerate(inventory)), default=(0, 0, 0)
    )
    if score <= 0:
        return None
    # An approved update that waits to be installed must not be lost by the next one.
    skill = inventory[best]
    waiting = (one.body for one in inventory if one.draft and one.body.startswith(skill.body))
    return replace(skill, body=next(waiting, skill.body))


def _is_new(step: str, skill: Skill) -> bool:
    if commands := commands_in(step):
        return any(normalise(command) not in normalise(skill.body) for command in commands)
    return not terms(step) <= terms(skill.body)


def _card(method: Method, covering: Skill | None) -> Card | None:
    if covering is None:
        draft = SkillDraft(method.name, new_skill(method))
    else:
        steps = tuple(step for step in method.steps if _is_new(step, covering))
        pitfalls = tuple(line for line in method.pitfalls if not terms(line) <= terms(covering.body))
        # A redaction mark, or one for an unreadable byte, must never be written over the owner's own line.
        if not (steps or pitfalls) or REDACTED in covering.body or "\ufffd" in covering.body:
            return None
        added = replace(method, steps=method.steps if steps and not method.tool else steps, pitfalls=pitfalls)
        name = slug(covering.name) or method.name
        draft = SkillDraft(name, extended_skill(covering, added), "" if covering.draft else covering.path)
    score = round(0.8 * method.confidence, 3)
    return Card(
        id=fingerprint(f"skill {method.name}"),
        kind="skill",
        text=f"{'Update' if covering else 'New skill'} {draft.name} — {method.title}",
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
