"""Frozen linear layers for x86 processors, in which no row's result depends on the others."""

from collections.abc import Callable
from itertools import cycle, islice

import torch
from torch import Tensor, nn

Kind = Callable[[nn.Linear], nn.Module]

# Laying out int8 weights for oneDNN costs what it saves in fifteen to sixty calls, so a short run
# never does it. Layers take different turns, so that no one text waits for them all. A call
# with many rows counts as several, since beside its work the layout costs little.
_PACKING_TURNS, _ROWS_A_TURN = cycle(range(16, 96)), 256
WIDE = 512  # in a narrower layer, spare rows cost next to nothing


def has_avx2() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2")) and torch.backends.mkldnn.is_available()


def has_bfloat16() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def usual_rows(count: int, sizes: int) -> int:
    """``count``, rounded up to one of this many ``sizes`` between two powers of two.

    For each new shape oneDNN compiles code, which takes time and half a megabyte.
    """
    step = max(1, (1 << count.bit_length()) // (2 * sizes))
    return -(-count // step) * step


def plain_linear(weight: Tensor, bias: Tensor | None = None) -> nn.Linear:
    """A frozen layer around these weights, [outputs, inputs], which are not copied."""
    linear = nn.Linear(weight.shape[1], len(weight), bias is not None, device="meta")
    linear.weight = nn.Parameter(weight, False)
    if bias is not None:
        linear.bias = nn.Parameter(bias, False)
    return linear


def runs(kind: Kind) -> bool:
    """Whether this torch has the private operators that a kind of layer calls, and they work."""
    rows = torch.eye(4)
    plain = plain_linear(rows.cumsum(0))
    try:
        layer = kind(plain)
        outputs = [layer(rows)]
        if isinstance(layer, Int8Linear):
            layer.pack()
            outputs.append(layer(rows))
    except (AttributeError, RuntimeError, TypeError):  # gone, not built, or called otherwise
        return False
    return all(torch.allclose(output, plain.weight.T, atol=0.1) for output in outputs)


def packing_supported() -> bool:
    return has_avx2() and runs(Int8Linear) and runs(PackedLinear)


def weight_limit() -> int:
    """The largest int8 weight. Without VNNI, two products are summed in 16 bits, and must fit."""
    capabilities = torch.cpu.get_capabilities()
    if not (capabilities.get("avx512_vnni") or capabilities.get("avx_vnni")):
        return 64
    # ONEDNN_MAX_CPU_ISA can keep oneDNN from using it, which shows in the largest sums.
    rows = torch.full([64, 64], 255, dtype=torch.uint8)
    weights = torch.full([64, 64], 127, dtype=torch.int8).to_mkldnn()
    sums = int8_products(rows, weights, torch.ones(64), torch.zeros(64, dtype=torch.long))
    return 127 if (sums == 64 * 127 * 127).all() else 64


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

    PARTS = ("weight", "scales", "bias", "gains", "shifts")

    def __init__(self, linear: nn.Linear | None, centred: bool = True) -> None:
        """Without ``linear``, it waits for ``hold``. Only if ``centred`` does it fit inputs."""
        super().__init__()
        self._unfitted, self._centred = linear, centred
        if linear is not None and not centred:
            ones = torch.ones(linear.in_features)
            self._fit(linear, torch.zeros_like(ones), ones)

    def _widths(self, sample: Tensor, centres: Tensor) -> Tensor:
        """What each input is divided by, from a sample of them."""
        spreads = sample.std(dim=0).clamp_min(1e-12)
        return (spreads / spreads.mean()).clamp_min(1).sqrt()

    def _fit(self, linear: nn.Linear, centres: Tensor, widths: Tensor) -> None:
        # One buffer serves throughout. Unlike a matrix product, a row's sum has the same last
        # bits on any number of threads.
        weight = linear.weight.detach() * centres
        bias = weight.sum(dim=1) + (0 if linear.bias is None else linear.bias.detach())
        torch.mul(linear.weight.detach(), widths, out=weight)
        scales = _steps(weight, weight_limit())[:, 0]
        rounded = weight.div_(scales[:, None]).round_().to(torch.int8)
        self.hold(rounded.T.contiguous(), scales, bias, 1 / widths, -centres / widths)

    def hold(
        self, weight: Tensor, scales: Tensor, bias: Tensor, gains: Tensor, shifts: Tensor
    ) -> "Int8Linear":
        """Take the ``PARTS`` of a fitted layer. ``weight`` is [inputs, outputs]."""
        self._weight = weight.to_mkldnn()
        self._scales, self._bias, self._gains, self._shifts = scales, bias, gains, shifts
        self._zeros = torch.zeros(len(scales), dtype=torch.long)
        # Truncating after adding this rounds to the nearest step around a zero point of 128.
        # It is a whole row, because addcmul is not vectorised over two repeated numbers.
        self._rounding = torch.full([len(gains)], 128.5)
        self._countdown = iter(range(next(_PACKING_TURNS), 0, -1))
        self._unfitted = None
        return self

    def parts(self) -> dict[str, Tensor]:
        held = self._weight.to_dense(), self._scales, self._bias, self._gains, self._shifts
        return dict(zip(self.PARTS, held, strict=True))

    def pack(self) -> None:
        """Lay the weights out for oneDNN. The sums are of integers, so no result changes."""
        weight = self._weight.to_dense().T.contiguous()  # the operator ignores strides
        self._weight = torch.ops.onednn.qlinear_prepack(weight, None)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        if self._unfitted is not None:
            centres = rows.median(dim=0).values
            self._fit(self._unfitted, centres, self._widths(rows, centres))
        if 1 in islice(self._countdown, 1 + len(rows) // _ROWS_A_TURN):
            self.pack()
        return self._multiplied(rows).unflatten(0, inputs.shape[:-1])

    def _multiplied(self, rows: Tensor) -> Tensor:
        own = torch.addcmul(self._shifts, rows, self._gains) if self._centred else None
        steps = _steps(rows := rows if own is None else own)
        rows = torch.addcmul(self._rounding, rows, steps.reciprocal(), out=own)
        rounded = self._padded(rows.to(torch.int16))  # the cast from floats is not vectorised
        products = int8_products(rounded, self._weight, self._scales, self._zeros)[: len(rows)]
        return torch.addcmul(self._bias, products, steps, out=products)

    def _padded(self, rows: Tensor) -> Tensor:
        """As bytes, with spare rows up to a usual number."""
        count, width = rows.shape
        wide = min(width, len(self._scales)) >= WIDE
        padded = rows.new_empty(usual_rows(count, 16 if wide else 2), width, dtype=torch.uint8)
        padded[:count] = rows
        return padded


def int8_products(
    rows: Tensor,
    weight: Tensor,
    scales: Tensor,
    zeros: Tensor,
    bias: Tensor | None = None,
    zero: int = 128,
) -> Tensor:
    """In float32. ``zero`` stands for 0 in ``rows``, and ``zeros`` do in ``weight``."""
    products: Tensor = torch.ops.onednn.qlinear_pointwise(
        *(rows, 1.0, zero, weight, scales, zeros), *(bias, 1.0, 0, torch.float32, "none", [], "")
    )
    return products


def _steps(rows: Tensor, limit: int = 127) -> Tensor:
    """For each row, the step with which it lies within ``limit`` steps of zero."""
    largest = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
    return largest.clamp_min(1e-12) / limit


def replace_linears(module: nn.Module, kind: Kind) -> None:
    """Replace every linear layer below ``module``."""
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, kind(child))
        else:
            replace_linears(child, kind)
