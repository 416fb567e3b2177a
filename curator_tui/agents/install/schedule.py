"""The daily curation for when no service runs: a systemd timer, a launchd job or a crontab line."""

import hashlib
import json
import os
import plistlib
import shlex
import shutil
import sys
from itertools import product
from pathlib import Path

from cronsim import CronSim

from curator_tui import paths
from curator_tui.agents.install.steps import (
    Setup,
    attempt,
    command,
    curator,
    line_diff,
    own_file,
    with_block,
)
from curator_tui.errors import CuratorError
from curator_tui.settings import Settings, load_settings

WEEKDAYS = ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")
# A scheduler starts with an empty environment, and the service that it starts must find the same things.
LOCATIONS = (
    *("CURATOR_CACHE", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"),
    *("OPENCLAW_HOME", "OPENCLAW_STATE_DIR", "OPENCLAW_PROFILE", "OPENCLAW_CONFIG_PATH"),
)
# Fields by launchd's names; one that is missing matches every value.
Times = dict[str, list[int]]


def setup(workspace: Path, remove: bool) -> Setup:
    name = "curator-" + hashlib.blake2b(os.fsencode(workspace), digest_size=4).hexdigest()
    result = Setup()
    if remove:
        for scheduler in (_systemd, _launchd, _cron):
            scheduler(result, name, [], Settings())
        return result
    if "\n" in str(workspace):
        raise CuratorError("a scheduler cannot take a workspace whose path holds a line break")
    settings = load_settings(workspace)
    job = curator("-w", workspace, "curate", "--all")
    locations = [f"{key}={os.environ[key]}" for key in LOCATIONS if os.environ.get(key)]
    argv = ["/usr/bin/env", *locations, *job] if locations else job
    for scheduler in (_systemd, _launchd, _cron):
        probe = Setup()
        scheduler(probe, name, [], settings)
        if probe.present:
            break
    else:
        if sys.platform == "darwin":
            scheduler = _launchd
        elif attempt("systemctl", "--user", "show-environment").returncode == 0:
            scheduler = _systemd
        elif not shutil.which("crontab"):
            result.notes.append("Neither systemd nor cron runs here. " + _openclaw_job(name, job, settings))
            return result
    scheduler(result, name, argv, settings)
    result.notes.append(_openclaw_job(name, job, settings))
    return result


def _openclaw_job(name: str, job: list[str], settings: Settings) -> str:
    words = ["openclaw", "automations", "create", settings.schedule.cron, "--name", name, "--no-deliver"]
    zone = ["--tz", settings.schedule.timezone] if settings.schedule.timezone else []
    return "OpenClaw can run it instead:\n  " + shlex.join([*words, *zone, "--command-argv", json.dumps(job)])


def _times(expression: str, settings: Settings) -> list[Times]:
    """Cron fires when either the day or the weekday matches, which takes two entries elsewhere."""
    cron = CronSim(expression, settings.now())
    plain = all(isinstance(day, int) and day >= 0 for day in {*cron.days, *cron.weekdays})
    if len(expression.split()) != 5 or not plain:
        raise CuratorError(f"{paths.SETTINGS}: schedulers need a schedule.cron of 5 fields, without L or #")
    weekdays = {day % 7 for day in cron.weekdays if isinstance(day, int)}
    fields = {
        "Minute": (cron.minutes, 60),
        "Hour": (cron.hours, 24),
        "Day": (cron.days, 31),
        "Month": (cron.months, 12),
        "Weekday": (weekdays, 7),
    }
    times = {key: sorted(values) for key, (values, every) in fields.items() if len(values) < every}
    if cron.day_and:
        return [times]
    return [{key: times[key] for key in times if key != other} for other in ("Day", "Weekday")]


def _in_local_time(result: Setup, settings: Settings) -> str:
    """Cron and launchd know only the machine's time zone."""
    expression, now = settings.schedule.cron, settings.now()
    if now.utcoffset() == now.astimezone().utcoffset():
        return expression
    minute, hour, *days = expression.split()
    if minute.isdigit() and hour.isdigit() and days == ["*"] * 3:
        local = now.replace(hour=int(hour), minute=int(minute)).astimezone()
        return f"{local.minute} {local.hour} * * *"
    result.notes.append(f"The job follows this machine's clock, not {settings.schedule.timezone}.")
    return expression


def _cron(result: Setup, name: str, argv: list[str], settings: Settings) -> None:
    if not shutil.which("crontab"):
        return
    listed = attempt("crontab", "-l")
    if listed.returncode and "no crontab" not in listed.stderr.lower():
        raise CuratorError(f"`crontab -l` failed, so the crontab was left alone: {listed.stderr.strip()}")
    line = ""
    if argv:
        expression = _in_local_time(result, settings)
        _times(expression, settings)
        line = f"{' '.join(expression.split())} {shlex.join(argv)} >/dev/null 2>&1".replace("%", r"\%")
    old, begin = listed.stdout, f"# {name}"
    new = with_block(old, begin, f"# end of {name}", line)
    result.present |= begin in old
    if new != old:
        result.add(command("crontab", "-", stdin=new, diff=line_diff(old, new)))


def _systemd(result: Setup, name: str, argv: list[str], settings: Settings) -> None:
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")
    service, timer = folder / f"{name}.service", folder / f"{name}.timer"
    systemctl = ("systemctl", "--user")
    result.present |= timer.exists()
    if not argv:
        if timer.exists():
            result.add(command(*systemctl, "disable", "--now", timer.name, may_fail=True))
            result.add(own_file(timer, ""), own_file(service, ""))
            result.add(command(*systemctl, "daemon-reload", may_fail=True))
        return
    quoted = " ".join(json.dumps(word, ensure_ascii=False) for word in argv)
    start = quoted.replace("%", "%%").replace("$", "$$")
    calendars = "".join(
        f"OnCalendar={_calendar(times)} {settings.schedule.timezone}".rstrip() + "\n"
        for times in _times(settings.schedule.cron, settings)
    )
    unit = "[Unit]\nDescription=Curate an agent's memory\n\n"
    # KillMode spares the workspace's service, which other clients may have joined.
    result.add(
        own_file(service, f"{unit}[Service]\nType=oneshot\nKillMode=process\nExecStart={start}\n"),
        own_file(timer, f"{unit}[Timer]\n{calendars}Persistent=true\n\n[Install]\nWantedBy=timers.target\n"),
    )
    if result.steps or attempt(*systemctl, "is-enabled", timer.name).returncode:
        result.add(command(*systemctl, "daemon-reload"), command(*systemctl, "enable", "--now", timer.name))


def _calendar(times: Times) -> str:
    month, day, hour, minute = (
        ",".join(f"{value:02}" for value in times.get(key, ())) or "*"
        for key in ("Month", "Day", "Hour", "Minute")
    )
    weekdays = ",".join(WEEKDAYS[value] for value in times.get("Weekday", ()))
    return f"{weekdays} *-{month}-{day} {hour}:{minute}:00".lstrip()


def _launchd(result: Setup, name: str, argv: list[str], settings: Settings) -> None:
    file = Path.home() / "Library/LaunchAgents" / f"{name}.plist"
    domain = f"gui/{os.getuid()}"
    unload = command("launchctl", "bootout", f"{domain}/{name}", may_fail=True) if file.exists() else None
    result.present |= file.exists()
    if not argv:
        result.add(unload, own_file(file, ""))
        return
    intervals = [
        dict(zip(times, values, strict=True))
        for times in _times(_in_local_time(result, settings), settings)
        for values in product(*times.values())
    ]
    job = {"Label": name, "ProgramArguments": argv, "StartCalendarInterval": intervals}
    written = own_file(file, plistlib.dumps({**job, "AbandonProcessGroup": True}).decode())
    if written or attempt("launchctl", "print", f"{domain}/{name}").returncode:
        result.add(unload, written, command("launchctl", "bootstrap", domain, str(file)))
