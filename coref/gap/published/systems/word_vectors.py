"""The feature network with word vectors for each target and its surroundings."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from coref.gap.published.extractor import Item
from coref.gap.published.recipes import Recipe
from coref.gap.published.systems.features import FeatureNetwork

POOLED_WIDTH = 20
SIDE_WORDS = 2


class VectorNetwork(FeatureNetwork):
    def __init__(self, sample: Item, recipe: Recipe, joined_width: int = 0) -> None:
        super().__init__(sample, recipe, joined_width + 3 * (2 + 2 * SIDE_WORDS) * POOLED_WIDTH)

    def joined(self, items: Sequence[Item]) -> list[Tensor]:
        vectors = torch.stack([surroundings(item) for item in items])
        return [functional.adaptive_avg_pool1d(vectors, POOLED_WIDTH).flatten(1)]


def surroundings(item: Item) -> Tensor:
    """For each target: its mean, its governor and two words on each side. [18, vector width]"""
    words = functional.pad(item.word_vectors(), (0, 0, SIDE_WORDS, SIDE_WORDS))
    spans, governors = (item.spans + SIDE_WORDS).tolist(), (item.governors + SIDE_WORDS).tolist()
    parts = []
    for (start, end), governor in zip(spans, governors, strict=True):
        parts += [words[start:end].mean(dim=0, keepdim=True), words[governor : governor + 1]]
        parts += [words[start - SIDE_WORDS : start], words[end : end + SIDE_WORDS]]
    return torch.cat(parts)
