from msgspec.structs import replace

from curator_tui.inference.local import LocalModels
from curator_tui.pipeline.facts import describe, rerank

GARDEN = [f"The {plant} bed is watered at dusk" for plant in ("tomato", "bean", "rose", "leek", "herb")]
BILLING = [
    f"Never send the {paper} unsigned" for paper in ("invoice", "quote", "receipt", "contract", "refund")
]


def card(text, status="pending", prior=0.6, **fields):
    described = describe(text, "Garden" if text in GARDEN else "Billing")
    return replace(described, status=status, prior=prior, **fields)


def test_verdicts_move_the_cards_that_resemble_them(models):
    garden, billing = card(GARDEN[-1], prior=0.8), card(BILLING[-1], prior=0.4)
    decided = [card(text, "rejected") for text in GARDEN[:-1]] + [card(t, "accepted") for t in BILLING[:-1]]
    scores = rerank([garden, billing], decided, models)
    assert scores[garden.id] < 0.5 < scores[billing.id]


def test_without_verdicts_the_prior_stands(models):
    pending = card(GARDEN[0], score=0.1)
    assert rerank([pending], [], models) == {pending.id: 0.6}
    assert rerank([], [card(GARDEN[1], "accepted")], models) == {}


def test_an_edit_counts_as_a_weaker_yes():
    pending = card(GARDEN[0])
    verdicts = [("rejected", False), ("accepted", True), ("accepted", False)]
    no, edited, yes = (
        rerank([pending], [card(GARDEN[1], status, edited=edited)], LocalModels())[pending.id]
        for status, edited in verdicts
    )
    assert no < pending.prior < edited < yes


def test_one_rejection_does_not_bury_a_sure_card(models):
    sure = card(BILLING[0], prior=0.97)
    assert rerank([sure], [card(BILLING[1], "rejected")], models)[sure.id] > 0.7


def test_many_verdicts_against_a_sure_prior_settle_on_the_owners_side():
    decided = [card(GARDEN[at % 4], "rejected", prior=1.0, id=str(at)) for at in range(600)]
    pending = card(GARDEN[-1], prior=0.9)
    assert 0 <= rerank([pending], decided, LocalModels())[pending.id] < 0.1
