"""The figures behind the page's tables, kept beside it, each with the hardware that gave it."""

import json
from pathlib import Path
from typing import Any

from coref.io.tensors import tensors_digest
from coref.io.versions import check_version
from coref.io.writing import write_text
from coref.settings.locating import model_folder
from coref.settings.model_folder import WEIGHTS_FILE

FORMAT_VERSION = 1
# By model: the digest of its "weights", and under "measures" each one's figures and "hardware".
Models = dict[str, dict[str, Any]]


def weights_digest(model: str) -> str:
    return tensors_digest(model_folder(model) / WEIGHTS_FILE)


def read_models(page: Path) -> Models:
    if not (path := page.with_suffix(".json")).exists():
        return {}
    record = json.loads(path.read_bytes())
    check_version(record.get("format_version"), FORMAT_VERSION, path)
    return dict(record["models"])


def write_models(page: Path, models: Models) -> None:
    record = {"format_version": FORMAT_VERSION, "models": models}
    write_text(page.with_suffix(".json"), json.dumps(record, indent=1, ensure_ascii=False) + "\n")


def measures_of(models: Models, model: str) -> dict[str, Any]:
    """A model's figures, to read and add to. Those of any earlier weights are dropped."""
    name, weights = Path(model).resolve().name, weights_digest(model)
    if models.get(name, {}).get("weights") != weights:
        models[name] = {"weights": weights, "measures": {}}
    return models[name]["measures"]
