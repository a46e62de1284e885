"""The training objectives."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional

from coref.document import Clusters
from coref.model.antecedents import AntecedentScores

NEGLIGIBLE_GRADIENT = 1e-12
LEAST_CHANCE = 1e-9


def ignore_negligible_gradients(scores: Tensor) -> None:
    """A confident score's gradient underflows into subnormal numbers on its way back, and a CPU
    multiplies those a hundred times more slowly."""
    scores.register_hook(lambda gradient: gradient * (gradient.abs() > NEGLIGIBLE_GRADIENT))


def span_keys(spans: Tensor) -> Tensor:
    """A number for each of [spans, 2], which sorts as the spans do."""
    return (spans[:, 0] << 32) + spans[:, 1]


def cluster_ids(spans: Tensor, clusters: Clusters) -> Tensor:
    """The gold cluster of each of ``spans``, [spans, 2], counted from 1; 0 if it is in none."""
    rows = [(*span, number) for number, cluster in enumerate(clusters, 1) for span in cluster]
    gold = spans.new_tensor([(-1, 0, 0), *rows])  # the first row keeps the table from being empty
    keys, order = span_keys(gold).sort(stable=True)
    wanted = span_keys(spans)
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


def partial_loss(ranked: AntecedentScores, spans: Tensor, numbers: Tensor, junk: Tensor) -> Tensor:
    """The loss where only ``spans``, [labelled, 2], have known cluster ``numbers``, [labelled],
    and the kept spans that ``junk`` marks, [kept], are known to be in no cluster.

    Each is ranked among the known alone. A pronoun may rightly reach its name by way of an
    unlabelled span, so each pair is also judged on its chance of ending in one cluster.
    """
    ids = ((ranked.spans[:, None] == spans).all(dim=2) * (numbers + 1)).amax(dim=1)
    rows = ids.nonzero()[:, 0]
    linked_junk = (ranked.scores.logsumexp(dim=1) * junk).sum()
    if len(rows) < 2:
        return linked_junk
    scores, theirs = ranked.scores.index_select(0, rows), ids[ranked.candidates[rows]]
    same = ids[rows, None] == ids[rows]
    first = ~same.tril(-1).any(dim=1, keepdim=True)
    gold = torch.cat([first, theirs == ids[rows, None]], dim=1) & ~scores.isneginf()
    known = functional.pad((theirs > 0) | junk[ranked.candidates[rows]], (1, 0), value=True)
    reachable = gold.any(dim=1)  # or the coarse scores kept no right antecedent
    totals = [scores.masked_fill(~m, -torch.inf)[reachable].logsumexp(1) for m in (known, gold)]

    together = together_probabilities(ranked, rows).clamp(LEAST_CHANCE, 1 - LEAST_CHANCE)
    pairs = -torch.where(same, together, 1 - together).log().tril(-1)
    earlier = torch.arange(len(rows), device=rows.device).clamp(min=1)
    apart = (pairs.sum(dim=1) / earlier.sqrt()).sum().float()
    return (totals[0] - totals[1]).sum() + apart + linked_junk


def together_probabilities(ranked: AntecedentScores, rows: Tensor) -> Tensor:
    """The chance that two of these kept spans share a cluster, if each span draws its link.

    With P the links' probabilities, U = (I - P)⁻¹ is the chance that one span's links lead to
    another. Two spans share a cluster when their paths first meet somewhere, so the result is
    U diag(d) Uᵀ, where d is fixed by each span's sharing a cluster with itself.
    """
    chances = ranked.scores.double().softmax(dim=1)[:, 1:]
    identity = torch.eye(len(chances), dtype=chances.dtype, device=chances.device)
    links = torch.zeros_like(identity).scatter_add(1, ranked.candidates, chances)
    leads = torch.linalg.solve_triangular(identity - links, identity, upper=False)
    meets = torch.linalg.solve_triangular(leads**2, identity.sum(1, keepdim=True), upper=False)
    chosen = leads.index_select(0, rows)
    together: Tensor = (chosen * meets.T) @ chosen.T
    return together
