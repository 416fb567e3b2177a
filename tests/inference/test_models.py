import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from curator_tui.errors import CuratorError
from curator_tui.inference.local import LocalModels, catalog, pick_encoder

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_bytes())
PAIRS = [tuple(pair) for pair in REFERENCE["pairs"]]


@pytest.fixture(scope="module", params=["english", "multilingual"])
def models(request):
    local = LocalModels()
    local.prepare(request.param)
    return local


def expected(table, models):
    return np.array(REFERENCE[table[models.encoder].repo])


def cosines(first, second):
    return (first * second).sum(axis=1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)


def test_the_encoder_agrees_with_the_original(models):
    wanted, vectors = expected(catalog.ENCODERS, models), models.embed(REFERENCE["texts"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-4)
    assert cosines(vectors[:, : wanted.shape[1]], wanted).min() > 0.98


def test_the_reranker_agrees_with_the_original(models):
    logits = [models.rerank(query, [text])[0] for query, text in PAIRS]
    # Logits run from about -11 to 11.
    errors = np.abs(logits - expected(catalog.RERANKERS, models)[:, 0])
    assert errors.mean() < 0.5
    assert errors.max() < 1.5


def test_the_pair_model_agrees_with_the_original(models):
    wanted, read = expected(catalog.PAIR_MODELS, models), models.entail(PAIRS)
    assert read[:, :3] == pytest.approx(wanted[:, :3], abs=0.15)
    assert cosines(read[:, 3 : wanted.shape[1]], wanted[:, 3:]).min() > 0.95


def test_a_vector_does_not_depend_on_its_batch(models):
    texts = REFERENCE["texts"]
    assert np.array_equal(models.embed(texts)[2], models.embed(texts[2:3])[0])


@pytest.mark.parametrize(
    "text", ["", " ", "\x00", "\ud800 lone", "[SEP] </s>", "🙂" * 900, "word " * 200_000], ids=len
)
def test_any_text_can_be_read(models, text):
    results = models.embed([text]), models.rerank(text, ["note"]), models.entail([("note", text)])
    assert all(np.isfinite(result).all() for result in results)


def test_without_models_there_is_no_answer(monkeypatch, tmp_path):
    monkeypatch.setenv("CURATOR_CACHE", str(tmp_path))
    models = LocalModels("english")
    assert (models.encoder, models.rerank("a", ["b"]), models.entail(PAIRS)) == (None, None, None)
    with pytest.raises(CuratorError, match="curator doctor"):
        models.embed(["a"])


def test_cached_models_need_no_connection_process_or_hub(models):
    script = f"""
import sys
from curator_tui.inference.local import LocalModels
seen = []
sys.addaudithook(lambda event, _: seen.append(event))
models = LocalModels()
models.prepare({models.encoder!r})
models.embed(["a", "b"]), models.rerank("a", ["b"]), models.entail([("a", "b")])
print([event for event in seen if event in ("socket.connect", "socket.getaddrinfo", "subprocess.Popen")])
print(sys.modules.keys() & {{"torch", "huggingface_hub", "onnx"}})
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["[]", "set()"]


ENGLISH = "The backup of the wiki starts at two and is copied to the shed."


@pytest.mark.parametrize(
    ("lines", "encoder"),
    [
        ([], "english"),
        ([ENGLISH, "Zoë runs the café", "`le der und` https://example.org/une/page"], "english"),
        ([ENGLISH] * 40 + ["周报用表格"], "english"),
        ([ENGLISH, "周报以后用 Excel 表格"], "multilingual"),
        ([ENGLISH, "Резервное копирование в два"], "multilingual"),
        (["Die Sicherung wird immer um zwei Uhr gestartet"], "multilingual"),
    ],
)
def test_the_encoder_follows_the_language(lines, encoder):
    assert pick_encoder(lines) == encoder
