"""Would a student learn more from its teacher with larger adapters, or with every weight tuned?

python -m experiments.capacity runs/models/fast-stage-5

Each arm goes on from that model, for the same steps over the same taught prose, which the model
must not have read. It is judged by its loss on other such prose, since so short a run moves F1 by
less than chance does. Run it again to go on where it stopped.
"""

import argparse
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor

from coref.document import Document
from coref.io.exits import guarded
from coref.io.tensors import write_tensors
from coref.model.checkpoint import load_network
from coref.model.encoder.files import folders
from coref.model.encoder.pretrained import load_tokenizer
from coref.model.weights import read_weights
from coref.settings.model_folder import SETTINGS_FILE, WEIGHTS_FILE, ModelSettings
from coref.training.batches import Reading
from coref.training.loop import train
from coref.training.objective import Objective
from coref.training.processes import join_processes
from experiments.corpora import Corpora
from experiments.export_model import export
from experiments.stages import changes_in

PROSE = ("taught_genres", "taught_stories", "taught_more_lives")
ADD_WEIGHTS = ("pair_features", "link_scores", "rgat_labels")  # so they stay as the model has them
FULL, LOW_RANK = "full", 32
SHARED = {"words_per_step": 1000, "corpus_weights": [], "layer_dropout_rate": 0.0}
SHARED |= {"task_learning_rate": 1e-4, "warmup_ratio": 0.1}
ARMS: dict[str, dict[str, Any]] = {
    "rank-32": {"lora_rank": 32, "lora_alpha": 64.0, "bert_learning_rate": 3e-4},
    "rank-128": {"lora_rank": 128, "lora_alpha": 128.0, "bert_learning_rate": 3e-4},
    FULL: {"encoder_training": "full", "packed_layers": False, "bert_learning_rate": 2e-5},
}


def for_adapting(model: Path, out: Path) -> Path:
    """A copy with a stage's settings, which an exported model no longer has."""
    if not (out / SETTINGS_FILE).exists():
        settings = ModelSettings.read(model)
        out.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(model / WEIGHTS_FILE, out / WEIGHTS_FILE)
        changes = {k: v for k, v in changes_in("adapting").items() if k not in ADD_WEIGHTS}
        replace(settings, config=settings.config.updated(changes, out)).write(out)
    return out


def merged(model: Path, out: Path) -> Path:
    """The same model, over an encoder of its own that has the adapters in it and no dropout."""
    if (out / SETTINGS_FILE).exists():
        return out
    settings = ModelSettings.read(model)
    network = load_network(model, settings)
    bert = network.encoder.transformer.merge_and_unload()
    bert.config.intermediate_size = len(bert.encoder.layer[0].intermediate.dense.weight)
    bert.config.hidden_dropout_prob = bert.config.attention_probs_dropout_prob = 0.0
    bert.save_pretrained(own := out.resolve() / "pretrained")
    load_tokenizer(folders(settings.config.model)[1]).save_pretrained(own)
    stored = read_weights(model / WEIGHTS_FILE)
    write_tensors(out / WEIGHTS_FILE, {k: w for k, w in stored.items() if k[:8] != "encoder."})
    changes = {"encoder": str(own), "encoder_units": [], "encoder_training": "frozen"}
    replace(settings, config=settings.config.updated(changes, out)).write(out)
    return out


def as_low_rank(run: Path, start: Path, rank: int, out: Path) -> Path:
    """A fully tuned model that keeps only the best approximation of this rank to each change in
    a layer's matrix, and no change in the embeddings. ``start`` is the merged model."""
    before = dict(load_network(start, ModelSettings.read(start)).named_parameters())
    weights = read_weights(run / WEIGHTS_FILE)
    for name, weight in weights.items():
        if name.startswith("encoder.") and weight.ndim == 2:
            weights[name] = before[name].detach().clone()
            if ".embeddings." not in name:
                left, sizes, right = torch.linalg.svd(weight - before[name], full_matrices=False)
                weights[name] += left[:, :rank] * sizes[:rank] @ right[:rank]
    out.mkdir(exist_ok=True)
    write_tensors(out / WEIGHTS_FILE, weights)
    ModelSettings.read(run).write(out)
    return out


@torch.no_grad()
def losses(model: Path, documents: Sequence[Document]) -> Tensor:
    """The training loss on each document, without dropout and in float32."""
    settings = ModelSettings.read(model)
    network = load_network(model, settings)
    objective = Objective(network, network.encoder, replace(settings.config.train, given_share=0))
    return torch.tensor([float(objective([Reading(d, "")]) or 0) for d in documents])


def trained(
    start: Path, changes: Mapping[str, Any], steps: int, documents: Sequence[Document], run: Path
) -> float:
    """The seconds that its steps took."""
    settings, length = ModelSettings.read(start), {"max_steps": steps, "eval_frequency": steps}
    settings = replace(settings, config=settings.config.updated({**changes, **length}, run))
    with join_processes(None) as processes:
        dev, options = documents[:1], {"resume": True, "score_start": False}
        return train(settings, documents, dev, run, processes, start_from=start, **options).seconds


def stored_forms(arm: str, run: Path, start: Path) -> Iterator[tuple[str, Path]]:
    export(run, rounded := run.with_name(f"{arm}-int8"), {}, int8=True)
    yield f"{arm}, in int8", rounded
    if arm == FULL:
        cut = as_low_rank(run, start, LOW_RANK, run.with_name(f"{arm}-cut"))
        yield f"{arm}, as a difference of rank {LOW_RANK}", cut


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", type=Path, help="a model with adapters of rank 32 or less")
    parser.add_argument("--corpora", type=Path, default=Path("corpora"))
    parser.add_argument("--work", type=Path, default=Path("runs/models"))
    parser.add_argument("--only", nargs="+", choices=ARMS, default=list(ARMS))
    parser.add_argument("--steps", type=int, default=120, help="default: %(default)s")
    parser.add_argument("--held-out", type=int, default=24, help="documents (default: %(default)s)")
    args = parser.parse_args(argv)
    corpora, folder = Corpora(args.corpora, args.work), args.work / "capacity"
    documents = [document for name in PROSE for document in corpora.read(name)]
    Random(0).shuffle(documents)
    held, documents = documents[: args.held_out], documents[args.held_out :]
    base = for_adapting(args.start, folder / "start")
    first = losses(base, held)
    print("| Arm | Seconds a step | Held-out loss, against the start's | Standard error |")
    print("|---|--:|--:|--:|")
    for arm in args.only:
        start = merged(base, folder / "merged") if arm == FULL else base
        seconds = trained(start, SHARED | ARMS[arm], args.steps, documents, folder / arm)
        for name, model in stored_forms(arm, folder / arm, start):
            changes = 100 * (losses(model, held) - first) / first.mean()
            error = changes.std() / len(held) ** 0.5
            row = f"{seconds / args.steps:.1f} | {changes.mean():+.1f}% | {error:.1f}"
            print(f"| {name} | {row} |", flush=True)


if __name__ == "__main__":
    raise SystemExit(guarded(main))
