"""Python's regular expressions are too slow to run over everything; RE2 says where they are worth running."""

from functools import cached_property
from typing import Any

import re2


class Prefilter:
    """Named RE2 patterns, all tried in one linear pass."""

    def __init__(self, **patterns: str) -> None:
        self._patterns = patterns
        self._names = list(patterns)

    @cached_property
    def _set(self) -> Any:
        options = re2.Options()
        options.max_mem = 32 << 20
        patterns = re2.Set.SearchSet(options)
        for pattern in self._patterns.values():
            patterns.Add(pattern)
        patterns.Compile()
        return patterns

    def __call__(self, text: str) -> list[str]:
        """The names of the patterns that occur in the text."""
        found = self._set.Match(text.encode(errors="replace"))
        return [self._names[index] for index in found] if found else []
