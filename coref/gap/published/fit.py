"""Fitting one network on one fold. Each epoch has its own seed, so resuming changes nothing."""

import json
import math
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from coref.gap.published.classifier import build_network, scores
from coref.gap.published.extractor import Item
from coref.gap.published.recipes import Options, Recipe
from coref.io.tensors import read_tensors, write_tensors
from coref.model.checkpoint import assign

CHECKPOINT_SECONDS = 60.0


class Labelled(NamedTuple):
    items: Sequence[Item]
    classes: Tensor  # [rows]

    def select(self, rows: Sequence[int]) -> "Labelled":
        return Labelled([self.items[row] for row in rows], self.classes[list(rows)])


@dataclass
class Fit:
    """How far a fit has come."""

    epochs: int = 0
    kept_epoch: int = 0  # counted from 1; 0 until the validation loss has been a number
    loss: float = math.inf  # on the validation rows, after that epoch

    def finished(self, options: Options) -> bool:
        stale = options.patience and self.epochs - self.kept_epoch >= options.patience
        return self.epochs >= options.num_epochs or bool(stale)


def learning_rate(rate: float, epoch: int, options: Options) -> float:
    """The paper's schedule is a tenth of the rate, then the rate and then 0.15 of it, decaying."""
    decay = (1 - epoch / options.num_epochs) ** 0.9
    if options.schedule == "paper":
        percent = 100 * epoch / options.num_epochs
        return rate * (0.1 if percent < 10 else decay if percent < 37 else 0.15 * decay)
    return rate * decay if options.schedule == "decay" else rate


def fit(
    recipe: Recipe, train: Labelled, held_out: Labelled, rate: float, fold: int, path: Path
) -> Fit:
    """Train, going on from the checkpoint at ``path`` if any, and leave the kept weights there."""
    options = recipe.options
    stored, about = read_tensors(path) if path.exists() else ({}, {})
    progress = Fit(**json.loads(about.get("fit", "{}")))
    if progress.finished(options):
        return progress
    _seed(options.seed, fold, 0)
    network = build_network(recipe, train.items[0])
    optimiser = torch.optim.Adam([{"params": [p]} for p in network.parameters()], fused=True)
    kept = _part(stored, "kept")
    if stored:
        assign(network.state_dict(), _part(stored, "network"), path)
        for index, parameter in enumerate(network.parameters()):
            state = _part(stored, f"adam{index}")
            optimiser.state[parameter] = {k: v.to(parameter.device) for k, v in state.items()}

    saved, title = time.monotonic(), f"fold {fold + 1} of {options.folds}, rate {rate:g}"
    with tqdm(desc=title, total=options.num_epochs, initial=progress.epochs, disable=None) as bar:
        while not progress.finished(options):
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(rate, progress.epochs, options)
            progress.epochs += 1
            _seed(options.seed, fold, progress.epochs)
            _epoch(network, optimiser, train, options)
            loss = functional.cross_entropy(
                scores(network, held_out.items), held_out.classes
            ).item()
            if loss < (progress.loss if options.keep == "best" else math.inf):
                progress.kept_epoch, progress.loss = progress.epochs, loss
                kept = {name: tensor.clone() for name, tensor in network.state_dict().items()}
            bar.set_postfix(loss=f"{loss:.4f}", refresh=False)
            bar.update()
            parts: dict[str, Mapping[str, Tensor]] = {"kept": kept}
            if not progress.finished(options):
                if time.monotonic() - saved < CHECKPOINT_SECONDS:
                    continue
                parts["network"] = network.state_dict()
                for index, parameter in enumerate(network.parameters()):
                    parts[f"adam{index}"] = optimiser.state[parameter]
            tensors = {f"{part}.{k}": v for part, some in parts.items() for k, v in some.items()}
            write_tensors(path, tensors, {"fit": json.dumps(asdict(progress))})
            saved = time.monotonic()
    return progress


def kept_weights(path: Path) -> dict[str, Tensor]:
    return _part(read_tensors(path)[0], "kept")


def _epoch(
    network: nn.Module, optimiser: torch.optim.Optimizer, train: Labelled, options: Options
) -> None:
    network.train()
    for rows in torch.randperm(len(train.items)).split(options.batch_size):
        if len(rows) == 1:  # batch normalisation needs two
            continue
        batch = train.select(rows.tolist())
        loss = functional.cross_entropy(network(batch.items), batch.classes)
        optimiser.zero_grad()
        loss.backward()
        if options.norm_penalty:
            penalise_norms(optimiser, options.norm_penalty)
        optimiser.step()


def penalise_norms(optimiser: torch.optim.Optimizer, coefficient: float) -> None:
    """Make Adam's next step that of a loss with c·Σ‖θ‖₂ added. Each group holds one tensor.

    The penalty's gradient is c·θ/‖θ‖, which Adam's own decay term adds within its single pass
    over the weights. At a batch of four, going through autograd would double a step's time.
    """
    for group in optimiser.param_groups:
        weights = group["params"][0].detach().flatten()
        norm = math.sqrt(weights.dot(weights).item())
        group["weight_decay"] = coefficient / norm if norm else 0.0


def _seed(seed: int, fold: int, epoch: int) -> None:
    torch.manual_seed(zlib.crc32(f"{seed} {fold} {epoch}".encode()))


def _part(tensors: Mapping[str, Tensor], part: str) -> dict[str, Tensor]:
    prefix = f"{part}."
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
