"""Answering GAP rows with a document model, which needs no weights of its own for that."""

from collections.abc import Iterator, Sequence

from coref.document import Document, Span
from coref.gap.answers import Answer
from coref.gap.rows import GapExample
from coref.linking.choices import choice_probabilities, clustered_with
from coref.resolver import Resolver


def answer_pairs(resolver: Resolver, examples: Sequence[GapExample]) -> Iterator[Answer]:
    """Give the antecedent scorer the three spans."""
    rankings = resolver.rank_mentions(example.document() for example in examples)
    for example, (document, ranked) in zip(examples, rankings, strict=True):
        *names, pronoun = (document.word_span(chars) for chars in example.targets)
        yield Answer.likeliest(example.id, choice_probabilities(ranked, pronoun, names))


def answer_clusters(resolver: Resolver, examples: Sequence[GapExample]) -> Iterator[Answer]:
    """Resolve each text alone, and only then look for the pronoun and the names."""
    texts = (Document(example.id, example.text) for example in examples)
    for example, result in zip(examples, resolver.pipe(texts, markup="plain"), strict=True):
        yield cluster_answer(example, result.annotated().char_clusters or ())


def cluster_answer(example: GapExample, clusters: Sequence[Sequence[Span]]) -> Answer:
    a, b = (clustered_with(example.pronoun, name, clusters) for name in (example.a, example.b))
    return Answer(example.id, (a, b))


MODES = {"pairs": answer_pairs, "clusters": answer_clusters}
