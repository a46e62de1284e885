"""Intervals for a system's CoNLL score, and a paired test between two systems.

A system is one or more runs (seeds) over the same documents, and its score is their mean.
"""

import statistics
from collections.abc import Sequence
from math import lcm
from typing import NamedTuple

from coref.analysis.randomisation import paired_test
from coref.errors import InputError
from coref.scoring import DocumentScores, Report, Scores, bootstrap
from coref.scoring.bootstrap import SAMPLES, Interval

_RUN_WIDTH = len(Scores.total([]).row())


class Summary(NamedTuple):
    runs: tuple[float, ...]  # each run's CoNLL score
    mean: Interval  # over resampled documents
    deviation: float | None  # the sample standard deviation of the runs, if there are several


class Difference(NamedTuple):
    """The second system less the first.

    ``p_documents`` asks whether other documents would show a difference between these very
    runs; ``p_runs`` whether other seeds would show one on these very documents.
    """

    gain: Interval  # leaves out 0 exactly when p_documents is at most 0.05
    p_documents: float  # paired randomisation
    p_runs: float | None  # Welch's t-test, if both systems have several runs and any vary


def summarise(runs: Sequence[Report], samples: int = SAMPLES, seed: int = 0) -> Summary:
    scores = tuple(run.conll for run in runs)
    mean = bootstrap.interval(_rows(runs, runs[0]), _mean_conll, samples, seed)
    return Summary(scores, mean, statistics.stdev(scores) if len(scores) > 1 else None)


def compare(
    first: Sequence[Report], second: Sequence[Report], samples: int = SAMPLES, seed: int = 0
) -> Difference:
    """Test two systems, each given as one report a run."""
    # Swapping needs as many runs on each side; repeating them all leaves their mean as it is.
    size = lcm(len(first), len(second))
    a, b = (_rows([*runs] * (size // len(runs)), first[0]) for runs in (first, second))
    # A document weighs as its key mentions; one without any can still be given wrong ones.
    sizes = [1 + d.scores.mentions.recall_denominator for d in _by_id(first[0])]
    (gain, low, high), p_documents = paired_test(a, b, _mean_conll, sizes, samples, seed)
    p_runs = _welch([run.conll for run in first], [run.conll for run in second])
    return Difference(Interval(gain, max(low, -100.0), min(high, 100.0)), p_documents, p_runs)


def _rows(runs: Sequence[Report], reference: Report) -> list[list[float]]:
    """One row a document: its counts in every run, side by side."""
    rows: list[list[float]] = [[] for _ in reference.documents]
    expected = _by_id(reference)
    for run in runs:
        documents = _by_id(run)
        if [d.id for d in documents] != [d.id for d in expected]:
            raise InputError("the runs were scored on different documents; give them one key")
        for row, document in zip(rows, documents, strict=True):
            row.extend(document.scores.row())
    return rows


def _by_id(run: Report) -> list[DocumentScores]:
    return sorted(run.documents, key=lambda document: document.id)


def _mean_conll(sums: Sequence[float]) -> float:
    starts = range(0, len(sums), _RUN_WIDTH)
    return statistics.fmean(Scores.from_row(sums[i : i + _RUN_WIDTH]).conll for i in starts)


def _welch(first: list[float], second: list[float]) -> float | None:
    if min(len(first), len(second)) < 2 or len(set(first)) == len(set(second)) == 1:
        return None
    from scipy.stats import ttest_ind_from_stats

    moments = [
        moment
        for runs in (first, second)
        for moment in (statistics.mean(runs), statistics.stdev(runs), len(runs))
    ]
    return float(ttest_ind_from_stats(*moments, equal_var=False).pvalue)
