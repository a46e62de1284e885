"""Answering GAP rows with a document model, which needs no weights of its own for that."""

from collections.abc import Iterator, Sequence

import torch

from coref.document import Document, Span
from coref.gap.answers import Answer
from coref.gap.rows import GapExample
from coref.model.antecedents import AntecedentScores
from coref.resolver import Resolver


def answer_pairs(resolver: Resolver, examples: Sequence[GapExample]) -> Iterator[Answer]:
    """Give the antecedent scorer the three spans: softmax[s(A, pronoun), s(B, pronoun), 0].

    That is the model's own distribution over links, given that A and B are two people.
    """
    rankings = resolver.rank_mentions(example.document() for example in examples)
    for example, (document, ranked) in zip(examples, rankings, strict=True):
        a, b, pronoun = (document.word_span(chars) for chars in example.targets)
        scores = [link_score(ranked, a, pronoun), link_score(ranked, b, pronoun), 0.0]
        probabilities = torch.tensor(scores, dtype=torch.float64).softmax(dim=0)
        yield Answer.likeliest(example.id, probabilities.tolist())


def link_score(ranked: AntecedentScores, one: Span | None, other: Span | None) -> float:
    """The score of the earlier of two word spans as the later one's antecedent."""
    spans: list[Span | None] = [Span(*span) for span in ranked.spans.tolist()]
    earlier, later = sorted([spans.index(one), spans.index(other)])
    candidates = ranked.candidates[later].tolist()
    if earlier not in candidates:
        return -torch.inf
    return ranked.scores[later, 1 + candidates.index(earlier)].item()


def answer_clusters(resolver: Resolver, examples: Sequence[GapExample]) -> Iterator[Answer]:
    """Resolve each text alone, and only then look for the pronoun and the names."""
    results = resolver.pipe(Document(example.id, example.text) for example in examples)
    for example, result in zip(examples, results, strict=True):
        yield cluster_answer(example, result.annotated().char_clusters or ())


def cluster_answer(example: GapExample, clusters: Sequence[Sequence[Span]]) -> Answer:
    """A name is TRUE if another mention in the pronoun's cluster contains it or lies within it."""
    pronoun = example.pronoun
    others = [span for c in clusters if pronoun in c for span in c if span != pronoun]

    def linked(name: Span) -> bool:
        return any(_within(name, span) or _within(span, name) for span in others)

    return Answer(example.id, (linked(example.a), linked(example.b)))


def _within(inner: Span, outer: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


MODES = {"pairs": answer_pairs, "clusters": answer_clusters}
