"""At the end of a turn: what the session did, for the service's after-action note."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable

from curator_tui.agents.hooks import Json
from curator_tui.client.wire import Connection
from curator_tui.sources.transcripts import Transcript, pi, strip_machine_text
from curator_tui.sources.transcripts.conversation import Conversation, Record
from curator_tui.text import one_line, shorten

Take = Callable[[Json, Conversation], None]

# This runs after every turn, so it reads only the end of a long session.
TAIL_BYTES = 2 << 20
MAX_FAILURES = 4


def from_transcript(workspace: str, payload: Json, take: Take) -> None:
    """A transcript may lag behind the hook, which is why the host also hands over the reply."""
    file, reply = payload.get("transcript_path") or "", payload.get("last_assistant_message") or ""
    lines = []
    if os.path.isfile(file):
        with open(file, "rb") as stream:
            stream.seek(max(os.path.getsize(file) - TAIL_BYTES, 0))
            lines = stream.readlines()
    _save(workspace, payload.get("session_id") or "", _follow(lines, take), reply)


def from_messages(workspace: str, session: str, messages: list[Json], error: str) -> None:
    lines = (json.dumps({"type": "message", "message": message}).encode() for message in messages)
    _save(workspace, session, _follow(lines, pi.take), error=error)


def _follow(lines: Iterable[bytes], take: Take) -> Conversation:
    conversation = Conversation(Transcript("", ""), "", None)
    conversation.follow((Record(at, at, line) for at, line in enumerate(lines, 1)), take)
    return conversation


def _save(workspace: str, session: str, conversation: Conversation, reply: str = "", error: str = "") -> None:
    if conversation.cursor.shared:
        return
    reading = conversation.reading()
    said = [passage for passage in reading.passages if passage.speaker == "agent"]
    last = "\n".join(passage.text for passage in said if passage.start == said[-1].start)
    # After "don't record that", the note goes back to the last reply that is still on the record, or to none.
    summary = last if conversation.cursor.muted else strip_machine_text(reply) or last
    if not (summary or conversation.cursor.muted):
        return
    calls = reading.calls
    tools = [tool for tool, _ in Counter(call.tool for call in calls).most_common()]
    failures = {call.command or call.tool: call.error for call in calls if call.error}
    worked = {call.command or call.tool: not call.error for call in calls}
    outcomes = [
        f"`{shorten(one_line(command), 80)}` failed{', then worked' if worked[command] else ''}: "
        + shorten(one_line(failure), 120)
        for command, failure in list(failures.items())[-MAX_FAILURES:]
    ]
    if calls:
        outcomes.append(f"{sum(not call.error for call in calls)} of {len(calls)} tool calls worked")
    if error:
        outcomes.append(f"The turn ended in an error: {one_line(error)}")
    note = {"session": session, "summary": summary, "tools": tools, "outcomes": outcomes}
    Connection(workspace).call("after_action", note)
