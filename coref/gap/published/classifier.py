"""A trained GAP system: one network for each fold, whose probabilities are averaged."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from coref.errors import CorefWarning
from coref.gap.answers import Answer
from coref.gap.published.extractor import Extractor, Item
from coref.gap.published.parsed import RowParser
from coref.gap.published.recipes import SYSTEMS, Recipe
from coref.gap.published.record import CLASSIFIER_FILE, ClassifierRecord
from coref.gap.rows import GapExample
from coref.io.tensors import read_tensors, write_tensors
from coref.model.checkpoint import assign
from coref.settings.model_folder import WEIGHTS_FILE

SMALLEST_PROBABILITY = 1e-4
SCORING_BATCH = 64
EXTRACTION_BATCH = 5000  # large, because a file of word vectors is read once for each


def build_network(recipe: Recipe, sample: Item) -> nn.Module:
    module, name = SYSTEMS[recipe.name].network.split(".")
    network = getattr(import_module(f"coref.gap.published.systems.{module}"), name)
    return network(sample, recipe).to(sample.spans.device)


@torch.no_grad()
def scores(network: nn.Module, items: Sequence[Item]) -> Tensor:
    """[rows, 3]"""
    network.eval()
    starts = range(0, len(items), SCORING_BATCH)
    return torch.cat([network(items[start : start + SCORING_BATCH]) for start in starts])


def averaged(examples: Sequence[GapExample], probabilities: Tensor) -> list[Answer]:
    """The answers that folds give together, from their probabilities, [folds, rows, 3]."""
    rows = probabilities.mean(dim=0).tolist()
    return [Answer.likeliest(example.id, row) for example, row in zip(examples, rows, strict=True)]


@dataclass
class Classifier:
    extractor: Extractor
    weights: Mapping[str, Tensor]  # of every fold, each name after its fold's number and a dot
    parser_scheme: str
    gap_rows: frozenset[str]  # digests of the texts that it was trained on
    folder: Path
    training: dict[str, Any] = field(default_factory=dict)  # the rate chosen, and each fold's fit

    def fold_probabilities(self, examples: Sequence[GapExample], parse: RowParser) -> Tensor:
        """[folds, rows, 3]"""
        if parse.parser.scheme != self.parser_scheme:
            warnings.warn(
                f"the parser's trees follow the {parse.parser.scheme} scheme, but the system was "
                f"trained on {self.parser_scheme} trees; expect lower accuracy",
                CorefWarning,
                stacklevel=2,
            )
        recipe, items = self.extractor.recipe, self.extractor([parse(e) for e in examples])
        with torch.random.fork_rng(devices=[]):
            networks = nn.ModuleList(
                build_network(recipe, items[0]) for _ in range(recipe.options.folds)
            )
        assign(networks.state_dict(), self.weights, self.folder / WEIGHTS_FILE)
        folds = torch.stack([scores(network, items) for network in networks]).cpu().double()
        return folds.softmax(dim=2).clamp(SMALLEST_PROBABILITY, 1 - SMALLEST_PROBABILITY)

    def answers(self, examples: Sequence[GapExample], parse: RowParser) -> Iterator[Answer]:
        for start in range(0, len(examples), EXTRACTION_BATCH):
            batch = examples[start : start + EXTRACTION_BATCH]
            yield from averaged(batch, self.fold_probabilities(batch, parse))

    def save(self) -> None:
        extractor = self.extractor
        write_tensors(self.folder / WEIGHTS_FILE, self.weights)
        ClassifierRecord(
            system=extractor.recipe.name,
            settings=extractor.recipe.flat(),
            training=self.training,
            parser_scheme=self.parser_scheme,
            vectors_digest=extractor.vectors_digest,
            columns=dict(extractor.columns or {}),
            gap_rows=" ".join(sorted(self.gap_rows)),
        ).write(self.folder)

    @classmethod
    def load(
        cls,
        folder: Path,
        device: torch.device,
        changes: Mapping[str, Any] | None = None,
        *,
        cached: bool = False,
    ) -> Classifier:
        """``changes`` are settings, such as where the word vectors are now."""
        record = ClassifierRecord.read(folder)
        recipe = Recipe(record.system).updated(record.settings, folder / CLASSIFIER_FILE)
        weights = read_tensors(folder / WEIGHTS_FILE)[0]
        extractor = Extractor(
            recipe.updated(changes or {}, folder),
            device,
            cached=cached,
            columns=record.columns,
            vectors_digest=record.vectors_digest,
        )
        rows = frozenset(record.gap_rows.split())
        return cls(extractor, weights, record.parser_scheme, rows, folder, record.training)
