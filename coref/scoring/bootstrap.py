"""Confidence intervals and a paired test, for any statistic of counts that add up over items.

``rows`` has one row of counts for each item (a document, a GAP example), and a ``statistic``
turns the column sums of any sample of those rows into a number.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

Rows = Sequence[Sequence[float]]
Statistic = Callable[[Sequence[float]], float]

SAMPLES = 10_000


class Interval(NamedTuple):
    """A statistic of the whole set, and its 95% percentile bootstrap interval."""

    value: float
    low: float
    high: float


class Comparison(NamedTuple):
    difference: Interval  # the second system's statistic less the first's
    p_value: float  # two-sided


def interval(rows: Rows, statistic: Statistic, samples: int = SAMPLES, seed: int = 0) -> Interval:
    """Resample the items with replacement."""
    table = np.asarray(rows, dtype=float)
    values = [statistic(sums) for sums in _resampled_sums(table, samples, seed)]
    low, high = np.percentile(values, [2.5, 97.5]).tolist()
    return Interval(statistic(table.sum(axis=0).tolist()), low, high)


def paired_test(
    first: Rows, second: Rows, statistic: Statistic, samples: int = SAMPLES, seed: int = 0
) -> Comparison:
    """Compare two systems' rows for the same items, in the same order.

    The interval resamples items for both systems together. The p-value is by approximate
    randomisation: how often swapping the systems' rows for a random half of the items gives a
    difference as large as the one observed.
    """
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if a.shape != b.shape:
        raise ValueError(f"paired rows differ in shape: {a.shape} and {b.shape}")
    width = a.shape[1]

    def gain(sums: Sequence[float]) -> float:
        return statistic(sums[width:]) - statistic(sums[:width])

    both, swapped = np.hstack([a, b]), np.hstack([b, a])
    difference = interval(both.tolist(), gain, samples, seed)
    random = np.random.default_rng(seed)
    as_large = 0
    for _ in range(samples):
        swap = random.random((len(a), 1)) < 0.5
        sums = np.where(swap, swapped, both).sum(axis=0).tolist()
        as_large += abs(gain(sums)) >= abs(difference.value) - 1e-9
    return Comparison(difference, (as_large + 1) / (samples + 1))


def _resampled_sums(table: np.ndarray, samples: int, seed: int) -> Iterator[list[float]]:
    random = np.random.default_rng(seed)
    for _ in range(samples):
        yield table[random.integers(len(table), size=len(table))].sum(axis=0).tolist()
