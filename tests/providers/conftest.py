import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from curator_tui.inference.providers.keys import VARIABLES
from curator_tui.settings import ProviderSettings

NOTHING = {"facts": [], "pairs": [], "prose": []}


class Server(ThreadingHTTPServer):
    """Speaks all three protocols on loopback. `respond` gets our JSON request, and returns the model's
    reply (a dict or a string), a raw `(status, body, headers)`, or None to hang up."""

    key = "test-" + "k3y" * 8

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.asked = []
        self.respond = lambda asked: {}

    def settings(self, name="llama.cpp", **more):
        return ProviderSettings(name=name, base_url=self.url + "/v1" * (name == "openai"), **more)

    @staticmethod
    def wrap(path, text, finish=None):
        if "generateContent" in path:
            content = {"role": "model", "parts": [{"text": text}]}
            return {"candidates": [{"content": content, "finishReason": finish or "STOP"}]}
        if "messages" in path:
            blocks = [{"type": "thinking", "thinking": "Hm", "signature": ""}, {"type": "text", "text": text}]
            return {"type": "message", "content": blocks, "stop_reason": finish or "end_turn"}
        return {"choices": [{"message": {"content": text}, "finish_reason": finish or "stop"}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        text = (
            body["contents"][0]["parts"][0]["text"] if "contents" in body else body["messages"][-1]["content"]
        )
        self.server.requests.append((self.path, self.headers, body))
        self.server.asked.append(json.loads(text))
        reply = self.server.respond(json.loads(text))
        if reply is None:
            return
        if not isinstance(reply, tuple):
            reply = (
                200,
                Server.wrap(self.path, reply if isinstance(reply, str) else json.dumps(NOTHING | reply)),
            )
        status, content, *headers = reply
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for header in ({"content-type": "application/json"} | dict(*headers)).items():
            self.send_header(*header)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in ("gemini", "openai", "anthropic"):
        monkeypatch.setenv(VARIABLES[name][0], Server.key)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


class Repository:
    def __init__(self, root):
        self.root = root

    def git(self, *args, stdin=None):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        command = ["git", "-C", self.root, *who, *args]
        return subprocess.run(
            command, input=stdin, capture_output=True, text=True, check=True
        ).stdout.rstrip()

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode())

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def save(self, files):
        for path, text in files.items():
            self.write(path, text)
        self.git("add", *files)
        self.git("commit", "-m", "Save")
        return self.git("rev-parse", "--short", "HEAD")

    def note(self, ref, content=None):
        first = self.git("rev-list", "--max-parents=0", "HEAD")
        if content is None:
            return json.loads(self.git("notes", "--ref", ref, "show", first))
        text = content if isinstance(content, str) else json.dumps(content)
        return self.git("notes", "--ref", ref, "add", "-f", "-F", "-", first, stdin=text)


@pytest.fixture
def repo(tmp_path):
    repository = Repository(tmp_path / "my répo")
    repository.root.mkdir()
    repository.git("init", "-b", "main")
    repository.save(
        {"MEMORY.md": "# Memory\n\n- Tea at four\n- Backups at 02:30\n", "code.py": "a\nb\nc\nd\n"}
    )
    return repository


@pytest.fixture
def other(repo, tmp_path):
    """A second machine, which shares a remote with `repo`."""
    repo.git("clone", "--bare", ".", str(tmp_path / "remote.git"))
    repo.git("remote", "add", "origin", str(tmp_path / "remote.git"))
    repo.git("push", "-u", "origin", "main")
    repo.git("clone", str(tmp_path / "remote.git"), str(tmp_path / "other"))
    return Repository(tmp_path / "other")
