"""``coref compare``: a score's interval, and a paired test between two systems."""

import argparse
import json
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from coref.analysis.comparison import Difference, Summary, compare, summarise
from coref.cli.reading import add_reading_options, reading_options
from coref.cli.score import add_matching_options, scoring_options
from coref.errors import CorefWarning, InputError
from coref.formats import read_documents
from coref.scoring import Report, score_documents
from coref.scoring.bootstrap import SAMPLES, Interval
from coref.scoring.report import columns

LEAST_DOCUMENTS = 6  # with five, the smallest possible p is 2 / 2**5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="KEY", help="gold clusters: a file or folder")
    parser.add_argument("a", type=Path, nargs="?", metavar="A", help="one system's response")
    parser.add_argument("b", type=Path, nargs="?", metavar="B", help="another's, to test against A")
    runs: dict[str, Any] = {"type": Path, "nargs": "+", "metavar": "RESPONSE"}
    parser.add_argument("--first", help="in place of A: one response for each run (seed)", **runs)
    parser.add_argument("--second", help="in place of B, likewise", **runs)
    parser.add_argument(
        "--samples", type=int, default=SAMPLES, help="resamplings (default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=0, help="for the resampling")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_reading_options(parser)
    add_matching_options(parser)


def run(args: argparse.Namespace) -> None:
    if bool(args.a) == bool(args.first) or (args.b and args.second):
        raise InputError("name the systems as KEY A [B], or with --first and --second")
    if args.samples < 1 or args.seed < 0:
        raise InputError("--samples must be at least 1, and --seed at least 0")
    reading = reading_options(args)
    keys = list(read_documents([args.key], reading))

    def score(path: Path) -> Report:
        responses = read_documents([path], replace(reading, response=True))
        return score_documents(keys, responses, scoring_options(args))

    first = [score(path) for path in args.first or [args.a]]
    second = [score(path) for path in args.second or [args.b] if path]
    systems = {"first": summarise(first, args.samples, args.seed)}
    difference = None
    if second:
        if len(keys) < LEAST_DOCUMENTS:
            cause = f"no difference can be significant on fewer than {LEAST_DOCUMENTS} documents"
            warnings.warn(f"{cause}, and {args.key} has {len(keys)}", CorefWarning, stacklevel=1)
        systems["second"] = summarise(second, args.samples, args.seed)
        difference = compare(first, second, args.samples, args.seed)
    if args.json:
        record = {name: _json(summary) for name, summary in systems.items()}
        record |= {"difference": _json(difference)} if difference else {}
        print(json.dumps(record | {"signature": first[0].signature}))
    else:
        print(f"{_text(systems, difference)}\nSignature: {first[0].signature}")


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
