"""The real SDKs, against a server on loopback."""

import json
import logging
import subprocess
import sys
import threading
from functools import partial

import pytest
from msgspec import structs

from curator_tui.errors import CuratorError
from curator_tui.inference.local import LocalModels
from curator_tui.inference.providers import PRESETS, contract
from curator_tui.inference.providers.keys import api_key
from curator_tui.pipeline import refining
from curator_tui.pipeline.refining import Job
from curator_tui.pipeline.refining.prompt import INSTRUCTIONS, SCHEMA, bounded_schema
from curator_tui.records import Passage

TODAY = "2026-02-16"
TEXT = "Invoices go out as PDF only"
JOBS = [Job("note", [Passage("memory/2026-02-15.md", 3, 3, TEXT, date="2026-02-15")], [])]
GOOD = {"facts": [{"card": "", "cites": ["p1"], "text": TEXT}], "pairs": [], "prose": []}
PATHS = {"gemini": ":generateContent", "anthropic": "/v1/messages", "openai": "/v1/chat/completions"}
SDKS = list(PATHS)
Refiner = partial(refining.Refiner, models=LocalModels())


def quota(id):
    details = [{"violations": [{"quotaId": id}]}, {"retryDelay": "36s"}]
    return 429, {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "", "details": details}}


def failure(server, name, reply):
    """What a bad reply comes to. The same job must succeed once the provider does."""
    ledger = {}
    refiner = Refiner(server.settings(name), ledger)
    server.respond = lambda asked: reply
    result = refiner.refine(JOBS, TODAY)
    assert (result.done, result.found, len(server.requests), refiner.used(TODAY)) == ((), (), 1, 1)
    assert result.retry_after > 0
    assert server.key not in result.notice + str(ledger)
    server.respond = lambda asked: GOOD
    assert refiner.refine(JOBS, "2026-02-17").done == ("note",)
    return result


@pytest.mark.parametrize("name", PRESETS)
def test_one_prompt_and_one_schema(server, name, caplog):
    caplog.set_level(logging.INFO)
    server.respond = lambda asked: GOOD
    result = Refiner(server.settings(name), {}).refine(JOBS, TODAY)
    assert ([card.text for card in result.found], result.done, result.notice) == ([TEXT], ("note",), "")
    ((path, headers, body),) = server.requests
    assert path.endswith(PATHS[PRESETS[name].module])
    schema = bounded_schema(server.asked[0]) if PRESETS[name].local else SCHEMA
    assert json.dumps(schema) in json.dumps(body) and json.dumps(INSTRUCTIONS) in json.dumps(body)
    assert "temperature" not in json.dumps(body)
    assert (server.key in str(headers)) != PRESETS[name].local
    assert ("max_tokens" in body) == (name not in ("openai", "gemini"))
    assert server.key not in caplog.text and TEXT not in caplog.text


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        *(("gemini", reason) for reason in ("MAX_TOKENS", "SAFETY", "RECITATION", "SOMETHING_NEW")),
        *(("openai", reason) for reason in ("length", "content_filter")),
        *(("anthropic", reason) for reason in ("refusal", "max_tokens", "schema_enforcement_failed")),
    ],
)
@pytest.mark.filterwarnings("ignore:SOMETHING_NEW")
def test_only_a_complete_reply_counts(server, name, reason):
    assert reason in failure(server, name, (200, server.wrap(PATHS[name], json.dumps(GOOD), reason))).notice


@pytest.mark.parametrize(
    ("name", "reply", "said", "wait"),
    [
        ("gemini", (200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), "PROHIBITED", 60),
        ("gemini", (200, {"candidates": [{"content": {}, "finishReason": "MAX_TOKENS"}]}), "MAX_TOKENS", 60),
        ("gemini", quota("GenerateRequestsPerMinute"), "fewer requests", 36),
        ("gemini", quota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), "used up", 6 * 3600),
        ("gemini", (429, {"error": {"code": 429}}), "fewer requests", 60),
        ("gemini", (400, {"error": {"message": "API key not valid."}}), "refused the API key", 3600),
        (
            "openai",
            (200, {"choices": [{"message": {"refusal": "No"}, "finish_reason": "stop"}]}),
            "refusal",
            60,
        ),
        ("openai", (429, {"error": {"code": "insufficient_quota"}}), "used up", 6 * 3600),
        ("openai", (429, {}, {"retry-after": "7"}), "fewer requests", 7),
        ("anthropic", (529, {}, {"retry-after": "soon"}), "unavailable", 900),
        ("llama.cpp", (400, {"error": {"message": "exceeds the available context size"}}), "too long", 60),
        ("ollama", '{"facts": [{"text": "cut', "not the JSON", 60),
        ("ollama", "{}", "not the JSON", 60),
        ("ollama", (404, {"error": "model not found"}), "no model llama3.2", 3600),
    ],
    ids=range(14),
)
def test_each_apis_own_failures(server, name, reply, said, wait):
    result = failure(server, name, reply)
    assert said in result.notice and result.retry_after == wait


@pytest.mark.parametrize("name", SDKS)
@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((200, {}), "no usable reply"),
        ((200, b"<html>Sign in</html>", {"content-type": "text/html"}), "no usable reply"),
        ((502, b"<html>Bad gateway</html>"), "HTTP 502"),
        (None, "closed the connection"),
    ],
)
def test_common_failures(server, name, reply, said):
    assert said in failure(server, name, reply).notice


@pytest.mark.parametrize("name", SDKS)
@pytest.mark.parametrize("status", [400, 401])
def test_a_key_that_the_server_quotes_is_not_shown(server, name, status):
    assert str(status) in failure(server, name, (status, {"error": {"message": f"Bad {server.key}"}})).notice


@pytest.mark.parametrize("name", SDKS)
def test_a_silent_server_and_a_stopped_one(server, name, monkeypatch):
    monkeypatch.setattr(contract, "TIMEOUT", 0.2)
    released = threading.Event()
    server.respond = lambda asked: released.wait(10) and None
    refiner = Refiner(server.settings(name), {})
    assert "timed out" in refiner.refine(JOBS, TODAY).notice
    released.set()
    server.shutdown()
    server.server_close()
    refiner = Refiner(server.settings(name), {})
    assert "cannot be reached" in refiner.refine(JOBS, TODAY).notice
    assert refiner.used(TODAY) == 0


def test_a_spent_quota_is_not_asked_again(server):
    ledger = {}
    server.respond = lambda asked: quota("PerDay")
    for _ in range(2):
        assert "used up" in Refiner(server.settings("gemini"), ledger).refine(JOBS, TODAY).notice
    assert len(server.requests) == 1
    server.respond = lambda asked: f"```json\n{json.dumps(GOOD)}\n```"
    assert Refiner(server.settings("gemini", model="another"), ledger).refine(JOBS, TODAY).found


def test_a_local_server_is_not_reached_through_a_proxy(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", server.url)
    Refiner(server.settings("ollama"), {}).refine(JOBS, TODAY)
    assert server.requests[0][0] == "/v1/chat/completions"


def test_nothing_is_sent_without_a_name_a_key_or_the_sdk(server, monkeypatch):
    def notice(settings):
        return Refiner(settings, {}).refine(JOBS, TODAY).notice

    monkeypatch.delenv("GEMINI_API_KEY")
    monkeypatch.setitem(sys.modules, "anthropic", None)
    monkeypatch.delitem(sys.modules, "curator_tui.inference.providers.anthropic", raising=False)
    assert notice(server.settings("")) == ""
    assert "~/.config/gemini/api_key" in notice(server.settings("gemini"))
    assert "curator-tui[anthropic]" in notice(server.settings("anthropic"))
    assert "http://" in notice(
        structs.replace(server.settings(), base_url=server.url.removeprefix("http://"))
    )
    assert not server.requests


def test_keys_come_from_the_environment_then_a_file(home, monkeypatch):
    file = home / ".config/baidu/api_key"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"\xef\xbb\xbffrom-file\r\n")
    assert api_key("baidu") == "from-file"
    file.write_text("# mine\nhidden")
    with pytest.raises(CuratorError, match="key alone") as error:
        api_key("baidu")
    assert "hidden" not in str(error.value)
    monkeypatch.setenv("BAIDU_API_STRING", "v3/id")
    monkeypatch.setenv("BAIDU_SECRET_KEY", "rest")
    assert api_key("baidu") == "v3/id/rest"


def test_no_sdk_is_imported_until_it_is_needed():
    script = "import sys, curator_tui.pipeline.refining; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"openai", "anthropic", "google.genai"} & set(loaded)
