"""The RGAT paper's classifier, around the layer that resolves documents."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from coref.gap.published.extractor import Item, joined_graph, target_states
from coref.gap.published.recipes import Recipe
from coref.gap.published.systems.bert_fc import dense
from coref.model.rgat import RGAT


class GraphClassifier(nn.Module):
    """Classifies [graph branch; direct branch]. ``layer`` gives each target ``width`` numbers."""

    def __init__(self, sample: Item, layer: nn.Module, width: int) -> None:
        super().__init__()
        direct = sample.states.numel()
        self.layer = layer
        self.direct = nn.Sequential(dense(direct, direct // 2), nn.ReLU())
        self.classifier = nn.Sequential(
            dense(3 * width + direct // 2, 256), nn.ReLU(), dense(256, 3)
        )

    def forward(self, items: Sequence[Item]) -> Tensor:
        syntax = self.layer(*joined_graph(items)).reshape(len(items), -1)  # [rows, 3 * width]
        return self.classifier(torch.cat([syntax, self.direct(target_states(items))], dim=1))


class RGATClassifier(GraphClassifier):
    def __init__(self, sample: Item, recipe: Recipe) -> None:
        layer = RGAT(sample.states.shape[1], recipe.config.model)
        super().__init__(sample, layer, layer.width)
