"""``coref evaluate``: resolve gold documents without their labels, and score the result."""

import argparse
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from coref.cli.loading import add_loading_options, load_resolver
from coref.cli.reading import add_reading_options, reading_options, refuse_overwrite
from coref.cli.score import add_scoring_options, print_report, scoring_options
from coref.document import Document
from coref.formats import input_files, read_documents, write_documents
from coref.io.writing import open_output
from coref.scoring import score_documents
from coref.training.corpus import require_labels


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", nargs="+", metavar="GOLD", help="labelled files or folders")
    parser.add_argument(
        "--raw",
        action="store_true",
        help="start from untokenised text without speakers, and match by character offsets",
    )
    parser.add_argument(
        "--predictions", type=Path, metavar="FILE", help="also write the predictions, as jsonl"
    )
    add_loading_options(parser)
    add_scoring_options(parser)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    files = input_files(args.gold)
    if args.predictions:
        refuse_overwrite(files, args.predictions)
    gold = require_labels(read_documents(files, reading_options(args)), args.gold)
    resolver = load_resolver(args)
    shown = (Document(d.id, d.text) if args.raw else replace(d, char_mentions=None) for d in gold)
    results = tqdm(
        resolver.pipe(shown), total=len(gold), desc="resolving", unit="doc", disable=None
    )
    predicted = [result.annotated() for result in results]
    if args.predictions:
        with open_output(args.predictions) as stream:
            write_documents(predicted, "jsonl", stream)
    notes = ["mentions:predicted", f"input:{'raw' if args.raw else 'as-given'}"]
    options = scoring_options(args, *notes, f"precision:{resolver.precision}")
    if args.raw:
        options = replace(options, match="characters")
    print_report(score_documents(gold, predicted, options), args)
