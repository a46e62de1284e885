"""Does syntax help? Train with no RGAT, and with RGAT over predicted, shuffled and gold trees.

python -m experiments.ablations GUM_DIR --work runs/syntax

Run it again to go on where it stopped.
"""

import argparse
import json
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from coref.cli.main import guarded
from coref.config import Config
from coref.document import Document
from coref.files import write_text
from coref.formats import read_documents
from coref.formats.toml import read_config
from coref.model.checkpoint import load_network
from coref.model.settings import ModelSettings
from coref.scoring import Report
from coref.text.parse import Parser
from coref.training.corpus import prepare
from coref.training.features import FeatureCache
from coref.training.loop import train
from coref.training.processes import join_processes
from coref.training.validation import validate
from data_prep.gum import split_files
from evaluation.compare import compare, summarise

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


def run_once(config: Config, splits: Sequence[Sequence[Document]], folder: Path) -> Report:
    """The dev scores of the run's last weights. They are not chosen on dev."""
    settings = ModelSettings(config)
    with join_processes(None) as processes:
        train(settings, splits[0], splits[1], folder, processes, resume=True)
        network = load_network(folder, settings).to(processes.device)
        network.encoder.fix(config.predict.precision)
        encode = FeatureCache(network.encoder)
        return validate(network, splits[1], config.predict, encode, processes).report


def _p_value(p: float | None) -> str:
    if p is None:
        return ""
    return "< 0.01" if p < 0.005 else f"{p:.2f}"


def table(reports: dict[str, list[Report]]) -> str:
    rows = [
        "| System | Seeds | Mean | Deviation | Gain | p, documents | p, seeds |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    for system, runs in reports.items():
        summary = summarise(runs)
        cells = [SYSTEMS[system], ", ".join(f"{run.conll:.1f}" for run in runs)]
        cells += [f"{summary.mean.value:.1f}", f"{summary.deviation:.2f}", "", "", ""]
        if system != "none":
            test = compare(reports["none"], runs)
            cells[4:] = [f"{test.gain.value:+.1f}", *map(_p_value, (test.p_documents, test.p_runs))]
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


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
            if not (scores := folder / "dev-scores.json").exists():
                variant = config.updated({"seed": seed, "rgat": system != "none"}, CONFIG)
                report = run_once(variant, trees.get(system, predicted), folder)
                write_text(scores, json.dumps(report.to_json(per_document=True)))
            reports[system].append(Report.from_json(json.loads(scores.read_text("utf-8"))))
    print(table(reports))


if __name__ == "__main__":
    raise SystemExit(guarded(main))
