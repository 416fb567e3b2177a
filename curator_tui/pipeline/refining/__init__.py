"""A provider's second look: cleaner wording, facts that ranking missed, and verdicts on doubtful pairs."""

from curator_tui.pipeline.refining.ledger import USAGE
from curator_tui.pipeline.refining.questions import Job
from curator_tui.pipeline.refining.refiner import Refined, Refiner

__all__ = ["USAGE", "Job", "Refined", "Refiner"]
