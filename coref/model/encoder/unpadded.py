"""A frozen BERT run on passages laid end to end, so that short ones share a pass over its weights.

Attention is computed for each passage alone and all else for each piece alone, so a passage's
states do not depend on its neighbours. Once built, it needs nothing of transformers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from coref.model.encoder.fixed_scales import FIXED_KINDS
from coref.model.encoder.linear import Int8Linear, Kind, plain_linear
from coref.model.inputs.segments import Pieces

# These have BERT's layers, each of which reads nothing but the states of the one below.
BERT_KINDS = ("bert", "roberta", "xlm-roberta")
WORD_VECTORS = "word_embeddings.weight"
_EMBEDDINGS = (
    WORD_VECTORS,
    *("token_type_embeddings.weight", "position_embeddings.weight"),
    *("LayerNorm.weight", "LayerNorm.bias"),
)
_LINEARS = ("projection", "mixing", "widening", "narrowing")
_NORMS = (
    *("attention.output.LayerNorm.weight", "attention.output.LayerNorm.bias"),
    *("output.LayerNorm.weight", "output.LayerNorm.bias"),
)


# Below this many pieces, preparing a product in bfloat16 costs more than it saves.
BFLOAT16_PIECES = 128


def is_bert(transformer: Any) -> bool:
    return transformer.config.model_type in BERT_KINDS and not transformer.config.is_decoder


@dataclass(frozen=True)
class Shape:
    """What the weights do not say."""

    depth: int
    heads: int
    epsilon: float
    activation: str
    padding: int | None  # RoBERTa counts positions from after this piece's number; BERT from 0
    fixed_scales: bool = False


class Layer(nn.Module):
    """One of BERT's layers, with attention's three projections joined into one."""

    def __init__(self, shape: Shape, linears: Sequence[nn.Module], norms: Sequence[Tensor]) -> None:
        super().__init__()
        self._shape, self.norms = shape, norms
        self.projection, self.mixing, self.widening, self.narrowing = linears
        # GELU is done in place: fresh memory for the widest states would cost more than it does.
        self._activate: Callable[[Tensor], Tensor] = torch.ops.aten.gelu_
        if shape.fixed_scales:  # the product before it has done that
            self._activate = nn.Identity()
        elif shape.activation != "gelu":
            from transformers.activations import ACT2FN

            self._activate = ACT2FN[shape.activation]

    def forward(self, states: Tensor, lengths: Sequence[int], bfloat16: bool = False) -> Tensor:
        """[pieces, width], of passages with these lengths. ``bfloat16`` is for attention."""
        projected = self.projection(states).view(1, len(states), 3, self._shape.heads, -1)
        attended = [
            _attended(passage, bfloat16).transpose(1, 2)[0]
            for passage in projected.permute(2, 0, 3, 1, 4).split(lengths, dim=3)
        ]
        mixed = self.mixing(torch.cat(attended).flatten(1).float()).add_(states)
        states = _normed(mixed, self.norms[:2], self._shape)
        narrowed = self.narrowing(self._activate(self.widening(states))).add_(states)
        return _normed(narrowed, self.norms[2:], self._shape)


class UnpaddedBert(nn.Module):
    """Make one with ``converted`` or ``restored``."""

    def __init__(self, shape: Shape, embeddings: Sequence[Tensor]) -> None:
        super().__init__()
        self.shape, self._embeddings = shape, embeddings
        self.width: int = embeddings[0].shape[1]
        self.layers = nn.ModuleList()
        self.bfloat16_attention = False

    @classmethod
    def converted(
        cls, transformer: Any, kind: Kind, sample: Pieces, fixed_scales: bool = False
    ) -> "UnpaddedBert":
        """Take a transformers model's layers from it, and run each on a sample.

        Going layer by layer, one joined copy of the weights is held at a time.
        ``fixed_scales`` counts only for int8 layers around GELU.
        """
        config, stack = transformer.config, transformer.encoder.layer
        padding = None if config.model_type == "bert" else config.pad_token_id
        heads, epsilon = config.num_attention_heads, config.layer_norm_eps
        fixed = fixed_scales and kind is Int8Linear and config.hidden_act == "gelu"
        shape = Shape(len(stack), heads, epsilon, config.hidden_act, padding, fixed)
        kinds: Sequence[Kind] = FIXED_KINDS if fixed else [kind] * len(_LINEARS)
        bert = cls(shape, [transformer.embeddings.get_parameter(name) for name in _EMBEDDINGS])
        states = bert._embedded([sample])
        while stack:
            old = stack.pop(0)
            blocks = old.attention.output, old.intermediate, old.output
            linears = [_joined(old.attention.self), *(block.dense for block in blocks)]
            norms = [old.get_parameter(name) for name in _NORMS]
            layers = [make(linear) for make, linear in zip(kinds, linears, strict=True)]
            bert.layers.append(Layer(shape, layers, norms))
            states = bert.layers[-1](states, [len(sample)])
        return bert

    @classmethod
    def restored(cls, shape: Shape, read: Callable[[str], Tensor]) -> "UnpaddedBert":
        """The int8 model whose ``tensors`` are read by name."""
        bert = cls(shape, [read(name) for name in _EMBEDDINGS])
        kinds = FIXED_KINDS if shape.fixed_scales else [Int8Linear] * len(_LINEARS)
        for number in range(shape.depth):
            linears = [
                kind(None).hold(*(read(f"{number}.{name}.{p}") for p in Int8Linear.PARTS))
                for kind, name in zip(kinds, _LINEARS, strict=True)
            ]
            bert.layers.append(Layer(shape, linears, [read(f"{number}.{n}") for n in _NORMS]))
        return bert

    def tensors(self) -> dict[str, Tensor]:
        """All that an int8 model holds."""
        held = dict(zip(_EMBEDDINGS, self._embeddings, strict=True))
        layer: Any
        for number, layer in enumerate(self.layers):
            held |= {f"{number}.{n}": norm for n, norm in zip(_NORMS, layer.norms, strict=True)}
            for name in _LINEARS:
                held |= {f"{number}.{name}.{p}": t for p, t in getattr(layer, name).parts().items()}
        return held

    def forward(self, passages: Sequence[Pieces], layers: Sequence[int]) -> Sequence[Tensor]:
        """Each passage's states, [pieces, layers, width]."""
        lengths = [len(passage) for passage in passages]
        states = self._embedded(passages)
        kept = {0: states}
        for number, layer in enumerate(self.layers, 1):
            states = layer(states, lengths, self.bfloat16_attention)
            if number in layers:
                kept[number] = states
        return torch.stack([kept[number] for number in layers], dim=1).split(lengths)

    def _embedded(self, passages: Sequence[Pieces]) -> Tensor:
        words, types, positions, *norm = self._embeddings
        places = torch.cat([self._places(passage) for passage in passages])
        pieces = torch.tensor(list(chain.from_iterable(passages)))
        summed = words.index_select(0, pieces).add_(types[0])
        return _normed(summed.add_(positions.index_select(0, places)), norm, self.shape)

    def _places(self, passage: Pieces) -> Tensor:
        if (padding := self.shape.padding) is None:
            return torch.arange(len(passage))
        real = torch.tensor(passage) != padding
        return real.cumsum(0) * real + padding


def _attended(passage: Tensor, bfloat16: bool) -> Tensor:
    """From its queries, keys and values, [3, 1, heads, pieces, size]."""
    if not bfloat16 or passage.shape[3] < BFLOAT16_PIECES:
        return nn.functional.scaled_dot_product_attention(*passage)
    # torch's fused kernel is no faster in bfloat16, but its plain products are.
    queries, keys, values = passage.to(torch.bfloat16, memory_format=torch.contiguous_format)
    return (queries.mul_(keys.shape[-1] ** -0.5) @ keys.mT).softmax(dim=-1) @ values


def _joined(attention: Any) -> nn.Linear:
    parts = attention.query, attention.key, attention.value
    return plain_linear(torch.cat([p.weight for p in parts]), torch.cat([p.bias for p in parts]))


def _normed(states: Tensor, norm: Sequence[Tensor], shape: Shape) -> Tensor:
    return nn.functional.layer_norm(states, states.shape[-1:], norm[0], norm[1], shape.epsilon)
