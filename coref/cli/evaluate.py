"""``coref evaluate``: resolve gold documents without their labels, and score the result."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from coref.cli.loading import add_loading_options, load_resolver
from coref.cli.reading import add_reading_options, reading_options, refuse_overwrite
from coref.cli.score import add_scoring_options, print_report, scoring_options
from coref.document import Document
from coref.errors import InputError
from coref.formats import input_files, read_documents, write_documents
from coref.io.writing import open_output
from coref.scoring import score_documents
from coref.scoring.pronouns import HE_SHE, PronounKey, PronounScore, labelled_forms
from coref.training.corpus import require_labels


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", nargs="+", metavar="GOLD", help="labelled files or folders")
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--raw",
        action="store_true",
        help="start from untokenised text without speakers, and match by character offsets",
    )
    start.add_argument(
        "--gold-mentions", action="store_true", help="cluster exactly the gold mentions"
    )
    parser.add_argument(
        "--pronouns",
        action="store_true",
        help="report the precision and coverage of resolved text instead; starts as --raw does",
    )
    parser.add_argument(
        "--he-she",
        action="store_true",
        help="with --pronouns, count only he and she, for labels that mark only people",
    )
    parser.add_argument(
        "--predictions", type=Path, metavar="FILE", help="also write the predictions, as jsonl"
    )
    add_loading_options(parser)
    add_scoring_options(parser)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    if args.he_she and not args.pronouns:
        raise InputError("--he-she needs --pronouns")
    for flag in ("gold_mentions", "per_document", "per_genre", "interval") if args.pronouns else ():
        if getattr(args, flag):
            raise InputError(f"--pronouns does not go with --{flag.replace('_', '-')}")
    files = input_files(args.gold)
    if args.predictions:
        refuse_overwrite(files, args.predictions)
    gold = require_labels(read_documents(files, reading_options(args)), args.gold)
    resolver = load_resolver(args)
    markup = "auto" if args.pronouns else "plain"  # as `coref resolve` would read the text
    results = resolver.pipe((_shown(document, args) for document in gold), markup=markup)
    progress = tqdm(results, total=len(gold), desc="resolving", unit="doc", disable=None)
    predicted, pronouns = [], PronounScore()
    for key, result in zip(gold, progress, strict=True):
        predicted.append(result.annotated())
        if args.pronouns:
            edits = ((edit.start, edit.end, edit.replacement) for edit in result.rewrite().edits)
            pronouns += PronounKey(key, HE_SHE if args.he_she else labelled_forms(key)).score(edits)
    if args.predictions:
        with open_output(args.predictions) as stream:
            write_documents(predicted, "jsonl", stream)
    if args.pronouns:
        print(json.dumps(pronouns.to_json()) if args.json else pronouns.summary())
        return
    notes = [
        f"mentions:{'gold' if args.gold_mentions else 'predicted'}",
        f"input:{'raw' if args.raw else 'as-given'}",
    ]
    options = scoring_options(args, *notes, f"precision:{resolver.precision}")
    if args.raw:
        options = replace(options, match="characters")
    print_report(score_documents(gold, predicted, options), args)


def _shown(gold: Document, args: argparse.Namespace) -> Document:
    """What the resolver is given. It drops the clusters and trees itself."""
    if args.raw or args.pronouns:
        return Document(gold.id, gold.text, markup=gold.markup)
    mentions = tuple(sorted({span for cluster in gold.char_clusters or () for span in cluster}))
    return replace(gold, char_mentions=mentions if args.gold_mentions else None)
