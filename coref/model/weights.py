"""A model folder's weights file, in which large matrices may be rounded to bytes."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from coref.io.tensors import read_tensors

STEPS = ".steps"  # after a rounded matrix's name: what 1 stands for in each of its lines
FEWEST_ROUNDED = 4096


def compacted(weights: Mapping[str, Tensor], int8: bool) -> dict[str, Tensor]:
    """In float16, or with ``int8`` at half that size."""
    stored: dict[str, Tensor] = {}
    for name, weight in weights.items():
        if int8 and weight.ndim == 2 and weight.numel() >= FEWEST_ROUNDED:
            longer = int(weight.shape[1] >= weight.shape[0])
            steps = weight.float().abs().amax(dim=longer, keepdim=True).clamp(min=1e-12) / 127
            stored |= {name: (weight / steps).round().to(torch.int8), name + STEPS: steps}
        else:
            stored[name] = weight.half()
    return stored


def read_weights(path: Path) -> dict[str, Tensor]:
    stored = read_tensors(path)[0]
    for name in [name for name in stored if name + STEPS in stored]:
        stored[name] = stored[name] * stored.pop(name + STEPS)
    return stored
