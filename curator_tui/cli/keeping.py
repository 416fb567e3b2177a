"""curate, brief, sync, stats, doctor and import."""

import os
from argparse import Namespace
from collections.abc import Iterator

from curator_tui import paths
from curator_tui.cli.terminal import Json, Terminal, counted
from curator_tui.errors import CuratorError

_MARKS = {"ok": "✓", "mended": "✓", "warning": "!", "error": "✗"}
_PLURALS = {"summary": "summaries"}


def _cards(by_kind: dict[str, int]) -> str:
    return ", ".join(counted(count, kind, _PLURALS.get(kind, "")) for kind, count in by_kind.items())


def curate(terminal: Terminal, args: Namespace) -> None:
    if args.today + args.all + bool(args.date) > 1:
        raise CuratorError("Choose one of --today, --date and --all.")
    with terminal.rehearsal() if args.dry_run else terminal.progress():
        run = terminal.call("curate", date="today" if args.today else args.date, dry_run=args.dry_run)

    def lines(run: Json) -> Iterator[str]:
        proposed = (
            f"{'would propose' if run['dry_run'] else 'proposed'} {_cards(run['proposed']) or 'nothing new'}"
        )
        read = counted(run["notes"], "note") if run["notes"] else "the workspace"
        yield f"Read {read} in {run['seconds']:.1f} s and {proposed}."
        yield f"{counted(run['pending'], 'card')} {'would be ' if run['dry_run'] else ''}pending."
        if run["no_data"]:
            yield f"No data for {', '.join(run['no_data'])}."
        yield from (f"! {failure}" for failure in run["failures"])

    terminal.show(run, lines)
    if not args.dry_run:
        terminal.report_notices(terminal.call("status"))


def brief(terminal: Terminal, args: Namespace) -> None:
    written = {"path": paths.BRIEFING, "text": terminal.call("brief")}
    terminal.show(written, lambda _: [written["text"].rstrip()])


def sync(terminal: Terminal, args: Namespace) -> None:
    with terminal.progress():
        written = {"files": terminal.call("sync", embeddings=args.embeddings)}
    terminal.show(
        written, lambda _: [f"Up to date: {', '.join(written['files']) or 'nothing to write yet'}."]
    )


def stats(terminal: Terminal, args: Namespace) -> None:
    def recent(counts: dict[str, int]) -> str:
        return ", ".join(f"{when}: {count}" for when, count in list(counts.items())[-4:])

    def lines(figures: Json) -> Iterator[str]:
        status, gauge, runs = figures["status"], figures["status"]["gauge"], figures["runs"]
        rows = {
            "Memories": f"{status['memories']:,}",
            "Pending": _cards(status["pending"]) or "nothing",
            "MEMORY.md": "{used:,} of the {limit:,} {unit} that {host} loads".format(**gauge),
            "Compression": figures["compression"]
            and f"{figures['compression']:g} bytes of notes for each of memory",
            "Accepted": figures["acceptance"] is not None and f"{figures['acceptance']:.0%} of decided cards",
            "Patterns a week": recent(figures["patterns_by_week"]),
            "Skills a month": recent(figures["skills_by_month"]),
            "Last run": runs and f"{runs[0]['id'][:16].replace('T', ' ')} ({runs[0]['trigger']})",
            "Failures": runs and "; ".join(runs[0]["failures"]),
            "Next run": figures["next_run"][:16].replace("T", " "),
            "Provider": status["provider"]
            and "{provider}, {provider_requests} of {provider_cap} requests today".format(**status),
        }
        yield from (f"{name:16} {value}" for name, value in rows.items() if value)

    terminal.report_notices(terminal.call("settle"))
    terminal.show(terminal.call("stats"), lines)


def doctor(terminal: Terminal, args: Namespace) -> int:
    from pathlib import Path

    import msgspec

    from curator_tui.agents import install

    with terminal.progress():
        findings = terminal.call("doctor", mend=args.mend)
        if any((found["check"], found["state"]) == ("database", "mended") for found in findings):
            terminal.connection.close()
            findings += terminal.call("doctor", mend=True)
    findings += msgspec.to_builtins(install.check(Path(terminal.workspace)))

    def lines(findings: list[Json]) -> Iterator[str]:
        for found in findings:
            mended = "mended: " if found["state"] == "mended" else ""
            yield f"{_MARKS[found['state']]} {found['check']:12} {mended}{found['detail']}"
            yield from [f"{'':15}{found['remedy']}"] if found["remedy"] else ()

    terminal.show(findings, lines)
    return int(any(found["state"] == "error" for found in findings))


def import_from(terminal: Terminal, args: Namespace) -> None:
    path = os.path.abspath(os.path.expanduser(args.path))
    options = {
        name: getattr(args, name) for name in ("dry_run", "min_turns", "min_length", "keep_all", "exclude")
    }
    if args.kind in ("chatgpt", "claude", "markdown") and not args.dry_run and os.path.exists(path):
        warning = f"Redacted copies go to {paths.IMPORTS}/, where the agent's host will index them too."
        if terminal.is_interactive and not args.yes:
            terminal.confirm([warning], "Import?")
        else:
            terminal.note(warning)
    with terminal.rehearsal() if args.dry_run else terminal.progress():
        result = terminal.call("import_from", kind=args.kind, path=path, options=options)

    def lines(result: Json) -> Iterator[str]:
        counts = "{imported:,}; {unchanged:,} known already, {filtered:,} filtered out".format(**result)
        yield f"{'Would import' if result['dry_run'] else 'Imported'} {counts}."
        yield from (f"! {why}" for why in result["skipped"])
        yield from filter(None, [result["notice"]])
        if result["card"] and not result["dry_run"]:
            yield f"They wait for review. `curator accept {result['card']}` takes them all."

    terminal.show(result, lines)
