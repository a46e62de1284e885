"""RGAT's neighbour sets, as tensors."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from coref.model.inputs.graph import RELATIONS, Neighbours


class Graph(NamedTuple):
    """The neighbour sets of the nodes whose outputs are wanted, as rows of the input."""

    receivers: Tensor  # [words]
    senders: Tensor  # [edges], set after set
    offsets: Tensor  # [words * RELATIONS] where each set starts
    labels: Tensor | None = None  # [edges]

    @classmethod
    def of(cls, neighbours: Neighbours, device: torch.device | None = None) -> Graph:
        """The graph in which every node receives."""
        senders, sizes = (torch.as_tensor(array, device=device) for array in neighbours)
        receivers = torch.arange(len(sizes) // RELATIONS, device=device)
        return cls(receivers, senders, sizes.cumsum(0) - sizes)
