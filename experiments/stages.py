"""One stage of adapting every layer of a trained model. Each starts from the last one's weights."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch

from coref.document import Document
from coref.gap.rows import SCHEME, text_digest
from coref.io.tensors import write_tensors
from coref.io.writing import write_text
from coref.model.checkpoint import load_network
from coref.model.weights import read_weights
from coref.settings.model_folder import SETTINGS_FILE, WEIGHTS_FILE, ModelSettings
from coref.training.loop import train
from coref.training.processes import join_processes
from coref.training.validation import validate
from experiments.corpora import Corpora
from experiments.narrowing import narrowed

CONFIGS = Path(__file__).parent / "configs"
# The mean over these dev sets, where a stage trains on them, chooses its weights.
JUDGES = ("gum", "litbank", "gap", "constructions")
SAMPLE = 200  # of a stage's documents, on which the units that it keeps are chosen


class Stage(NamedTuple):
    steps: int
    mixture: Mapping[str, float]  # each corpus's weight
    changes: Mapping[str, Any] = {}
    schemes: tuple[str, ...] = ()  # to learn, beside those of its documents
    mean_of: int = 1  # it hands on the mean of its weights and the last stages', this many in all
    units: int = 0  # first, narrow the encoder's feed-forward layers to this many


def changes_in(name: str) -> dict[str, Any]:
    return tomllib.loads((CONFIGS / f"{name}.toml").read_text("utf-8"))


def _dev(stage: Stage, corpora: Corpora) -> list[Document]:
    return [d for name in JUDGES if name in stage.mixture for d in corpora.read(name, "dev")]


def score_to_beat(stage: Stage, model: Path, corpora: Corpora) -> float:
    """A model's mean on a stage's dev sets, under its own settings. Its folder keeps the figure."""
    if not (kept := model / "mean.txt").exists():
        settings = ModelSettings.read(model)
        config = settings.config.updated({"gap_all_spans": True}, model)
        with join_processes(None) as processes, torch.no_grad():
            network = load_network(model, settings).to(processes.device)
            scored = validate(network, _dev(stage, corpora), config, network.encoder, processes)
        write_text(kept, repr(scored.mean))
    return float(kept.read_text("utf-8"))


def run_stage(stage: Stage, seed: int, start: Path, run: Path, corpora: Corpora) -> float:
    """Train into ``run``, going on where it stopped, and return the best mean dev score."""
    documents = [document for name in stage.mixture for document in corpora.read(name)]
    if stage.units:
        narrow = run.with_name(f"{run.name}-start")
        if not (narrow / SETTINGS_FILE).exists():
            narrowed(start, stage.units, Random(seed).choices(documents, k=SAMPLE), narrow)
        start = narrow
    dev, settings = _dev(stage, corpora), ModelSettings.read(start)
    schemes = [*settings.config.model.schemes, *(d.scheme for d in documents if d.scheme)]
    schemes += stage.schemes
    length = {"max_steps": stage.steps, "eval_frequency": stage.steps, "seed": seed}
    mixture = {"corpus_weights": [*stage.mixture.values()], "schemes": [*dict.fromkeys(schemes)]}
    config = settings.config.updated(
        changes_in("adapting") | length | mixture | dict(stage.changes), run
    )
    rows = {text_digest(d.text) for d in documents if d.scheme == SCHEME}
    settings = replace(settings, config=config, gap_rows=settings.gap_rows | rows)
    with join_processes(None) as processes:
        options = {"resume": True, "score_start": False}
        progress = train(settings, documents, dev, run, processes, start_from=start, **options)
    return progress.best["mean"]


def averaged(runs: Sequence[Path], out: Path) -> Path:
    """A model with the mean of consecutive stages' weights, and with the first one's settings.

    A scheme that only later stages know is left out.
    """
    first, *later = (read_weights(run / WEIGHTS_FILE) for run in runs)
    means = {
        name: torch.stack([weight, *(other[name][: len(weight)] for other in later)]).mean(dim=0)
        for name, weight in first.items()
    }
    out.mkdir(parents=True, exist_ok=True)
    write_tensors(out / WEIGHTS_FILE, means)
    ModelSettings.read(runs[0]).write(out)
    return out
