"""Starting a run from a trained model, which may have fewer parts than the new one."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from coref.errors import CorefWarning
from coref.model.checkpoint import assign
from coref.model.weights import read_weights
from coref.settings.config import ModelConfig
from coref.settings.model_folder import WEIGHTS_FILE, ModelSettings

# The parts that start with no effect, and so can be added to a trained model.
SCHEMES = "tokens.scheme.weight"
ADDITIONS = ("encoder.", "spans.link.", "antecedents.pairs.", "tokens.rgat.labels", SCHEMES)


def start_from(folder: Path, weights: Mapping[str, Tensor], config: ModelConfig) -> None:
    """Give a new network's ``weights`` the folder's, so that it computes what that model does."""
    stored = read_weights(path := folder / WEIGHTS_FILE)
    before = ModelSettings.read(folder).config.model
    if before.encoder_training == "lora" and (key := _shrunk(before, config)):
        loss = "so the starting model's adapters are dropped; leave it alone to keep them"
        warnings.warn(f"{key} has changed, {loss}", CorefWarning, stacklevel=2)
        stored = {name: w for name, w in stored.items() if not name.startswith("encoder.")}
    scale = (before.lora_alpha / before.lora_rank) / (config.lora_alpha / config.lora_rank)
    for name, weight in weights.items():
        if name not in stored and name.startswith(ADDITIONS):
            stored[name] = weight
        elif ".lora_" in name:  # any new rank reads at random and, as yet, writes nothing
            grown, (rows, columns) = weight.detach().clone(), stored[name].shape
            grown[:rows, :columns] = stored[name] * (scale if ".lora_B." in name else 1)
            stored[name] = grown
    if before.schemes and config.schemes:  # a new scheme starts as the default one
        known = [before.schemes.index(s) if s in before.schemes else 0 for s in config.schemes]
        stored[SCHEMES] = stored[SCHEMES][torch.tensor(known)]
    assign(weights, stored, path)


def _shrunk(before: ModelConfig, now: ModelConfig) -> str | None:
    """The setting, if any, under which the old adapters do not fit."""
    if now.encoder_training != "lora":
        return "encoder_training"
    if now.encoder_units != before.encoder_units:
        return "encoder_units"
    if now.lora_rank < before.lora_rank:
        return "lora_rank"
    if now.lora_top_layers and not 0 < before.lora_top_layers <= now.lora_top_layers:
        return "lora_top_layers"
    return None
