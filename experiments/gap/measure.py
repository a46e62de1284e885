"""Running one row of the tables, and keeping its answers and scores."""

import json
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from coref.errors import InputError
from coref.gap.answers import Answer, write_answers
from coref.gap.exposure import warn_of_trained_rows
from coref.gap.published.parsed import RowParser
from coref.gap.published.recipes import SYSTEMS, Recipe
from coref.gap.published.systems.rules import RULES, rule_answers
from coref.gap.rows import GapExample, read_examples
from coref.gap.scorecard import score_answers
from coref.io.versions import check_version
from coref.io.writing import open_output, write_text
from coref.settings.locating import model_folder
from coref.settings.model_folder import ModelSettings
from experiments.gap.rows import Row

FORMAT_VERSION = 1
RESULT_FILE = "result.json"
Result = dict[str, Any]


def read_result(row: Row, out: Path) -> Result | None:
    path = out / row.name / RESULT_FILE
    if not path.exists():
        return None
    try:
        result = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(f"is damaged ({error}); delete it to measure it again", path) from None
    check_version(result.get("format_version"), FORMAT_VERSION, path)
    return result


def changes_for(row: Row, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Those of ``changes`` that the row's system has."""
    known = Recipe.of(row.system).flat() if row.system in SYSTEMS and not row.mode else {}
    return {key: value for key, value in changes.items() if key in known}


class Bench:
    """Holds what rows share: the corpus's parses."""

    def __init__(self, data: Path, out: Path, parser: str | None, device: str | None) -> None:
        self._data, self._out, self._parser, self._device = data, out, parser, device

    @cached_property
    def _parse(self) -> RowParser:
        return RowParser(self._parser)

    def measure(self, row: Row, changes: Mapping[str, Any]) -> None:
        began, folder = time.process_time(), self._out / row.name
        gold = self._examples([row.protocol.scored])
        if row.mode:
            answers, details = self._adapted(row, gold)
        elif row.system in RULES:
            answers, details = list(rule_answers(row.system, gold, self._parse)), {}
        else:
            answers, details = self._trained(row, gold, changes)
        folder.mkdir(parents=True, exist_ok=True)
        kaggle = answers[0].probabilities is not None
        with open_output(folder / ("answers.csv" if kaggle else "answers.tsv")) as stream:
            write_answers(answers, stream, kaggle)
        result = {
            "format_version": FORMAT_VERSION,
            "scores": score_answers(gold, answers).to_json(interval=True),
            "changes": dict(changes),
            "parser": self._parse.parser.fingerprint,
            "cpu_seconds": round(time.process_time() - began),
        }
        write_text(folder / RESULT_FILE, json.dumps(result | details, indent=2) + "\n")

    def _examples(self, files: Sequence[str]) -> list[GapExample]:
        return read_examples([self._data / name for name in files])

    def _adapted(self, row: Row, gold: Sequence[GapExample]) -> tuple[list[Answer], Result]:
        from tqdm import tqdm

        from coref.gap.adapter import MODES
        from coref.model.encoder.states import FeatureCache
        from coref.resolver import load

        seen = warn_of_trained_rows(gold, ModelSettings.read(model_folder(row.system)).gap_rows)
        resolver = load(row.system, device=self._device, parser=self._parser)
        resolver.encode_through(FeatureCache)  # both modes read the same passages
        answers = tqdm(MODES[row.mode](resolver, gold), total=len(gold), unit="row", disable=None)
        return list(answers), {"trained_rows": seen, "precision": resolver.precision}

    def _trained(
        self, row: Row, gold: Sequence[GapExample], changes: Mapping[str, Any]
    ) -> tuple[list[Answer], Result]:
        from coref.gap.published.classifier import averaged
        from coref.gap.published.train import train_classifier
        from coref.model.devices import choose_device

        recipe = Recipe.of(row.system).updated({**row.settings, **changes}, "--set").anchored()
        train, dev = self._examples(row.protocol.train), self._examples(row.protocol.dev)
        folder, device = self._out / row.name / "model", choose_device(self._device)
        classifier = train_classifier(recipe, train, dev, folder, self._parse, device, resume=True)
        probabilities = classifier.fold_probabilities(gold, self._parse)
        folds = [score_answers(gold, averaged(gold, one[None])).figures() for one in probabilities]
        return averaged(gold, probabilities), {"folds": folds, "training": classifier.training}
