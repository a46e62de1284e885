"""The matrix products of the stages above the encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coref.model.encoder.linear import Int8Linear, plain_linear


class Products(nn.Module):
    """torch's own, until ``int8`` is set for weights that will not change again.

    From then on, no row's result depends on the rows that it comes with, so that several texts
    can share a product.
    """

    def __init__(self) -> None:
        super().__init__()
        self.int8 = False
        self._rounded: dict[object, Int8Linear] = {}

    def forward(self, layer: nn.Linear, rows: Tensor) -> Tensor:
        return self.linear(layer, rows, layer.weight, layer.bias)

    def linear(
        self, name: object, rows: Tensor, weight: Tensor, bias: Tensor | None = None
    ) -> Tensor:
        """One ``name`` always comes with the same weights, [outputs, inputs]."""
        if not (self.int8 and rows.numel()):
            return functional.linear(rows, weight, bias)
        if len(weight) == 1:  # rounding the rows would cost more than the product
            return (rows * weight).sum(dim=-1, keepdim=True).add_(0 if bias is None else bias)
        if name not in self._rounded:
            self._rounded[name] = Int8Linear(plain_linear(weight.contiguous(), bias), centred=False)
        outputs: Tensor = self._rounded[name](rows)
        return outputs

    def einsum(self, equation: str, one: Tensor, other: Tensor) -> Tensor:
        """For products too narrow to round. The order of their sums changes with the number of
        rows, which float32 would show, and a later rounding to int8 would magnify."""
        if not self.int8:
            return torch.einsum(equation, one, other)
        return torch.einsum(equation, one.double(), other.double()).float()
