"""The questions that our OpenClaw plugin asks. A payload is `{"event": …, "ctx": …}`."""

import re

from curator_tui.agents.hooks import Events, Json
from curator_tui.agents.hooks.options import Options

# Stricter than the transcript readers' rule, whose module is too slow to import for a prompt.
_SHARED_KEY = r"(?i)(?:^|:)(?:group|channel|room|cron|subagent|hook|acp)[:-]|@g\.us"


def is_private(ctx: Json) -> bool:
    """Whether the conversation is the owner's alone. One that cannot be told is not."""
    key = ctx.get("sessionKey") or ""
    if not key or re.search(_SHARED_KEY, re.sub(r"^agent:[^:]*:", "", key)):
        return False
    # With `session.groupScope: "main"`, a chat message in the main session may come from a group.
    maybe_group = ctx.get("groupsInMain") and ctx.get("channel") not in (None, "webchat")
    return not (maybe_group or ctx.get("jobId") or ctx.get("trigger") == "cron")


def _is_owners_turn(ctx: Json) -> bool:
    origin = (ctx.get("inputProvenance") or {}).get("kind") or "external_user"
    return (
        is_private(ctx) and (ctx.get("trigger") or "user") in ("user", "manual") and origin == "external_user"
    )


def session_start(workspace: str, payload: Json) -> Json:
    from curator_tui.agents.hooks import packet, turn

    turn.begin_session(workspace)
    options = Options(workspace)
    return {
        "packet": packet.build(workspace, options, options.packet_chars),
        "files": packet.files(workspace, options),
    }


def before_prompt_build(workspace: str, payload: Json) -> Json:
    from curator_tui.agents.hooks import turn

    ctx = payload["ctx"]
    context = turn.prompt(workspace, payload["event"].get("prompt") or "") if _is_owners_turn(ctx) else ""
    return {"private": is_private(ctx), "prependContext": context}


def before_tool_call(workspace: str, payload: Json) -> Json:
    from curator_tui.agents.hooks.cut import is_wanted_whole
    from curator_tui.agents.hooks.guard import refusal

    event, options = payload["event"], Options(workspace)
    arguments = event.get("params") or {}
    if reason := refusal(options.deny, event.get("toolName") or "", arguments):
        return {"block": True, "blockReason": reason}
    return {"resultChars": None if is_wanted_whole(arguments) else options.result_chars}


def tool_result_persist(workspace: str, payload: Json) -> Json:
    from curator_tui.agents.hooks.cut import cut

    return {"content": cut(workspace, payload["event"].get("content"), Options(workspace).result_chars)}


def agent_end(workspace: str, payload: Json) -> None:
    ctx, event = payload["ctx"], payload["event"]
    if _is_owners_turn(ctx):
        from curator_tui.agents.hooks import after_action

        session = ctx.get("sessionId") or ctx["sessionKey"]
        after_action.from_messages(workspace, session, event.get("messages") or [], event.get("error") or "")


EVENTS: Events = {
    "session_start": (session_start, 5),
    "before_prompt_build": (before_prompt_build, 3),
    "before_tool_call": (before_tool_call, 3),
    "tool_result_persist": (tool_result_persist, 5),
    "agent_end": (agent_end, 8),
}
