"""``coref train``: train a model from a preset or a TOML file."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from coref.cli.loading import add_runtime_options
from coref.cli.reading import add_reading_options, reading_options
from coref.document import Document
from coref.gap import rows as gap
from coref.settings.model_folder import ModelSettings
from coref.settings.presets import preset_names, read_config
from coref.training.corpus import prepare, require_labels

if TYPE_CHECKING:
    from coref.training.run_folder import Progress


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config", metavar="CONFIG", help=f"a TOML file or a preset: {', '.join(preset_names())}"
    )
    add_training_options(parser)


def add_training_options(parser: argparse.ArgumentParser) -> None:
    for name, use in (("--train", "to learn from"), ("--dev", "to choose the best weights on")):
        parser.add_argument(
            name, nargs="+", required=True, metavar="PATH", help=f"labelled documents {use}"
        )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the run's folder; works as --model"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change one setting"
    )
    parser.add_argument("--resume", action="store_true", help="go on with the run in --out")
    add_runtime_options(parser)
    add_reading_options(parser)


def run(args: argparse.Namespace) -> None:
    config = read_config(args.config).overridden(args.set)
    if Path(config.model.encoder).is_dir():  # so that the model works from any folder
        config = config.updated({"encoder": str(Path(config.model.encoder).resolve())}, args.config)
    if progress := run_training(ModelSettings(config), *labelled_splits(args), args):
        best = progress.best
        print(f"best dev CoNLL F1 {best['conll']:.2f}, at step {best['step']}; saved in {args.out}")
        pace = progress.seconds / progress.step
        print(f"{pace:.2f} seconds a step; peak memory {progress.peak_memory_gb:.1f} GB")


def labelled_splits(args: argparse.Namespace) -> tuple[list[Document], list[Document]]:
    options = reading_options(args)
    return (
        require_labels(gap.read_training_documents(args.train, options), args.train),
        require_labels(gap.read_training_documents(args.dev, options), args.dev),
    )


def run_training(
    settings: ModelSettings,
    train_documents: list[Document],
    dev_documents: list[Document],
    args: argparse.Namespace,
    start_from: Path | None = None,
) -> Progress | None:
    """Parse and train. Of several processes, only the first gets the result."""
    from coref.text.parse import Parser
    from coref.training.loop import train
    from coref.training.processes import join_processes
    from coref.training.run_folder import RunFolder

    RunFolder(args.out).check_usable(args.resume)
    with join_processes(args.device) as processes:
        parser, model, quiet = Parser(args.parser), settings.config.model, not processes.leads
        settings.check_parser(parser.scheme)
        rows = {gap.text_digest(d.text) for d in train_documents if d.scheme == gap.SCHEME}
        progress = train(
            replace(settings, parser_scheme=parser.scheme, gap_rows=settings.gap_rows | rows),
            prepare(train_documents, parser, model, quiet),
            prepare(dev_documents, parser, model, quiet),
            args.out,
            processes,
            resume=args.resume,
            start_from=start_from,
        )
    return progress if processes.leads else None
