"""The RGAT paper's BERT+fc: a classifier over the three targets' frozen vectors."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from coref.gap.published.extractor import Item, target_states
from coref.gap.published.recipes import Recipe

PAPER_BATCH = 4


class FourfoldNorm(nn.BatchNorm1d):
    """Batch normalisation over four rows at a time, however many of them a step takes.

    The noise of the paper's tiny batches is its main regulariser. Normalised over 64 rows, the
    classifiers overfit from the third epoch.
    """

    def forward(self, rows: Tensor) -> Tensor:
        if not self.training or len(rows) <= PAPER_BATCH or len(rows) % PAPER_BATCH:
            return super().forward(rows)
        with torch.no_grad():
            super().forward(rows)  # keeps the running statistics
        groups = functional.batch_norm(rows.reshape(PAPER_BATCH, -1), None, None, training=True)
        return torch.addcmul(self.bias, groups.view_as(rows), self.weight)


def dense(inputs: int, outputs: int) -> nn.Sequential:
    """The paper's one kind of layer: batch normalisation, dropout and a Kaiming-normal map."""
    linear = nn.Linear(inputs, outputs)
    nn.init.kaiming_normal_(linear.weight)
    nn.init.zeros_(linear.bias)
    return nn.Sequential(FourfoldNorm(inputs), nn.Dropout(0.5), linear)


class BertFC(nn.Module):
    def __init__(self, sample: Item, recipe: Recipe) -> None:
        super().__init__()
        self.classifier = nn.Sequential(dense(sample.states.numel(), 512), nn.ReLU(), dense(512, 3))

    def forward(self, items: Sequence[Item]) -> Tensor:
        return self.classifier(target_states(items))
