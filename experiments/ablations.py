"""Does syntax help? Train with no RGAT, and with RGAT over predicted, shuffled and gold trees.

python -m experiments.ablations GUM_DIR --work runs/syntax

Run it again to go on where it stopped.
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from coref.document import Document
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.scoring import Report
from coref.settings.presets import read_config
from coref.text.parse import Parser
from coref.training.corpus import prepare
from data_prep.gum import split_files
from experiments.variants import kept_report, run_once, table

CONFIG = Path(__file__).parent / "configs" / "syntax_ablation.toml"
SYSTEMS = {
    "none": "No RGAT",
    "predicted": "RGAT",
    "shuffled": "RGAT over shuffled trees",
    "gold": "RGAT over gold trees (upper bound)",
}


def shuffled(document: Document) -> Document:
    """Each sentence's tree keeps its shape, but its words change places at random."""
    assert document.syntax is not None
    chance, heads = random.Random(document.text), list(document.syntax.heads)
    for sentence in document.sentences:
        words = range(*sentence)
        place = dict(zip(words, chance.sample(words, len(words)), strict=True))
        for word in words:
            heads[place[word]] = place[document.syntax.heads[word]]
    return replace(document, syntax=replace(document.syntax, heads=tuple(heads)))


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gum", type=Path, metavar="GUM_DIR")
    parser.add_argument("--work", type=Path, required=True, help="the folder for the runs")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    args = parser.parse_args(argv)

    config = read_config(CONFIG)
    gold = [list(read_documents(split_files(args.gum, split))) for split in ("train", "dev")]
    predicted = [prepare(split, Parser(), config.model, quiet=True) for split in gold]
    trees = {"gold": gold, "shuffled": [list(map(shuffled, split)) for split in predicted]}
    reports: dict[str, list[Report]] = {system: [] for system in SYSTEMS}
    for seed in args.seeds:
        for system in SYSTEMS:
            folder = args.work / f"{system}-{seed}"
            variant = config.updated({"seed": seed, "rgat": system != "none"}, CONFIG)
            report = kept_report(folder) or run_once(variant, trees.get(system, predicted), folder)
            reports[system].append(report)
    print(table({SYSTEMS[system]: runs for system, runs in reports.items()}))


if __name__ == "__main__":
    raise SystemExit(guarded(main))
