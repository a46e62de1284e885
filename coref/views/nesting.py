"""Cutting a text at its mentions' edges, for views that draw one mention inside another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from coref.document import Span


def stretches(
    length: int, spans: Sequence[Span], cuts: Iterable[int] = ()
) -> Iterator[tuple[Span, tuple[int, ...]]]:
    """Each run of characters between two edges, with the spans that cover it, outermost first.

    Spans are given by index. They may nest, cross or repeat; an empty one covers nothing.
    """
    opening = defaultdict(list)
    for index in sorted(range(len(spans)), key=lambda index: -spans[index].end):
        opening[spans[index].start].append(index)
    edges = sorted({0, length, *cuts, *(edge for span in spans for edge in span)})
    covering: tuple[int, ...] = ()
    for start, end in pairwise(edges):
        covering = tuple(i for i in (*covering, *opening.get(start, ())) if spans[i].end > start)
        yield Span(start, end), covering
