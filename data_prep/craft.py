"""Build CRAFT's train and dev splits, cut at paragraph ends into documents of similar length."""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from coref.document import Document, Span
from coref.errors import InputError
from coref.formats import read_documents
from coref.io.exits import guarded
from data_prep.splits import add_output_options, write_splits

SPLITS = ("train", "dev")
PART_WORDS = 1000


def parts(article: Document, size: int = PART_WORDS) -> Iterator[Document]:
    """Runs of whole paragraphs. A mention left without the rest of its cluster is dropped."""
    text, clusters = article.text, article.char_clusters or ()
    spans = [span for cluster in clusters for span in cluster]
    # Only after a sentence, so that a heading stays with its section.
    ends = [found.end() for found in re.finditer(r"(?<=[.?!)\]])[^\S\n]*\n\s*", text)]
    before = {
        end: len(text[:end].split())
        for end in ends
        if end < len(text) and not any(span.start < end < span.end for span in spans)
    }
    words = len(text.split())
    count = round(words / size) if before else 1
    cuts = {
        min(before, key=lambda end: abs(before[end] - words * part / count))
        for part in range(1, count)
    }
    for number, (start, end) in enumerate(pairwise([0, *sorted(cuts), len(text)])):
        inside = (
            tuple(Span(a - start, b - start) for a, b in sorted(cluster) if start <= a < end)
            for cluster in clusters
        )
        kept = tuple(sorted(cluster for cluster in inside if len(cluster) > 1))
        yield Document(
            f"{article.id}-{number}", text[start:end], scheme="craft", char_clusters=kept
        )


def _documents(path: Path, size: int) -> Iterator[Document]:
    for article in read_documents([path]):
        if article.char_clusters is None:
            raise InputError(f'{article.id} has no "clusters"', path)
        yield from parts(article, size)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.craft", description=__doc__)
    parser.add_argument("craft", type=Path, metavar="DIR", help="holds train.jsonl and dev.jsonl")
    add_output_options(parser)
    args = parser.parse_args(argv)
    splits = {split: _documents(args.craft / f"{split}.jsonl", PART_WORDS) for split in SPLITS}
    write_splits(splits, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
