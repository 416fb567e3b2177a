"""How much junk the owner's first 50 verdicts remove from the next 20 cards, and how long re-ranking takes.

    python -m benchmarks.learning FOLDER...

Each folder is a labelled workspace (see training/README.md). A simulated owner gives verdicts on the best 50
cards; the rest are then ordered with and without learning. Workspaces with under 80 cards are left out.
"""

import sys
from itertools import cycle, islice
from pathlib import Path

from msgspec.structs import replace

from benchmarks.measure import percentile, table, timed
from curator_tui.pipeline.facts import ranker, rerank
from training.labelled import CachedModels, from_folder, inbox, is_good

VERDICTS = 50
NEXT = 20
# What each owner rejects besides the lines that are labelled as noise.
OWNERS = {
    "follows the labels": lambda card: False,
    "also wants no code or paths": lambda card: "`" in card.text,
    "also wants no lessons": lambda card: card.category == "lesson",
    "also wants nothing with a number": lambda card: any(map(str.isdigit, card.text)),
}


def junk(workspace, cards, dislikes, models):
    """Among the next cards, without learning and with it."""
    wanted = {card.id for card in cards if is_good(card, workspace) and not dislikes(card)}
    decided = [replace(c, status="accepted" if c.id in wanted else "rejected") for c in cards[:VERDICTS]]
    pending = cards[VERDICTS:]
    scores = rerank(pending, decided, models)
    orders = pending, sorted(pending, key=lambda card: -scores[card.id])
    return [sum(card.id not in wanted for card in order[:NEXT]) for order in orders]


def main():
    models, inboxes = {}, []
    for workspace in map(from_folder, map(Path, sys.argv[1:])):
        local = models.setdefault(workspace.encoder, CachedModels(workspace.encoder))
        cards = inbox(workspace, local, ranker.shipped(ranker.WORDS), ranker.shipped(workspace.encoder))
        if len(cards) >= VERDICTS + NEXT + 10:
            inboxes.append((workspace, cards, local))
    if not inboxes:
        sys.exit(__doc__)
    rows = []
    for owner, dislikes in OWNERS.items():
        counts = [junk(workspace, cards, dislikes, local) for workspace, cards, local in inboxes]
        before, after = map(sum, zip(*counts, strict=True))
        rows.append([owner, NEXT * len(inboxes), before, after, f"{1 - after / max(before, 1):.0%}"])
    table(["Owner", "Next cards", "Junk without learning", "With learning", "Less"], rows)

    _, cards, local = inboxes[0]
    many = [replace(card, id=str(at)) for at, card in enumerate(islice(cycle(cards), 2000))]
    verdicts = [replace(card, status="rejected" if at % 3 else "accepted") for at, card in enumerate(many)]
    times = {n: [timed(rerank, many[1000:], verdicts[:n], local) for _ in range(9)] for n in (50, 1000)}
    print()
    table(["Verdicts", "Re-ranking 1,000 cards, ms"], [[n, percentile(ms, 0.5)] for n, ms in times.items()])


if __name__ == "__main__":
    main()
