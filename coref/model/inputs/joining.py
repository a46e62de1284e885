"""Several short texts as one document, since each step of the network has a fixed cost."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby

from coref.document import Document, Span, Syntax
from coref.model.inputs.runs import runs
from coref.model.inputs.segments import Segment

JOINED_WORDS = 1500


def joinable(documents: Iterable[Document], short: int) -> Iterator[list[Document]]:
    """Each document alone, or with the like texts of under ``short`` words that follow it."""

    def kind(text: Document) -> object:
        plain = text.syntax and not text.turns and text.char_mentions is None
        return (text.genre, text.scheme) if plain and 0 < len(text.words) < short else object()

    for _, alike in groupby(documents, kind):
        yield from runs(alike, lambda text: len(text.words), JOINED_WORDS)


def joined(texts: Sequence[Document]) -> tuple[Document, list[int]]:
    """Their words, sentences and trees, end to end, and the word at which each text starts.

    All else is the first one's.
    """
    starts = list(accumulate((len(text.word_chars) for text in texts[:-1]), initial=0))
    if len(texts) == 1:
        return texts[0], starts
    chars = accumulate((len(text.text) for text in texts[:-1]), initial=0)
    trees = [(text.syntax, start) for text, start in zip(texts, starts, strict=True) if text.syntax]
    document = replace(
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
    return document, starts


def moved(segment: Segment, start: int) -> Segment:
    """A segment of the text that starts at this word."""
    return replace(segment, words=Span(segment.words.start + start, segment.words.end + start))


def _shifted(lists: Iterable[Sequence[Span]], offsets: Iterable[int]) -> tuple[Span, ...]:
    pairs = zip(lists, offsets, strict=True)
    return tuple(Span(start + by, end + by) for spans, by in pairs for start, end in spans)
