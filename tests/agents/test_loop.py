"""Claude Code's hooks against the real service."""

import json
import threading

from curator_tui import paths

RULE = "Invoices go out as PDF only"


def transcript(ws, home, *contents):
    """Alternating user and assistant records, where Claude Code keeps them."""
    name = "".join(char if char.isalnum() else "-" for char in str(ws.root))
    file = home / ".claude/projects" / name / "s1.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as lines:
        for at, content in enumerate(contents):
            role = ("user", "assistant")[at % 2]
            record = {"type": role, "uuid": f"u{at}", "sessionId": "s1", "cwd": str(ws.root)}
            record |= {"timestamp": "2026-09-30T08:00:00Z", "message": {"role": role, "content": content}}
            print(json.dumps(record), file=lines)
    return str(file)


def pending(ws):
    return [card.text for card in ws.api.inbox(backlog=True)]


def test_what_the_owner_approves_reaches_the_next_prompt_and_is_not_learned_again(ws, home, hook):
    question = "In which format do invoices go out?"
    ws.api.status()
    assert hook("UserPromptSubmit", prompt=f"Remember that {RULE.lower()}.") is None
    ws.api.curate()
    (card,) = ws.api.inbox(backlog=True)
    assert hook("UserPromptSubmit", prompt=question) is None

    ws.api.accept([card.id])
    recalled = hook("UserPromptSubmit", prompt=question)["additionalContext"]
    assert RULE.lower() in recalled.lower()
    assert hook("UserPromptSubmit", prompt="Rename the loop variable") is None

    ws.api.brief()
    briefing = hook("SessionStart", source="startup")["additionalContext"]
    echoed = f"{briefing}\n{recalled}".replace("as PDF only", "always by post").replace(
        "as pdf only", "by post"
    )
    ws.write("memory/2026-09-30.md", f"# 2026-09-30\n\n{echoed}\n")
    transcript(ws, home, f"{echoed}\nhello")
    hook("UserPromptSubmit", prompt=echoed)
    ws.api.curate()
    assert pending(ws) == []


def test_a_session_has_one_after_action_note(ws, home, hook):
    file = transcript(
        ws,
        home,
        "Export the invoices",
        [{"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make export"}}],
        [{"type": "tool_result", "tool_use_id": "t1", "content": "Exit code 2\nno rule", "is_error": True}],
        [{"type": "text", "text": "Exported.\nLesson: the exporter drops empty rows, so always count rows."}],
    )
    ws.api.status()
    assert hook("Stop", session_id="s1", transcript_path=file, last_assistant_message="Halfway.") is None
    assert "Halfway" in ws.read(paths.AFTER_ACTION)
    hook("SessionEnd", session_id="s1", transcript_path=file, reason="other")
    ws.api.curate()
    note = ws.read(paths.AFTER_ACTION)
    assert all(part in note for part in ("Exported", "Bash", "make export"))
    assert "Halfway" not in note
    assert any("empty rows" in text for text in pending(ws))


def test_a_prompt_is_answered_during_a_long_job_and_beside_a_waiting_client(ws, hook, tmp_path):
    api = ws.api
    api.remember(RULE, accept=True)
    for number in range(400):
        lines = (f"- Shelf {number} holds {count} crates of part {number * count}\n" for count in range(100))
        (tmp_path / f"{number}.md").write_text("".join(lines))
    job = threading.Thread(target=lambda: (api.import_from("markdown", str(tmp_path)), api.curate()))
    job.start()
    status = api.status()
    while status.work is None:
        status = api.wait(status.revision, 1)
    assert RULE in hook("UserPromptSubmit", prompt="How do invoices go out?")["additionalContext"]
    assert job.is_alive()
    job.join()
