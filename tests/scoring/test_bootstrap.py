import pytest

from coref.scoring.bootstrap import interval, paired_test


def share(sums):
    return sums[0] / sums[1]


def test_interval_of_a_proportion_is_the_textbook_one():
    value, low, high = interval([[i % 2, 1] for i in range(400)], share, samples=2000)
    assert value == 0.5
    assert (low, high) == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.006)


def test_the_seed_decides_the_resampling():
    rows = [[i**0.5, 1] for i in range(20)]
    assert interval(rows, share, 100) == interval(rows, share, 100) != interval(rows, share, 100, 1)


def test_paired_test_of_wins_and_losses_is_the_sign_test():
    first = [[0, 1]] * 8 + [[1, 1]] * 2
    second = [[1, 1]] * 8 + [[0, 1]] * 2
    difference, p_value = paired_test(first, second, share, samples=4000)
    assert difference.value == pytest.approx(0.6)
    assert p_value == pytest.approx(2 * (1 + 10 + 45) / 1024, abs=0.015)


def test_pairing_cancels_the_spread_between_items():
    first = [[10 * i, 1] for i in range(20)]
    difference, p_value = paired_test(first, [[a + 1, b] for a, b in first], share, samples=200)
    assert difference == pytest.approx((1, 1, 1))
    assert p_value == 1 / 201


def test_a_system_does_not_differ_from_itself():
    rows = [[i, 7] for i in range(5)]
    assert paired_test(rows, rows, share, samples=50) == ((0, 0, 0), 1)
