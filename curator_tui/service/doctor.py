"""What is wrong with a workspace, and mending what can be mended."""

import os
import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from curator_tui import paths
from curator_tui.client.locate import openclaw_agents, openclaw_config, openclaw_setting
from curator_tui.errors import CuratorError
from curator_tui.review.forgetting import BACKUPS
from curator_tui.service.parts import Parts
from curator_tui.store.database import FILE, DamagedDatabase
from curator_tui.views import Finding
from curator_tui.workspace import files
from curator_tui.workspace.budget import described
from curator_tui.workspace.document import Document

DREAMING = "plugins.entries.memory-core.config.dreaming.enabled"
LOW_DISK_BYTES = 50 << 20
MEND = "Run `curator doctor --mend`."


def examine_failed_start(root: Path, error: CuratorError, mend: bool) -> list[Finding]:
    if not isinstance(error, DamagedDatabase):
        return [Finding("start", "error", str(error))]
    if not mend:
        return [Finding("database", "error", str(error), MEND)]
    state = root / paths.STATE
    (state / BACKUPS).mkdir(exist_ok=True)
    for file in state.glob(f"{FILE}*"):
        file.replace(state / BACKUPS / f"{int(time.time())}-{file.name}")
    detail = (
        f"The damaged database is now in {paths.STATE}/{BACKUPS}. Memories and links come back from the files"
    )
    return [Finding("database", "mended", f"{detail}, and cards from the notes; History starts afresh.")]


def examine(parts: Parts, mend: bool) -> list[Finding]:
    core = parts.core
    findings = [*_workspace(parts), *_memory(parts), *_models(parts, mend)]
    parts.worker.drain("forgetting")
    if mend:
        if core.index.mend():
            findings.append(Finding("index", "mended", "A damaged part of the search index is rebuilt."))
        parts.lookout.rescan_soon()
        parts.worker.drain("watching", "reading memory", "indexing", "writing derived files")
    unreadable = {**core.desk.unreadable, **parts.conversations.unreadable}.values()
    findings += [
        Finding("sources", "warning", why, "Mend the file; it is read again when it changes.")
        for why in unreadable
    ]
    notices = {topic: text for topic, text in core.notices.items() if "models" not in topic}
    findings += [Finding(topic, "warning", text) for topic, text in notices.items()]
    if core.index.notice:
        findings.append(Finding("search", "warning", core.index.notice))
    return [*findings, *_provider(parts)]


def _workspace(parts: Parts) -> Iterator[Finding]:
    core = parts.core
    if not os.access(core.root, os.W_OK):
        yield Finding("workspace", "error", f"{core.root} is read-only.", "Make it writable to accept cards.")
    elif (free := shutil.disk_usage(core.root).free) < LOW_DISK_BYTES:
        yield Finding("workspace", "error", f"The disk has only {free >> 20} MB free.", "Make room on it.")
    else:
        yield Finding("workspace", "ok", str(core.root))
    counts = f"{len(core.store.memories):,} memories, {len(core.store.cards):,} cards"
    yield Finding("database", "ok", f"{counts}, {len(core.store.verdicts):,} verdicts")
    notes = sum(map(len, parts.library.daily_notes().values()))
    if parts.lookout.watcher.watching:
        yield Finding("watcher", "ok", f"Changes are seen at once; daily notes: {notes:,}")
    else:
        yield Finding(
            "watcher", "warning", "The file system sends no events, so it is rescanned every few seconds."
        )


def _memory(parts: Parts) -> Iterator[Finding]:
    core, path, gauge = parts.core, parts.core.desk.memory_path, parts.core.gauge()
    try:
        Document.read(core.root, path).append([])
    except CuratorError as error:
        yield Finding("memory", "error", str(error))
    size = f"{path} holds {described(gauge)}"
    if gauge.used > gauge.limit:
        yield Finding(
            "budget",
            "warning",
            f"{size}; the rest is cut.",
            "Accept any clean-up cards in the inbox, or move whole sections to memory/topics/.",
        )
    else:
        yield Finding("budget", "ok", size)
    is_openclaws = bool(openclaw_config()) and any(
        os.path.realpath(w) == str(core.root) for w in openclaw_agents().values()
    )
    promoted = sum(memory.promoted and memory.is_held for memory in core.store.memories.values())
    if openclaw_setting(DREAMING) is not False and (is_openclaws or promoted):
        so_far = f" (entries so far: {promoted})" if promoted else ""
        detail = f"OpenClaw's dreaming writes to {path} without review{so_far}."
        yield Finding("dreaming", "warning", detail, f"Run `openclaw config set {DREAMING} false`.")


def _models(parts: Parts, mend: bool) -> Iterator[Finding]:
    core = parts.core
    if not core.desk.settings.search.local_models:
        yield Finding("models", "ok", "Switched off in the settings")
        return
    try:
        # Checking means hashing every model, so it is done again only when one has changed.
        stamps = [files.stamp(file) for file in Path(paths.cache_dir()).rglob("*")]
        check = partial(core.local.verify, mend)
        for problem in check() if mend else core.memo("model check", stamps, check):
            yield Finding("models", "mended", problem) if mend else Finding("models", "error", problem, MEND)
    except CuratorError as error:
        yield Finding("models", "error", str(error), "Try again once the network is back.")
    if mend:
        parts.encoder.wait()
    if failure := core.notices.get("fetching models"):
        yield Finding("models", "warning", failure, f"Search is by keywords meanwhile. {MEND}")
    elif fetching := core.work.get("models"):
        yield Finding("models", "warning", f"{fetching.label}. Search is by keywords meanwhile.")
    else:
        yield Finding("models", "ok", f"The {core.local.encoder} encoder is in use")


def _provider(parts: Parts) -> Iterator[Finding]:
    settings = parts.core.desk.settings.provider
    if not settings.name:
        yield Finding("provider", "ok", "None is named, so no text goes to a language model")
        return
    from curator_tui.inference.providers import Provider

    try:
        Provider(settings)
        used = f"{parts.provider.used()} of {parts.provider.cap()} requests today"
        yield Finding("provider", "ok", f"{settings.name}, {used}")
    except CuratorError as error:
        yield Finding("provider", "error", str(error))
