"""The daily curation: patterns, skill drafts, summaries and reports. Pure logic over records."""

from curator_tui.pipeline.daily.drafts import draft_skills
from curator_tui.pipeline.daily.patterns import find_patterns
from curator_tui.pipeline.daily.report import render_report
from curator_tui.pipeline.daily.summary import summarise
from curator_tui.pipeline.daily.usage import with_usage

__all__ = ["draft_skills", "find_patterns", "render_report", "summarise", "with_usage"]
