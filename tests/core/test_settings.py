import pytest

from curator_tui import CuratorError
from curator_tui.settings import load_settings, save_setting


def test_a_file_as_people_type_it(ws):
    ws.write(
        "curator.toml",
        b'\xef\xbb\xbf[Provider]\r\nName = "Gemini"\r\nmodel = "My-Model"\r\ndaily_requests = "5"\r\n',
    )
    provider = load_settings(ws.root).provider
    assert (provider.name, provider.model, provider.daily_requests) == ("gemini", "My-Model", 5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[review]\ndaily_cup = 3", "daily_cup"),
        ("[review]\nlink_threshold = 7", "review.link_threshold"),
        ("[review\n", "line 1"),
        ('[schedule]\ncron = "at four"', "schedule.cron"),
        ('[schedule]\ntimezone = "../Mars"', "schedule.timezone"),
    ],
)
def test_a_bad_setting_is_named(ws, text, cause):
    ws.write("curator.toml", text)
    with pytest.raises(CuratorError, match=cause):
        load_settings(ws.root)


def test_saving_keeps_comments_and_never_writes_a_bad_value(ws):
    ws.write("curator.toml", "# Mine\n[review]\ndaily_cap = 5  # few\n")
    save_setting(ws.root, "provider", "name", "gemini")
    with pytest.raises(CuratorError):
        save_setting(ws.root, "provider", "name", "nobody")
    assert ws.read("curator.toml").startswith("# Mine\n[review]\ndaily_cap = 5  # few\n")
    assert load_settings(ws.root).provider.name == "gemini"
