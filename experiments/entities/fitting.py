"""The one loop that trains every head."""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

import torch
from torch import Tensor, nn

Example = TypeVar("Example")


def fit(
    head: nn.Module,
    examples: Sequence[Example],
    loss: Callable[[Example], Tensor],
    *,
    epochs: int,
    rate: float,
    decay: float = 0.05,
) -> None:
    """One step an example, in a seeded order. The caller seeds the head's first weights."""
    optimiser = torch.optim.AdamW(head.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, epochs * len(examples))
    head.train()
    for epoch in range(epochs):
        for example in Random(epoch).sample(examples, len(examples)):
            optimiser.zero_grad()
            loss(example).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimiser.step()
            schedule.step()
    head.eval()
