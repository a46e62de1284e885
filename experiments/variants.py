"""Training variants of one recipe, and comparing their dev scores."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from coref.analysis.comparison import compare, summarise
from coref.document import Document
from coref.io.writing import write_text
from coref.model.checkpoint import load_network
from coref.model.encoder.states import FeatureCache
from coref.scoring import Report
from coref.settings.config import Config
from coref.settings.model_folder import ModelSettings
from coref.training.loop import train
from coref.training.processes import join_processes
from coref.training.validation import validate

SCORES_FILE = "dev-scores.json"


def kept_report(folder: Path) -> Report | None:
    """The scores of a run that has ended."""
    path = folder / SCORES_FILE
    return Report.from_json(json.loads(path.read_text("utf-8"))) if path.exists() else None


def run_once(config: Config, splits: Sequence[Sequence[Document]], folder: Path) -> Report:
    """The dev scores of the run's last weights. They are not chosen on dev."""
    settings = ModelSettings(config)
    with join_processes(None) as processes:
        train(settings, splits[0], splits[1], folder, processes, resume=True)
        network = load_network(folder, settings).to(processes.device)
        network.encoder.fix(config.predict.precision)
        encode = FeatureCache(network.encoder)
        report = validate(network, splits[1], config, encode, processes).report
    write_text(folder / SCORES_FILE, json.dumps(report.to_json(per_document=True)))
    return report


def table(reports: Mapping[str, Sequence[Report]]) -> str:
    """A row for each title's runs. Gains and paired tests are against the first row."""
    rows = [
        "| System | Seeds | Mean | Deviation | Gain | p, documents | p, seeds |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    baseline = next(iter(reports))
    for title, runs in reports.items():
        summary = summarise(runs)
        deviation = f"{summary.deviation:.2f}" if len(runs) > 1 else ""
        cells = [title, ", ".join(f"{run.conll:.1f}" for run in runs)]
        cells += [f"{summary.mean.value:.1f}", deviation, "", "", ""]
        if title != baseline:
            test = compare(reports[baseline], runs)
            cells[4:] = [f"{test.gain.value:+.1f}", *map(_p_value, (test.p_documents, test.p_runs))]
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def _p_value(p: float | None) -> str:
    if p is None:
        return ""
    return "< 0.01" if p < 0.005 else f"{p:.2f}"
