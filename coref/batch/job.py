"""What a run does to each record: the model, the rendering, and what tells one run from another."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from coref import __version__
from coref.batch.rendering import Rendering
from coref.settings.locating import is_bundled, model_folder
from coref.settings.model_folder import SETTINGS_FILE, WEIGHTS_FILE, ModelSettings


@dataclass(frozen=True)
class Job:
    loading: Mapping[str, Any]  # the arguments of coref.load
    rendering: Rendering
    skip_errors: bool = False

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that must stay the same for a run to be resumed, named as its user knows it."""
        rendering = self.rendering
        return {
            "version of rgat-coref": __version__,
            "model": model_digest(self.loading),
            **{f"--{name}": self.loading.get(name) for name in _MODEL_OPTIONS},
            "--to": rendering.format,
            "--min-probability": rendering.min_probability,
            "--noun-phrases": rendering.noun_phrases,
            "--add-resolved": rendering.add_resolved,
            "list of files": rendering.format == "resolved" and rendering.one_file,
        }


_MODEL_OPTIONS = ("precision", "scheme", "singletons")


def model_digest(loading: Mapping[str, Any]) -> str:
    """Identifies a model by its files, wherever they lie, and what is downloaded by its name."""
    folder = model_folder(loading.get("model"))
    files = [folder / SETTINGS_FILE, folder / WEIGHTS_FILE]
    digest = hashlib.sha256()
    for name in (ModelSettings.read(folder).config.model.encoder, loading.get("parser")):
        if name and Path(name).is_dir():
            inside = sorted(path.relative_to(name) for path in Path(name).rglob("*"))
            files += [name / path for path in inside if not str(path).startswith(".")]
        else:
            digest.update(ascii(name).encode())
    for path in filter(Path.is_file, files):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def with_absolute_paths(loading: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of ``coref.load`` for a process with another working directory."""
    model, parser = loading.get("model"), loading.get("parser")
    if model is not None and not is_bundled(model):
        model = str(Path(model).absolute())
    if parser is not None and Path(parser).is_dir():
        parser = str(Path(parser).absolute())
    return {**loading, "model": model, "parser": parser}
