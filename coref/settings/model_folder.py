"""A model folder's settings file. Reading it needs no torch."""

from __future__ import annotations

import json
import shutil
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from coref import __version__
from coref.errors import CorefWarning, InputError
from coref.io.versions import read_record
from coref.io.writing import write_text
from coref.settings.calibration import FEATURES
from coref.settings.config import Config

FORMAT_VERSION = 2  # 1 has fewer settings, and no weights in int8; it reads as it is
SETTINGS_FILE = "settings.json"
WEIGHTS_FILE = "weights.safetensors"
ENTITIES_FILE = "entities.safetensors"  # which a folder may lack


@dataclass(frozen=True)
class ModelSettings:
    """Everything in a model folder but the weights."""

    config: Config
    parser_scheme: str = ""  # of the trees that it was trained on
    calibration: Mapping[str, float] = field(default_factory=dict)
    card: Mapping[str, Any] = field(default_factory=dict)  # what `coref models` shows
    gap_rows: frozenset[str] = frozenset()  # digests of the GAP texts that it was trained on

    def check_parser(self, scheme: str) -> None:
        """Warn if a parser's trees are not of the kind that the model was trained on."""
        if self.config.model.needs_syntax and self.parser_scheme not in ("", scheme):
            warnings.warn(
                f"the parser's trees follow the {scheme} scheme, but the model was trained on "
                f"{self.parser_scheme} trees; expect lower accuracy",
                CorefWarning,
                stacklevel=3,
            )

    def pretrained(self) -> list[tuple[str, str]]:
        """The settings that name an encoder or a tokenizer, with their values."""
        model = self.config.model
        return [(key, name) for key in ("encoder", "tokenizer") if (name := getattr(model, key))]

    def packed_into(self, folder: Path, only_from: Path | None = None) -> ModelSettings:
        """Copy a local encoder and tokenizer into ``folder``, and give settings that name those.

        With ``only_from``, one that lies outside that folder stays where it is.
        """
        copies = {}
        for key, name in self.pretrained():
            source, target = Path(name).resolve(), (folder / key).resolve()
            if not Path(name).is_dir() or folder.resolve().is_relative_to(source):
                continue
            if only_from is None or source.is_relative_to(only_from.resolve()):
                if source != target:
                    hidden = shutil.ignore_patterns(".*")
                    shutil.copytree(source, target, ignore=hidden, dirs_exist_ok=True)
                copies[key] = key
        return self.naming(copies)

    def naming(self, names: Mapping[str, Any]) -> ModelSettings:
        """A copy that has another name for the same encoder or tokenizer."""
        return replace(self, config=replace(self.config, model=replace(self.config.model, **names)))

    def write(self, folder: Path) -> None:
        record = {
            "format_version": FORMAT_VERSION,
            "written_by": f"rgat-coref {__version__}",
            "config": self.config.flat(),
            "parser_scheme": self.parser_scheme,
            "calibration": dict(self.calibration),
            "card": dict(self.card),
            "gap_rows": " ".join(sorted(self.gap_rows)),
        }
        write_text(folder / SETTINGS_FILE, json.dumps(record, indent=2, ensure_ascii=False) + "\n")

    @classmethod
    def read(cls, folder: Path) -> ModelSettings:
        """The settings, in which an encoder or tokenizer inside the folder has its full path."""
        settings = cls.as_stored(folder)
        named = settings.pretrained()
        return settings.naming(
            {k: str((folder / name).resolve()) for k, name in named if (folder / name).is_dir()}
        )

    @classmethod
    def as_stored(cls, folder: Path) -> ModelSettings:
        path = folder / SETTINGS_FILE
        if not path.exists():
            raise InputError("is missing, so this is not a model folder", path)
        kinds = {"config": dict, "parser_scheme": str, "calibration": dict, "card": dict}
        record = read_record(path, FORMAT_VERSION, kinds)
        for key, value in record["calibration"].items():
            if key not in FEATURES or type(value) not in (int, float) or not abs(value) < 1e30:
                raise InputError(f"is damaged: calibration has {key!r} = {value!r}", path)
        config = Config().updated(record["config"], path, path.read_text("utf-8", "replace"))
        rows = frozenset(str(record.get("gap_rows", "")).split())
        return cls(config, record["parser_scheme"], record["calibration"], record["card"], rows)


def has_entities(folder: Path) -> bool:
    return (folder / ENTITIES_FILE).exists()


def without_entities(folder: Path) -> InputError:
    remedy = "use the model accurate or fast, or train heads as the manual's page on entities says"
    return InputError(f"has no {ENTITIES_FILE}, so it cannot find entities; {remedy}", folder)
