"""Codex's hooks have Claude Code's shapes. They cannot replace a tool's output, which Codex cuts itself."""

from curator_tui.agents.hooks import Events, Json, claude_code


def stop(workspace: str, payload: Json) -> None:
    from curator_tui.agents.hooks import after_action
    from curator_tui.sources.transcripts.codex import take

    after_action.from_transcript(workspace, payload, take)


EVENTS: Events = {
    **{event: claude_code.EVENTS[event] for event in ("SessionStart", "UserPromptSubmit", "PreToolUse")},
    "Stop": (stop, 3),
}
