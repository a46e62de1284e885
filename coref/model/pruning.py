"""Keeping the best-scoring spans that do not cross."""

import torch
from torch import Tensor


def prune(spans: Tensor, scores: Tensor, most: int) -> Tensor:
    """Visit spans by falling score and accept up to ``most`` that cross no accepted one.

    ``spans`` is [spans, 2], half-open and in order of position. Returns the accepted indices,
    in that order. Nesting is allowed.
    """
    order = scores.argsort(descending=True, stable=True).tolist()
    starts, ends = spans.T.tolist()
    length = max(ends, default=0) + 1
    latest_end = [0] * length  # of the accepted spans that start at each position
    earliest_start = [length] * length  # of those that end at each position
    kept: list[int] = []
    for index in order:
        if len(kept) >= most:
            break
        start, end = starts[index], ends[index]
        inside = slice(start + 1, end)
        if end - start > 1 and (
            max(latest_end[inside]) > end or min(earliest_start[inside]) < start
        ):
            continue
        kept.append(index)
        latest_end[start] = max(latest_end[start], end)
        earliest_start[end] = min(earliest_start[end], start)
    return torch.tensor(sorted(kept), dtype=torch.long, device=spans.device)
