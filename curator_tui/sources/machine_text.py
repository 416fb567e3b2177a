"""What hosts put into a conversation around, or in place of, a person's words."""

import re

from curator_tui.sources.files import plain
from curator_tui.sources.masking import blank, without_private
from curator_tui.sources.prefilter import Prefilter

_TAGS = (
    "system-reminder|task-notification|active_memory_plugin|relevant-memories|environment_context"
    "|user_instructions|turn_aborted"
    "|user-prompt-submit-hook|ide_opened_file|ide_selection|ide_diagnostics|skill|user_shell_command"
    "|subagent_notification|teammate-message|INSTRUCTIONS|(?:local-)?command-[a-z]{1,12}|bash-[a-z]{1,12}"
)
_FENCE = r"\n\s{0,4}```[a-z]*\n(?:.*\n)*?(?:```|.*\Z)"
_BLOCKS = [
    (literal, re.compile(pattern, re.MULTILINE))
    for literal, pattern in (
        ("<", rf"(?s:^[ \t]*<({_TAGS})(?: [^<>\n]{{0,200}})?>(?!`).*?(?:</\1>|\Z))"),
        ("<system-", r"(?s:(?<!`)<system-reminder>.*?(?:</system-reminder>|\Z))"),
        ("<<<", r"(?s:<<<(?:BEGIN_OPENCLAW_INTERNAL|EXTERNAL_UNTRUSTED).*?(?:<<<END_[^<>]{0,200}>>>|\Z))"),
        ("ontext", r"(?s:^(?:Context: ⟦openclaw:ctx⟧[ \t]*$|Untrusted context \(metadata).*)"),
        ("⟦", rf"^.*⟦openclaw:ctx⟧[ \t]*$(?:{_FENCE}|(?:\n.+)*)"),
        ("(untrusted", rf"^.{{0,60}} \(untrusted(?: metadata|, for context)\):[ \t]*$(?:{_FENCE})?"),
        ("System", r"^System(?: \(untrusted\))?: \[.*"),
        ("[", r"^\[(?:message_id: |media attached|Request interrupted by user)[^\]\n]{0,500}\]"),
        ("[[", r"\[\[ ?reply_to[^\]\n]{0,80}\]\] ?"),
    )
]  # fmt: skip
_TIME_PREFIX = re.compile(
    r"\A(\s*)\[(?:\w{3} |\w{3,12} [^\]\n]{0,80}?)\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,40}\] ?"
)
_WAKE_UPS = (
    *("[OpenClaw heartbeat poll]", "[OpenClaw exec completion]", "[OpenClaw cron wake]", "[cron:"),
    *("[OpenClaw session event]", "[System Message]", "Follow the heartbeat monitor scratch"),
    *("Read HEARTBEAT.md if it exists", "Pre-compaction memory flush", "A new session was started via /new"),
    "A scheduled reminder has been triggered",
)
_EVENTS = ("System: [", "System (untrusted): [")
# Queued events are also put in front of a person's next message, which then has its usual envelope.
_ENVELOPE = re.compile(r"\(untrusted metadata\):|⟦openclaw:ctx⟧|\n\[\w{3,12} [^\]\n]{0,80}\d\d:\d\d")
_BOOT_TEXTS = (
    *("# AGENTS.md instructions", "# Project Context", "Caveat: The messages below were generated"),
    *("This session is being continued from a previous conversation", "<command-", "<local-command-"),
)
_BOOT_FILE = re.compile(
    r"#{1,2} (?:\S*/)?(?:AGENTS|SOUL|IDENTITY|USER|MEMORY|BOOT|BOOTSTRAP|TOOLS|HEARTBEAT|CLAUDE)\.md\b"
)
_SILENT = ("NO_REPLY", "HEARTBEAT_OK")
_NOT_THE_OWNER = re.compile(r"(?:^|:)(?:group|channel|room|cron|subagent|hook):")
_GROUP_METADATA = re.compile(r'"(?:is_group_chat": ?true|group_subject"|chat_type": ?"(?:group|channel))')
_marks = Prefilter(
    any=r"[<⟦]|(?m:^\s*\[)|\[\[|[uU]ntrusted|Briefing|Written by Curator|\.md\b|"
    + "|".join(re.escape(mark) for mark in (*_WAKE_UPS, *_EVENTS, *_BOOT_TEXTS, *_SILENT))
)


def is_shared_session(key: str) -> bool:
    """Whether an OpenClaw session key is that of a group, a job, a sub-agent or a webhook."""
    return bool(_NOT_THE_OWNER.search(key))


def is_from_others(text: str) -> bool:
    """Whether a prompt shows that its session is a group's or a sub-agent's."""
    return "[Subagent Context]" in text or ('"' in text and bool(_GROUP_METADATA.search(text, 0, 4000)))


def _opening(text: str) -> str:
    start = text.lstrip()[:400]
    return _TIME_PREFIX.sub("", start).lstrip() if start.startswith("[") else start


def is_boot_text(text: str) -> bool:
    start = _opening(text)
    return start.startswith(_BOOT_TEXTS) or bool(_BOOT_FILE.match(start))


def is_wake_up(text: str) -> bool:
    """Whether this prompt is a heartbeat, a job or an event, so that its answer is routine too."""
    return _starts_as_wake_up(text) or (bool(_marks(text)) and _starts_as_wake_up(_without_blocks(text)))


def _starts_as_wake_up(text: str) -> bool:
    start = _opening(text)
    return start.startswith(_WAKE_UPS) or (start.startswith(_EVENTS) and not _ENVELOPE.search(text))


def _without_blocks(text: str) -> str:
    text = without_private(text)
    for literal, block in _BLOCKS:
        if literal in text:
            text = block.sub(lambda match: blank(match[0]), text)
    return text


def blank_machine_text(text: str) -> str:
    """Keeps the line count."""
    if not _marks(text):
        return text
    kept = _without_blocks(text)
    if is_wake_up(text) or is_boot_text(text) or is_boot_text(kept) or kept.strip("\n *`.") in _SILENT:
        return blank(text)
    return _TIME_PREFIX.sub(r"\1", kept)


def strip_machine_text(text: str) -> str:
    """What the person or the agent said; "" if a host wrote all of it."""
    return blank_machine_text(plain(text)).strip()
