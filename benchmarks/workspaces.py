"""Seeded workspaces of any size, in generated text that nothing was tuned to."""

import random
from datetime import date, timedelta
from itertools import product

from msgspec.structs import replace

from curator_tui import paths
from curator_tui.pipeline.facts import describe
from curator_tui.records import Evidence
from curator_tui.store.store import Store

NAMES = [
    "".join(parts).capitalize()
    for parts in product(*[("ka", "lo", "mir", "ve", "dun", "sa", "tor", "pe", "ril", "no")] * 4)
]
THINGS = """invoice boiler roster parser gateway catalogue ferry greenhouse ledger kiln archive printer
telescope warehouse newsletter tractor firewall scheduler bakery pump dashboard freezer exporter van
recorder compost turbine sensor library canteen router orchard mailbox scanner workshop aquarium""".split()  # noqa: SIM905
PLACES = "Porto Leeds Osaka Tromsø Quito Perth Ghent Accra Tartu Cusco Pune Graz".split()  # noqa: SIM905
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
LASTING = (
    "{name} prefers the {thing} report as a short list, sent on {day}s",
    "Never restart the {name} {thing} while the {other} is running",
    "Decided to move the {name} {thing} to {place}, because the {other} there costs {n} less",
    "The {name} {thing} listens on port {port} and keeps {n} days of history",
    "Lesson: the {name} {thing} drops rows above {port}, so always count them against the {other}",
    "{name} looks after the {thing} in {place} and is away on {day}s",
    "The contract for the {name} {thing} renews every {n} months with the {place} office",
    "Always ask {name} before ordering more than {n} parts for the {thing}",
)
PASSING = (
    "Looked at the {name} {thing}; nothing new",
    "Ran `{thing}ctl check --limit {n}` and it passed",
    "Replied to {name} about the {other}",
    "Tidied {n} old files from the {thing} folder",
    "Waiting for the {place} {other} to come back",
    "The {name} {thing} timed out at {n} seconds; tried again and it worked",
    "Drafted a note on the {other} for {name}, not sent yet",
)
QUESTIONS = (
    "who looks after the {thing} in {place}?",
    "which port does the {name} {thing} use",
    "why did we move the {thing}",
    "rules about restarting the {thing}",
)


def sentence(rng, shapes=LASTING):
    thing, other = rng.sample(THINGS, 2)
    name, place, day = rng.choice(NAMES), rng.choice(PLACES), rng.choice(DAYS)
    numbers = {"n": rng.randint(2, 90), "port": rng.randint(1024, 9999)}
    return rng.choice(shapes).format(name=name, thing=thing, other=other, place=place, day=day, **numbers)


def question(rng):
    return sentence(rng, QUESTIONS)


def note(rng, day, sections=5):
    """About 300 bytes a section, with one line in eight worth keeping."""
    lines = [f"# {day}"]
    for thing in rng.sample(THINGS, sections):
        bullets = (sentence(rng, LASTING if rng.random() < 0.125 else PASSING) for _ in range(5))
        lines += ["", f"## {thing.capitalize()}", *(f"- {text}" for text in bullets)]
    return "\n".join(lines) + "\n"


def build(root, days, memories, pending=0):
    """Notes up to yesterday, hand-written memories, and cards put straight into the database."""
    rng = random.Random(7)
    (root / "memory").mkdir(parents=True, exist_ok=True)
    for back in range(1, days + 1):
        day = date.today() - timedelta(days=back)
        (root / f"memory/{day}.md").write_text(note(rng, day), encoding="utf-8")
    lines = ["# Memory"]
    for number in range(memories):
        lines += ["", f"## {rng.choice(THINGS).capitalize()} {number // 50 + 1}"] if number % 50 == 0 else []
        lines.append(f"- {sentence(rng)}")
    (root / paths.MEMORY).write_text("\n".join(lines) + "\n", encoding="utf-8")
    if pending:
        _stage(root, [sentence(rng) for _ in range(pending)], rng)


def _stage(root, texts, rng):
    today, cards = date.today().isoformat(), {}
    (root / "proposed.md").write_text("".join(f"- {text}\n" for text in texts), encoding="utf-8")
    for line, text in enumerate(texts, 1):
        cited, score = Evidence("proposed.md", line, line, f"- {text}", "", today), rng.uniform(0.3, 0.95)
        card = replace(describe(text), evidence=(cited,), date=today, created=today, source="agent")
        cards[card.id] = replace(card, prior=score, score=score)
    store = Store(root / paths.state_dir(root))
    store.write(cards=cards)
    store.close()
