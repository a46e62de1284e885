"""Relational graph attention over a dependency parse (Meng, Pan, Chang and Wang).

b_i   = h_i W0
U_ir  = agg{b_j : j in N(i, r)} W1_r
a_irs = softmax_s(tanh(U_is W2_r) · w_r)
v_ir  = unit(b_i + (Σ_s a_irs U_is) M_r)
v_i   = combine(v_i0, v_i1, v_i2)

With ``rgat_labels``, each edge's dependency label scales and shifts its b_j before ``agg``.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from coref.model.inputs.graph import LABEL_CODES, RELATIONS
from coref.model.inputs.neighbours import Graph
from coref.model.products import Products
from coref.settings.config import ModelConfig

# Adam moves a weight by about its rate a step, too little for a gain that starts at 1.
LABEL_PACE = 10.0


class RGAT(nn.Module):
    """One layer, set up by the ``rgat_*`` settings."""

    def __init__(self, input_width: int, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        d, m, n = config.rgat_size, config.rgat_relation_size, config.rgat_attention_size
        self.width = d * RELATIONS if config.rgat_combine == "concat" else d

        def weights(*shape: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(shape) * d**-0.5)

        self.base = weights(input_width, d)  # W0
        self.message = weights(RELATIONS, d if config.rgat_messages == "base" else input_width, m)
        self.attention = weights(RELATIONS, m, n)  # W2
        self.query = weights(RELATIONS, n)  # w
        self.output = weights(RELATIONS, m, d)  # M
        self.products = Products()
        self.labels = None
        if config.rgat_labels:
            codes = RELATIONS * (len(LABEL_CODES) + 1)
            self.labels = nn.Parameter(torch.zeros(codes, 2 * self.message.shape[1]))

    def forward(self, nodes: Tensor, graph: Graph) -> Tensor:
        """Map ``nodes``, [nodes, input width], to the receivers' vectors, [words, width]."""
        config, einsum = self.config, self.products.einsum
        base = self.products.linear("base", nodes, self.base.T)  # [nodes, d]
        sent = base if config.rgat_messages == "base" else nodes
        senders = graph.senders
        if self.labels is not None and graph.labels is not None:
            # Sampling repeats most edges, and each distinct one is worked out once.
            codes = len(self.labels)
            edges, senders = (senders * codes + graph.labels).unique(return_inverse=True)
            gains, shifts = (LABEL_PACE * self.labels).chunk(2, dim=1)
            gains, shifts = (table.index_select(0, edges % codes) for table in (1 + gains, shifts))
            sent = shifts.addcmul_(sent.index_select(0, edges // codes).float(), gains)
        pooled = functional.embedding_bag(
            senders, sent.float(), graph.offsets, mode=config.rgat_aggregate
        ).unflatten(0, (-1, RELATIONS))
        summaries = einsum("ird,rdm->irm", pooled, self.message)  # U: [words, 3, m]

        if config.rgat_attention == "mixture":
            keys = einsum("ism,rmn->irsn", summaries, self.attention).tanh()
            shares = einsum("irsn,rn->irs", keys, self.query).softmax(dim=2)
            attended = einsum("irs,ism->irm", shares, summaries)
        else:  # each relation scores and scales only its own summary
            keys = einsum("irm,rmn->irn", summaries, self.attention).tanh()
            shares = einsum("irn,rn->ir", keys, self.query).softmax(dim=1)
            attended = shares[..., None] * summaries

        own = base.index_select(0, graph.receivers)[:, None]
        views = own + einsum("irm,rmd->ird", attended, self.output)  # [words, 3, d]
        if config.rgat_unit:
            views = functional.normalize(views, dim=2)
        if config.rgat_combine == "concat":
            return views.flatten(1)
        return views.sum(dim=1) if config.rgat_combine == "sum" else views.mean(dim=1)
