"""``coref scorer``: the arguments and totals lines of the reference ``scorer.pl``."""

import argparse
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from coref import __version__
from coref.cli.reading import add_reading_options, reading_options
from coref.cli.score import without_garbage_collection
from coref.document import Document
from coref.errors import InputError
from coref.formats import read_documents
from coref.formats.conll2012 import document_id
from coref.scoring import score_documents
from coref.scoring.reference import REFERENCE_METRICS, reference_lines


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "metric",
        type=str.lower,
        choices=(*REFERENCE_METRICS, "lea", "all"),
        metavar="METRIC",
        help=f"{', '.join(REFERENCE_METRICS)}, all (those five) or lea",
    )
    parser.add_argument("key", type=Path, metavar="KEY", help="gold clusters")
    parser.add_argument("response", type=Path, metavar="RESPONSE", help="predicted clusters")
    parser.add_argument(
        "document",
        nargs="?",
        metavar="DOCUMENT|none",
        help="score one document, named by what follows '#begin document'; or 'none', to score "
        "all and print only the totals",
    )
    add_reading_options(parser)


@without_garbage_collection()
def run(args: argparse.Namespace) -> None:
    options = reading_options(args)
    keys: Iterable[Document] = read_documents([args.key], options)
    responses: Iterable[Document] = read_documents([args.response], replace(options, response=True))
    if args.document not in (None, "none"):
        keys, responses = _named(keys, args.document), _named(responses, args.document)
        if not keys:
            cause = f"has no document {args.document!r}; give what follows '#begin document'"
            raise InputError(cause, args.key)
    report = score_documents(keys, responses)
    print(f"version: 8.01 as implemented by rgat-coref {__version__}")
    for metric in REFERENCE_METRICS if args.metric == "all" else [args.metric]:
        if args.metric == "all":
            print(f"\nMETRIC {metric}:")
        print(*reference_lines(report, metric, per_document=args.document != "none"), sep="\n")


def _named(documents: Iterable[Document], name: str) -> list[Document]:
    id = document_id(f"#begin document {name}").removesuffix("_0")
    return [document for document in documents if document.id.removesuffix("_0") == id]
