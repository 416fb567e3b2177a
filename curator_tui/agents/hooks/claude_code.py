"""Claude Code's hook payloads and answers."""

from curator_tui.agents.hooks import Events, Json
from curator_tui.agents.hooks.options import Options

# Claude Code swaps a longer context for a preview.
CONTEXT_CHARS = 10_000
# Their responses hold whole files, which the model is never shown.
EDITORS = ("Edit", "MultiEdit", "NotebookEdit", "Write")


def _output(event: str, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def session_start(workspace: str, payload: Json) -> Json | None:
    from curator_tui.agents.hooks import packet, turn

    turn.begin_session(workspace)
    options = Options(workspace)
    context = packet.build(workspace, options, min(options.packet_chars, CONTEXT_CHARS))
    answer = _output("SessionStart", additionalContext=context) if context else {}
    return {**answer, "systemMessage": f"curator: {options.problem}"} if options.problem else answer


def user_prompt_submit(workspace: str, payload: Json) -> Json | None:
    from curator_tui.agents.hooks import turn

    # A sub-agent's prompt is not the owner's word.
    if payload.get("agent_id"):
        return None
    context = turn.prompt(workspace, payload.get("prompt") or "", payload.get("transcript_path") or "")
    return _output("UserPromptSubmit", additionalContext=context) if context else None


def pre_tool_use(workspace: str, payload: Json) -> Json | None:
    from curator_tui.agents.hooks.guard import refusal

    reason = refusal(Options(workspace).deny, payload.get("tool_name", ""), payload.get("tool_input") or {})
    # `allow` would skip the user's own permission prompt, so no objection is silence.
    return (
        _output("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason) if reason else None
    )


def post_tool_use(workspace: str, payload: Json) -> Json | None:
    from curator_tui.agents.hooks.cut import cut, is_wanted_whole

    if payload.get("tool_name") in EDITORS or is_wanted_whole(payload.get("tool_input") or {}):
        return None
    response = payload.get("tool_response")
    # Claude Code has saved a very long output itself, and shows only its start.
    if isinstance(response, dict) and response.get("persistedOutputPath"):
        return None
    shorter = cut(workspace, response, Options(workspace).result_chars)
    return _output("PostToolUse", updatedToolOutput=shorter) if shorter else None


def stop(workspace: str, payload: Json) -> None:
    from curator_tui.agents.hooks import after_action
    from curator_tui.sources.transcripts.claude_code import take

    after_action.from_transcript(workspace, payload, take)


EVENTS: Events = {
    "SessionStart": (session_start, 5),
    "UserPromptSubmit": (user_prompt_submit, 3),
    "PreToolUse": (pre_tool_use, 3),
    "PostToolUse": (post_tool_use, 8),
    "Stop": (stop, 8),
    "SessionEnd": (stop, 3),
}
