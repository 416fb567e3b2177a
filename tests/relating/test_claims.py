import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.pipeline.relating import features
from curator_tui.pipeline.relating.claims import claim


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2 weeks", "14 days"),
        ("a fortnight", "two weeks"),
        ("at 7pm", "at 19:00"),
        ("half past six", "06:30"),
        ("1,500", "1.5k"),
        ("1 GB", "1024 MB"),
        ("三千五", "3500"),
        ("晚上八点半", "20:30"),
        ("周三", "Wednesdays"),
    ],
)
def test_two_spellings_of_a_value_match(first, second):
    assert claim(first).values
    assert not features.unmatched(claim(first), claim(second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("5 minutes", "5 hours"),
        ("8am", "8pm"),
        ("3.1", "3.10"),
        ("-18", "18"),
        ("Monday", "Tuesday"),
        ("三天", "三周"),
    ],
)
def test_different_values_are_a_swap(first, second):
    assert features.swaps_a_value(claim(first), claim(second))


PIECES = st.sampled_from(
    [*"0179:.,-% 一二十百万点半周月", "pm", "twenty", "half ", "k", "may ", "٣", "²", "/", "@"]
)
TEXTS = st.text() | st.lists(PIECES, max_size=30).map("".join)


@given(TEXTS, TEXTS)
def test_any_text_can_be_compared_and_never_differs_from_itself(first, second):
    assert np.isfinite(features.of_words(claim(first), claim(second), 0)).all()
    assert not features.swaps_a_value(claim(first), claim(first))
