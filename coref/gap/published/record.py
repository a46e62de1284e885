"""A GAP classifier's ``classifier.json``. Reading it needs no torch."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from coref import __version__
from coref.errors import InputError
from coref.gap.published.recipes import SYSTEMS
from coref.io.versions import read_record
from coref.io.writing import write_text
from coref.settings.card import Card

FORMAT_VERSION = 1
CLASSIFIER_FILE = "classifier.json"
_KINDS: dict[str, type] = {
    **dict.fromkeys(("system", "parser_scheme", "vectors_digest", "gap_rows"), str),
    **dict.fromkeys(("settings", "training", "columns"), dict),
}


@dataclass(frozen=True)
class ClassifierRecord:
    system: str
    settings: dict[str, Any]
    training: dict[str, Any]
    parser_scheme: str
    vectors_digest: str
    columns: dict[str, Any]
    gap_rows: str
    card: Card = field(default_factory=dict)

    def write(self, folder: Path) -> None:
        about = {"format_version": FORMAT_VERSION, "written_by": f"rgat-coref {__version__}"}
        write_text(folder / CLASSIFIER_FILE, json.dumps(about | vars(self), indent=2) + "\n")

    @classmethod
    def read(cls, folder: Path) -> ClassifierRecord:
        record = read_record(path := folder / CLASSIFIER_FILE, FORMAT_VERSION, _KINDS)
        if record["system"] not in SYSTEMS:
            raise InputError(f"names the unknown system {record['system']!r}", path)
        for key, pair in record["columns"].items():
            if not (isinstance(pair, list) and list(map(type, pair)) == [float] * 2 and pair[1]):
                raise InputError(f"is damaged: the column {key!r} is {pair!r}", path)
        if not isinstance(card := record.get("card", {}), dict):
            raise InputError("is damaged: 'card' is of the wrong type", path)
        return cls(**{key: record[key] for key in _KINDS}, card=card)
