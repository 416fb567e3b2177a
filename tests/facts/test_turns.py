import pytest

from curator_tui.inference.local import LocalModels
from curator_tui.pipeline.facts import WORTHY, propose
from curator_tui.records import Passage


def heard(text, speaker="owner", **fields):
    turn = Passage("/logs/a.jsonl", 7, 7, text, kind="turn", speaker=speaker, date="2026-03-04", **fields)
    return [card for card in propose([turn], LocalModels()) if card.prior >= WORTHY]


@pytest.mark.parametrize(
    ("said", "memory"),
    [
        ("Remember that the bins go out on Tuesday.", "The bins go out on Tuesday."),
        ("Thanks. From now on, run the linter before a commit.", "Run the linter before a commit."),
        ("btw I prefer tabs over spaces", "User says: I prefer tabs over spaces"),
        ("My timezone is Europe/Lisbon.", "User says: My timezone is Europe/Lisbon."),
        ("Actually the queue port is 5673, not 5672.", "The queue port is 5673, not 5672."),
        ("No, we use pnpm here, not npm.", "We use pnpm here, not npm."),
        ("Weights are always stored in grams.", "Weights are always stored in grams."),
        ("Use British spelling throughout this repo.", "Use British spelling throughout this repo."),
        ("don't reformat every file, it ruins the diff", "Don't reformat every file, it ruins the diff"),
        ("You pushed to main. Never do that again.", "You pushed to main. Never do that again."),
        ("Could you stop adding summaries?", "Could you stop adding summaries?"),
        ("use podman instead of docker", "Use podman instead of docker"),
        ("记住，周报每周五发给王经理。", "周报每周五发给王经理。"),
        ("以后回复都用中文", "回复都用中文"),
        ("我不喜欢太长的回答", "用户说：我不喜欢太长的回答"),
    ],
)
def test_the_owners_lasting_words_become_a_card(said, memory):
    (card,) = heard(said)
    assert (card.text, card.source, card.date) == (memory, "transcript", "2026-03-04")
    assert card.evidence[0].quote in said


@pytest.mark.parametrize(
    "said",
    [
        "Fix the failing test and push.",
        "Do you remember what we decided?",
        "Never mind, it works now.",
        "Never do that again.",
        "Don't commit yet, I want to look first.",
        "Remember to call the dentist tomorrow.",
        "My laptop is running hot.",
        'Translate "from now on, always lock the door" into French.',
        "Why does this fail?\n```\n# always use the cache\n```",
        "Remember that the wifi key is [redacted]",
        "Build a parser. " + "It reads rows and writes them out. " * 40 + "Always validate the header.",
        "以后再说吧",
        "下次再说",
        "I prefer the shorter one.",
        "Our build is green again.",
    ],
)
def test_one_off_talk_makes_no_card(said):
    assert heard(said) == []


def test_a_list_to_remember_gives_a_card_an_item():
    found = heard(
        "Remember these:\n- The shop closes at six\n- Deliveries use the back door\nNow fix the form"
    )
    assert [card.text for card in found] == ["The shop closes at six", "Deliveries use the back door"]


def test_only_the_owner_sets_rules():
    rule = "From now on, always answer in French."
    assert heard(rule)
    assert heard(rule, "other") == heard(rule, "agent") == heard(rule, noise="heartbeat") == []


def test_the_agents_labelled_lesson_is_proposed():
    (card,) = heard("Done.\n\n**Lesson:** the exporter drops empty rows without a warning.", "agent")
    assert (card.text, card.category) == ("The exporter drops empty rows without a warning.", "lesson")


def test_a_session_dump_is_read_as_turns(texts):
    dump = (
        "# Session: 2026-03-04 10:00:00 UTC\n\n## Conversation Summary\n\n"
        "user: Never book flights before 9am.\nassistant: Understood. You must always check in online.\n"
    )
    assert texts(dump) == ["Never book flights before 9am."]
