"""Saving and loading trained weights, always as safetensors."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from coref.errors import InputError
from coref.files import replacing
from coref.model.network import Network
from coref.model.settings import WEIGHTS_FILE, ModelSettings


def write_tensors(
    path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None
) -> None:
    with replacing(path) as scratch:
        scratch.touch()
        mode = scratch.stat().st_mode
        try:
            plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
            save_file(plain, scratch, metadata)
        except SafetensorError as error:  # a full disk, for one
            raise OSError(f"{path}: {error}") from None
        scratch.chmod(mode)  # safetensors makes files that only their owner can read


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """A file's tensors and metadata."""
    if not path.is_file():
        raise InputError("is missing", path)
    try:
        with safe_open(path, framework="pt") as file:
            return {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except SafetensorError as error:
        raise InputError(f"is cut short or damaged ({error})", path) from None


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


def load_network(folder: Path, settings: ModelSettings) -> Network:
    """The trained network, on the CPU and in evaluation mode."""
    stored, _ = read_tensors(folder / WEIGHTS_FILE)
    with torch.random.fork_rng(devices=[]):  # building draws initial weights
        network = Network(settings.config.model)
    assign(network.trained_weights(), stored, folder / WEIGHTS_FILE)
    return network.eval()
