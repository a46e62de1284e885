"""One stage of adapting every layer of a trained model. Each starts from the last one's weights."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from coref.gap.rows import SCHEME, text_digest
from coref.settings.model_folder import ModelSettings
from coref.training.loop import train
from coref.training.processes import join_processes
from experiments.corpora import Corpora

CONFIGS = Path(__file__).parent / "configs"
# The mean over these dev sets, where a stage trains on them, chooses its weights.
JUDGES = ("gum", "litbank", "gap", "constructions")


class Stage(NamedTuple):
    steps: int
    mixture: Mapping[str, float]  # each corpus's weight
    changes: Mapping[str, Any] = {}


def changes_in(name: str) -> dict[str, Any]:
    return tomllib.loads((CONFIGS / f"{name}.toml").read_text("utf-8"))


def run_stage(
    stage: Stage, seed: int, start: Path, run: Path, corpora: Corpora, *, score_start: bool
) -> float:
    """Train into ``run``, going on where it stopped, and return the best mean dev score."""
    documents = [document for name in stage.mixture for document in corpora.read(name)]
    dev = [d for name in JUDGES if name in stage.mixture for d in corpora.read(name, "dev")]
    settings = ModelSettings.read(start)
    schemes = [*settings.config.model.schemes, *(d.scheme for d in documents if d.scheme)]
    length = {"max_steps": stage.steps, "eval_frequency": stage.steps, "seed": seed}
    mixture = {"corpus_weights": [*stage.mixture.values()], "schemes": [*dict.fromkeys(schemes)]}
    config = settings.config.updated(
        changes_in("adapting") | length | mixture | dict(stage.changes), run
    )
    rows = {text_digest(d.text) for d in documents if d.scheme == SCHEME}
    settings = replace(settings, config=config, gap_rows=settings.gap_rows | rows)
    with join_processes(None) as processes:
        options = {"resume": True, "score_start": score_start}
        progress = train(settings, documents, dev, run, processes, start_from=start, **options)
    return progress.best["mean"]
