"""Frozen linear layers for x86 processors, in which no row's result depends on the others."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


def packing_supported() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2")) and torch.backends.mkldnn.is_available()


def weight_limit() -> int:
    """The largest int8 weight. Without VNNI, two products are summed in 16 bits, and must fit."""
    capabilities = torch.cpu.get_capabilities()
    return 127 if capabilities.get("avx512_vnni") or capabilities.get("avx_vnni") else 64


class PackedLinear(nn.Module):
    """A float32 layer whose weights are laid out for oneDNN once, and not at every call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), None)
        self._bias = None if linear.bias is None else linear.bias.detach().clone()

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.mkldnn._linear_pointwise(
            inputs, self.weight, self._bias, "none", [], ""
        )
        return outputs


class Int8Linear(nn.Module):
    """A frozen linear layer with one scale for each output and one for each input row.

    torch's dynamic quantisation takes one scale over the batch, which would make a document's
    result depend on its neighbours.

    A few of an encoder's inputs are far larger than the rest, and would use up a row's 255 steps.
    So inputs are centred, and the widest are narrowed, with the weights making up for both (after
    SmoothQuant, Xiao et al. 2023). The first call shows the layer what its inputs are like.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._unpacked: nn.Linear | None = linear

    def _pack(self, linear: nn.Linear, sample: Tensor) -> None:
        centres = sample.median(dim=0).values
        spreads = sample.std(dim=0).clamp_min(1e-12)
        widths = (spreads / spreads.mean()).clamp_min(1).sqrt()
        self._gains, self._shifts = 1 / widths, -centres / widths
        # One buffer serves throughout. Unlike a matrix product, a row's sum has the same last
        # bits on any number of threads.
        weight = linear.weight.detach() * centres
        self._bias = weight.sum(dim=1) + (0 if linear.bias is None else linear.bias.detach())
        torch.mul(linear.weight.detach(), widths, out=weight)
        self._scales = _steps(weight, weight_limit())[:, 0]
        rounded = weight.div_(self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        # Truncating after adding this rounds to the nearest step around a zero point of 128.
        # It is a whole row, because addcmul is not vectorised over two repeated numbers.
        self._rounding = torch.full([linear.in_features], 128.5)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        if self._unpacked is not None:
            self._pack(self._unpacked, rows)
            self._unpacked = None
        rows = torch.addcmul(self._shifts, rows, self._gains)
        steps = _steps(rows)
        rounded = torch.addcmul(self._rounding, rows, steps.reciprocal(), out=rows).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            *(rounded, 1.0, 128, self._packed, self._scales, self._zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),
        )
        torch.addcmul(self._bias, products, steps, out=products)
        return products.unflatten(0, inputs.shape[:-1])


def _steps(rows: Tensor, limit: int = 127) -> Tensor:
    """For each row, the step with which it lies within ``limit`` steps of zero."""
    largest = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    return largest.clamp_min(1e-12) / limit


def replace_linears(module: nn.Module, kind: Callable[[nn.Linear], nn.Module]) -> None:
    """Replace every linear layer below ``module``."""
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, kind(child))
        else:
            replace_linears(child, kind)
