"""A frozen BERT run on passages laid end to end, so that short ones share a pass over its weights.

Attention is computed for each passage alone and all else for each piece alone, so a passage's
states do not depend on its neighbours.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from coref.model.encoder.linear import replace_linears
from coref.model.inputs.segments import Pieces

# These have BERT's layers, each of which reads nothing but the states of the one below.
BERT_KINDS = ("bert", "roberta", "xlm-roberta")


def is_bert(transformer: Any) -> bool:
    return transformer.config.model_type in BERT_KINDS and not transformer.config.is_decoder


class PassageAttention(nn.Module):
    """Stands in for a layer's self-attention, with its three projections joined into one."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        parts = attention.query, attention.key, attention.value
        self._heads: int = attention.num_attention_heads
        self.projection = nn.Linear(parts[0].in_features, 3 * parts[0].out_features, device="meta")
        self.projection.weight = nn.Parameter(torch.cat([part.weight for part in parts]), False)
        self.projection.bias = nn.Parameter(torch.cat([part.bias for part in parts]), False)

    def forward(self, states: Tensor, lengths: Sequence[int]) -> Tensor:
        projected = self.projection(states).view(1, len(states), 3, self._heads, -1)
        attended = [
            nn.functional.scaled_dot_product_attention(*passage).transpose(1, 2)[0]
            for passage in projected.permute(2, 0, 3, 1, 4).split(lengths, dim=3)
        ]
        return torch.cat(attended).flatten(1)


def unpad(transformer: Any, kind: Callable[[nn.Linear], nn.Module], sample: Pieces) -> None:
    """Give each layer ``PassageAttention`` and linear layers of a kind, and run it on a sample.

    Going layer by layer, one joined copy of the weights is held at a time.
    """
    states = transformer.embeddings(torch.tensor([sample]))[0]
    for layer in transformer.encoder.layer:
        layer.attention.self = PassageAttention(layer.attention.self)
        replace_linears(layer, kind)
        states = _above(transformer, layer, states, [len(sample)])


def unpadded_states(
    transformer: Any, passages: Sequence[Pieces], layers: Sequence[int]
) -> Sequence[Tensor]:
    """Each passage's states, [pieces, layers, width]. Call ``unpad`` first."""
    lengths = [len(passage) for passage in passages]
    states = torch.cat([transformer.embeddings(torch.tensor([p]))[0] for p in passages])
    kept = {0: states}
    for number, layer in enumerate(transformer.encoder.layer, 1):
        states = _above(transformer, layer, states, lengths)
        if number in layers:
            kept[number] = states
    return torch.stack([kept[number] for number in layers], dim=1).split(lengths)


def _above(transformer: Any, layer: Any, states: Tensor, lengths: Sequence[int]) -> Tensor:
    states = _added(layer.attention.output, layer.attention.self(states, lengths), states)
    # GELU is done in place: fresh memory for the widest states would cost more than it does.
    gelu = transformer.config.hidden_act == "gelu"
    activate = torch.ops.aten.gelu_ if gelu else layer.intermediate.intermediate_act_fn
    return _added(layer.output, activate(layer.intermediate.dense(states)), states)


def _added(block: Any, update: Tensor, states: Tensor) -> Tensor:
    added: Tensor = block.LayerNorm(block.dense(update).add_(states))
    return added
