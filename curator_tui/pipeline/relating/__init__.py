"""Relates new statements to what is stored: repeats, contradictions and links. Pure logic over records."""

from curator_tui.pipeline.relating.batch import Outcome
from curator_tui.pipeline.relating.stager import Stager

__all__ = ["Outcome", "Stager"]
