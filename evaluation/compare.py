"""Bootstrap intervals for a system's CoNLL score, and a paired test between two systems.

A system is one or more runs (seeds) over the same documents, and its score is their mean.
"""

import argparse
import json
import statistics
from collections.abc import Sequence
from dataclasses import replace
from math import lcm
from pathlib import Path
from typing import Any, NamedTuple

from coref.cli.reading import add_reading_options, reading_options
from coref.cli.score import add_matching_options, scoring_options
from coref.errors import InputError
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.scoring import Report, Scores, bootstrap, score_documents
from coref.scoring.bootstrap import SAMPLES, Interval
from coref.scoring.report import columns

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

    gain: Interval
    p_documents: float  # paired approximate randomisation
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
    gain, p_documents = bootstrap.paired_test(a, b, _mean_conll, samples, seed)
    p_runs = _welch([run.conll for run in first], [run.conll for run in second])
    return Difference(gain, p_documents, p_runs)


def _rows(runs: Sequence[Report], reference: Report) -> list[list[float]]:
    """One row a document: its counts in every run, side by side."""
    rows: list[list[float]] = [[] for _ in reference.documents]
    expected = sorted(reference.documents, key=lambda document: document.id)
    for run in runs:
        documents = sorted(run.documents, key=lambda document: document.id)
        if [d.id for d in documents] != [d.id for d in expected]:
            raise InputError("the runs were scored on different documents; give them one key")
        for row, document in zip(rows, documents, strict=True):
            row.extend(document.scores.row())
    return rows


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


def _text(systems: dict[str, Summary], difference: Difference | None) -> str:
    rows = [["System", "Runs", "CoNLL", "Deviation", "95% interval"]]
    for name, (runs, (value, low, high), deviation) in systems.items():
        spread = "" if deviation is None else f"{deviation:.2f}"
        rows.append([name, str(len(runs)), f"{value:.2f}", spread, f"{low:.2f} to {high:.2f}"])
    if difference is None:
        return columns(rows)
    value, low, high = difference.gain
    rows.append(["second - first", "", f"{value:+.2f}", "", f"{low:+.2f} to {high:+.2f}"])
    lines = [columns(rows), "", f"Paired test over documents: p = {difference.p_documents:.2g}"]
    if difference.p_runs is not None:
        lines.append(f"Welch's t-test over runs: p = {difference.p_runs:.2g}")
    return "\n".join(lines)


def _json(result: Summary | Difference) -> dict[str, Any]:
    return {
        name: value._asdict() if isinstance(value, Interval) else value
        for name, value in result._asdict().items()
    }


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.compare", description=__doc__)
    parser.add_argument("key", type=Path, metavar="KEY", help="gold clusters: a file or folder")
    runs: dict[str, Any] = {"type": Path, "nargs": "+", "metavar": "RESPONSE"}
    parser.add_argument("--first", required=True, help="a system: one response a run", **runs)
    parser.add_argument("--second", help="a system to test against the first", **runs)
    parser.add_argument("--samples", type=int, default=SAMPLES, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="for the resampling")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_reading_options(parser)
    add_matching_options(parser)
    args = parser.parse_args(argv)
    if args.samples < 1 or args.seed < 0:
        parser.error("--samples must be at least 1, and --seed at least 0")

    reading = reading_options(args)
    keys = list(read_documents([args.key], reading))

    def score(path: Path) -> Report:
        responses = read_documents([path], replace(reading, response=True))
        return score_documents(keys, responses, scoring_options(args))

    first, second = list(map(score, args.first)), list(map(score, args.second or ()))
    systems = {"first": summarise(first, args.samples, args.seed)}
    difference = None
    if second:
        systems["second"] = summarise(second, args.samples, args.seed)
        difference = compare(first, second, args.samples, args.seed)
    if args.json:
        record = {name: _json(summary) for name, summary in systems.items()}
        record |= {"difference": _json(difference)} if difference else {}
        print(json.dumps(record | {"signature": first[0].signature}))
    else:
        print(f"{_text(systems, difference)}\nSignature: {first[0].signature}")


if __name__ == "__main__":
    raise SystemExit(guarded(main))
