import json
import subprocess
import sys
from typing import get_args

from curator_tui import connect
from curator_tui.records import CardKind


def curator(*words):
    done = subprocess.run(
        [sys.executable, "-m", "curator_tui", *words, "--json"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_demo_shows_every_kind_of_card(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    root = curator("demo")["workspace"]
    try:
        curator("-w", root, "curate", "--all")
        cards = curator("-w", root, "inbox", "--all")
        unused = [skill.name for skill in connect(root).skills() if skill.unused]
    finally:
        curator("-w", root, "stop")
    assert {card["kind"] for card in cards} == set(get_args(CardKind))
    assert any("PDF only" in card["text"] and len(card["evidence"]) == 2 for card in cards)
    assert sorted(card["pattern"]["kind"] for card in cards if card["pattern"]) == ["error", "event", "tool"]
    assert {bool(card["skill"]["updates"]) for card in cards if card["skill"]} == {True, False}
    assert unused == ["market-stall"]
    assert "not-a-real-password" not in json.dumps(cards)
