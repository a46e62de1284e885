import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_1samp

from coref.analysis.randomisation import paired_test


def share(sums):
    return sums[0] / sums[1]


def means(first, second, samples):
    rows = ([[value, 1] for value in values] for values in (first, second))
    return paired_test(*rows, share, [1] * len(first), samples)


def test_on_wins_and_losses_it_is_the_sign_test():
    first, second = [0] * 8 + [1] * 2, [1] * 8 + [0] * 2
    difference, p_value = means(first, second, 1024)
    assert (difference.value, p_value) == pytest.approx((0.6, 2 * (1 + 10 + 45) / 1024))
    assert means(first, second, 1000).p_value == pytest.approx(p_value, abs=0.03)


def test_pairing_cancels_the_spread_between_items():
    difference, p_value = means(range(0, 200, 10), range(1, 200, 10), 200)
    assert (*difference, p_value) == pytest.approx((1, 1, 1, 1 / 201))


def test_a_system_does_not_differ_from_itself():
    assert means(range(12), range(12), 200) == ((0, 0, 0), 1)


def test_on_normal_differences_the_interval_is_students():
    gains = np.random.default_rng(0).normal(1, 2, 40)
    textbook = ttest_1samp(gains, 0).confidence_interval()
    assert means([0] * 40, gains, 2000).difference[1:] == pytest.approx(textbook, abs=0.05)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(3, 9), st.integers(9, 50)), min_size=1))
def test_the_interval_leaves_out_zero_exactly_when_p_is_small(items):
    first, second = ([[item[side], item[2]] for item in items] for side in (0, 1))
    (value, low, high), p_value = paired_test(first, second, share, [i[2] for i in items], 99)
    assert low - 1e-9 <= value <= high + 1e-9
    assert (low > 0 or high < 0) == (p_value <= 0.05)
