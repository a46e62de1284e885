"""``coref score``: score a response against a key."""

import argparse
import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from coref.cli.reading import add_reading_options, reading_options
from coref.formats import read_documents
from coref.scoring import Report, ScoreOptions, score_documents
from coref.scoring.options import MATCHES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", type=Path, metavar="KEY", help="gold clusters: a file or folder")
    parser.add_argument(
        "response", type=Path, metavar="RESPONSE", help="predicted clusters, in any format"
    )
    add_reading_options(parser)
    add_scoring_options(parser)


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Reading makes a tuple a word and no cycles; looking for some adds a third to the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@without_garbage_collection()
def run(args: argparse.Namespace) -> None:
    options = reading_options(args)
    keys = read_documents([args.key], options)
    responses = read_documents([args.response], replace(options, response=True))
    print_report(score_documents(keys, responses, scoring_options(args)), args)


def add_matching_options(parser: argparse.ArgumentParser) -> None:
    """The options that ``scoring_options`` reads."""
    parser.add_argument(
        "--match",
        choices=MATCHES,
        default="words",
        help="what two mentions must share to be the same (default: words, or characters where "
        "the two sides are not split into the same words)",
    )
    parser.add_argument(
        "--exclude-singletons",
        action="store_true",
        help="drop one-mention clusters from key and response before scoring",
    )


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    """The options that ``scoring_options`` and ``print_report`` read."""
    add_matching_options(parser)
    parser.add_argument("--per-document", action="store_true", help="add each document's scores")
    parser.add_argument("--per-genre", action="store_true", help="add each genre's scores")
    parser.add_argument(
        "--interval", action="store_true", help="add the CoNLL score's 95%% bootstrap interval"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, with counts")


def scoring_options(args: argparse.Namespace, *notes: str) -> ScoreOptions:
    """``notes``, such as ``mentions:predicted``, end the signature."""
    return ScoreOptions(singletons=not args.exclude_singletons, match=args.match, notes=notes)


def print_report(report: Report, args: argparse.Namespace) -> None:
    parts = {name: getattr(args, name) for name in ("per_document", "per_genre", "interval")}
    if args.json:
        print(json.dumps(report.to_json(**parts), ensure_ascii=False))
    else:
        print(report.table(**parts))
