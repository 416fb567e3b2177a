"""The subject, category, importance, tags and entities of a statement, from its words alone."""

import re
from collections.abc import Set
from functools import lru_cache

from curator_tui.pipeline.facts.entities import entities_in
from curator_tui.pipeline.facts.lexicon import cues_in, prose
from curator_tui.pipeline.facts.wording import LABEL, plain, topic
from curator_tui.records import Card, Category, Entity
from curator_tui.text import fingerprint, one_line, shorten

# Each cue's vote for a category. Earlier categories win ties.
VOTES: dict[Category, dict[str, float]] = {
    "lesson": {"lesson": 3, "cause": 1, "fix": 1.5, "problem": 0.5, "limit": 0.5, "insight": 1},
    "rule": {
        "always": 2.5,
        "must": 2.5,
        "forbid": 2.5,
        "standing": 1,
        "rule": 2,
        "only": 1,
        "condition": 0.5,
    },
    "preference": {"prefer": 3, "wants": 2.5},
    "decision": {"decision": 3, "rejected": 2, "change": 1.5, "instead": 1},
    "commitment": {"promise": 2.5},
    "person": {"relation": 1, "personal": 1.5, "state": 0.5},
    "event": {"milestone": 2},
    "project": {"project": 1.5},
}
_ENOUGH = 1.5
_NAMING = frozenset({"lesson", "rule", "prefer", "decision"})
_IMPORTANCE: dict[Category, int] = {"rule": 4, "lesson": 4, "decision": 4}
_TAGS = {
    "schedule": "schedule",
    "setup": "setup",
    "credential": "security",
    "fix": "fix",
    "relation": "people",
}
_HASHTAG = re.compile(r"(?<!\S)#([^\W\d][\w-]+)")


def describe(text: str, context: str = "") -> Card:
    """A card for this very text. `context` is what stands above it, parts joined with " › "."""
    text = one_line(text)
    line = plain(text)
    cues = cues_in(prose(line))
    label = LABEL.match(line)
    titled, subject, named = _read_context(context)
    entities = entities_in(line)
    entities += tuple(entity for entity in named if entity not in entities)
    category = _categorise(cues, titled | cues_in(prose(label[1])) if label else titled)
    stressed = bool({"emphasis", "remember"} & (cues | titled))
    tags = [
        *_HASHTAG.findall(line),
        *(entity.name for entity in entities if entity.kind in ("tool", "project")),
        *(tag for cue, tag in _TAGS.items() if cue in cues),
    ]
    return Card(
        id=fingerprint(text),
        text=text,
        subject=shorten(subject or (topic(label[1]) if label else "") or _main_entity(entities), 60),
        category=category,
        importance=_IMPORTANCE.get(category, 3) + stressed,
        tags=tuple(dict.fromkeys(tag.lower().replace(" ", "-") for tag in tags))[:5],
        entities=entities,
        cues=tuple(sorted(cues)),
    )


def _categorise(cues: Set[str], titled: Set[str]) -> Category:
    """`titled` are the cues of headings and labels, which often name the category outright."""
    best: Category = "fact"
    most = _ENOUGH - 0.1
    for category, votes in VOTES.items():
        total = 0.0
        for cue, vote in votes.items():
            if cue in titled and cue in _NAMING:
                total += 1.5 * vote
            elif cue in cues or cue in titled:
                total += vote
        if total > most:
            best, most = category, total
    return best


@lru_cache(maxsize=1024)
def _read_context(context: str) -> tuple[frozenset[str], str, tuple[Entity, ...]]:
    titles = context.split(" › ")
    subject = next((name for title in reversed(titles) if 0 < len(name := topic(title)) <= 60), "")
    named = tuple(entity for entity in entities_in(context) if entity.kind in ("person", "project"))
    return frozenset(cues_in(prose(" ".join(titles[-2:])))), subject, named


def _main_entity(entities: tuple[Entity, ...]) -> str:
    order = ("person", "project", "tool", "file")
    return min(entities, key=lambda entity: order.index(entity.kind)).name if entities else ""
