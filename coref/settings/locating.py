"""From a model's name to its folder."""

from __future__ import annotations

from pathlib import Path

from coref.errors import InputError
from coref.settings import hub
from coref.settings.config import ASSETS
from coref.settings.model_folder import SETTINGS_FILE

BUNDLED = ASSETS / "models"
DEFAULT_MODEL = "accurate"


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{SETTINGS_FILE}"))


def is_bundled(model: str | Path) -> bool:
    return isinstance(model, str) and model in bundled_names()


def model_folder(model: str | Path | None) -> Path:
    """The folder of a bundled model's name, of a path, or of an hf:// name, which it downloads.

    Write ./NAME for a folder with a bundled model's name.
    """
    model = DEFAULT_MODEL if model is None else model
    if is_bundled(model):
        return BUNDLED / model
    if hub.is_remote(model):
        return hub.download(str(model))
    if not Path(model).is_dir():
        raise InputError(f"no such model folder (bundled: {', '.join(bundled_names())})", model)
    return Path(model)


def pinned_name(model: str | None) -> str | None:
    """The name, which for a remote model gains its commit, so that it means one model from now."""
    return hub.at_commit(model) if model and hub.is_remote(model) else model


def portable(model: str | Path | None) -> str | None:
    """The name for a process with another working directory."""
    if model is None:
        return None
    return str(model if is_bundled(model) or hub.is_remote(model) else Path(model).absolute())
