"""A frozen int8 layer that passes gradients down, so that adapters around it can learn."""

from typing import Any

import torch
from torch import Tensor, nn

from coref.model.encoder.linear import Int8Linear


class TwoWayInt8Linear(nn.Module):
    """Both passes run in int8. The gradient is the unrounded layer's, near enough."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        transposed = nn.Linear(linear.out_features, linear.in_features, False, device="meta")
        transposed.weight = nn.Parameter(linear.weight.T.contiguous(), False)
        self.upward, self.downward = Int8Linear(linear), Int8Linear(transposed)
        # Gradients have no usual size, so this sample neither centres nor narrows them.
        self.downward(torch.tensor([[-1.0], [0.0], [1.0]]).expand(3, linear.out_features))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _BothPasses.apply(inputs, self)  # type: ignore[no-untyped-call]
        return outputs


class _BothPasses(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: TwoWayInt8Linear) -> Any:
        context.layer = layer
        return layer.upward(inputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return context.layer.downward(*gradients), None
