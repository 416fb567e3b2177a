"""The real hub client, against a loopback hub that holds a tiny stand-in for the English encoder."""

import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save

from curator_tui.errors import CuratorError
from curator_tui.inference.local import LocalModels, catalog

ENCODER = catalog.ENCODERS["english"]
WIDTH = 32


@pytest.fixture(scope="module")
def files():
    LocalModels().prepare("english")
    shapes = {"embeddings.LayerNorm": (WIDTH,)}
    for name, rows in (("word", 30522), ("position", 512), ("token_type", 2)):
        shapes[f"embeddings.{name}_embeddings"] = (rows, WIDTH)
    for name in ("query", "key", "value"):
        shapes[f"encoder.layer.0.attention.self.{name}"] = (WIDTH, WIDTH)
    for name in ("attention.output", "intermediate", "output"):
        shapes[f"encoder.layer.0.{name}.dense"] = (WIDTH, WIDTH)
        shapes[f"encoder.layer.0.{name}.LayerNorm"] = (WIDTH,)
    random = np.random.default_rng(0)
    weights = {f"{name}.weight": random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    weights |= {f"{name}.bias": np.zeros(WIDTH, np.float32) for name in shapes}
    sizes = {"hidden_size": WIDTH, "num_attention_heads": 2, "num_hidden_layers": 1, "layer_norm_eps": 1e-12}
    return {
        "config.json": json.dumps({"model_type": "bert", **sizes}).encode(),
        "tokenizer.json": (ENCODER.folder / catalog.WORD_PIECES).read_bytes(),
        "model.safetensors": save(weights),
    }


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        content = self.server.files.get(self.path.rpartition("/")[2]) if ENCODER.repo in self.path else None
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content or b"")))
        self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
        self.send_header("X-Repo-Commit", ENCODER.revision)
        self.end_headers()
        return content

    def do_GET(self):
        self.server.downloads.append(self.path)
        self.wfile.write(self.do_HEAD() or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(files, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.files, server.downloads = dict(files), []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for name in [name for name in os.environ if name.startswith("HF_") or name.upper().endswith("_PROXY")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("CURATOR_CACHE", str(tmp_path))
    yield server
    server.shutdown()
    server.server_close()


def test_a_model_is_fetched_once_with_progress_and_mended_when_damaged(hub):
    models, steps = LocalModels(), []
    with pytest.raises(CuratorError, match=r"nli-deberta.*404"):
        models.prepare("english", lambda *step: steps.append(step))
    assert (f"Downloading {ENCODER.name}", 3, 3) in steps
    assert sum(path.endswith(".safetensors") for path in hub.downloads) == 1
    assert models.entail([("a", "b")]) is None
    vector = models.embed_query("backup")
    assert models.verify(mend=False) == []

    graph = ENCODER.folder / catalog.GRAPH
    graph.write_bytes(b"x" * graph.stat().st_size)
    models = LocalModels("english")
    with pytest.raises(CuratorError, match="damaged"):
        models.embed_query("backup")
    assert models.verify(mend=False) == models.verify(mend=True) == [f"The model {ENCODER.name} is damaged"]
    assert np.array_equal(models.embed_query("backup"), vector)


def test_half_a_download_is_never_used_and_is_fetched_again(hub):
    partial = ENCODER.folder.with_name(f"{ENCODER.folder.name}.partial")
    (partial / "built").mkdir(parents=True)
    (partial / "built" / catalog.GRAPH).write_bytes(b"half")
    assert LocalModels("english").encoder is None
    assert LocalModels().verify(mend=True) == [f"The model {ENCODER.name} is only partly downloaded"]
    assert LocalModels("english").embed(["backup"]).shape == (1, WIDTH)
    assert not partial.exists()


def test_a_broken_checkpoint_leaves_nothing_behind(hub):
    hub.files["model.safetensors"] = hub.files["model.safetensors"][:100_000]
    with pytest.raises(CuratorError, match=f"Could not fetch the model {ENCODER.repo}"):
        LocalModels().prepare("english")
    assert not any(path.is_dir() for path in ENCODER.folder.parent.iterdir())


def test_no_network_is_one_clear_line(hub):
    hub.shutdown()
    hub.server_close()
    models = LocalModels()
    with pytest.raises(CuratorError, match=r"^Could not fetch the model [^\n]*refused[^\n]*$"):
        models.prepare("english")
    assert models.encoder is None
