import pytest

from coref.errors import CorefWarning
from coref.scoring.bootstrap import interval


def share(sums):
    return sums[0] / sums[1]


def test_interval_of_a_proportion_is_the_textbook_one():
    value, low, high = interval([[i % 2, 1] for i in range(400)], share, samples=2000)
    assert value == 0.5
    assert (low, high) == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.006)


def test_the_seed_decides_the_resampling():
    rows = [[i**0.5, 1] for i in range(20)]
    assert interval(rows, share, 100) == interval(rows, share, 100) != interval(rows, share, 100, 1)


def test_an_interval_of_few_items_warns():
    with pytest.warns(CorefWarning, match="too narrow, and there are 4"):
        interval([[i, 7] for i in range(4)], share, samples=50)
