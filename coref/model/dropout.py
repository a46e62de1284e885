"""Dropout that is quick on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """On a CPU, spends one random byte on each value, so the rate is rounded to a 256th.

    torch draws a double for each, which takes a fifth of a training step over cached states.
    """

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.p and values.is_cpu):
            return super().forward(values)
        dropped = round(self.p * 256)
        words = torch.empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.uint8)[: values.numel()].view(values.shape)
        return values * draws.ge_(dropped).to(values.dtype).mul_(256 / (256 - dropped))
