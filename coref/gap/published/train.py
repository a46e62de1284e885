"""The one trainer of the GAP systems: folds, the choice of a rate, and resuming."""

import hashlib
import json
import math
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from coref.errors import InputError
from coref.gap.published.classifier import Classifier
from coref.gap.published.extractor import Extractor
from coref.gap.published.fit import Labelled, fit, kept_weights
from coref.gap.published.gender import with_genders_swapped
from coref.gap.published.parsed import RowParser
from coref.gap.published.recipes import Recipe
from coref.gap.published.record import CLASSIFIER_FILE, FORMAT_VERSION
from coref.gap.rows import GapExample, text_digest
from coref.io.writing import write_text
from coref.training.run_folder import RECORD_FILE, RunFolder


def stratified_folds(classes: Sequence[int], count: int) -> list[int]:
    """Each row's fold: every class is cut, unshuffled, into runs of nearly equal length."""
    order = list(dict.fromkeys(classes))
    by_class = sorted(range(len(classes)), key=lambda row: order.index(classes[row]))
    folds, dealt = [0] * len(classes), 0
    for label in order:
        places = range(dealt, dealt + classes.count(label))
        # Dealing the rows in turn gives each fold's share, which keeps the folds level too.
        for place, fold in zip(places, sorted(place % count for place in places), strict=True):
            folds[by_class[place]] = fold
        dealt = places.stop
    return folds


def train_classifier(
    recipe: Recipe,
    train: Sequence[GapExample],
    dev: Sequence[GapExample],
    out: Path,
    parse: RowParser,
    device: torch.device,
    resume: bool = False,
) -> Classifier:
    """Train a system into ``out``.

    Epochs and the rate are chosen on each fold's held-out rows. Only with one fold, which holds
    nothing out, is ``dev`` read at all.
    """
    options = recipe.options
    dev = dev if options.folds == 1 else []
    classes = [example.gold_class() for example in (*train, *dev)]
    if len(train) < 2 * options.folds:
        raise InputError(f"training needs at least {2 * options.folds} rows, not {len(train)}")
    run = RunFolder(out)
    run.check_usable(resume)
    if "states" in recipe.reads:
        recipe = replace(recipe, config=run.with_commits(recipe.config))
    record = _run_record(recipe, train, dev, parse)
    run.check_same_run(record["settings"], record["data"])
    if (out / CLASSIFIER_FILE).exists():
        return Classifier.load(out, device, cached=True)
    run.warn_of_other_device(str(device))

    extractor = Extractor(recipe, device, cached=True)
    rows = [parse(example) for example in tqdm(train, "parsing", unit="row", disable=None)]
    copies = 2 if options.gender == "swapped" else 1
    rows += [with_genders_swapped(row) for row in rows] if copies == 2 else []
    items = extractor(rows) + (extractor([parse(example) for example in dev]) if dev else [])
    labels = classes[: len(train)] * copies + classes[len(train) :]
    data = Labelled(items, torch.tensor(labels, device=device))
    if dev:
        splits = [(list(range(len(rows))), list(range(len(rows), len(items))))]
    else:  # a swapped copy is trained on only with its original
        folds = stratified_folds(classes, options.folds)
        splits = [
            (
                [row for row, own in enumerate(folds * copies) if own != fold],
                [row for row, own in enumerate(folds) if own == fold],
            )
            for fold in range(options.folds)
        ]

    (out / "fits").mkdir(parents=True, exist_ok=True)
    write_text(out / RECORD_FILE, json.dumps(record | {"device": str(device)}, indent=2) + "\n")

    def path(rate: float, fold: int) -> Path:
        return out / "fits" / f"{rate}-{fold}.safetensors"

    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        fits = {
            rate: [
                fit(recipe, data.select(used), data.select(held), rate, fold, path(rate, fold))
                for fold, (used, held) in enumerate(splits)
            ]
            for rate in options.learning_rates
        }
    losses = {rate: sum(one.loss for one in fits[rate]) / options.folds for rate in fits}
    best = min(losses, key=losses.__getitem__)
    if losses[best] == math.inf:
        raise InputError("the loss overflowed; lower learning_rates")
    weights = {
        f"{fold}.{name}": tensor
        for fold in range(options.folds)
        for name, tensor in kept_weights(path(best, fold)).items()
    }
    training = {
        "learning_rate": best,
        "validation_losses": {str(rate): loss for rate, loss in losses.items() if loss < math.inf},
        "folds": [asdict(one) for one in fits[best]],
    }
    seen = frozenset(text_digest(example.text) for example in train)
    classifier = Classifier(extractor, weights, parse.parser.scheme, seen, out, training)
    classifier.save()
    shutil.rmtree(out / "fits")
    return classifier


def _run_record(
    recipe: Recipe, train: Sequence[GapExample], dev: Sequence[GapExample], parse: RowParser
) -> dict[str, Any]:
    def digest(examples: Sequence[GapExample]) -> str:
        rows = [(example.text, example.targets, example.labels) for example in examples]
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()

    settings = {"system": recipe.name, **recipe.flat(), "parser": parse.parser.fingerprint}
    data = {"train": digest(train), "dev": digest(dev)}
    return {"format_version": FORMAT_VERSION, "settings": settings, "data": data}
