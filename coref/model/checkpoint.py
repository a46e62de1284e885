"""Putting a folder's trained weights into a network."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from coref.errors import InputError
from coref.model.encoder.converted import ConvertedFile
from coref.model.encoder.encoder import Encoder
from coref.model.network import Network
from coref.model.weights import read_weights
from coref.settings.config import Precision
from coref.settings.model_folder import WEIGHTS_FILE, ModelSettings


def assign(targets: Mapping[str, Tensor], stored: Mapping[str, Tensor], path: Path) -> None:
    """Copy ``stored`` into ``targets``, which it must match tensor for tensor."""
    if missing := sorted(targets.keys() - stored.keys()):
        raise InputError(f"lacks the tensor {missing[0]} ({len(missing)} missing in all)", path)
    if unknown := sorted(stored.keys() - targets.keys()):
        raise InputError(f"has the tensor {unknown[0]}, which the settings do not call for", path)
    for name, target in targets.items():
        if stored[name].shape != target.shape:
            shapes = f"{list(stored[name].shape)}, but the settings call for {list(target.shape)}"
            raise InputError(f"the tensor {name} has shape {shapes}", path)
        if not stored[name].isfinite().all():
            raise InputError(f"the tensor {name} holds values that are not numbers", path)
        target.detach().copy_(stored[name])


def load_network(folder: Path, settings: ModelSettings, encoder: Encoder | None = None) -> Network:
    """The trained network, on the CPU and in evaluation mode. ``encoder`` is already fixed."""
    stored = read_weights(folder / WEIGHTS_FILE)
    if encoder:
        stored = {name: t for name, t in stored.items() if not name.startswith("encoder.")}
    with torch.random.fork_rng(devices=[]):  # building draws initial weights
        network = Network(settings.config.model, encoder)
    assign(network.trained_weights(), stored, folder / WEIGHTS_FILE)
    return network.eval()


def load_fixed_network(
    folder: Path, settings: ModelSettings, device: torch.device, precision: Precision
) -> Network:
    """The network ready to predict. An int8 encoder comes from the cache, or goes into it."""
    model, predict = settings.config.model, settings.config.predict
    kept = ConvertedFile(model, folder / WEIGHTS_FILE, device, precision, predict.fixed_scales)
    if encoder := kept.read():
        network = load_network(folder, settings, encoder)
    else:
        network = load_network(folder, settings).to(device)
        network.encoder.fix(precision, predict.fixed_scales)
        kept.write(network.encoder)
    in_int8 = network.encoder.precision == "int8"
    if in_int8 and predict.int8_ranker:
        network.round_ranker()
    if in_int8 and predict.bfloat16_attention:
        network.encoder.round_attention()
    return network
