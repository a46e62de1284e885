"""The training objectives."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional

from coref.document import Clusters
from coref.model.antecedents import AntecedentScores

NEGLIGIBLE_GRADIENT = 1e-12


def ignore_negligible_gradients(scores: Tensor) -> None:
    """A confident score's gradient underflows into subnormal numbers on its way back, and a CPU
    multiplies those a hundred times more slowly."""
    scores.register_hook(lambda gradient: gradient * (gradient.abs() > NEGLIGIBLE_GRADIENT))


def cluster_ids(spans: Tensor, clusters: Clusters) -> Tensor:
    """The gold cluster of each of ``spans``, [spans, 2], counted from 1; 0 if it is in none."""
    rows = [(*span, number) for number, cluster in enumerate(clusters, 1) for span in cluster]
    gold = spans.new_tensor([(-1, 0, 0), *rows])  # the first row keeps the table from being empty
    keys, order = ((gold[:, 0] << 32) + gold[:, 1]).sort(stable=True)
    wanted = (spans[:, 0] << 32) + spans[:, 1]
    found = torch.searchsorted(keys, wanted).clamp(max=len(keys) - 1)
    return torch.where(keys[found] == wanted, gold[order[found], 2], 0)


def marginal_loss(ranked: AntecedentScores, clusters: Clusters) -> Tensor:
    """Σ over spans of logsumexp(all scores) - logsumexp(gold scores).

    Gold means the retained antecedents in the span's cluster, or the dummy when there is none.
    """
    ids = cluster_ids(ranked.spans, clusters)
    gold = (ids[:, None] == ids[ranked.candidates]) & (ids[:, None] > 0)  # [kept, antecedents]
    gold &= ~ranked.scores[:, 1:].isneginf()
    gold = torch.cat([~gold.any(dim=1, keepdim=True), gold], dim=1)
    gold_scores = ranked.scores.masked_fill(~gold, -torch.inf)
    return (ranked.scores.logsumexp(dim=1) - gold_scores.logsumexp(dim=1)).sum()


def mention_loss(scores: Tensor, spans: Tensor, clusters: Clusters) -> Tensor:
    """Binary cross-entropy of every candidate's mention score, [spans], summed."""
    gold = (cluster_ids(spans, clusters) > 0).float()
    return functional.binary_cross_entropy_with_logits(scores, gold, reduction="sum")


def norm_penalty(parameters: Iterable[Tensor]) -> Tensor:
    """Σ‖θ‖₂ over tensors, unsquared as in the RGAT authors' code; not weight decay."""
    return torch.stack([parameter.norm() for parameter in parameters]).sum()
