"""Results in the layout of the RGAT paper's Table III, as Markdown or LaTeX."""

import argparse
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from coref.errors import InputError
from coref.io.exits import guarded
from coref.io.writing import open_output
from coref.scoring import Scores
from coref.scoring.counts import CONLL_METRICS, METRICS
from coref.scoring.report import scores_from_json

Systems = Iterable[tuple[str, Scores]]

_COLUMNS = ("P", "R", "F1")
_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "*": "{*}"}  # at the start of a row, these would belong to the line break
)


def markdown_table(systems: Systems) -> str:
    headings = [f"{METRICS[metric]} {column}" for metric in CONLL_METRICS for column in _COLUMNS]
    rows = [["System", *headings, "Avg. F1"], ["---", *["--:"] * (len(headings) + 1)]]
    for name, scores in systems:
        rows.append([re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", _one_line(name)), *_cells(scores)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def latex_table(systems: Systems) -> str:
    """A ``tabular`` that needs no package."""
    groups = [rf"\multicolumn{{3}}{{c}}{{{name}}}" for name in ("MUC", "B$^3$", r"CEAF$_{\phi_4}$")]
    head = [["", *groups, ""], ["System", *_COLUMNS * 3, "Avg. F1"]]
    body = [[_one_line(name).translate(_LATEX_ESCAPES), *_cells(s)] for name, s in systems]
    lines = [r"\begin{tabular}{l" + "c" * 10 + "}", r"\hline"]
    for rows in (head, body):
        lines += [*(" & ".join(row) + r" \\" for row in rows), r"\hline"]
    return "\n".join([*lines, r"\end{tabular}"])


LAYOUTS = {"markdown": markdown_table, "latex": latex_table}


def _cells(scores: Scores) -> list[str]:
    counts = [getattr(scores, metric) for metric in CONLL_METRICS]
    ratios = [ratio for c in counts for ratio in (c.precision, c.recall, c.f1)]
    return [*(f"{100 * ratio:.1f}" for ratio in ratios), f"{scores.conll:.1f}"]


def _one_line(name: str) -> str:
    return " ".join(name.split())


def _read_system(argument: str) -> tuple[str, Scores]:
    name, _, file = ("", "", argument) if Path(argument).is_file() else argument.partition("=")
    path = Path(file or argument)
    if not path.is_file():
        raise InputError("no such file", path)
    try:
        return name or path.stem, scores_from_json(json.loads(path.read_bytes()))
    except (ValueError, KeyError, TypeError, RecursionError):
        cause = "holds no scores; give what `coref score --json` or `coref evaluate --json` prints"
        raise InputError(cause, path) from None


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m evaluation.tables", description=__doc__)
    parser.add_argument(
        "systems", nargs="+", metavar="[NAME=]FILE", help="the JSON scores of one system a row"
    )
    parser.add_argument("--to", choices=LAYOUTS, default="markdown")
    parser.add_argument("-o", "--output", type=Path, help="default: standard output")
    args = parser.parse_args(argv)
    table = LAYOUTS[args.to]([_read_system(argument) for argument in args.systems])
    with open_output(args.output) as stream:
        print(table, file=stream)


if __name__ == "__main__":
    raise SystemExit(guarded(main))
