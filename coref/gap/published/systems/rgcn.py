"""Xu and Yang's gated R-GCN: v_i = ReLU(Σ_r Σ_j c · σ(h_j · g_r) · h_j W_r)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from coref.gap.published.extractor import Item
from coref.gap.published.recipes import Recipe
from coref.gap.published.systems.rgat import GraphClassifier
from coref.model.inputs.graph import RELATIONS, SELF
from coref.model.inputs.neighbours import Graph


class GatedRGCN(nn.Module):
    """c is 1 for a self-loop, and otherwise 1 over the number of i's other incoming edges."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.message = nn.Parameter(torch.empty(RELATIONS, input_width, width))  # W
        self.gate = nn.Parameter(torch.empty(RELATIONS, input_width, 1))  # g
        nn.init.xavier_uniform_(self.message, nn.init.calculate_gain("relu"))
        nn.init.xavier_uniform_(self.gate)

    def forward(self, nodes: Tensor, graph: Graph) -> Tensor:
        """Map ``nodes``, [nodes, input width], to the receivers' vectors, [words, width]."""
        sizes = graph.offsets.diff(append=graph.offsets.new_tensor([len(graph.senders)]))
        relations = torch.repeat_interleave(sizes) % RELATIONS  # [edges]
        gates = (nodes @ self.gate.squeeze(2).T).flatten()  # [nodes * RELATIONS]
        gates = gates.index_select(0, graph.senders * RELATIONS + relations).sigmoid()
        pooled = functional.embedding_bag(
            graph.senders, nodes, graph.offsets, mode="sum", per_sample_weights=gates
        ).unflatten(0, (-1, RELATIONS))

        sizes = sizes.view(-1, RELATIONS)
        others = (sizes.sum(dim=1) - sizes[:, SELF]).clamp(min=1)
        shares = (1 / others)[:, None].repeat(1, RELATIONS)
        shares[:, SELF] = 1
        return ((pooled * shares[..., None]).flatten(1) @ self.message.flatten(0, 1)).relu()


class RGCNClassifier(GraphClassifier):
    def __init__(self, sample: Item, recipe: Recipe) -> None:
        width = recipe.config.model.rgat_size
        super().__init__(sample, GatedRGCN(sample.states.shape[1], width), width)
