"""Clusters as brackets on words, the notation that CoNLL-2012 and CorefUD share."""

from collections import defaultdict
from typing import NamedTuple

from coref.document import Document, Span
from coref.errors import InputError


class Bracket(NamedTuple):
    cluster: int
    mention: Span
    opens: bool
    closes: bool


def brackets_by_word(document: Document) -> dict[int, list[Bracket]]:
    """Each word's brackets, in an order that reads back left to right.

    Closing brackets precede opening ones, so that without separators ``(1`` and ``2)``
    never fuse into ``(12)``.
    """
    mentions = []
    for cluster, spans in enumerate(document.clusters or ()):
        _refuse_crossing(document, spans)
        mentions += [(span, cluster) for span in spans]
    mentions.sort(key=lambda mention: (mention[0].start, -mention[0].end))
    brackets: dict[int, list[Bracket]] = defaultdict(list)
    for span, cluster in reversed(mentions):
        if span.end - span.start > 1:
            brackets[span.end - 1].append(Bracket(cluster, span, False, True))
    for span, cluster in mentions:
        bracket = Bracket(cluster, span, True, span.end - span.start == 1)
        here = brackets[span.start]
        if bracket.closes and all(other.closes for other in here):
            here.insert(sum(other.opens for other in here), bracket)  # inside those that close
        else:
            here.append(bracket)
    return brackets


def _refuse_crossing(document: Document, cluster: tuple[Span, ...]) -> None:
    """A closing bracket pairs with its cluster's latest open one, so these would be misread."""
    enclosing: list[Span] = []
    for span in sorted(cluster, key=lambda span: (span.start, -span.end)):
        while enclosing and enclosing[-1].end - 1 <= span.start:
            enclosing.pop()
        if enclosing and enclosing[-1].end < span.end:
            first, second = (
                " ".join(document.words[start:end]) for start, end in (enclosing[-1], span)
            )
            source = document.source
            raise InputError(
                f"document {document.id!r}: the mentions {first!r} and {second!r} of one cluster "
                "cross, which brackets cannot express; write jsonl or jsonlines",
                source.path if source else None,
                source.line if source else None,
            )
        enclosing.append(span)
