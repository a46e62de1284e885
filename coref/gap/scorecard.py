"""GAP's official F1 and gender bias, and the three-class metrics of its Kaggle competition."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from coref.errors import CorefWarning
from coref.gap.answers import Answer
from coref.gap.rows import CLASSES, GapExample
from coref.io.tables import inert_cell

GENDERS = {"masculine": ("he", "him", "his"), "feminine": ("she", "her", "hers")}
SMALLEST_PROBABILITY = 1e-15

_TITLES = {
    "f1": "Overall F1",
    "masculine": "Masculine F1",
    "feminine": "Feminine F1",
    "bias": "Bias (F/M)",
    "micro_f1": "Micro-F1",
    "log_loss": "Log loss",
}
_DECIMALS = {"bias": 2, "log_loss": 4}
# A row's counts: masculine decisions, feminine decisions, and then its three-class results.
_MASCULINE, _FEMININE, _RIGHT, _LOSS, _ROWS = slice(0, 4), slice(4, 8), 8, 9, 10


class Decisions(NamedTuple):
    """Counts of pronoun–name decisions. The ratios are percentages, and 0/0 is 0."""

    tp: float
    fp: float
    fn: float
    tn: float

    @property
    def recall(self) -> float:
        return 100 * self.tp / (self.tp + self.fn) if self.tp else 0.0

    @property
    def precision(self) -> float:
        return 100 * self.tp / (self.tp + self.fp) if self.tp else 0.0

    @property
    def f1(self) -> float:
        precision, recall = self.precision, self.recall
        return 2 * precision * recall / (precision + recall) if self.tp else 0.0


@dataclass(frozen=True)
class GapReport:
    rows: list[list[float]]  # each gold row's counts
    confusion: list[list[int]] | None  # [gold class][predicted class], given probabilities

    def figures(self) -> dict[str, float | None]:
        """The bias is None if either gender's F1 is 0."""
        names = list(_TITLES)[: None if self.confusion else 4]
        values = {name: _figure(name, self._sums()) for name in names}
        return {name: None if math.isnan(value) else value for name, value in values.items()}

    def intervals(self) -> dict[str, list[float] | None]:
        """95% bootstrap intervals over rows; None for a bias that some samples do not have."""
        from coref.scoring.bootstrap import interval

        found = {name: interval(self.rows, partial(_figure, name)) for name in self.figures()}
        return {name: None if math.isnan(i.low) else [i.low, i.high] for name, i in found.items()}

    def to_json(self, interval: bool = False) -> dict[str, Any]:
        record: dict[str, Any] = dict(self.figures())
        if self.confusion:
            record["confusion"] = self.confusion
        record["counts"] = {name: d._asdict() for name, d in _decisions(self._sums()).items()}
        return record | ({"intervals": self.intervals()} if interval else {})

    def scorecard(self, interval: bool = False) -> str:
        """The original scorer's card, and under it whatever else there is to say."""
        figures, lines = self.figures(), []
        for name, d in _decisions(self._sums()).items():
            ratios = f"recall: {d.recall:.1f} precision: {d.precision:.1f} f1: {d.f1:.1f}"
            lines += [f"{name.title()} {ratios}", f"\t\ttp {d.tp}\tfp {d.fp}"]
            lines.append(f"\t\tfn {d.fn}\ttn {d.tn}")
        lines += [f"Bias (F/M): {shown('bias', figures['bias'])}", ""]
        if self.confusion:
            lines += [
                f"Micro-F1 (three-class accuracy): {shown('micro_f1', figures['micro_f1'])}",
                f"Log loss: {shown('log_loss', figures['log_loss'])}",
                "Confusion (gold down, predicted across):",
            ]
            for name, row in zip(("", *CLASSES), (CLASSES, *self.confusion), strict=True):
                lines.append(f"{name:<8}" + "".join(f"{cell:>9}" for cell in row))
            lines.append("")
        if interval:
            lines.append("95% bootstrap intervals:")
            for name, ends in self.intervals().items():
                span = " to ".join(shown(name, end) for end in ends) if ends else shown(name, None)
                lines.append(f"{_TITLES[name]}: {span}")
            lines.append("")
        return "\n".join(lines)

    def _sums(self) -> list[float]:
        return [sum(column) for column in zip(*self.rows, strict=True)]


def shown(name: str, value: float | None) -> str:
    """A figure with the decimals that the field gives it."""
    return "-" if value is None else f"{value:.{_DECIMALS.get(name, 1)}f}"


def gender(example: GapExample) -> str | None:
    pronoun = example.text[slice(*example.pronoun)].lower()
    return next((name for name, pronouns in GENDERS.items() if pronoun in pronouns), None)


def check_scorable(gold: Sequence[GapExample]) -> None:
    """Raise unless every row has labels and a pronoun that the official scorer knows."""
    for example in gold:
        example.gold()
        if gender(example) is None:
            known = ", ".join(pronoun for pronouns in GENDERS.values() for pronoun in pronouns)
            pronoun = example.text[slice(*example.pronoun)]
            raise example.fault(f"the official scorecard knows only {known}, not {pronoun!r}")


def score_answers(gold: Sequence[GapExample], answers: Sequence[Answer]) -> GapReport:
    """Count as the original scorer does, with one warning for each kind of fault."""
    check_scorable(gold)
    keys, given = _first_of_each(gold, "gold rows"), _first_of_each(answers, "answers")
    missing = [id for id in keys if id not in given]
    invalid = [id for id in keys if id in given and None in given[id].labels]
    _warn("Missing output for", missing, "each counts as two false negatives")
    _warn("Unexpected label for", invalid, "any but TRUE or FALSE counts as a false negative")
    _warn("No gold row for", [id for id in given if id not in keys], "such answers are ignored")

    weighted = bool(answers) and all(answer.probabilities for answer in answers)
    if weighted and missing:
        cause = "log loss and micro-F1 need probabilities for every row, and are left out"
        warnings.warn(cause, CorefWarning, stacklevel=2)
    confusion = [[0] * len(CLASSES) for _ in CLASSES] if weighted and not missing else None
    rows = []
    for id, example in keys.items():
        answer = given.get(id, Answer(id, (None, None)))
        counts: list[float] = [0] * 4
        for true, said in zip(example.gold(), answer.labels, strict=True):
            counts[2 if said is None else 2 * (not said) + (not true)] += 1
        row: list[float] = [*[0] * _ROWS, 1]
        row[_MASCULINE if gender(example) == "masculine" else _FEMININE] = counts
        if confusion:
            truth, guess = example.gold_class(), [*answer.labels, True].index(True)
            confusion[truth][guess] += 1
            p = min(
                max(answer.probabilities[truth], SMALLEST_PROBABILITY), 1 - SMALLEST_PROBABILITY
            )
            row[_RIGHT], row[_LOSS] = truth == guess, -math.log(p)
        rows.append(row)
    return GapReport(rows, confusion)


def _first_of_each(items: Sequence[Any], what: str) -> dict[str, Any]:
    """By id, as an answer file spells it."""
    first: dict[str, Any] = {}
    repeated = []
    for item in items:
        if (id := inert_cell(item.id)) in first:
            repeated.append(item.id)
        first.setdefault(id, item)
    _warn("Multiple annotations for", repeated, f"the first of such {what} is used")
    return first


def _warn(fault: str, ids: Sequence[str], outcome: str) -> None:
    if ids:
        more = f" and {len(ids) - 1} more" if len(ids) > 1 else ""
        warnings.warn(f"{fault} {ids[0]}{more}; {outcome}", CorefWarning, stacklevel=3)


def _decisions(sums: Sequence[float]) -> dict[str, Decisions]:
    masculine, feminine = Decisions(*sums[_MASCULINE]), Decisions(*sums[_FEMININE])
    overall = Decisions(*(m + f for m, f in zip(masculine, feminine, strict=True)))
    return {"overall": overall, "masculine": masculine, "feminine": feminine}


def _figure(name: str, sums: Sequence[float]) -> float:
    if name == "micro_f1":
        return 100 * sums[_RIGHT] / sums[_ROWS]
    if name == "log_loss":
        return sums[_LOSS] / sums[_ROWS]
    decisions = _decisions(sums)
    if name == "bias":
        masculine, feminine = decisions["masculine"].f1, decisions["feminine"].f1
        return feminine / masculine if masculine and feminine else math.nan
    return decisions["overall" if name == "f1" else name].f1
