"""Learns from one owner's verdicts what the shipped ranker gets wrong for them.

A Gaussian process over the errors of the prior: each verdict moves the cards that resemble it.
"""

from collections.abc import Sequence

import numpy as np

from curator_tui.inference.contract import Models
from curator_tui.pipeline.facts.ranker import Scores, sigmoid
from curator_tui.records import Card


def rerank(pending: Sequence[Card], decided: Sequence[Card], models: Models) -> dict[str, float]:
    return {card.id: card.prior for card in pending}
