from datetime import date

import pytest

from curator_tui.search.dates import period

WEDNESDAY = date(2026, 6, 17)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("yesterday", "2026-06-16", "2026-06-16"),
        ("last week", "2026-06-08", "2026-06-14"),
        ("This Month", "2026-06-01", "2026-06-30"),
        ("the last week", "2026-06-10", "2026-06-17"),
        ("past 3 days", "2026-06-14", "2026-06-17"),
        ("two months ago", "2026-04-01", "2026-04-30"),
        ("last Wednesday", "2026-06-10", "2026-06-10"),
        ("in March", "2026-03-01", "2026-03-31"),
        ("in december", "2025-12-01", "2025-12-31"),
        ("since May", "2026-05-01", "2026-06-17"),
        ("before March 2025", "0001-01-01", "2025-02-28"),
        ("3rd of May, 2024", "2024-05-03", "2024-05-03"),
        ("Sept 9", "2025-09-09", "2025-09-09"),
        ("2026-02-03", "2026-02-03", "2026-02-03"),
        ("in 2024", "2024-01-01", "2024-12-31"),
        ("上个月", "2026-05-01", "2026-05-31"),
        ("上周", "2026-06-08", "2026-06-14"),
        ("三月", "2026-03-01", "2026-03-31"),
        ("2025年3月4日", "2025-03-04", "2025-03-04"),
        ("两天前", "2026-06-15", "2026-06-15"),
    ],
)
def test_periods(words, first, last):
    assert period(f"kiln {words}", WEDNESDAY, lambda: date.max).days(0) == (first, last)


@pytest.mark.parametrize("query", ["may I march", "31 February", "version 2026.13.1", "port 2024", "0.32.6"])
def test_what_only_looks_like_a_date(query):
    assert period(query, WEDNESDAY, lambda: date.max) is None


def test_a_month_counts_back_from_the_newest_note():
    assert period("in March", WEDNESDAY, lambda: date(2023, 8, 1)).first == date(2023, 3, 1)


@pytest.fixture(scope="module")
def diary(new_shelf):
    shelf = new_shelf()
    shelf.note("2026-03-05", "The kiln cracked")
    shelf.note("2026-06-10", "The kiln was relined", "Ordered clay")
    shelf.note("2026-06-16", "The kiln is slow")
    shelf.remember("The lease ends in November", date="2026-01-05")
    return shelf


def test_the_period_decides_between_like_lines(diary):
    assert diary.find("kiln in March")[0] == "The kiln cracked"
    assert diary.find("kiln last week")[0] == "The kiln was relined"


def test_a_period_alone_lists_its_lines(diary):
    assert set(diary.find("what happened last week?")) == {"The kiln was relined", "Ordered clay"}


def test_a_month_may_be_what_the_line_says(diary):
    assert diary.find("what ends in November") == ["The lease ends in November"]
    assert diary.find("in November") == ["The lease ends in November"]
