"""The word-vector network with a character CNN over the pronoun and the three governors."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from coref.gap.published.extractor import ALPHABET, Item
from coref.gap.published.parsed import PRONOUN
from coref.gap.published.recipes import Recipe
from coref.gap.published.systems.word_vectors import VectorNetwork


class CharacterCNN(nn.Module):
    """Embedding, convolution, max-pooling and a highway layer."""

    width = 32

    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(ALPHABET, 8, padding_idx=0)
        self.convolution = nn.Conv1d(8, self.width, kernel_size=4)
        self.transform = nn.Linear(self.width, self.width)
        self.gate = nn.Linear(self.width, self.width)
        self.dropout = nn.Dropout(0.1)

    def forward(self, spellings: Tensor) -> Tensor:
        """[words, characters] to [words, width]."""
        pooled = self.convolution(self.embedding(spellings.long()).mT).amax(dim=2).relu()
        gate = self.gate(pooled).sigmoid()
        return self.dropout(gate * self.transform(pooled).relu() + (1 - gate) * pooled)


class CharacterNetwork(VectorNetwork):
    def __init__(self, sample: Item, recipe: Recipe) -> None:
        super().__init__(sample, recipe, 4 * CharacterCNN.width)
        self.characters = CharacterCNN()

    def joined(self, items: Sequence[Item]) -> list[Tensor]:
        words = [i.spellings[torch.cat([i.spans[PRONOUN, :1], i.governors])] for i in items]
        return [*super().joined(items), self.characters(torch.cat(words)).view(len(items), -1)]
