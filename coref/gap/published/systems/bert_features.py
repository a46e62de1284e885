"""The Stanford report's feature network with the targets' frozen BERT vectors."""

from collections.abc import Sequence

from torch import Tensor, nn

from coref.gap.published.extractor import Item, target_states
from coref.gap.published.recipes import Recipe
from coref.gap.published.systems.features import FeatureNetwork

UNITS = 64


class BertFeatures(FeatureNetwork):
    def __init__(self, sample: Item, recipe: Recipe) -> None:
        super().__init__(sample, recipe, UNITS)
        self.targets = nn.Sequential(
            nn.Linear(sample.states.numel(), UNITS), nn.ReLU(), nn.Dropout(0.4)
        )

    def joined(self, items: Sequence[Item]) -> list[Tensor]:
        return [self.targets(target_states(items))]
