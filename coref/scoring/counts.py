"""Numerators and denominators, which add up over documents before anything is divided."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

METRICS = {
    "mentions": "Mentions",
    "muc": "MUC",
    "bcub": "B³",
    "ceafm": "CEAFm",
    "ceafe": "CEAFφ4",
    "blanc": "BLANC",
    "lea": "LEA",
}
CONLL_METRICS = ("muc", "bcub", "ceafe")


@dataclass(frozen=True)
class Counts:
    """One metric's counts. The ratios are fractions of one, and 0/0 is 0."""

    recall_numerator: float = 0
    recall_denominator: float = 0
    precision_numerator: float = 0
    precision_denominator: float = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(*(a + b for a, b in zip(self.numbers(), other.numbers(), strict=True)))

    def numbers(self) -> tuple[float, float, float, float]:
        return (
            self.recall_numerator,
            self.recall_denominator,
            self.precision_numerator,
            self.precision_denominator,
        )

    @property
    def recall(self) -> float:
        return _ratio(self.recall_numerator, self.recall_denominator)

    @property
    def precision(self) -> float:
        return _ratio(self.precision_numerator, self.precision_denominator)

    @property
    def f1(self) -> float:
        precision, recall = self.precision, self.recall
        return _ratio(2 * precision * recall, precision + recall)


@dataclass(frozen=True)
class _Blanc(Counts):
    """BLANC's F1 is the mean of two F1s, so it does not follow from its recall and precision."""

    mean_f1: float = 0

    @property
    def f1(self) -> float:
        return self.mean_f1


class Scores(NamedTuple):
    """Every metric's counts, for one document or the sum of several."""

    mentions: Counts
    muc: Counts
    bcub: Counts
    ceafm: Counts
    ceafe: Counts
    coreference_links: Counts
    non_coreference_links: Counts
    lea: Counts

    @classmethod
    def total(cls, parts: Iterable[Scores]) -> Scores:
        totals = [Counts()] * len(cls._fields)
        for part in parts:
            totals = [total + counts for total, counts in zip(totals, part, strict=True)]
        return cls(*totals)

    @classmethod
    def from_row(cls, row: Sequence[float]) -> Scores:
        return cls(*(Counts(*row[start : start + 4]) for start in range(0, len(row), 4)))

    def row(self) -> list[float]:
        """The counts as flat numbers, for resampling."""
        return [number for counts in self for number in counts.numbers()]

    @property
    def blanc(self) -> Counts:
        """The mean over the kinds of link that the key has (Luo et al., 2014)."""
        both = (self.coreference_links, self.non_coreference_links)
        kinds = [links for links in both if links.recall_denominator]
        recall = _ratio(sum(links.recall for links in kinds), len(kinds))
        precision = _ratio(sum(links.precision for links in kinds), len(kinds))
        f1 = _ratio(sum(links.f1 for links in kinds), len(kinds))
        return _Blanc(recall, 1, precision, 1, f1)

    @property
    def conll(self) -> float:
        """The mean of the MUC, B³ and CEAFφ4 F1s, as a percentage."""
        return 100 * (self.muc.f1 + self.bcub.f1 + self.ceafe.f1) / 3

    def metrics(self) -> dict[str, Counts]:
        return {name: getattr(self, name) for name in METRICS}

    def f1s(self) -> dict[str, float]:
        """Every metric's F1 and ``conll``, as percentages."""
        f1s = {name: 100 * counts.f1 for name, counts in self.metrics().items()}
        return f1s | {"conll": self.conll}


def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0.0
