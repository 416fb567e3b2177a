"""How much junk the owner's first 50 verdicts remove from the next 20 cards, and how long re-ranking takes.

    python -m benchmarks.learning [typical|hard]

Each labelled workspace is ranked by weights that were trained without it. A simulated owner gives verdicts on
the best 50 cards; the rest are then ordered with and without learning. Workspaces with under 70 cards are
left out.
"""

import sys
from itertools import cycle, islice

from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from benchmarks.measure import percentile, table, timed
from curator_tui.pipeline.facts import rerank
from training.labelled import is_good, training_workspaces
from training.ranker import Trainer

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
    """Among the next cards: without learning, with it, told every other card's verdict, and at best."""
    wanted = {card.id for card in cards if is_good(card, workspace) and not dislikes(card)}
    judged = [replace(card, status="accepted" if card.id in wanted else "rejected") for card in cards]
    pending = cards[VERDICTS:]
    scorings = (
        {card.id: card.prior for card in pending},
        rerank(pending, judged[:VERDICTS], models),
        {c.id: rerank([c], [other for other in judged if other.id != c.id], models)[c.id] for c in pending},
        {card.id: card.id in wanted for card in pending},
    )
    return [len(set(sorted(scores, key=scores.get, reverse=True)[:NEXT]) - wanted) for scores in scorings]


def main(folder="typical"):
    trainer, inboxes = Trainer(), []
    for workspace in training_workspaces(f"{folder}/*.txt"):
        cards = trainer.held_out_inbox(workspace, workspace.encoder)
        if len(cards) >= VERDICTS + NEXT:
            inboxes.append((workspace, cards, trainer.models[workspace.encoder]))
    if not inboxes:
        sys.exit(__doc__)
    rows = []
    for owner, dislikes in OWNERS.items():
        counts = [junk(workspace, cards, dislikes, local) for workspace, cards, local in inboxes]
        before, *after = map(sum, zip(*counts, strict=True))
        rows.append([owner, NEXT * len(inboxes), before, *(f"{n} ({n / before - 1:+.0%})" for n in after)])
    table(["Owner", "Next cards", "Junk", "With learning", "Told all other verdicts", "Oracle"], rows)

    _, cards, local = inboxes[0]
    many = [replace(card, id=str(at)) for at, card in enumerate(islice(cycle(cards), 2000))]
    verdicts = [replace(card, status="rejected" if at % 3 else "accepted") for at, card in enumerate(many)]
    times = {n: [timed(rerank, many[1000:], verdicts[:n], local) for _ in range(9)] for n in (50, 1000)}
    print()
    table(["Verdicts", "Re-ranking 1,000 cards, ms"], [[n, percentile(ms, 0.5)] for n, ms in times.items()])


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
