"""Cards from the lines of a note."""

from collections.abc import Sequence, Set

from msgspec import structs

from curator_tui.inference.contract import Models
from curator_tui.pipeline.facts import features, ranker
from curator_tui.pipeline.facts.description import VOTES, describe
from curator_tui.pipeline.facts.drafts import Draft, draft
from curator_tui.pipeline.facts.grouping import OWN_FACT, Line
from curator_tui.pipeline.facts.ranker import Head
from curator_tui.pipeline.facts.screening import is_plausible
from curator_tui.pipeline.facts.wording import heading_topics, plain
from curator_tui.records import Card, Passage

# Below this a line is not worth comparing with memory either, unless it says that something changed.
_PLAUSIBLE = 0.04

_REASONS = {
    "label:remember": "Marked as something to remember",
    "above:remember": "Marked as something to remember",
    "label:lesson": "Labelled as a lesson",
    "label:decision": "Labelled as a decision",
    "label:rule": "Labelled as a rule",
    "above:rule": "Listed among rules",
    "above:lesson": "Listed among lessons",
    "above:decision": "Listed among decisions",
    "above:prefer": "Listed among preferences",
    "prefer": "States a preference",
    "wants": "Says what someone wants",
    "decision": "Records a decision",
    "always": "Worded as a standing rule",
    "must": "Worded as a standing rule",
    "forbid": "Says what not to do",
    "change": "Records a change that stays",
    "standing": "Meant to hold from now on",
    "lesson": "Draws a lesson",
    "cause": "Explains a cause",
    "fix": "A fix that may be needed again",
    "milestone": "Marks a milestone",
    "personal": "A lasting fact about a person",
    "relation": "A lasting fact about a person",
    "limit": "Names a limit or a requirement",
    "schedule": "Describes a routine",
    "place": "Says where something is",
    "setup": "Describes the set-up",
}
_PLAIN = frozenset({"limit", "schedule", "place", "setup"})


def from_notes(passages: Sequence[Passage], models: Models) -> list[Card]:
    return ranked(
        passages, models, ranker.shipped(ranker.WORDS), ranker.shipped(models.encoder or ranker.WORDS)
    )


def ranked(passages: Sequence[Passage], models: Models, words: Head, head: Head) -> list[Card]:
    """Takes the heads as arguments so that training can measure ones that are not shipped."""
    passages = [passage for passage in passages if is_plausible(passage)]
    if not passages:
        return []
    own = [features.of_passage(passage) for passage in passages]
    found = [one | other for one, other in zip(own, features.of_note(passages), strict=True)]
    embedded = ranker.vectors(passages, models) if head.vector.size else None
    logits = ranker.logits(head, passages, found, embedded)
    lines = [Line(at, p, plain(p.text), words.weigh(own[at]), own[at]) for at, p in enumerate(passages)]
    cards = []
    for made in draft(lines, words):
        part = logits[[line.index for line in made.lines]]
        if made.cut and (kept := features.of_text(made.cut)) & OWN_FACT:
            # A rule is judged by its own words, not by the narration that it was cut from.
            part += head.weigh(kept) - head.weigh(features.of_text(made.lines[0].passage.text))
        prior = float(ranker.sigmoid((part.mean() + part.max()) / 2))
        cues = {
            name for line in made.lines for name in found[line.index] if not name.startswith(features.WORD)
        }
        if prior >= _PLAUSIBLE or "change" in cues:
            cards.append(_card(made, round(prior, 4), cues))
    return cards


def _card(made: Draft, prior: float, cues: Set[str]) -> Card:
    passage = made.lines[0].passage
    card = describe(made.text, passage.context)
    labelled = [cue for cue in ("lesson", "decision", "rule") if f"label:{cue}" in cues]
    category = "lesson" if made.story else labelled[0] if labelled else card.category
    # A cue of the line counts only if it survived the cutting and speaks for the category.
    telling = {cue for cue in cues if ":" in cue} | (
        VOTES[category].keys() & card.cues if category in VOTES else _PLAIN.intersection(card.cues)
    )
    reason = next(
        (_REASONS[cue] for cue in _REASONS if cue in telling), "Reads like something that stays true"
    )
    return structs.replace(
        card,
        subject=next(reversed(heading_topics(passage)), card.subject)[:60],
        category=category,
        importance=max(1, card.importance - (prior < 0.5) - (prior < 0.25)),
        confidence=round(prior, 2),
        reason="A problem, with its cause or fix" if made.story else reason,
        evidence=made.evidence,
        date=passage.date,
        prior=prior,
        score=prior,
        cues=tuple(sorted(cues)),
    )
