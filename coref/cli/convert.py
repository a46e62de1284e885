"""``coref convert``: move documents between formats."""

import argparse
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from coref.cli.reading import add_reading_options, reading_options, refuse_overwrite
from coref.document import Document
from coref.errors import CorefWarning
from coref.formats import OUTPUT_FORMATS, WORD_FORMATS, input_files, read_documents, write_documents
from coref.formats.jsonlines import has_unread_predictions
from coref.io.writing import open_output

_CLUSTER_KEY = re.compile("cluster|coref|chain", re.IGNORECASE)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, folders, or - for stdin")
    parser.add_argument("--to", required=True, choices=OUTPUT_FORMATS, help="the format to write")
    parser.add_argument("-o", "--output", type=Path, help="the file to write (default: stdout)")
    parser.add_argument(
        "--predicted",
        action="store_true",
        help="the clusters are a system's: read and write jsonlines' predicted_clusters",
    )
    parser.add_argument(
        "--parser", help="the spaCy pipeline that splits raw text (default: the bundled one)"
    )
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    files = input_files(args.paths)
    refuse_overwrite(files, args.output)
    documents = read_documents(files, replace(reading_options(args), response=args.predicted))
    if args.to != "jsonlines":
        documents = _noting_predictions(documents)
    documents = _noting_unread_clusters(documents)
    if args.to in WORD_FORMATS:
        documents = _with_words(documents, args.to, args.parser)
    with open_output(args.output) as stream:
        write_documents(documents, args.to, stream, predicted=args.predicted and args.to != "jsonl")


def _noting_predictions(documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        if document.source and has_unread_predictions(document):
            cause = "converting its clusters; add --predicted for its predicted_clusters"
            warnings.warn(f"{document.source.path}: {cause}", CorefWarning, stacklevel=1)
        yield document


def _noting_unread_clusters(documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        for key in document.extra if document.char_clusters is None else ():
            if (
                document.source
                and _CLUSTER_KEY.search(key)
                and isinstance(document.extra[key], list)
            ):
                cause = f'"{key}" is not read as clusters; name them "clusters"'
                warnings.warn(f"{document.source.path}: {cause}", CorefWarning, stacklevel=1)
        yield document


def _with_words(documents: Iterable[Document], format: str, name: str | None) -> Iterator[Document]:
    """Find words and sentences where the input has none. Only then does the parser load."""
    parser, moved = None, 0
    for document in documents:
        as_read = document.source is not None and document.source.format == format
        if not document.sentences and document.text.strip() and not as_read:
            from coref.text.parse import Parser

            parser = parser or Parser(name)
            document = parser.tokenise(document)
        if document.char_clusters:
            edges = {(0, start) for start, _ in document.word_chars}
            edges |= {(1, end) for _, end in document.word_chars}
            mentions = (span for cluster in document.char_clusters for span in cluster)
            moved += sum(not edges.issuperset(enumerate(span)) for span in mentions)
        yield document
    if moved:
        cause = "fitted to the words that they touch, or left out if they touch none"
        warnings.warn(f"mentions off word boundaries, {cause}: {moved}", CorefWarning, stacklevel=1)
