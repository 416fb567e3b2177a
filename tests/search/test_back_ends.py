"""Each back end through its real client, against a loopback server that keeps to its limits."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from curator_tui.inference.providers.keys import VARIABLES
from curator_tui.search import meaning

KEY = "test-" + "k3y" * 8
PROVIDERS = {"gemini": 100, "openai": 2048, "ollama": 2048, "baidu": 16}  # the most texts in a call
RABBIT, KILN = "Mopsy the rabbit eats dandelions", "The kiln fires on Thursdays"


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.batches, self.stored = [], [], {}
        self.dimensions, self.broken, self.deletes = 256, None, True

    def vectors(self, texts):
        """A bag of words that knows one synonym."""
        self.batches.append(texts)
        vectors = np.full((len(texts), self.dimensions), 0.01)
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.lower().replace("bunny", "rabbit").split():
                vector[zlib.crc32(word.encode()) % self.dimensions] += 1
        return vectors.tolist()

    def answer(self, path, body):
        if path.endswith(":batchEmbedContents"):
            texts = [" ".join(part["text"] for part in one["content"]["parts"]) for one in body["requests"]]
            return {"embeddings": [{"values": vector} for vector in self.vectors(texts)]}
        if path.endswith("/embeddings"):
            vectors = enumerate(self.vectors(body["input"]))
            return {"data": [{"index": place, "embedding": vector} for place, vector in vectors][::-1]}
        stored = self.stored.setdefault(body["namespace"], {})
        if path == "/vectors/upsert":
            stored |= {record["id"]: record["values"] for record in body["vectors"]}
            return {"upsertedCount": len(body["vectors"])}
        if path == "/query":
            scores = sorted((-np.dot(values, body["vector"]), id) for id, values in stored.items())
            return {"matches": [{"id": id, "score": -score} for score, id in scores[: body["topK"]]]}
        for id in list(stored) if body.get("deleteAll") else body["ids"] * self.deletes:
            stored.pop(id, None)
        return {}

    def held(self):
        return {id: values for stored in self.stored.values() for id, values in stored.items()}

    def sent(self, path=""):
        return [body for its_path, _, body in self.requests if path in its_path]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        self.server.requests.append((self.path, self.headers, body))
        if self.server.broken == "hang up":
            return
        status, reply = self.server.broken or (200, self.server.answer(self.path, json.loads(body)))
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in ("gemini", "openai", "baidu", "pinecone"):
        monkeypatch.setenv(VARIABLES[name][0], KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(meaning, "REST_SECONDS", 0)
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def remote(new_shelf, server):
    def make(provider="ollama", **settings):
        shelf = new_shelf(embeddings=provider, base_url=server.url, **settings)
        shelf.remember(RABBIT, KILN)
        shelf.embed()
        return shelf

    return make


@pytest.mark.parametrize("provider", PROVIDERS)
def test_remote_embeddings_keep_to_their_limits(remote, server, provider):
    shelf = remote(provider)
    shelf.note("2026-03-01", "很长" * 3000, "long " * 3000, " ", *(f"line {number}" for number in range(120)))
    shelf.embed()
    assert shelf.find("bunny")[0] == RABBIT
    assert shelf.index.notice == ""
    texts = [text for batch in server.batches for text in batch]
    assert max(map(len, server.batches)) <= PROVIDERS[provider]
    assert all(text.strip() and len(text.encode()) <= 2048 for text in texts)
    assert provider != "baidu" or max(map(len, texts)) <= 384
    assert (KEY in str(server.requests[-1][1])) == (provider != "ollama")


def test_models_are_told_queries_from_documents(remote, server):
    remote("ollama").find("bunny")
    assert server.batches[-1] == ["search_query: bunny"]
    assert f"search_document: {RABBIT}" in server.batches[-2]
    remote("gemini").find("bunny")
    assert "RETRIEVAL_QUERY" in server.sent()[-1]
    assert "RETRIEVAL_DOCUMENT" in server.sent()[-2]


@pytest.mark.parametrize("provider", ["gemini", "openai"])
def test_search_falls_back_to_keywords_and_recovers(remote, server, provider):
    shelf = remote(provider)
    for server.broken, cause in [
        ((401, {"error": {"message": f"bad key {KEY}"}}), "refused the key"),
        ((429, {}), "quota"),
        ((200, {"data": [], "embeddings": []}), "one vector for each text"),
        ("hang up", "no usable answer"),
    ]:
        assert shelf.find("kiln") == [KILN]
        assert "keywords only" in shelf.index.notice
        assert cause in shelf.index.notice
        assert KEY not in shelf.index.notice
    shelf.remember("A second rabbit came")
    assert shelf.index.catch_up() == 0
    server.broken = None
    shelf.embed()
    assert set(shelf.find("bunny")) == {RABBIT, "A second rabbit came"}
    assert shelf.index.notice == ""


def test_a_back_end_that_failed_is_left_alone_for_a_while(remote, server, monkeypatch):
    shelf = remote()
    monkeypatch.setattr(meaning, "REST_SECONDS", 3600)
    server.broken, server.requests = (503, {}), []
    assert shelf.find("kiln") == shelf.find("kiln") == [KILN]
    assert len(server.requests) == 1


def test_a_missing_key_is_named(remote, server, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    assert "GEMINI_API_KEY" in remote("gemini").index.notice
    assert server.requests == []


def test_secrets_in_a_query_are_not_sent(remote, server):
    token = "ghp_" + "aB3dE9fG1hJ5kL7mN2pQ4rS6tU8vW0xY1zC3"
    remote().find(f"where is {token} used")
    assert "where is" in server.sent()[-1]
    assert token not in server.sent()[-1]


@pytest.mark.parametrize("first", ["search", "embed"])
def test_a_model_that_changes_behind_its_name_is_embedded_again(remote, server, first):
    shelf = remote()
    server.dimensions = 128
    if first == "search":
        assert shelf.find("kiln") == [KILN]
    shelf.remember("Ordered clay")
    shelf.embed()
    assert [len(vector) for vector in shelf.index.vectors_for([RABBIT, KILN]).values()] == [128, 128]
    assert RABBIT in shelf.find("bunny")


def test_pinecone_gets_no_text_and_keeps_to_its_limits(remote, server):
    server.dimensions = 96
    shelf = remote(pinecone_host=server.url)
    shelf.note("2026-03-01", *(f"line {number}" for number in range(1100)))
    shelf.embed()
    assert len(server.held()) == 1102
    assert shelf.find("bunny")[0] == RABBIT
    assert server.sent("/query")
    shelf.forget("memory/2026-03-01.md")
    assert len(server.held()) == 2
    for body in server.sent("/vectors/"):
        request = json.loads(body)
        assert len(body) < 2_000_000
        assert len(request.get("vectors") or request.get("ids", ())) <= 1000
        assert all(set(record) == {"id", "values"} for record in request.get("vectors", ()))


def test_what_pinecone_still_returns_is_checked_here(remote, server):
    shelf = remote(pinecone_host=server.url)
    server.deletes = False
    shelf.forget(RABBIT)
    assert len(server.held()) == 2
    assert shelf.find("bunny") == []


def test_a_deletion_that_pinecone_missed_is_made_up(new_shelf, english, server):
    shelf = new_shelf(english, pinecone_host=server.url)
    shelf.remember(RABBIT, KILN)
    shelf.embed()
    server.broken = (503, {})
    assert shelf.find("kiln") == [KILN]
    assert "Pinecone" in shelf.index.notice
    shelf.forget(RABBIT)
    assert "forgotten vectors stay there" in shelf.index.notice
    server.broken = None
    shelf.reopen()
    shelf.embed()
    assert len(server.held()) == 1


def test_two_models_never_share_pinecone(remote, server):
    shelf = remote(pinecone_host=server.url)
    for model, server.dimensions in (("other", 128), ("", 256)):
        shelf.reopen(model=model)
        shelf.embed()
        assert [len(values) for values in server.held().values()] == [server.dimensions] * 2
