"""How much of MEMORY.md the agent's host loads, in the host's own units."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from curator_tui.client.locate import openclaw_setting
from curator_tui.settings import MemorySettings
from curator_tui.views import Gauge

OPENCLAW_FILE_CHARS = 20_000
OPENCLAW_TOTAL_CHARS = 60_000
OPENCLAW_LOADED_FIRST = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md")
OPENCLAW_HEAD_SHARE = 0.7
CLAUDE_LINES = 200
CLAUDE_BYTES = 25_000


def host_of(root: Path, settings: MemorySettings) -> str:
    if settings.host != "auto":
        return settings.host
    claude = any((root / sign).exists() for sign in ("CLAUDE.md", ".claude")) or ".claude" in root.parts
    return "claude-code" if claude and not (root / "SOUL.md").exists() else "openclaw"


def gauge(root: Path, settings: MemorySettings, lines: Sequence[str]) -> Gauge:
    host, text = host_of(root, settings), "".join(lines)
    if host == "openclaw":
        return Gauge(host, _utf16_length(text), settings.budget or _openclaw_limit(root), "characters")
    by_lines = Gauge(host, len(lines), settings.budget or CLAUDE_LINES, "lines")
    by_bytes = Gauge(host, len(text.encode()), CLAUDE_BYTES, "bytes")
    return max(by_lines, by_bytes, key=lambda measure: measure.used / measure.limit)


def described(gauge: Gauge) -> str:
    return f"{gauge.used:,} of the {gauge.limit:,} {gauge.unit} that {gauge.host} loads"


def lines_surely_loaded(measure: Gauge, lines: Sequence[str]) -> int:
    """How many lines from the top reach the agent. Both hosts keep the head of an oversize file."""
    if measure.used <= measure.limit:
        return len(lines)
    if measure.unit == "lines":
        return measure.limit
    in_bytes = measure.unit == "bytes"
    room = measure.limit if in_bytes else measure.limit * OPENCLAW_HEAD_SHARE
    sizes = accumulate(len(line.encode()) if in_bytes else _utf16_length(line) for line in lines)
    return next(count for count, size in enumerate(sizes) if size > room)


def _utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def _openclaw_limit(root: Path) -> int:
    each = _configured("bootstrapMaxChars", OPENCLAW_FILE_CHARS)
    earlier = (root / name for name in OPENCLAW_LOADED_FIRST)
    taken = sum(min(each, _utf16_length(f.read_text("utf-8", "replace"))) for f in earlier if f.is_file())
    return max(1, min(each, _configured("bootstrapTotalMaxChars", OPENCLAW_TOTAL_CHARS) - taken))


def _configured(name: str, default: int) -> int:
    value = openclaw_setting(f"agents.defaults.{name}")
    return value if isinstance(value, int) and value > 0 else default
