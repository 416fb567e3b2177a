"""Any sequence of verdicts, hand edits, undos and restarts matches a simple model."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from curator_tui.records import Reference
from tests.conftest import NO_MODELS
from tests.core.inside import Inside

# No two are alike, so that no hand edit looks like a rewording.
WORDS = """amber basalt cobalt dynamo fjord gazebo hickory isthmus jigsaw kumquat lynx mosque nymph oxbow
pylon quartz rhythm sphinx tundra umlaut vortex waltz xylem yacht zephyr crypt glyph fudge whisk
plumb""".split()  # noqa: SIM905
picks = st.integers(0, 100)


class Review(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(prefix="curator-"))
        (self.root / "curator.toml").write_text(NO_MODELS)
        self.file = self.root / "MEMORY.md"
        self.file.write_text("# Memory\n\n## Notes\n")
        self.app = Inside(self.root)
        self.fresh = (f"{word.title()} {word} {word}" for word in WORDS)
        self.held, self.pending, self.undos = set(), {}, []

    def teardown(self):
        self.app.close()
        shutil.rmtree(self.root)

    def memory(self, pick):
        text = sorted(self.held)[pick % len(self.held)]
        return next(memory for memory in self.app.memories() if memory.text == text)

    def card(self, pick):
        id = sorted(self.pending)[pick % len(self.pending)]
        return id, self.pending.pop(id)

    @rule(category=st.sampled_from(["fact", "rule", "person"]))
    def propose(self, category):
        text = next(self.fresh)
        self.pending[self.app.stage(text, category=category)] = text

    @precondition(lambda self: self.pending)
    @rule(pick=picks, accept=st.booleans())
    def decide(self, pick, accept):
        id, text = self.card(pick)
        (self.app.accept if accept else self.app.reject)([id])
        self.held |= {text} if accept else set()
        self.undos.append(({text} if accept else set(), set(), {id: text}))

    @precondition(lambda self: self.held)
    @rule(pick=picks, by_card=st.booleans())
    def replace(self, pick, by_card):
        old, text, cards = self.memory(pick), next(self.fresh), {}
        if by_card:
            cards[id := self.app.stage(text, kind="contradiction", old=Reference(old.id, old.text))] = text
            self.app.accept([id])
        else:
            self.app.update(old.id, text)
        self.held ^= {old.text, text}
        self.undos.append(({text}, {old.text}, cards))

    @precondition(lambda self: self.undos)
    @rule()
    def undo(self):
        added, removed, cards = self.undos.pop()
        self.app.undo()
        self.held = self.held - added | removed
        # A card whose older side has gone is a plain fact, so only those are decided again.
        self.pending |= {} if removed else cards
        if removed and cards:
            self.app.parts.tray.put(dict.fromkeys(cards))

    @rule(on_top=st.booleans())
    def add_by_hand(self, on_top):
        text, content = next(self.fresh), self.file.read_text()
        self.file.write_text(content.replace("\n", f"\n- {text}\n", 1) if on_top else f"{content}- {text}\n")
        self.held.add(text)

    @precondition(lambda self: self.held)
    @rule(pick=picks, forget=st.booleans())
    def remove(self, pick, forget):
        memory = self.memory(pick)
        if forget:
            self.app.forget([memory.id])
        else:
            self.file.write_text(self.file.read_text().replace(f"- {memory.text}\n", ""))
        self.held.remove(memory.text)
        if forget or any(memory.text in added for added, _, _ in self.undos):
            self.undos.clear()

    @rule(how=st.sampled_from(["stop", "crash", "delete state"]))
    def restart(self, how):
        if how == "crash":
            core = self.app.parts.core
            core.store.close = core.store.database.close
        self.app.close()
        if how == "delete state":
            shutil.rmtree(self.root / ".curator")
            self.pending, self.undos = {}, []

    @invariant()
    def agrees(self):
        lines = self.file.read_text().splitlines()
        assert sorted(line[2:] for line in lines if line.startswith("- ")) == sorted(self.held)
        assert self.app.texts() == sorted(self.held)
        assert all(lines[memory.start - 1] == f"- {memory.text}" for memory in self.app.memories())
        assert {card.id: card.text for card in self.app.cards("fact")} == self.pending
        found = self.app.recall(" ".join(WORDS), 100, "keywords")
        assert {hit.text for hit in found if hit.origin == "memory"} <= self.held


TestReview = Review.TestCase
TestReview.settings = settings(max_examples=12, stateful_step_count=25)
