"""``coref train``: train a model from a preset or a TOML file."""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from coref.cli.loading import add_runtime_options
from coref.cli.reading import add_reading_options, reading_options
from coref.document import Document
from coref.errors import CorefWarning
from coref.gap import rows as gap
from coref.io.exits import printable
from coref.settings.card import Card, data_name, encoder_name, new_card
from coref.settings.model_folder import ModelSettings
from coref.settings.presets import preset_names, read_config
from coref.training.corpus import prepare, require_labels

if TYPE_CHECKING:
    from coref.training.processes import Processes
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
    add_run_options(parser)
    add_reading_options(parser)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="the run's folder; works as --model"
    )
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change one setting"
    )
    parser.add_argument("--resume", action="store_true", help="go on with the run in --out")
    parser.add_argument(
        "--licence", "--license", metavar="TEXT", help="the terms to state on the model's card"
    )
    add_runtime_options(parser)


def run(args: argparse.Namespace) -> None:
    settings = ModelSettings(read_config(args.config).overridden(args.set))
    train_documents, dev_documents = labelled_splits(args)
    with joined_run(args) as processes:
        settings = anchored(settings, args.out)
        data = data_name(args.train, len(train_documents))
        card = new_card(encoder_name(settings.config.model), data, args.licence)
        settings = replace(settings, card=card)
        progress = run_training(settings, train_documents, dev_documents, args, processes)
        if not processes.leads:
            return
        if not ModelSettings.read(args.out).calibration:
            warn_of_no_calibration()
        finish(args.out, card, dev_score(progress, args, dev_documents))
    best = f"{progress.measure} {progress.merits[1]:.2f}, at step {progress.best['step']}"
    print(f"best dev {best}; saved in {printable(args.out)}")
    pace = progress.seconds / progress.step
    print(f"{pace:.2f} seconds a step; peak memory {progress.peak_memory_gb:.1f} GB")


def labelled_splits(args: argparse.Namespace) -> tuple[list[Document], list[Document]]:
    options = reading_options(args)
    return (
        require_labels(gap.read_training_documents(args.train, options), args.train),
        require_labels(gap.read_training_documents(args.dev, options), args.dev),
    )


@contextmanager
def joined_run(args: argparse.Namespace) -> Iterator[Processes]:
    """The processes of this run, which has ``--out`` to itself."""
    from coref.training.processes import join_processes
    from coref.training.run_folder import RunFolder

    folder = RunFolder(args.out)
    with (
        join_processes(args.device) as processes,
        folder.claimed() if processes.leads else nullcontext(),
    ):
        folder.check_usable(args.resume)
        yield processes


def anchored(settings: ModelSettings, out: Path) -> ModelSettings:
    """Settings that mean the same encoder from any folder, and after its branch has moved."""
    from coref.training.run_folder import RunFolder

    paths = {k: str(Path(v).resolve()) for k, v in settings.pretrained() if Path(v).is_dir()}
    return replace(settings, config=RunFolder(out).with_commits(settings.naming(paths).config))


def run_training(
    settings: ModelSettings,
    train_documents: list[Document],
    dev_documents: list[Document],
    args: argparse.Namespace,
    processes: Processes,
    start_from: Path | None = None,
) -> Progress:
    """Parse and train."""
    from coref.text.parse import Parser
    from coref.training.loop import train

    parser, model, quiet = Parser(args.parser), settings.config.model, not processes.leads
    settings.check_parser(parser.scheme)
    rows = {gap.text_digest(d.text) for d in train_documents if d.scheme == gap.SCHEME}
    return train(
        replace(settings, parser_scheme=parser.scheme, gap_rows=settings.gap_rows | rows),
        prepare(train_documents, parser, model, quiet),
        prepare(dev_documents, parser, model, quiet),
        args.out,
        processes,
        resume=args.resume,
        start_from=start_from,
    )


def dev_score(progress: Progress, args: argparse.Namespace, documents: list[Document]) -> str:
    data = data_name(args.dev, len(documents))
    return f"{progress.measure} {progress.merits[1]:.1f} on {data}, which chose the weights"


def warn_of_no_calibration(outcome: str | None = None) -> None:
    from coref.training.calibration import FEWEST_EXAMPLES

    warnings.warn(
        f"calibrating needs {FEWEST_EXAMPLES} predicted links in wholly labelled dev documents, "
        f"and these gave fewer, so {outcome or 'the probabilities are not calibrated'}",
        CorefWarning,
        stacklevel=2,
    )


def finish(out: Path, card: Card, scores: str) -> None:
    """Complete the model's card. A run that 0.1.0 began also gains its encoder's commit here."""
    from coref.model.encoder.files import pinned

    settings = ModelSettings.read(out)
    config = replace(settings.config, model=pinned(settings.config.model))
    replace(settings, config=config, card={**card, "scores": scores}).write(out)
