"""``coref finetune``: adapt a trained model to a few dozen documents."""

from __future__ import annotations

import argparse
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coref.cli import train
from coref.cli.loading import add_model_option
from coref.document import Document
from coref.errors import CorefWarning
from coref.io.exits import printable
from coref.settings import hub
from coref.settings.calibration import NAME_PREFIX
from coref.settings.card import data_name, new_card
from coref.settings.locating import BUNDLED, model_folder, pinned_name
from coref.settings.model_folder import SETTINGS_FILE, ModelSettings

if TYPE_CHECKING:
    from coref.resolver import Resolver
    from coref.training.run_folder import Progress

RECIPE = {
    "num_epochs": 10,
    "max_steps": 0,
    "documents_per_step": 0,
    "words_per_step": 0,
    "corpus_weights": [],  # those of the starting model were for its own corpora
    "eval_frequency": 0,
    "bert_learning_rate": 0.0,  # the encoder stays as it is, so that its states can be cached
    "mixed_precision": "off",
    "packed_layers": False,
}
# With this share of one-mention clusters, the documents' scheme evidently marks singletons.
SINGLETON_SHARE = 0.1


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_option(parser)
    train.add_training_options(parser)


def run(args: argparse.Namespace) -> None:
    train_documents, dev_documents = train.labelled_splits(args)
    sizes = [len(c) for document in train_documents for c in document.char_clusters or ()]
    recipe = RECIPE | {"singletons": sizes.count(1) > SINGLETON_SHARE * len(sizes)}

    def report(progress: Progress, _: Resolver) -> str:
        before, after = progress.merits
        print(f"dev {progress.measure} before: {before:.2f}")
        print(f"dev {progress.measure} after:  {after:.2f}")
        return train.dev_score(progress, args, dev_documents)

    if tune(args, recipe, train_documents, dev_documents, report):
        print(f"Use it with --model {printable(args.out)}")


def tune(
    args: argparse.Namespace,
    recipe: Mapping[str, Any],
    train_documents: list[Document],
    dev_documents: list[Document],
    report: Callable[[Progress, Resolver], str],
) -> bool:
    """Tune ``--model`` into ``--out``. Of several processes, only the first returns True.

    ``report`` prints the tuned model's dev score, and returns it for the card.
    """
    name = _base_name(args)
    base = model_folder(name)
    original = ModelSettings.read(base)
    start = _starting_folder(base, args)
    settings = ModelSettings.read(start)
    # GAP's three given spans say nothing of how sure to be in a whole document.
    pairs = all(document.char_mentions is not None for document in dev_documents)
    data = data_name(args.train, len(train_documents))
    title = str(name) if hub.is_remote(name) else base.resolve().name
    card = new_card(title, data, args.licence, original.card)
    calibration = original.calibration if pairs else settings.calibration or original.calibration
    # Its card tells whether the run began from an earlier release's weights. 0.1.0 wrote none.
    upgraded = start != base and settings.card.get("data") != card["data"]
    if upgraded and settings.card:
        card, calibration = settings.card, settings.calibration
    elif upgraded:
        card = {**card, "data": f"{data}, after that of {title} in 0.1.0"}
    config = settings.config.updated(recipe, start).overridden(args.set)
    settings = replace(settings, config=config, calibration=calibration, card=card)

    from coref.resolver import load
    from coref.training.general import general_score

    with train.joined_run(args) as processes:
        settings = train.anchored(settings, args.out)
        progress = train.run_training(
            settings, train_documents, dev_documents, args, processes, start
        )
        if not processes.leads:
            return False
        _keep_calibration(settings, args.out, pairs)
        options: Any = {"device": str(processes.device), "parser": args.parser}
        before = None if upgraded else general_score(load(base, **options))
        tuned = load(args.out, **options)
        scores = report(progress, tuned)
        scores += "; " + _report_general(before, general_score(tuned))
        train.finish(args.out, settings.card, scores)
    if progress.best["step"] == 0:
        print("Training did not help, so the weights are the starting ones.")
    return True


def _base_name(args: argparse.Namespace) -> str | None:
    """The model to tune. A resumed run keeps the commit of a remote one, which may have moved."""
    if args.resume and hub.is_remote(args.model) and (args.out / SETTINGS_FILE).exists():
        began_with = str(ModelSettings.read(args.out).card.get("base"))
        if began_with.startswith(f"{hub.PREFIX}{hub.split_reference(args.model)[0]}@"):
            return began_with
    return pinned_name(args.model)


def _starting_folder(base: Path, args: argparse.Namespace) -> Path:
    """A resumed run uses its own copy of a bundled model, which an upgrade may have replaced."""
    if args.resume and base.parent == BUNDLED and (args.out / SETTINGS_FILE).exists():
        encoders = {ModelSettings.read(path).config.model.encoder for path in (base, args.out)}
        if len(encoders) == 1:
            return Path(args.out)
    return base


def _keep_calibration(start: ModelSettings, out: Path, pairs: bool) -> None:
    """Say so if the dev documents gave no new calibration, or only a part of one."""
    saved = ModelSettings.read(out)
    if pairs or not saved.calibration or saved.calibration == start.calibration:
        # In a run that 0.1.0 began, the best model has none, or one that was fitted on pairs.
        replace(saved, calibration=start.calibration).write(out)
        kept = "the starting model's calibration is kept, with its threshold"
        train.warn_of_no_calibration(kept if start.calibration else None)
        return
    refitted = {key for key, _ in saved.calibration.items() - start.calibration.items()}
    for names, part in ((False, "mentions' probabilities"), (True, "resolved text")):
        if not any(key.startswith(NAME_PREFIX) == names for key in refitted):
            cause = f"too little dev data to calibrate {part}"
            kept = "that part of the starting model's calibration is kept"
            warnings.warn(f"{cause}, so {kept}", CorefWarning, stacklevel=2)


def _report_general(before: float | None, after: float) -> str:
    if before is None:
        print(f"general CoNLL F1 after:  {after:.2f} (an upgrade has replaced the starting model)")
        return f"CoNLL F1 {after:.1f} on the general set"
    print(f"general CoNLL F1 before: {before:.2f}")
    print(f"general CoNLL F1 after:  {after:.2f}")
    if round(after, 2) < round(before, 2):
        warnings.warn(
            f"the score on the general set fell from {before:.2f} to {after:.2f}. The set is "
            "small, so a point or two may be chance; after a larger fall, use the tuned model "
            "only for text and labels like yours, or tune it for fewer epochs (--set num_epochs=3)",
            CorefWarning,
            stacklevel=2,
        )
    return f"CoNLL F1 {after:.1f} on the general set, from {before:.1f}"
