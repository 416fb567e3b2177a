import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.errors import CuratorError
from curator_tui.sources.chats import export, import_chats, page, read_chat
from curator_tui.sources.chats.chat import Message
from curator_tui.views import ImportOptions
from tests.sources.hosts import chatgpt_chat, claude_chat
from tests.sources.samples import filled

TEXTS = ["I use restic", "Noted. " * 30 + "Good.", "And rclone", "Fine"]
CHATS = {"chatgpt": chatgpt_chat, "claude": claude_chat}
ONE, TWO = json.dumps([chatgpt_chat("one", TEXTS)]), json.dumps([chatgpt_chat("two", TEXTS)])


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


class Importer:
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "workspace"
        self.root.mkdir()

    def __call__(self, data, kind="chatgpt", name="export.json", hidden=None, **options):
        if data is not None:
            data = data if isinstance(data, str | bytes) else json.dumps(data)
            (self.folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return import_chats(
            kind, self.folder / name, self.root, ImportOptions(**options), lambda *_: None, hidden
        )

    def files(self):
        return {file: file.read_bytes() for file in sorted(self.root.rglob("*")) if file.is_file()}

    def texts(self):
        return [p.text for file, data in self.files().items() for p in read_chat(data.decode(), file.name)]


@pytest.fixture
def run(tmp_path):
    return Importer(tmp_path)


@pytest.mark.parametrize("kind", CHATS)
def test_a_conversation_becomes_one_dated_file_of_turns(run, kind):
    assert run([CHATS[kind]("Backups: ../x", TEXTS)], kind).imported == 1
    ((file, data),) = run.files().items()
    assert file.parent == run.root / "memory/knowledge" / kind
    assert file.name.startswith("2026-09-30-") and "backups" not in file.name
    passages, lines = read_chat(data.decode(), file.name), data.decode().split("\n")
    assert [(p.speaker, p.text) for p in passages] == list(zip(["owner", "agent"] * 2, TEXTS, strict=True))
    assert [lines[p.start - 1] for p in passages] == TEXTS


@pytest.mark.parametrize("kind", CHATS)
def test_repeating_adds_nothing_and_a_longer_conversation_replaces_its_file(run, kind):
    run([CHATS[kind]("one", TEXTS)], kind)
    before = run.files()
    result = run(None, kind)
    assert (result.imported, result.unchanged, run.files()) == (0, 1, before)
    run([CHATS[kind]("one", [*TEXTS, "More"], title="renamed")], kind)
    assert (list(run.files()), run.texts()[-1]) == (list(before), "More")


SHARDS = {
    "x/conversations-000.json": ONE,
    "x/conversations-001.json": TWO,
    "shared_conversations.json": "[1]",
}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("export.ZIP", zipped(SHARDS)),
        (
            "export.zip",
            zipped(
                {
                    "part1.zip": zipped({"conversations.json": ONE}),
                    "b.zip": zipped({"conversations.json": TWO}),
                }
            ),
        ),
        ("a.json", f'{{"user": 1, "conversations": [{ONE[1:-1]}, {TWO[1:-1]}]}}'),
        ("a.json", f"\ufeff\r\n[\r\n{ONE[1:-1]}\r\n,\t{TWO[1:-1]},{TWO[1:-1]}\r\n]\r\n"),
    ],
    ids=["shards", "zip of zips", "wrapped", "windows"],
)
def test_every_packaging_is_read(run, name, data):
    assert run(data, name=name).imported == 2


def test_a_folder_is_read(run):
    (run.folder / "export/x").mkdir(parents=True)
    for name, text in SHARDS.items():
        (run.folder / "export" / name).write_text(text)
    assert run(None, name="export").imported == 2


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.json", ONE[:-1] + "," + TWO[1:-40], "cut short"),
        ("a.json", ONE[:-1], "cut short"),
        ("a.json", ONE + TWO, "cut short"),
        ("a.json", "", "cut short"),
        ("a.json", ONE.encode("utf-16"), "not UTF-8 JSON"),
        ("a.json", "[]", "holds no ChatGPT conversations"),
        ("a.json", "[" + "0," * 10**6 + "0]", "holds no ChatGPT conversations"),
        ("a.json", json.dumps([chatgpt_chat("a", [])]), "hold no text messages"),
        ("a.json", json.dumps([claude_chat("a", TEXTS)]), "curator import claude"),
        ("a.json", "[" + '{"a":' * 10**5, "nested too deeply"),
        ("a.zip", zipped(SHARDS)[:-30], "damaged or incomplete zip"),
        ("a.zip", zipped(SHARDS | {"conversations-002.json": "[{"}), "conversations-002.json is cut short"),
        ("a.zip", zipped({"chat.html": ""}), "holds no conversations.json"),
        ("a.zip", zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped(SHARDS)})})}), "zips deep"),
        ("missing.json", None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_wrong_or_damaged_file_names_the_cause_and_changes_nothing(run, name, data, cause):
    with pytest.raises(CuratorError, match=cause):
        run(data, name=name)
    assert list(run.root.iterdir()) == []


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_EXPANDED", "expands"), ("MAX_CONVERSATION", "larger than")]
)
def test_size_limits(run, monkeypatch, limit, cause):
    monkeypatch.setattr(export, limit, 2**20)
    with pytest.raises(CuratorError, match=cause):
        run(zipped({"conversations.json": json.dumps([chatgpt_chat("a", ["a" * 2**22])])}), name="a.zip")


def test_one_bad_conversation_is_reported_and_skipped(run):
    result = run([{"title": "Broken", "mapping": 7}, chatgpt_chat("one", TEXTS), None])
    assert (result.imported, len(result.skipped)) == (1, 2)
    assert "Broken" in result.skipped[0]


def test_filters_and_a_dry_run(run):
    chats = [
        chatgpt_chat("Kept", TEXTS),
        chatgpt_chat("One question", TEXTS[:2]),
        chatgpt_chat("Short", ["a"] * 4),
        chatgpt_chat("My Medical notes", TEXTS),
        chatgpt_chat("Temporary", TEXTS, is_do_not_remember=True),
    ]
    result = run(chats, dry_run=True, exclude=("medical",))
    assert (result.imported, result.filtered) == (1, 4)
    assert run(chats, dry_run=True, min_turns=1).imported == 3
    assert run(chats, dry_run=True, keep_all=True).imported == 4
    assert list(run.root.iterdir()) == []


@pytest.mark.parametrize("current", ["n4", None, "dangling"])
def test_only_the_live_branch_and_only_dialogue_is_kept(run, current):
    chat = chatgpt_chat("a", ["", "Yes【1†source】 \ud83d", "hidden", "to a tool"], current_node=current)
    first, _, third, fourth = (chat["mapping"][f"n{number}"]["message"] for number in range(1, 5))
    parts = [
        {"content_type": "image_asset_pointer"},
        {"content_type": "audio_transcription", "text": "Spoken"},
    ]
    first["content"] = {"content_type": "multimodal_text", "parts": parts}
    third["metadata"] = {"is_visually_hidden_from_conversation": True}
    fourth |= {"recipient": "bio", "create_time": 1790766009}
    chat["mapping"]["old"] = {
        "parent": "n1",
        "message": chatgpt_chat("", ["abandoned"])["mapping"]["n1"]["message"],
    }
    run([chat], keep_all=True)
    assert run.texts() == ["Spoken", "Yes"]


def test_secrets_private_text_and_forgotten_lines_are_never_written(run):
    key = filled("sk-{a:40}")
    prompts = [
        f"use {key}",
        "tea <private>salary</private>",
        "salary",
        "don't record that",
        "kept\nforgotten",
    ]
    texts = [text for prompt in prompts for text in (prompt, "salary" if prompt == "salary" else "ok")]
    run([chatgpt_chat(f"Key {key}", texts)], keep_all=True, hidden=lambda line: line == "forgotten")
    assert run.texts() == ["use [redacted]", "ok", "tea", "ok", "kept", "ok"]
    assert key[:12].lower() not in repr(run.files()).lower()


def test_a_page_that_was_edited_is_redacted_again(run):
    run(ONE)
    (data,) = run.files().values()
    assert read_chat(data.decode() + "password: hunter22\n", "a.md")[-1].text == "Fine\npassword: [redacted]"
    assert read_chat("# The owner's own page", "a.md") is None


@given(
    st.lists(st.sampled_from(["a", " ", "\n", "## You ·", " 2026-01-01", "b" * 900]), max_size=12).map(
        "".join
    )
)
def test_a_message_cannot_pass_for_another_speakers(text):
    written = page.render("Title", "Claude", [Message(False, text, "2026-01-01")], "1", None)
    passages, lines = read_chat(written, "a.md"), written.split("\n")
    assert all(p.speaker == "agent" and p.text in "\n".join(lines[p.start - 1 : p.end]) for p in passages)
    assert "".join("".join(p.text for p in passages).replace("\\", "").split()) == "".join(text.split())


def test_streaming_gives_what_decoding_it_whole_gives(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_CHUNK", 7)
    leaves = st.none() | st.booleans() | st.floats(allow_nan=False) | st.text()
    values = st.recursive(leaves, lambda inner: st.lists(inner, max_size=3), max_leaves=6)

    @given(st.lists(st.dictionaries(st.text(), values, max_size=3), max_size=4), st.booleans())
    def compare(items, escaped):
        (tmp_path / "a.json").write_bytes(json.dumps(items, ensure_ascii=escaped, indent=1).encode())
        assert list(export.conversations(tmp_path / "a.json", lambda *_: None)) == items

    compare()
