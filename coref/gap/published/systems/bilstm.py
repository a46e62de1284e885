"""The Stanford report's bidirectional LSTM, attending with the pronoun's state."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from coref.gap.published.extractor import Item
from coref.gap.published.parsed import PRONOUN
from coref.gap.published.recipes import Recipe
from coref.gap.published.systems.char_cnn import CharacterCNN

UNITS = 64  # in each direction
DROPOUT = 0.5


class AttentiveLSTM(nn.Module):
    """A name scores w·FFNN[g_c; g_p; g_c∘g_p; attended text; features], and NEITHER scores 0."""

    def __init__(self, sample: Item, recipe: Recipe) -> None:
        super().__init__()
        word_width, state_width = sample.vector_table.shape[1] + CharacterCNN.width, 2 * UNITS
        self.characters = CharacterCNN()
        # Two plain LSTMs over padded rows are several times faster on a CPU than a packed one.
        self.rightward = nn.LSTM(word_width, UNITS, batch_first=True)
        self.leftward = nn.LSTM(word_width, UNITS, batch_first=True)
        self.query = nn.Linear(state_width, state_width, bias=False)
        self.dropout = nn.Dropout(DROPOUT)
        self.scorer = nn.Sequential(
            nn.Linear(7 * state_width + sample.features.shape[1], UNITS),
            nn.ReLU(),
            nn.Linear(UNITS, 1),
        )

    def forward(self, items: Sequence[Item]) -> Tensor:
        states, present = self._states(items)
        places = torch.arange(states.shape[1], device=states.device)
        spans = torch.stack([item.spans for item in items])[..., None]  # [rows, 3, 2, 1]
        inside = ((places >= spans[:, :, 0]) & (places < spans[:, :, 1])).float()
        mentions = inside / inside.sum(dim=2, keepdim=True) @ states  # [rows, 3, state width]
        governors = (
            places == torch.stack([i.governors for i in items])[..., None]
        ).float() @ states

        likeness = self.query(mentions[:, PRONOUN:]) @ states.mT  # [rows, 1, words]
        attended = likeness.masked_fill(~present[:, None], -torch.inf).softmax(dim=2) @ states

        names, pronoun = torch.cat([mentions, governors], dim=2).split([2, 1], dim=1)
        parts = [names, pronoun.expand_as(names), names * pronoun, attended.expand(-1, 2, -1)]
        features = torch.stack([item.features for item in items])
        pairs = torch.cat([self.dropout(torch.cat(parts, dim=2)), features], dim=2)
        return functional.pad(self.scorer(pairs).squeeze(2), (0, 1))

    def _states(self, items: Sequence[Item]) -> tuple[Tensor, Tensor]:
        """The words' states, [rows, words, state width], and which are not padding."""
        sizes = [len(item.spellings) for item in items]
        spelt = self.characters(torch.cat([item.spellings for item in items]))
        words = torch.cat([torch.cat([item.word_vectors() for item in items]), spelt], dim=1)
        rows = words.split(sizes)
        rightward = self.rightward(pad_sequence(list(rows), batch_first=True))[0]
        leftward = self.leftward(pad_sequence([row.flip(0) for row in rows], batch_first=True))[0]
        places = torch.arange(max(sizes), device=words.device)
        mirrored = places.new_tensor(sizes)[:, None] - 1 - places  # [rows, words]
        leftward = leftward.gather(1, mirrored.clamp(min=0)[..., None].expand_as(leftward))
        return torch.cat([rightward, leftward], dim=2), mirrored >= 0
