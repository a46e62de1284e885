"""The Stanford report's feature network: features → 64 → 32 → 3."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from coref.gap.published.extractor import Item
from coref.gap.published.recipes import Recipe

FIRST_WIDTH, SECOND_WIDTH = 64, 32


class FeatureNetwork(nn.Module):
    """A subclass gives the second layer ``joined_width`` more inputs, through ``joined``."""

    def __init__(self, sample: Item, recipe: Recipe, joined_width: int = 0) -> None:
        super().__init__()
        self.first = nn.Linear(sample.features.numel(), FIRST_WIDTH)
        self.rest = nn.Sequential(
            nn.Linear(FIRST_WIDTH + joined_width, SECOND_WIDTH),
            nn.ReLU(),
            nn.Linear(SECOND_WIDTH, 3),
        )

    def joined(self, items: Sequence[Item]) -> list[Tensor]:
        """Tensors of [rows, width], whose widths add up to ``joined_width``."""
        return []

    def forward(self, items: Sequence[Item]) -> Tensor:
        hidden = self.first(torch.stack([item.features for item in items]).flatten(1)).relu()
        return self.rest(torch.cat([hidden, *self.joined(items)], dim=1))
