"""Running a copy of the Perl reference scorer, and reading its totals."""

import re
import shutil
import subprocess
from math import isclose
from pathlib import Path

from coref.errors import InputError
from coref.scoring import Counts, Scores

_TOTALS = "====== TOTALS ======="
_LINE = re.compile(r"^(.+): Recall: \((\S+) / (\S+)\) \S+\tPrecision: \((\S+) / (\S+)\)", re.M)
_LABELS = {
    "Identification of Mentions": "mentions",
    "Coreference links": "coreference_links",
    "Non-coreference links": "non_coreference_links",
    "BLANC": "blanc",
}
_SOURCE = "get v8.01 of github.com/conll/reference-coreference-scorers"


def find_scorer(path: Path) -> Path:
    """``scorer.pl``, given it or its folder."""
    script = path / "scorer.pl" if path.is_dir() else path
    if not script.is_file():
        raise InputError(f"no such file; {_SOURCE}", script)
    if not (script.resolve().parent / "lib" / "CorScorer.pm").is_file():
        raise InputError(f"has no lib/CorScorer.pm beside it; {_SOURCE}", script)
    if shutil.which("perl") is None:
        raise InputError("needs perl, which is not installed", script)
    return script.resolve()


def run_scorer(script: Path, metric: str, key: Path, response: Path) -> str:
    """What the scorer prints for one metric, less the folder in its first line."""
    command = [
        "perl",
        script.as_posix(),
        metric,
        str(key.resolve()),
        str(response.resolve()),
        "none",
    ]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode or _TOTALS not in done.stdout:
        raise InputError(f"gave no {metric} score: {done.stderr.strip() or 'no message'}", script)
    return done.stdout.replace(f"{script.parent.as_posix()}/", "", 1)


def read_totals(output: str, metric: str) -> dict[str, Counts]:
    """The counts in one metric's output, by their names in ``Scores``."""
    labels = _LABELS | {"Coreference": metric}
    lines = _LINE.findall(output.rpartition(_TOTALS)[2])
    return {labels[label]: Counts(*map(float, numbers)) for label, *numbers in lines}


def disagreements(output: str, metric: str, scores: Scores) -> list[str]:
    """A line for each count in the scorer's output that is not ours."""
    totals = read_totals(output, metric)
    faults = [] if metric in totals else [f"{metric}: the reference printed no totals"]
    for name, theirs in totals.items():
        pair = theirs.numbers(), getattr(scores, name).numbers()
        if not all(isclose(a, b, abs_tol=1e-9) for a, b in zip(*pair, strict=True)):
            faults.append(f"{name}: the reference counts {pair[0]}, coref counts {pair[1]}")
    return faults
