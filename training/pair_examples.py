"""The pairs that the pair classifier learns from: those in training/pairs, and variations of them."""

import random
import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from curator_tui.pipeline.facts import wording
from curator_tui.pipeline.relating.claims import claim
from curator_tui.pipeline.relating.features import swaps_a_value
from curator_tui.text import has_cjk

CONFLICT, DUPLICATE, COMPATIBLE = range(3)
MARKS = {"!": CONFLICT, "=": DUPLICATE, "~": COMPATIBLE}
PAIRS = Path(__file__).with_name("pairs")
NEIGHBOURS = PAIRS / "neighbours.txt"
SMALL_WORD = re.compile(r"\b(?:[Tt]he|an?|is|are|her|his|our) |[的都是]")
WEEKS = (
    ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    tuple(f"周{day}" for day in "一二三四五六日"),
)


class Example(NamedTuple):
    old: str
    new: str
    relation: int
    family: str
    """Examples of one family share text, so cross-validation keeps them together."""
    origin: str = "written"


def read(files):
    lines = (line for file in files for line in file.read_text("utf-8").splitlines())
    families = (line.split(" | ") for line in lines if not line.startswith("#"))
    return [Example(old, text[2:], MARKS[text[0]], old) for old, *later in families for text in later]


def families(examples):
    return [(family, list(members)) for family, members in groupby(examples, lambda example: example.family)]


def derived(examples):
    """A rewording stands in the same relations as the statement itself."""
    for family, members in families(examples):
        for reworded in (each.new for each in members if each.relation == DUPLICATE):
            yield Example(reworded, family, DUPLICATE, family, "derived")
            others = (each for each in members if each.relation != DUPLICATE)
            yield from (each._replace(old=reworded, origin="derived") for each in others)


def strangers(examples):
    """Each first statement with the closest line, and the closest change, about something else."""
    changes = [each for each in examples if each.relation == CONFLICT and "change" in claim(each.new).cues]
    units = {text: claim(text).units for example in examples for text in example[:2]}
    terms = {example.family: set(claim(example.family).terms) for example in examples}
    for old, own in terms.items():
        apart = {
            family for family, other in terms.items() if 3 * len(own & other) < min(len(own), len(other))
        }
        for pool in (examples, changes):
            others = [each.new for each in pool if each.family in apart]
            nearest = max(others, key=lambda new: len(units[old] & units[new]), default=None)
            if nearest and units[old] & units[nearest]:
                yield Example(old, nearest, COMPATIBLE, old, "stranger")


def near_copies(examples):
    """A statement again with a small word less, which repeats it, and with another value, which does not."""
    for family, members in families(examples):
        chance = random.Random(family)
        if (shorter := SMALL_WORD.sub("", family, count=1)) != family:
            yield Example(*chance.sample([family, shorter], 2), DUPLICATE, family, "copy")
        if any(
            each.relation == CONFLICT and swaps_a_value(claim(family), claim(each.new)) for each in members
        ):
            for text in (family, *(each.new for each in members if each.relation == DUPLICATE)):
                if (changed := another_value(text, chance)) != text:
                    yield Example(family, changed, CONFLICT, family, "copy")


def another_value(text, chance):
    for days in WEEKS:
        if found := [day for day in days if day in text]:
            return text.replace(found[0], chance.choice([day for day in days if day not in found]))
    return re.sub(r"\d(?=\D*$)", lambda digit: chance.choice("12345".replace(digit[0], "")), text)


def under_headings(examples, neighbours):
    """Cards carry their heading, which often says nothing about the fact."""
    topics = sorted({label[1] for each in neighbours if (label := wording.LABEL.match(each.new))})
    by_script = {cjk: [topic for topic in topics if has_cjk(topic) == cjk] for cjk in (False, True)}

    def headed(text, chance):
        fits = wording.width(text) > 30 and chance.random() < 0.6
        return wording.prefixed([chance.choice(by_script[has_cjk(text)])], text) if fits else text

    for example in examples:
        chance = random.Random(example.old + example.new)
        if chance.random() < (0.3 if example.relation == COMPATIBLE else 0.8):
            old, new = headed(example.old, chance), headed(example.new, chance)
            if (old, new) != example[:2]:
                yield example._replace(old=old, new=new, origin="headed")


def everything():
    own = read(file for file in sorted(PAIRS.glob("*.txt")) if file != NEIGHBOURS)
    neighbours = [example._replace(origin="notes") for example in read([NEIGHBOURS])]
    return [
        *own,
        *derived(own),
        *strangers(own),
        *near_copies(own),
        *under_headings(own, neighbours),
        *neighbours,
    ]
