"""Confidence intervals, for any statistic of counts that add up over items.

``rows`` has one row of counts for each item (a document, a GAP example), and a ``statistic``
turns the column sums of any sample of those rows into a number.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coref.errors import CorefWarning

Rows = Sequence[Sequence[float]]
Statistic = Callable[[Sequence[float]], float]

SAMPLES = 10_000
_FEWEST = 10


class Interval(NamedTuple):
    """A statistic of the whole set, and its 95% percentile bootstrap interval."""

    value: float
    low: float
    high: float


def interval(rows: Rows, statistic: Statistic, samples: int = SAMPLES, seed: int = 0) -> Interval:
    """Resample the items with replacement."""
    if len(rows) < _FEWEST:
        cause = f"an interval from fewer than {_FEWEST} documents or examples is too narrow"
        warnings.warn(f"{cause}, and there are {len(rows)}", CorefWarning, stacklevel=2)
    table = np.asarray(rows, dtype=float)
    values = [statistic(sums) for sums in _resampled_sums(table, samples, seed)]
    low, high = np.percentile(values, [2.5, 97.5]).tolist()
    return Interval(statistic(table.sum(axis=0).tolist()), low, high)


def _resampled_sums(table: np.ndarray, samples: int, seed: int) -> Iterator[list[float]]:
    random = np.random.default_rng(seed)
    for _ in range(samples):
        yield table[random.integers(len(table), size=len(table))].sum(axis=0).tolist()
