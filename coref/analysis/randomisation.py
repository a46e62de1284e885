"""A paired randomisation test, and the interval that agrees with it."""

from collections.abc import Iterable, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from coref.scoring.bootstrap import SAMPLES, Interval, Rows, Statistic

LEVEL = 0.05


class Comparison(NamedTuple):
    difference: Interval  # the second system's statistic less the first's
    p_value: float  # two-sided


def paired_test(
    first: Rows,
    second: Rows,
    statistic: Statistic,
    sizes: Sequence[float],
    samples: int = SAMPLES,
    seed: int = 0,
) -> Comparison:
    """Compare two systems' rows of counts for the same items, which weigh as their ``sizes``.

    The p-value is how often swapping the systems' rows for a random half of the items gives a
    difference as large as the one observed. The interval holds every true difference that this
    test would not reject, so it leaves out 0 exactly when p is at most ``LEVEL``. With five items
    or fewer the test can reject nothing, and the interval has no ends.
    """
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    weights = np.asarray(sizes, dtype=float) / sum(sizes)
    total_a, total_b, change = a.sum(axis=0), b.sum(axis=0), b - a

    def difference(swap: np.ndarray) -> float:
        moved = change[swap].sum(axis=0)
        return statistic((total_b - moved).tolist()) - statistic((total_a + moved).tolist())

    observed = difference(np.zeros(len(a), dtype=bool))
    ranges = [(-np.inf, np.inf)]  # the observed arrangement is always as extreme as itself
    for swap in _swaps(len(a), samples, seed):
        if swap.all() or not swap.any():
            ranges.append(ranges[0])
            continue
        # Were the true difference d, this swap would be as extreme as the observation if
        # |swapped - d (1 - 2 share)| >= |observed - d|: that is, for d between these two.
        swapped, share = difference(swap), weights[swap].sum()
        ends = (observed - swapped) / (2 * share), (observed + swapped) / (2 * (1 - share))
        ranges.append((min(ends), max(ends)))
    lows, highs = np.round(ranges, 9).T + 0.0  # so that ties are ties, and no zero has a sign
    rejected = int(LEVEL * len(ranges))
    low, high = np.sort(lows)[rejected], np.sort(highs)[-1 - rejected]
    p_value = np.mean((lows <= 0) & (highs >= 0))
    return Comparison(Interval(observed, float(low), float(high)), float(p_value))


def _swaps(items: int, samples: int, seed: int) -> Iterable[np.ndarray]:
    """Which items to swap, each time: every other arrangement, if there are few enough."""
    if 2**items <= samples:
        return map(np.array, islice(product((False, True), repeat=items), 1, None))
    random = np.random.default_rng(seed)
    return (random.random(items) < 0.5 for _ in range(samples))
