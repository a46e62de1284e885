"""``coref finetune``: adapt a trained model to a few dozen documents."""

import argparse
from dataclasses import replace
from pathlib import Path

from coref.cli.loading import add_model_option
from coref.cli.train import add_training_options, labelled_splits, run_training
from coref.settings.locating import BUNDLED, model_folder
from coref.settings.model_folder import SETTINGS_FILE, ModelSettings

RECIPE = {
    "num_epochs": 10,
    "max_steps": 0,
    "documents_per_step": 0,
    "eval_frequency": 0,
    "bert_learning_rate": 0.0,  # the encoder stays as it is, so that its states can be cached
    "mixed_precision": "off",
}
# With this share of one-mention clusters, the documents' scheme evidently marks singletons.
SINGLETON_SHARE = 0.1


def configure(parser: argparse.ArgumentParser) -> None:
    add_model_option(parser)
    add_training_options(parser)


def starting_folder(args: argparse.Namespace) -> Path:
    """The model to tune. A resumed run uses its own copy of a bundled model, which an upgrade
    may have replaced since the run began."""
    folder = model_folder(args.model)
    if args.resume and folder.parent == BUNDLED and (args.out / SETTINGS_FILE).exists():
        encoders = {ModelSettings.read(path).config.model.encoder for path in (folder, args.out)}
        if len(encoders) == 1:
            return Path(args.out)
    return folder


def run(args: argparse.Namespace) -> None:
    folder = starting_folder(args)
    settings = ModelSettings.read(folder)
    train_documents, dev_documents = labelled_splits(args)
    sizes = [len(c) for document in train_documents for c in document.char_clusters or ()]
    recipe = RECIPE | {"singletons": sizes.count(1) > SINGLETON_SHARE * len(sizes)}
    config = settings.config.updated(recipe, folder).overridden(args.set)
    settings = replace(settings, config=config, card={})
    if progress := run_training(settings, train_documents, dev_documents, args, folder):
        print(f"dev CoNLL F1 before: {progress.scores[0]['conll']:.2f}")
        print(f"dev CoNLL F1 after:  {progress.best['conll']:.2f}")
        if progress.best["step"] == 0:
            print("Training did not help, so the weights are the starting ones.")
        print(f"Use it with --model {args.out}")
