import pytest
from msgspec.structs import replace

from curator_tui.pipeline.daily import render_report
from curator_tui.pipeline.daily.commands import tools_of
from curator_tui.pipeline.daily.trouble import trouble

SYNC = "Ledger sync failed with a timeout after {} seconds"
ORDINARY = {
    "english": """Wrote the piece about the harbour; Paid the water bill; Ines likes the blue cover best;
        Sorted the photos from the fair; The choir meets on Thursdays; Booked a table for four;
        Read a chapter of the atlas; Planted tulips by the gate; Sent the quote to the museum""",
    "multilingual": """写完了港口那篇稿子; 交了这个月的水费; 她最喜欢蓝色的封面; 整理了集市上的照片;
        合唱团每周四排练; 订了四个人的位子; 读了一章地图册; 门口种上了郁金香; 报价单发给博物馆了""",
}


def kinds(cards):
    return [(card.pattern.kind, len(card.evidence)) for card in cards]


@pytest.mark.parametrize(
    ("encoder", "kind", "lines"),
    [
        (
            "english",
            "error",
            ["Payroll API came back 403", "Access to the payroll service was refused again"],
        ),
        (
            "english",
            "event",
            [
                "The window cleaner did not turn up",
                "Waited in all morning and the cleaner never came",
                "Another no-show from the man who does the windows",
            ],
        ),
        ("multilingual", "error", ["报销系统提交时超时了", "提交报销单又一直无响应"]),
        (
            "multilingual",
            "event",
            ["客人收到的蛋糕压坏了，已退款", "蛋糕送到时盒子破损，重做了一个", "又有一个蛋糕在路上摔坏了"],
        ),
    ],
)
def test_rewordings_are_one_pattern(days, encoder, kind, lines):
    days.use(encoder)
    others = ORDINARY[encoder].split(";")
    for day, line in enumerate(lines):
        days.note(day + 1, "".join(f"- {text.strip()}\n" for text in [line, *others[day :: len(lines)]]))
    [card] = days.patterns()
    assert card.pattern.kind == kind
    assert [seen.quote for seen in card.evidence] == [f"- {line}" for line in lines]


def test_a_workspace_that_holds_nothing_but_the_pattern(days):
    days.use("english")
    days.each("Restarted the gateway after it froze", "Gateway froze again", "Had to restart the gateway")
    assert kinds(days.patterns()) == [("error", 3)]


def test_a_chore_in_the_same_words_is_an_event_the_third_time(days):
    days.each(*["Rebuilt the search index by hand"] * 2)
    assert days.patterns() == []
    days.note(9, "- Rebuilt the search index by hand\n")
    assert kinds(days.patterns()) == [("event", 3)]


def test_a_card_counts_by_day_and_thresholds_are_settings(days):
    days.each(*map(SYNC.format, (30, 45, 60)))
    [card] = days.patterns()
    assert card.pattern.days == {"2026-03-01": 1, "2026-03-02": 1, "2026-03-03": 1}
    assert "Ledger sync" in card.pattern.recommendation
    assert days.patterns(errors=4) == []


def test_a_tool_that_fails_once_makes_no_pattern_and_no_skill(days):
    days.note(1, "## Export\n- `ledgerctl export` failed with a timeout\n- Fixed with `ledgerctl unlock`\n")
    for _ in range(6):
        days.call(1, "ledgerctl export", "Error: connection reset by peer")
    assert days.patterns() == []
    assert days.skills() == []


def test_a_day_flushed_three_times_is_one_occasion(days):
    days.note(1, f"# 2026-03-01\n\n## Ledger\n- {SYNC.format(30)}\n\n" * 3)
    assert days.patterns() == []


def test_hours_apart_are_separate_occasions(days):
    days.note(1, "".join(f"- {time} {SYNC.format(30)}\n" for time in ("06:00", "06:10", "12:00", "19:00")))
    assert kinds(days.patterns()) == [("error", 3)]


def test_unrelated_failures_are_no_pattern(days):
    days.each("The camera upload timed out", "Payroll login was denied", "Printer driver crashed")
    assert days.patterns() == []


@pytest.mark.parametrize(
    "text",
    [
        "- 08:00 heartbeat: ledger sync failed with a timeout HEARTBEAT_OK\n",
        "- Ledger sync finished with 0 errors\n",
        "- If the ledger sync fails with a timeout, call Ines\n",
        "## Tomorrow\n- Look at why the ledger sync failed with a timeout\n",
        "## Headlines\n- Bank's ledger sync failed with a timeout\n",
        "## Merged agent notes\n",
        "- Watered the office plants and opened the post\n",
        "- Ran `git status`, `npm test` and `ls -la` in the repository\n",
        "<!-- openclaw:dreaming:light:start -->\n- Sync failed\n<!-- openclaw:dreaming:light:end -->\n",
    ],
)
def test_what_never_counts(days, text):
    days.each(*[text] * 6)
    assert days.patterns() == []


@pytest.mark.parametrize("noise", ["heartbeat", "promoted", "order"])
def test_a_line_that_holds_noise_is_never_cited(days, noise):
    days.each(*(f"`ledgerctl sync` failed with a timeout after {n} seconds" for n in range(30, 37)))
    days.passages.append(replace(days.passages[0], noise=noise))
    cards = [*days.patterns(), *days.skills()]
    assert cards
    assert "2026-03-01" not in {seen.date for card in cards for seen in card.evidence}


@pytest.mark.parametrize("told", ["Pulled sheet {0} with `sheetctl pull {0}`", "用 sheetctl 拉了第 {} 张表"])
def test_a_tool_used_five_times_is_a_skill_candidate(days, told):
    days.each(*map(told.format, range(4)))
    assert "tool" not in dict(kinds(days.patterns()))
    days.note(9, f"- {told.format(9)}\n")
    assert kinds(days.patterns()) == [("tool", 5)]


def test_calls_count_by_session(days):
    for day in range(1, 6):
        for command in ("cd app && sudo fleetctl status", "fleetctl logs web", "git diff"):
            days.call(day, command)
        days.call(day, "notes.md", tool="Read")
    assert [card.text for card in days.patterns()] == ["fleetctl was used 5 times"]


def test_the_same_failure_in_two_sessions_is_a_systemic_issue(days):
    for day in (1, 2):
        days.call(day, f"fleetctl push v{day}", f"Exit code 1\nError: ETIMEDOUT 10.0.0.{day}:443")
        days.call(day, "pytest", "2 failed, 40 passed")
    [card] = days.patterns()
    assert card.pattern.name == "fleetctl: Error: ETIMEDOUT 10.0.0.2:443"


def test_a_dismissed_pattern_returns_only_when_it_has_clearly_grown(days):
    days.each(*map(SYNC.format, (30, 31, 32)))
    [first] = days.patterns()
    days.each(SYNC.format(33), first=4)
    assert [card.id for card in days.patterns([first])] == [first.id]
    dismissed = replace(first, status="rejected")
    assert days.patterns([dismissed]) == []
    days.each(SYNC.format(34), SYNC.format(35), first=5)
    [again] = days.patterns([dismissed])
    assert again.id != first.id


def test_there_are_never_more_than_eight_cards(days):
    for day in range(1, 7):
        for letter in "abcdefghijkl":
            days.call(day, f"{letter}ctl run")
            days.call(day, f"{letter}sync push", "Error: permission denied")
    assert len(days.patterns()) == 8


def test_the_report_gives_places_and_keeps_text_as_text(days):
    days.each(*(f"<img src=x> {SYNC.format(n)}" for n in (30, 31)))
    report = render_report("2026-03-09", days.patterns())
    assert report.startswith("# Pattern Report: 2026-03-09\n\n## Systemic Issues\n")
    assert "`memory/2026-03-02.md:1`" in report
    assert "## Recommendations" in report and "Confidence: HIGH" in report
    assert "<img" not in report.replace("\\<img", "")


@pytest.mark.parametrize(
    ("command", "tools"),
    [
        ("FOO=1 uv run ./bin/report.py --all | jq .", ["report.py"]),
        ("docker compose up -d && restic backup /srv", ["docker compose", "restic"]),
        ("echo 'a; fleetctl b'", []),
        ("retries = 3", []),
    ],
)
def test_the_tools_of_a_command(command, tools):
    assert tools_of(command) == tools


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ("API返回429了", {"limit"}),
        ("又超时", {"timeout"}),
        ("无超时", set()),
        ("paid 403.50 for a room", set()),
    ],
)
def test_faults_are_named_in_any_script(text, faults):
    assert trouble(text).faults == faults
