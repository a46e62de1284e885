"""From a model's name to its folder."""

from __future__ import annotations

from pathlib import Path

from coref.errors import InputError
from coref.settings.config import ASSETS
from coref.settings.model_folder import SETTINGS_FILE

BUNDLED = ASSETS / "models"
DEFAULT_MODEL = "accurate"


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{SETTINGS_FILE}"))


def is_bundled(model: str | Path) -> bool:
    return isinstance(model, str) and model in bundled_names()


def model_folder(model: str | Path | None) -> Path:
    """The folder of a bundled model's name, or of a path. Write ./NAME for a namesake folder."""
    model = DEFAULT_MODEL if model is None else model
    if is_bundled(model):
        return BUNDLED / model
    if not Path(model).is_dir():
        raise InputError(f"no such model folder (bundled: {', '.join(bundled_names())})", model)
    return Path(model)
