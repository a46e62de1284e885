"""Several short texts as one document, since each step of the network has a fixed cost."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, chain

from coref.document import Document, Span, Syntax
from coref.model.inputs.segments import Segment


def joined(texts: Sequence[Document]) -> Document:
    """Their words, sentences and trees, end to end. All else is the first one's."""
    if len(texts) == 1:
        return texts[0]
    chars = accumulate((len(text.text) for text in texts[:-1]), initial=0)
    starts = first_words(texts)
    trees = [(text.syntax, start) for text, start in zip(texts, starts, strict=True) if text.syntax]
    return replace(
        texts[0],
        text="".join(text.text for text in texts),
        word_chars=_shifted((text.word_chars for text in texts), chars),
        sentences=_shifted((text.sentences for text in texts), starts),
        syntax=Syntax(
            tuple(head + start for tree, start in trees for head in tree.heads),
            tuple(chain.from_iterable(tree.labels for tree, _ in trees)),
            tuple(chain.from_iterable(tree.tags for tree, _ in trees)),
            trees[0][0].parser,
        ),
    )


def first_words(texts: Sequence[Document]) -> list[int]:
    """Where each text starts in their joined document."""
    return list(accumulate((len(text.word_chars) for text in texts[:-1]), initial=0))


def moved(segment: Segment, start: int) -> Segment:
    """A segment of the text that starts at this word."""
    return replace(segment, words=Span(segment.words.start + start, segment.words.end + start))


def _shifted(runs: Iterable[Sequence[Span]], offsets: Iterable[int]) -> tuple[Span, ...]:
    pairs = zip(runs, offsets, strict=True)
    return tuple(Span(start + by, end + by) for run, by in pairs for start, end in run)
