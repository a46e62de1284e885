"""``coref gap``: predict, score and train on GAP's pronoun–name pairs."""

from __future__ import annotations

import argparse
import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from coref.cli import finetune
from coref.cli.loading import add_loading_options, add_model_option, load_resolver
from coref.cli.reading import add_reading_options, reading_options, refuse_overwrite
from coref.cli.train import add_run_options
from coref.errors import CorefWarning, InputError
from coref.formats import input_files
from coref.gap.answers import Answer, read_answers, write_answers
from coref.gap.exposure import warn_of_trained_rows
from coref.gap.published.recipes import SYSTEMS, Recipe, parse_assignments
from coref.gap.published.record import CLASSIFIER_FILE, ClassifierRecord
from coref.gap.rows import GapExample, read_examples
from coref.gap.scorecard import gender, score_answers, shown
from coref.io.exits import printable
from coref.io.writing import open_output
from coref.settings.card import data_name, encoder_name, new_card
from coref.settings.locating import model_folder
from coref.settings.model_folder import ModelSettings

if TYPE_CHECKING:
    from coref.resolver import Resolver

RULE_NAMES = ("nearest", "parallelism")
ADAPTER_RECIPE = finetune.RECIPE | {"num_epochs": 5, "documents_per_step": 8}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    predict = actions.add_parser(
        "predict",
        help="say which name each row's pronoun means",
        epilog="--model also takes a folder from `coref gap train`, or a rule: "
        + ", ".join(RULE_NAMES),
    )
    predict.add_argument("rows", nargs="+", metavar="TSV", help="GAP rows, labelled or not")
    predict.add_argument("-o", "--output", type=Path, help="default: standard output")
    predict.add_argument(
        "--kaggle", action="store_true", help="write probabilities for A, B and NEITHER, as CSV"
    )
    predict.add_argument(
        "--mode",
        choices=("pairs", "clusters"),
        default="pairs",
        help="pairs (default) scores the three given spans; clusters resolves the text alone",
    )
    add_loading_options(predict)

    score = actions.add_parser("score", help="print the official scorecard")
    score.add_argument("gold", metavar="GOLD", help="labelled GAP rows")
    score.add_argument("system", metavar="SYSTEM", help="the official TSV, or probabilities")
    score.add_argument("--interval", action="store_true", help="add 95%% bootstrap intervals")
    score.add_argument("--json", action="store_true", help="print one JSON object")

    train = actions.add_parser("train", help="tune a document model, or train a published system")
    systems = ("adapter", *SYSTEMS)
    train.add_argument("system", choices=systems, metavar="SYSTEM", help=", ".join(systems))
    train.add_argument(
        "--train", nargs="+", required=True, metavar="TSV", help="rows to learn from"
    )
    train.add_argument(
        "--dev",
        nargs="+",
        required=True,
        metavar="TSV",
        help="rows to report on; a system without folds also chooses its epoch on them",
    )
    add_run_options(train)
    add_model_option(train)

    for action in (predict, train):
        action.add_argument(
            "--vectors",
            metavar="FILE|NAME",
            help="for a system that reads word vectors: a GloVe-format file or a spaCy pipeline",
        )
    for action in (predict, score, train):
        add_reading_options(action)


def run(args: argparse.Namespace) -> None:
    if args.input_format:
        raise InputError("--from does not apply here: `coref gap` reads only GAP files")
    {"predict": _predict, "score": _score, "train": _train}[args.action](args)


def _score(args: argparse.Namespace) -> None:
    options = reading_options(args)
    report = score_answers(read_examples([args.gold], options), read_answers(args.system, options))
    print(
        json.dumps(report.to_json(args.interval)) if args.json else report.scorecard(args.interval)
    )


def _predict(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    files = input_files(args.rows)
    refuse_overwrite(files, args.output)
    examples = read_examples(files, reading_options(args))
    with open_output(args.output) as stream:
        answers = tqdm(_answers(examples, args), total=len(examples), unit="row", disable=None)
        write_answers(answers, stream, args.kaggle)


def _answers(examples: Sequence[GapExample], args: argparse.Namespace) -> Iterator[Answer]:
    folder = None if args.model in RULE_NAMES else model_folder(args.model)
    if args.kaggle and (folder is None or args.mode == "clusters"):
        what = "a rule" if folder is None else "--mode clusters"
        cause = f"{what} gives no probabilities, so each answer is written as certain"
        warnings.warn(f"{cause}, and its log loss means little", CorefWarning, stacklevel=2)
    if folder is not None and not (folder / CLASSIFIER_FILE).exists():
        _refuse(args, "a document model", "vectors")
        warn_of_trained_rows(examples, ModelSettings.read(folder).gap_rows)
        from coref.gap.adapter import MODES

        return MODES[args.mode](load_resolver(args), examples)

    if args.mode == "clusters":
        raise InputError(f"--mode clusters needs a document model; {args.model} only picks a name")
    _refuse(args, args.model, "scheme", "singletons")
    from coref.gap.published.parsed import RowParser
    from coref.gap.published.systems.rules import rule_answers

    if folder is None:
        _refuse(args, args.model, "vectors", "precision")
        return rule_answers(args.model, examples, RowParser(args.parser))
    from coref.gap.published.classifier import Classifier
    from coref.model.devices import choose_device

    changes = {key: value for key in ("vectors", "precision") if (value := getattr(args, key))}
    classifier = Classifier.load(folder, choose_device(args.device), changes)
    warn_of_trained_rows(examples, classifier.gap_rows)
    return classifier.answers(examples, RowParser(args.parser))


def _refuse(args: argparse.Namespace, system: str, *options: str) -> None:
    for option in options:
        if getattr(args, option) is not None:
            raise InputError(f"--{option} does not apply to {system}")


def _train(args: argparse.Namespace) -> None:
    options = reading_options(args)
    train, dev = read_examples(args.train, options), read_examples(args.dev, options)
    for example in (*train, *dev):
        example.gold_class()
    (_tune_adapter if args.system == "adapter" else _train_system)(train, dev, args)


def _tune_adapter(train: list[GapExample], dev: list[GapExample], args: argparse.Namespace) -> None:
    _refuse(args, "the adapter", "vectors")

    def report(_: object, resolver: Resolver) -> str:
        from coref.gap.adapter import answer_pairs

        warn_of_trained_rows(dev, ModelSettings.read(args.out).gap_rows)
        return f"{_report(dev, answer_pairs(resolver, dev), args)}, which chose the weights"

    documents = [[example.document() for example in rows] for rows in (train, dev)]
    if finetune.tune(args, ADAPTER_RECIPE, documents[0], documents[1], report):
        _advise(args)


def _train_system(train: list[GapExample], dev: list[GapExample], args: argparse.Namespace) -> None:
    _refuse(args, f"{args.system}, which starts from no model", "model")
    recipe = Recipe.of(args.system).updated(parse_assignments(args.set), "--set")
    if args.vectors:
        recipe = recipe.updated({"vectors": args.vectors}, "--vectors")

    from coref.gap.published.parsed import RowParser
    from coref.gap.published.train import train_classifier
    from coref.model.devices import choose_device
    from coref.training.run_folder import RunFolder

    with RunFolder(args.out).claimed():
        device, parse = choose_device(args.device), RowParser(args.parser)
        classifier = train_classifier(
            recipe.anchored(), train, dev, args.out, parse, device, args.resume
        )
        warn_of_trained_rows(dev, classifier.gap_rows)
        scores = _report(dev, classifier.answers(dev, parse), args)
        scores += ", which chose the weights" * (recipe.options.folds == 1)
        model = classifier.extractor.recipe.config.model
        base = encoder_name(model) if "states" in recipe.reads else "none"
        card = new_card(base, data_name(args.train, len(train), "row"), args.licence)
        replace(ClassifierRecord.read(args.out), card={**card, "scores": scores}).write(args.out)
    _advise(args)


def _report(dev: Sequence[GapExample], answers: Iterable[Answer], args: argparse.Namespace) -> str:
    """Print the official figures, and return the F1 for a card."""
    pairs = [pair for pair in zip(dev, answers, strict=True) if gender(pair[0])]
    if not pairs:
        return f"no GAP F1, for want of he or she in {data_name(args.dev, len(dev), 'row')}"
    figures = score_answers([row for row, _ in pairs], [answer for _, answer in pairs]).figures()
    f1, bias, micro, loss = (shown(k, figures[k]) for k in ("f1", "bias", "micro_f1", "log_loss"))
    print(
        f"on {len(pairs)} rows of {printable(' '.join(args.dev))}: "
        f"official F1 {f1}, bias {bias}, micro-F1 {micro}, log loss {loss}"
    )
    return f"GAP F1 {f1} on {data_name(args.dev, len(pairs), 'row')}"


def _advise(args: argparse.Namespace) -> None:
    print(f"Use it with `coref gap predict --model {printable(args.out)}`")
