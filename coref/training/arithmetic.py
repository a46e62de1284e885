"""The number types that training computes in."""

from typing import Any

import torch
from torch import Tensor, nn

from coref.model.encoder.linear import Int8Linear, has_bfloat16, plain_linear
from coref.settings.config import TrainConfig


def mixed_type(options: TrainConfig, device: torch.device) -> torch.dtype | None:
    """The type of matrix products under autocast. "auto" takes bfloat16 where it is native."""
    if options.mixed_precision != "auto":
        return {"bfloat16": torch.bfloat16, "float16": torch.float16}.get(options.mixed_precision)
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and has_bfloat16()
    return torch.bfloat16 if native else None


class TwoWayInt8Linear(nn.Module):
    """A frozen layer that passes gradients down, so that adapters around it can learn.

    Both passes run in int8. The gradient is the unrounded layer's, near enough.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        transposed = plain_linear(linear.weight.T.contiguous())
        self.upward = Int8Linear(linear)
        self.downward = Int8Linear(transposed, centred=False)  # gradients have no usual size

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = _BothPasses.apply(inputs.float(), self)  # type: ignore[no-untyped-call]
        return outputs


class _BothPasses(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: TwoWayInt8Linear) -> Any:
        context.layer = layer
        return layer.upward(inputs).detach()  # no view, so that it may be added to in place

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return context.layer.downward(*gradients), None
