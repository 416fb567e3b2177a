"""One search over memories, notes and pending cards: keywords, vectors, context and a reranker."""

from curator_tui.search.context import context_block
from curator_tui.search.doc import Doc
from curator_tui.search.index import SearchIndex

__all__ = ["Doc", "SearchIndex", "context_block"]
