import pytest
from hypothesis import example, given
from hypothesis import strategies as st

LINES = {
    "flag": "Set `OTTER_MAX_INFLIGHT=8` or the uploader starves",
    "camel": "The client gives up after maxRetries",
    "address": "Grafana answers at 10.0.4.12:3300",
    "path": "The wrapper is /opt/tools/bin/nightly-sync.sh",
    "version": "Pin protobuf to 4.25.3",
    "other version": "Pin numpy to 3.25.4",
    "long word": "Elasticsearch snapshots are uploaded weekly",
    "irregular": "Odile bought two bicycles",
    "accent": "Lunch is at the Café Søndag",
    "chinese": "仓库的钥匙放在前台第二个抽屉",
    "traditional": "機車保險每年八月續約",
    "licence": "驾驶证明年需要更换",
    "mixed": "压测时把POOL_MAX_IDLE调到64",
    "russian": "Резервные копии хранятся в подвале",
    "japanese": "会議は毎週火曜日です",
}


@pytest.fixture(scope="module")
def filled(new_shelf):
    shelf = new_shelf()
    shelf.remember(*LINES.values())
    return shelf


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("what should otter_max_inflight be", "flag"),
        ("retries", "camel"),
        ("MAXRETRIES", "camel"),
        ("3300", "address"),
        ("bin/nightly-sync", "path"),
        ("why 4.25.3", "version"),
        ("why 3.25.4", "other version"),
        ("elasticsaerch snapshts", "long word"),
        ("buying a bicycle", "irregular"),
        ("cafe sondag", "accent"),
        ("钥匙", "chinese"),
        ("仓", "chinese"),
        ("机车保险", "traditional"),
        ("架驶正", "licence"),
        ("ｐｏｏｌ＿ｍａｘ＿ｉｄｌｅ设多少", "mixed"),
        ("резервная копия", "russian"),
        ("火曜日", "japanese"),
        ('"wrapper (is: AND -[', "path"),
    ],
)
def test_finds(filled, query, line):
    assert filled.find(query)[0] == LINES[line]


def test_only_a_search_while_typing_completes_the_last_word(filled):
    assert filled.find("graf", depth="keywords") == [LINES["address"]]
    assert filled.find("graf") == []


@pytest.mark.parametrize("query", ["", "   ", "?!", "volcanic eruptions", "*", "text:* OR label:injectable"])
def test_nothing_matches(filled, query):
    assert filled.find(query) == []


@given(st.text(st.characters(), max_size=40), st.sampled_from(["keywords", "fast"]))
@example("\ud800\x00 pin", "fast")
@example("pin " * 50_000, "fast")
@example("x" * 500, "keywords")
@example("999 years ago, 0000-00-00, in 2099, 99月99日", "fast")
@example("in december 2099 pin", "fast")
def test_any_text_is_a_query(filled, query, depth):
    assert set(filled.find(query, depth=depth)) <= set(LINES.values())


def test_matches_are_pieces_of_the_text(filled):
    assert filled.hits("buy bicycle")[0].matches == ("bought", "bicycles")
    assert filled.hits("机车")[0].matches == ("機車",)
    assert filled.hits("cafe")[0].matches == ("Café",)


def test_a_heading_finds_its_lines(shelf):
    shelf.note("2026-03-01", "Moved to 04:15", context="Offsite backup")
    shelf.note("2026-03-02", "Moved to the hall", context="Piano")
    assert shelf.find("backup") == ["Moved to 04:15"]


def test_recency_only_breaks_ties(shelf):
    shelf.note("2020-01-01", "kiln glaze recipe one")
    shelf.note("2026-06-01", "kiln glaze recipe two")
    shelf.note("2026-06-16", "kiln shelf broke again")
    assert shelf.find("kiln glaze") == [
        "kiln glaze recipe two",
        "kiln glaze recipe one",
        "kiln shelf broke again",
    ]


def test_a_line_repeated_every_day_is_shown_once_and_crowds_nothing_out(shelf):
    shelf.note("2026-03-01", *["Heartbeat: the mail queue is empty"] * 400)
    shelf.note("2026-03-02", "After the outage the mail queue held nine thousand messages for a day")
    assert len(shelf.find("mail queue")) == 2
