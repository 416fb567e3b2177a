import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.sources.markdown import parse
from curator_tui.sources.redact import find_credential, redact
from curator_tui.text import REDACTED
from tests.sources.samples import filled, leaks, samples


@pytest.mark.parametrize("seed", range(3))
def test_every_kind_of_secret_is_removed(seed):
    assert [text for text, secrets in samples("secrets", seed) if leaks(text, secrets, redact(text))] == []


@pytest.mark.parametrize("seed", range(3))
def test_hashes_ids_paths_and_talk_about_passwords_survive(seed):
    assert [redact(text) for text, _ in samples("innocent", seed) if redact(text) != text] == []


def test_secrets_are_found_among_other_lines_and_with_windows_line_ends():
    padding = "".join(f"- errand {number}\n" for number in range(13))
    for text, secrets in samples("secrets"):
        note = f"{padding}\n{text}\n\n{padding}".replace("\n", "\r\n")
        redacted = redact(note)
        assert not leaks(note, secrets, redacted), text
        assert redacted.count("\r\n") == note.count("\r\n")
        assert redacted.count("errand") == 26


def test_only_the_value_goes():
    assert redact("NAS password: Tin-Owl-77 (until May)") == f"NAS password: {REDACTED} (until May)"
    assert redact("postgres://app:fakepw@db/app") == f"postgres://app:{REDACTED}@db/app"


def test_a_no_break_space_hides_nothing():
    assert redact("the password\xa0is\xa0marzipan") == f"the password\xa0is\xa0{REDACTED}"


def test_redacted_text_holds_no_credential():
    assert [text for text, _ in samples("secrets") if find_credential(redact(text))] == []


def test_the_kind_is_named():
    assert find_credential("the password is hunter22") == "password"
    assert find_credential(filled("ghp_{a:36}")) == "API key or token"
    assert find_credential("Passwords live in the vault") == ""


def test_no_field_of_a_passage_holds_the_secret():
    note = "## Box password: Tin-Owl-77\nLogin is root / Tin-Fox-78:\n- pw: Tin-Elk-79\n  - changed today\n"
    passages = parse(note, "a.md")
    assert passages[-1].text == "changed today"
    assert "Tin-" not in repr(passages)


PIECES = [
    "password",
    ": ",
    "key",
    "=",
    " / ",
    "|",
    "\n",
    "\r\n",
    "\r",
    "## ",
    "Tin-Owl-77",
    "密码",
    '"',
    "\ud83d",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map("".join))
def test_line_ends_never_change(text):
    assert [c for c in redact(text) if c in "\r\n"] == [c for c in text if c in "\r\n"]
