"""Which of some names a pronoun means, by the network's scores or by its clusters."""

from collections.abc import Sequence

import torch

from coref.document import Span
from coref.model.antecedents import AntecedentScores


def choice_probabilities(
    ranked: AntecedentScores, pronoun: Span | None, names: Sequence[Span | None]
) -> list[float]:
    """softmax[s(name, pronoun), ..., 0] over word spans. The last is for none of the names.

    That is the model's own distribution over links, given that the names are different people.
    """
    scores = [*(link_score(ranked, name, pronoun) for name in names), 0.0]
    return torch.tensor(scores, dtype=torch.float64).softmax(dim=0).tolist()


def link_score(ranked: AntecedentScores, one: Span | None, other: Span | None) -> float:
    """The score of the earlier of two word spans as the later one's antecedent."""
    spans: list[Span | None] = [Span(*span) for span in ranked.spans.tolist()]
    earlier, later = sorted([spans.index(one), spans.index(other)])
    candidates = ranked.candidates[later].tolist()
    if earlier not in candidates:
        return -torch.inf
    return ranked.scores[later, 1 + candidates.index(earlier)].item()


def clustered_with(pronoun: Span, name: Span, clusters: Sequence[Sequence[Span]]) -> bool:
    """Whether another mention in the pronoun's cluster contains the name or lies within it."""
    others = (span for c in clusters if pronoun in c for span in c if span != pronoun)
    return any(_within(name, span) or _within(span, name) for span in others)


def _within(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end
