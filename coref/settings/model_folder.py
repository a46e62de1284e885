"""A model folder's settings file. Reading it needs no torch."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from coref import __version__
from coref.errors import CorefWarning, InputError
from coref.io.versions import check_version
from coref.io.writing import write_text
from coref.settings.calibration import FEATURES
from coref.settings.config import Config

FORMAT_VERSION = 1
SETTINGS_FILE = "settings.json"
WEIGHTS_FILE = "weights.safetensors"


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
        path = folder / SETTINGS_FILE
        try:
            text = path.read_text("utf-8-sig")
            record = json.loads(text)
        except FileNotFoundError:
            raise InputError("is missing, so this is not a model folder", path) from None
        except json.JSONDecodeError as error:
            raise InputError(f"is damaged: {error.msg}", path, error.lineno) from None
        except (UnicodeDecodeError, RecursionError):
            raise InputError("is damaged: not JSON text", path) from None
        version = record.get("format_version") if isinstance(record, dict) else None
        check_version(version, FORMAT_VERSION, path)
        kinds = {"config": dict, "parser_scheme": str, "calibration": dict, "card": dict}
        for key, kind in kinds.items():
            if not isinstance(record.get(key), kind):
                raise InputError(f"is damaged: {key!r} is missing or of the wrong type", path)
        for key, value in record["calibration"].items():
            if key not in FEATURES or type(value) not in (int, float):
                raise InputError(f"is damaged: calibration has {key!r} = {value!r}", path)
        config = Config().updated(record["config"], path, text)
        if (inside := folder / config.model.encoder).is_dir():  # an encoder shipped in the folder
            config = replace(config, model=replace(config.model, encoder=str(inside.resolve())))
        rows = frozenset(str(record.get("gap_rows", "")).split())
        return cls(config, record["parser_scheme"], record["calibration"], record["card"], rows)
