"""Cut a fully labelled corpus into texts of a few sentences.

Every other short training text is only partly labelled, so these alone show a model all that
is, and is not, a mention when there is little context.
"""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from coref.document import Document, Span, Turn
from coref.errors import InputError
from coref.formats import read_documents
from coref.io.exits import guarded
from data_prep.splits import add_partial_options, write_splits

MOST_SENTENCES = 5


def excerpt(document: Document, words: Span) -> Document:
    """Whole sentences of a document, with the mentions and turns that lie in them."""
    start, end = document.char_span(words)

    def moved(span: tuple[int, int]) -> Span:
        return Span(max(span[0], start) - start, min(span[1], end) - start)

    clusters = (
        tuple(moved(span) for span in cluster if start <= span.start and span.end <= end)
        for cluster in document.char_clusters or ()
    )
    turns = (turn for turn in document.turns if turn.char_start < end and start < turn.char_end)
    return Document(
        f"{document.id}-{words.start}",
        document.text[start:end],
        tuple(map(moved, document.word_chars[words.start : words.end])),
        tuple(
            Span(first - words.start, last - words.start)
            for first, last in document.sentences
            if words.start <= first < words.end
        ),
        tuple(Turn(*moved(turn[:2]), turn.speaker) for turn in turns),
        document.genre,
        document.scheme,
        char_clusters=tuple(filter(None, clusters)),
    )


def excerpts(document: Document) -> Iterator[Document]:
    """Runs of sentences that hold every word once."""
    chance, left = random.Random(document.id), document.sentences
    while left:
        taken = left[: chance.randint(1, MOST_SENTENCES)]
        yield excerpt(document, Span(taken[0].start, taken[-1].end))
        left = left[len(taken) :]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.excerpts", description=__doc__)
    parser.add_argument("corpus", type=Path, metavar="FILE", help="training documents, in words")
    add_partial_options(parser)
    args = parser.parse_args(argv)
    documents = list(read_documents([args.corpus]))
    for document in documents:
        if document.partial or document.char_clusters is None or not document.sentences:
            raise InputError(f"{document.id!r} lacks its words or its full labels", args.corpus)
    write_splits({"train": (part for whole in documents for part in excerpts(whole))}, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
