"""The matrix products of the stages above the encoder."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from coref.model.encoder.linear import Int8Linear, plain_linear


class Features(NamedTuple):
    """Embeddings side by side: their vectors or, for rounded products, only their codes."""

    tables: Sequence[nn.Embedding]
    values: Tensor


class Products(nn.Module):
    """torch's own, until ``int8`` is set for weights that will not change again.

    From then on, no row's result depends on the rows that it comes with, so that several texts
    can share a product.
    """

    def __init__(self) -> None:
        super().__init__()
        self.int8 = False
        self._rounded: dict[object, Int8Linear] = {}
        self._projected: dict[object, Tensor] = {}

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

    def features(
        self, coded: Sequence[tuple[nn.Embedding, Tensor]], dropout: nn.Module
    ) -> Features:
        """From each table, and the codes in it."""
        tables = [table for table, _ in coded]
        if self.int8:
            return Features(tables, torch.stack([codes for _, codes in coded], dim=-1))
        return Features(tables, dropout(torch.cat([table(c) for table, c in coded], dim=-1)))

    def of_features(self, name: object, features: Features, weight: Tensor) -> Tensor:
        """``linear``. Fixed weights multiply each table once, which leaves only sums."""
        tables, values = features
        if not self.int8:
            return functional.linear(values, weight)
        if name not in self._projected:
            pairs = zip(tables, weight.chunk(len(tables), dim=1), strict=True)
            parts = [self.einsum("ci,oi->co", table.weight, part) for table, part in pairs]
            self._projected[name] = torch.cat(parts)
        starts = values.new_tensor([0, *accumulate(len(table.weight) for table in tables[:-1])])
        rows = (values + starts).flatten(0, -2)
        sums = functional.embedding_bag(rows, self._projected[name], mode="sum")
        return sums.view(*values.shape[:-1], len(weight))

    def einsum(self, equation: str, one: Tensor, other: Tensor) -> Tensor:
        """For products too narrow to round. The order of their sums changes with the number of
        rows, which float32 would show, and a later rounding to int8 would magnify."""
        if not self.int8:
            return torch.einsum(equation, one, other)
        return torch.einsum(equation, one.double(), other.double()).float()
