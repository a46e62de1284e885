"""From the encoder's states to the token vectors that spans are built from."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from coref.model.dropout import Dropout
from coref.model.inputs.builder import Inputs
from coref.model.products import Products
from coref.model.rgat import RGAT
from coref.settings.config import ModelConfig


class LayerMix(nn.Module):
    """A learned convex mix of layers, each normalised so that none outweighs the rest."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.shares = nn.Parameter(torch.zeros(layers)) if layers > 1 else None

    def forward(self, states: Tensor) -> Tensor:
        """[pieces, layers, width] to [pieces, width]."""
        if self.shares is None:
            return states[:, 0].float()
        layers = states.transpose(0, 1).to(torch.float32, memory_format=torch.contiguous_format)
        normalised = functional.layer_norm(layers, layers.shape[-1:])
        return (self.shares.softmax(dim=0) @ normalised.flatten(1)).view(layers.shape[1:]).float()


class Standardiser(nn.Module):
    """A learned shift and gain for each dimension, which start as a sample's z-scores.

    An encoder's states share a large common direction. Left in, it makes every weight of the
    next layer move together, which forces a low learning rate.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(width))
        self.centre = nn.Parameter(torch.zeros(width))

    @torch.no_grad()
    def fit(self, sample: Tensor) -> None:
        """``sample`` is [pieces, width]."""
        self.centre.copy_(sample.mean(dim=0))
        self.gain.copy_((sample.var(dim=0) + 1e-4).rsqrt())

    def forward(self, vectors: Tensor) -> Tensor:
        return torch.addcmul(-self.centre * self.gain, vectors, self.gain)


class TokenEmbedder(nn.Module):
    """Mixes layers, merges overlaps, adds each word's RGAT vector and projects the result."""

    def __init__(self, layers: int, width: int, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.mix = LayerMix(layers)
        self.standardiser = Standardiser(width) if config.standardise else None
        self.overlap_gate = (
            nn.Linear(2 * width, width) if config.segmentation == "overlap" else None
        )
        self.rgat = RGAT(width, config) if config.rgat else None
        above = range(config.rgat_layers - 1)
        self.upper_rgat = nn.ModuleList(RGAT(self.rgat.width, config) for _ in above if self.rgat)
        width += self.rgat.width if self.rgat else 0
        self.project = nn.Linear(width, config.token_size) if config.token_size else None
        self.width = config.token_size or width
        self.scheme = nn.Embedding(len(config.schemes), self.width) if config.schemes else None
        self.dropout = Dropout(config.encoder_dropout_rate)
        self.products = Products()

    def forward(self, states: Sequence[Tensor], inputs: Inputs) -> Tensor:
        """Each passage's ``states``, [rows, layers, encoder width], to [tokens, width]."""
        mixed = torch.cat([self.mix(passage) for passage in states])
        if self.standardiser is not None:
            mixed = self.standardiser(mixed)
        pieces = mixed.index_select(0, inputs.piece_rows)
        if self.overlap_gate is not None and inputs.overlap_rows is not None:
            others = mixed.index_select(0, inputs.overlap_rows)
            gate = self.overlap_gate(torch.cat([pieces, others], dim=1)).sigmoid()
            pieces = gate * pieces + (1 - gate) * others
        pieces = self.dropout(pieces)

        tokens = pieces
        members, offsets, owners = span_members(inputs.word_pieces)
        if self.config.span_unit == "word":
            tokens = functional.embedding_bag(members, pieces, offsets, mode="mean")
        if self.rgat is not None:
            nodes = pieces.index_select(0, inputs.word_pieces[:, 0])  # [words, encoder width]
            syntax = self.rgat(nodes, inputs.graph) * self.config.rgat_gain
            for layer in self.upper_rgat:
                syntax = syntax + layer(syntax, inputs.graph) * self.config.rgat_gain
            if self.config.span_unit == "piece":  # control pieces belong to no word and get zeros
                spread = syntax.new_zeros(len(pieces), syntax.shape[1])
                syntax = spread.index_copy(0, members, syntax.index_select(0, owners))
            tokens = torch.cat([tokens, syntax], dim=1)
        if self.project is not None:
            tokens = self.products(self.project, tokens)
        if self.scheme is not None:
            tokens = tokens + self.scheme.weight[inputs.scheme]
        return tokens.float()


def span_members(spans: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Spell out half-open ranges, [spans, 2], one after another.

    Returns the positions in them, [members]; where each range begins in that list, [spans];
    and the range that each member belongs to, [members].
    """
    widths = spans[:, 1] - spans[:, 0]
    offsets = widths.cumsum(0) - widths
    owners = torch.repeat_interleave(widths)
    members = torch.arange(len(owners), device=spans.device) + (spans[:, 0] - offsets)[owners]
    return members, offsets, owners
