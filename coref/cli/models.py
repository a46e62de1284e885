"""``coref models``: print the bundled models' cards, or any one model's."""

import argparse
from pathlib import Path

from coref.gap.published.record import CLASSIFIER_FILE, ClassifierRecord
from coref.settings import hub
from coref.settings.card import Card, encoder_name, format_card
from coref.settings.locating import DEFAULT_MODEL, bundled_names, model_folder, pinned_name
from coref.settings.model_folder import ModelSettings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        nargs="?",
        metavar="NAME|DIR",
        help="a bundled model, a folder or hf://OWNER/NAME[@REVISION] (default: all bundled ones)",
    )


def run(args: argparse.Namespace) -> None:
    for name in bundled_names() if args.model is None else [str(pinned_name(args.model))]:
        print(format_card(f"{name} (default)" if name == DEFAULT_MODEL else name, _card(name)))


def _card(name: str) -> Card:
    if hub.is_remote(name):
        return _model_card(hub.read_settings(name))
    folder = model_folder(name)
    if (folder / CLASSIFIER_FILE).exists():
        return _classifier_card(folder)
    return _model_card(ModelSettings.read(folder))


def _model_card(settings: ModelSettings) -> Card:
    model, card = settings.config.model, settings.card
    # A bundled model's card names no base: it was trained on its encoder, from nothing.
    base = {"base": encoder_name(model)} if card else {}
    caution = {} if settings.calibration else {"caution": "its probabilities are not calibrated"}
    return {"encoder": model.encoder, **base, **card, **caution}


def _classifier_card(folder: Path) -> Card:
    record = ClassifierRecord.read(folder)
    return {"system": f"{record.system}, for `coref gap predict`", **record.card}
