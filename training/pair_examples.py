"""The pairs that the pair classifier learns from: written ones, and neighbours out of the training notes."""

import random
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from curator_tui.pipeline.facts import propose, wording
from curator_tui.pipeline.relating.claims import claim
from curator_tui.pipeline.relating.neighbours import Index
from curator_tui.text import has_cjk
from training import labelled

CONFLICT, DUPLICATE, COMPATIBLE = range(3)
MARKS = {"!": CONFLICT, "=": DUPLICATE, "~": COMPATIBLE}
WRITTEN = Path(__file__).with_name("pairs")


class Example(NamedTuple):
    old: str
    new: str
    relation: int
    family: str
    """Examples of one family share text, so cross-validation keeps them together."""
    origin: str = "written"


def written():
    lines = (line for file in sorted(WRITTEN.glob("*.txt")) for line in file.read_text("utf-8").splitlines())
    families = (line.split(" | ") for line in lines if not line.startswith("#"))
    return [Example(old, text[2:], MARKS[text[0]], old) for old, *later in families for text in later]


def derived(examples):
    """A rewording stands in the same relations as the statement itself."""
    for family, members in groupby(examples, lambda example: example.family):
        members = list(members)
        for reworded in (each.new for each in members if each.relation == DUPLICATE):
            yield Example(reworded, family, DUPLICATE, family, "derived")
            others = (each for each in members if each.relation != DUPLICATE)
            yield from (each._replace(old=reworded, origin="derived") for each in others)


def strangers(examples):
    """Each first statement with the other family's statement that shares most words: the usual neighbour."""
    terms = {example: set(claim(example.new).terms) for example in examples}
    for old in dict.fromkeys(example.family for example in examples):
        own = set(claim(old).terms)
        nearest = max(terms, key=lambda each: len(own & terms[each]) * (each.family != old))
        yield Example(old, nearest.new, COMPATIBLE, old, "stranger")


def under_headings(examples, workspaces):
    """Cards carry their heading, which often says nothing about the fact."""
    passages = (passage for workspace in workspaces for note in workspace.notes for passage in note)
    topics = sorted({topic for passage in passages for topic in wording.heading_topics(passage)})
    by_script = {cjk: [topic for topic in topics if has_cjk(topic) == cjk] for cjk in (False, True)}

    def headed(text, chance):
        fits = wording.width(text) > 30 and chance.random() < 0.6
        return wording.prefixed([chance.choice(by_script[has_cjk(text)])], text) if fits else text

    for example in examples:
        chance = random.Random(example.old + example.new)
        if example.relation != COMPATIBLE or chance.random() < 0.3:
            old, new = headed(example.old, chance), headed(example.new, chance)
            if (old, new) != example[:2]:
                yield example._replace(old=old, new=new, origin="headed")


def neighbours(workspace, models):
    """The nearest lines of one workspace. Unless they are labelled as one fact, they count as compatible."""
    cards = [card for note in workspace.notes for card in propose(note, labelled.CachedModels(None))]
    order = {card.id: at for at, card in enumerate(cards)}
    index = Index(models)
    index.follow({card.id: card for card in cards})

    def groups(card):
        return {workspace.labels[at].group for at in labelled.cited(card) & workspace.labels.keys()}

    for card in cards:
        near = (each.statement for each in index.near(card, index.vector(card.id)))
        for old in [other for other in near if order[other.id] < order[card.id]][:2]:
            if not groups(old) & groups(card) and fuzz.token_sort_ratio(old.text, card.text) < 85:
                yield Example(old.text, card.text, COMPATIBLE, workspace.name, "notes")


def everything(models):
    """`models` has the local models of each encoder."""
    own, workspaces = written(), labelled.training_workspaces()
    mined = [pair for workspace in workspaces for pair in neighbours(workspace, models[workspace.encoder])]
    return [*own, *derived(own), *strangers(own), *under_headings(own, workspaces), *mined]
