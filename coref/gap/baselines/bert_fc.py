"""The RGAT paper's BERT+fc: a classifier over the three targets' frozen vectors."""

from collections.abc import Sequence

from torch import Tensor, nn

from coref.gap.extractor import Item, target_states
from coref.gap.recipes import Recipe


def dense(inputs: int, outputs: int) -> nn.Sequential:
    """The paper's one kind of layer: batch normalisation, dropout and a Kaiming-normal map."""
    linear = nn.Linear(inputs, outputs)
    nn.init.kaiming_normal_(linear.weight)
    nn.init.zeros_(linear.bias)
    return nn.Sequential(nn.BatchNorm1d(inputs), nn.Dropout(0.5), linear)


class BertFC(nn.Module):
    def __init__(self, sample: Item, recipe: Recipe) -> None:
        super().__init__()
        self.classifier = nn.Sequential(dense(sample.states.numel(), 512), nn.ReLU(), dense(512, 3))

    def forward(self, items: Sequence[Item]) -> Tensor:
        return self.classifier(target_states(items))
