"""Plot the bundled models' accuracy, from their cards, against a benchmark's speeds.

python -m experiments.benchmark.plot runs/benchmark speed.png
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from coref.errors import InputError
from coref.io.exits import guarded
from coref.io.writing import replacing
from coref.settings.locating import bundled_names, model_folder
from coref.settings.model_folder import ModelSettings
from experiments.benchmark.results import read_sections
from experiments.benchmark.systems import FASTCOREF
from experiments.benchmark.targets import words_a_second


def dev_score(model: str) -> float:
    folder = model_folder(model)
    scores = ModelSettings.read(folder).card.get("scores", "")
    if not (found := re.match(r"CoNLL F1 ([\d.]+) on OntoGUM dev", scores)):
        raise InputError("its card has no score on OntoGUM dev", folder)
    return float(found[1])


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, metavar="DIR", help="the benchmark's --out")
    parser.add_argument("image", type=Path, metavar="PNG")
    args = parser.parse_args(argv)
    if not (section := read_sections(args.results).get("speed")):
        raise InputError("holds no results of the speed section", args.results)
    speeds = {
        name: words_a_second(system["rounds"]["articles"])
        for name, system in section["measured"].items()
    }

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for model in sorted(speeds.keys() & bundled_names()):
        point = speeds[model], dev_score(model)
        axes.scatter(*point, color="tab:blue")
        axes.annotate(model, point, xytext=(7, -3), textcoords="offset points")
    if FASTCOREF in speeds:
        axes.axvline(speeds[FASTCOREF], color="grey", linestyle=":", label="fastcoref's speed")
        axes.legend(frameon=False)
    axes.margins(0.15)
    axes.set_xlim(left=0)
    axes.set(xlabel="Words a second, on articles", ylabel="CoNLL F1 on OntoGUM dev")
    with replacing(args.image) as scratch:
        figure.savefig(scratch, format="png", dpi=100)


if __name__ == "__main__":
    raise SystemExit(guarded(main))
