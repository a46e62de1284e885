"""``coref evaluate``: resolve gold documents without their labels, and score the result."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from coref.cli.loading import add_loading_options, load_resolver
from coref.cli.reading import add_reading_options, reading_options, refuse_overwrite
from coref.cli.score import add_scoring_options, print_report, scoring_options
from coref.document import LINKED_SCHEME, Document
from coref.errors import InputError
from coref.formats import input_files, read_documents, write_documents
from coref.io.writing import open_output
from coref.scoring import score_documents
from coref.scoring.pronouns import HE_SHE, PronounKey, PronounScore, labelled_forms
from coref.settings.locating import model_folder
from coref.settings.model_folder import ModelSettings
from coref.training.corpus import require_labels, with_gold_mentions

# A corpus whose convention leaves singletons out may still have this share of them, by mistake.
STRAY_SINGLETONS = 0.01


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
    if args.gold_mentions and args.scheme is None and _omits_singletons(gold):
        schemes = ModelSettings.read(model_folder(args.model)).config.model.schemes
        args.scheme = LINKED_SCHEME if LINKED_SCHEME in schemes else None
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
    if args.scheme == LINKED_SCHEME:
        notes.append(f"scheme:{LINKED_SCHEME}")
    options = scoring_options(args, *notes, f"precision:{resolver.precision}")
    if args.raw:
        options = replace(options, match="characters")
    print_report(score_documents(gold, predicted, options), args)


def _omits_singletons(gold: Sequence[Document]) -> bool:
    sizes = [len(cluster) for document in gold for cluster in document.char_clusters or ()]
    return sizes.count(1) <= STRAY_SINGLETONS * len(sizes)


def _shown(gold: Document, args: argparse.Namespace) -> Document:
    """What the resolver is given. It drops the clusters and trees itself."""
    if args.raw or args.pronouns:
        return Document(gold.id, gold.text, markup=gold.markup)
    return with_gold_mentions(gold) if args.gold_mentions else replace(gold, char_mentions=None)
