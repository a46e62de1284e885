"""A quicker model from a trained one, by dropping its encoder's least useful feed-forward units."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from coref.document import Document
from coref.io.tensors import write_tensors
from coref.model.checkpoint import load_network
from coref.model.encoder.units import masked_units, unit_mask
from coref.settings.model_folder import WEIGHTS_FILE, ModelSettings


@torch.no_grad()
def narrowed(model: Path, units: int, sample: Sequence[Document], out: Path) -> Path:
    """Write a model that keeps this many units in each layer. ``model`` has LoRA in them all.

    They are those that move the layer's output most on the first segments of ``sample``.
    """
    settings = ModelSettings.read(model)
    network = load_network(model, settings)
    encoder = network.encoder
    layers = encoder.transformer.encoder.layer
    seen: dict[Any, list[Tensor]] = {layer.intermediate: [] for layer in layers}
    for module in seen:
        module.register_forward_hook(lambda module, _, out: seen[module].append(out.flatten(0, 1)))
    encoder([next(encoder.segmenter(document)).pieces for document in sample])

    masks, earlier = [], settings.config.model.encoder_units
    for number, layer in enumerate(layers):
        kept = _narrow(layer, torch.cat(seen[layer.intermediate]), units)
        had = masked_units(earlier[number]) if earlier[number:] else range(max(kept) + 1)
        masks.append(unit_mask(had[unit] for unit in kept))
    out.mkdir(parents=True, exist_ok=True)
    biases = {
        name: weight
        for name, weight in network.named_parameters()
        if any(weight is layer.output.dense.base_layer.bias for layer in layers)
    }
    write_tensors(out / WEIGHTS_FILE, network.trained_weights() | biases)
    config = settings.config.updated({"encoder_units": masks}, model)
    replace(settings, config=config).write(out)
    return out


def _narrow(layer: Any, activity: Tensor, units: int) -> list[int]:
    """Fit a layer's adapters to its best units, and return those. ``activity`` is [pieces, units].

    The bias takes over the mean output of the rest.
    """
    widen, narrow = layer.intermediate.dense, layer.output.dense
    weight = narrow.base_layer.weight + narrow.get_delta_weight("default")
    kept = (activity.var(dim=0) * weight.square().sum(dim=0)).topk(units).indices.sort().values
    narrow.base_layer.bias += weight @ activity.mean(dim=0).index_fill(0, kept, 0)
    inner, outer = widen.lora_B["default"].weight, narrow.lora_A["default"].weight
    inner.data, outer.data = inner[kept], outer[:, kept]
    return list(kept.tolist())
