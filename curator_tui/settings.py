"""`curator.toml`: every setting, with its default."""

import tomllib
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.records import Category

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1)]
ProviderName = Literal["", "gemini", "openai", "ollama", "llama.cpp", "anthropic"]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class ReviewSettings(Section, frozen=True):
    daily_cap: Count = 20
    categories: tuple[Category, ...] = get_args(Category)
    link_threshold: Share = 0.5
    auto_accept_above: Share | None = None


class MemorySettings(Section, frozen=True):
    host: Literal["auto", "openclaw", "claude-code"] = "auto"
    budget: Count | None = None


class SourceSettings(Section, frozen=True):
    transcripts: bool = True
    exclude: tuple[str, ...] = ()


class PatternSettings(Section, frozen=True):
    events: Annotated[int, Meta(ge=2)] = 3
    errors: Annotated[int, Meta(ge=2)] = 2
    tools: Annotated[int, Meta(ge=2)] = 5
    window_days: Count = 30


class ScheduleSettings(Section, frozen=True):
    cron: str = "0 4 * * *"
    timezone: str = ""
    size_kb: Count = 100


class ProviderSettings(Section, frozen=True):
    name: ProviderName = ""
    model: str = ""
    base_url: str = ""
    daily_requests: Count | None = None


class SearchSettings(Section, frozen=True):
    local_models: bool = True
    embeddings: Literal["local", "gemini", "openai", "ollama", "baidu"] = "local"
    model: str = ""
    base_url: str = ""
    pinecone_host: str = ""


class GitSettings(Section, frozen=True):
    commit: bool = False
    push: bool = False
    notes: bool = False


class HookSettings(Section, frozen=True):
    packet_chars: Count = 6000
    checklist: tuple[str, ...] = ()
    memory_files: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    result_chars: Count = 12000


class TuiSettings(Section, frozen=True):
    theme: str = ""
    keys: dict[str, str] = {}


class Settings(Section, frozen=True):
    review: ReviewSettings = ReviewSettings()
    memory: MemorySettings = MemorySettings()
    sources: SourceSettings = SourceSettings()
    patterns: PatternSettings = PatternSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    provider: ProviderSettings = ProviderSettings()
    search: SearchSettings = SearchSettings()
    git: GitSettings = GitSettings()
    hooks: HookSettings = HookSettings()
    tui: TuiSettings = TuiSettings()

    def now(self) -> datetime:
        """The time where the owner is."""
        zone = self.schedule.timezone
        return datetime.now(ZoneInfo(zone)) if zone else datetime.now().astimezone()

    def today(self) -> str:
        return self.now().date().isoformat()


def _read(workspace: Path) -> str:
    file = workspace / paths.SETTINGS
    try:
        return file.read_text(encoding="utf-8-sig") if file.exists() else ""
    except (OSError, UnicodeError) as error:
        raise CuratorError(f"{paths.SETTINGS} cannot be read as UTF-8 text: {error}") from error


def _lower_case(value: Any, name: str = "") -> Any:
    """Names of settings, and values that are one of a few words, may be typed in any case."""
    if isinstance(value, dict):
        return {key.lower(): _lower_case(inner, key.lower()) for key, inner in value.items()}
    if isinstance(value, list):
        return [_lower_case(inner, name) for inner in value]
    return (
        value.lower()
        if isinstance(value, str) and name in ("name", "host", "embeddings", "categories")
        else value
    )


def _parse(text: str) -> Settings:
    from cronsim import CronSim, CronSimError

    try:
        settings = msgspec.convert(_lower_case(tomllib.loads(text)), Settings, strict=False)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise CuratorError(f"{paths.SETTINGS}: {str(error).replace('$.', '')}") from error
    try:
        CronSim(settings.schedule.cron, settings.now())
    except CronSimError as error:
        raise CuratorError(f"{paths.SETTINGS}: schedule.cron is no cron expression: {error}") from error
    except (KeyError, ValueError, OSError) as error:
        zone = settings.schedule.timezone
        raise CuratorError(f"{paths.SETTINGS}: schedule.timezone {zone!r} is not like Asia/Tokyo") from error
    return settings


def load_settings(workspace: Path) -> Settings:
    return _parse(_read(workspace))


def save_setting(workspace: Path, section: str, key: str, value: Any) -> None:
    """Change one setting and keep the owner's comments. The service notices by itself."""
    import tomlkit

    text = _read(workspace)
    _parse(text)
    document = tomlkit.parse(text)
    document.setdefault(section, tomlkit.table())[key] = value
    _parse(document.as_string())
    (workspace / paths.SETTINGS).write_text(document.as_string(), encoding="utf-8")
