"""Build TNE's train and dev splits from a copy of github.com/yanaiela/TNE."""

import argparse
import re
import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path

from coref.document import Document, Span
from coref.errors import InputError
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.training.corpus import with_gold_mentions
from data_prep.splits import add_output_options, write_splits

SPLITS = ("train", "dev")


def split_file(tne: Path, split: str) -> Path:
    names = (f"{split}-v1.1.jsonl.gz", f"{split}.jsonl.gz", f"{split}.jsonl")
    for path in (folder / name for folder in (tne / "data", tne) for name in names):
        if path.is_file():
            return path
    raise InputError(f"has none of {', '.join(names)}, here or in data/", tne)


def read_split(path: Path) -> Iterator[Document]:
    """The articles with their clusters of base noun phrases, singletons included."""
    for article in read_documents([path]):
        assert article.source is not None
        try:
            yield _labelled(article)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            cause = f"no {error}" if isinstance(error, KeyError) else str(error)
            raise InputError(f"not a TNE article: {cause}", path, article.source.line) from None


def _labelled(article: Document) -> Document:
    text, phrases = article.text, article.extra["nps"]
    spans = {}
    for phrase in phrases.values() if isinstance(phrases, dict) else phrases:  # v1.0, v1.1
        keys = (
            ("first_char", "last_char") if "first_char" in phrase else ("start_index", "end_index")
        )
        span = spans[phrase["id"]] = Span(*(phrase[key] for key in keys))
        if not 0 <= span.start < span.end or text[span.start : span.end] != phrase["text"]:
            raise ValueError(f"{phrase['text']!r} is not at characters {span.start}–{span.end}")
    if layout := article.extra.get("layout"):  # the breaks, where the text has only spaces
        blocks = [layout["title"], *layout["subtitles"], *layout["paragraphs"]]
        for end in (block["end_index"] for block in blocks):
            if text[end : end + 1] == " ":
                text = f"{text[:end]}\n{text[end + 1 :]}"
    # One line break is a paragraph here, but the parser takes it for wrapping: double it.
    breaks = [found.start() for found in re.finditer(r"(?<!\n)\n(?!\n)", text)]
    text = re.sub(r"(?<!\n)\n(?!\n)", "\n\n", text)
    clusters = (
        tuple(
            Span(*(edge + bisect_left(breaks, edge) for edge in span))
            for span in sorted(spans[member] for member in cluster["members"])
        )
        for cluster in article.extra["coref"]
    )
    return Document(
        article.id,
        text,
        genre="news",
        scheme="tne",
        char_clusters=tuple(sorted(filter(None, clusters))),
        source=article.source,
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m data_prep.tne", description=__doc__)
    parser.add_argument("tne", type=Path, metavar="TNE_DIR", help="the repository, or its data/")
    parser.add_argument(
        "--given",
        action="store_true",
        help="give the phrases as mentions, so that training judges no span that TNE left unmarked",
    )
    add_output_options(parser)
    args = parser.parse_args(argv)
    files = {split: split_file(args.tne, split) for split in SPLITS}
    splits = {split: read_split(files[split]) for split in SPLITS}
    if args.given:
        splits = {split: map(with_gold_mentions, articles) for split, articles in splits.items()}
    write_splits(splits, args)


if __name__ == "__main__":
    sys.exit(guarded(main))
