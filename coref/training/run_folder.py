"""A training run's folder: its record, its checkpoint and the best model so far."""

import json
import platform
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from torch import Tensor

from coref import __version__
from coref.errors import InputError
from coref.io.tensors import read_tensors, write_tensors
from coref.io.versions import check_version
from coref.io.writing import write_text
from coref.settings.config import Config
from coref.settings.model_folder import SETTINGS_FILE, WEIGHTS_FILE

FORMAT_VERSION = 1
RECORD_FILE = "run.json"
CHECKPOINT_FILE = "checkpoint.safetensors"
LIBRARIES = ("torch", "transformers", "tokenizers", "peft", "spacy", "numpy", "scipy")


@dataclass
class Progress:
    """How far a run has come."""

    step: int = 0
    seconds: float = 0.0  # spent in steps, without encoding for the cache or evaluation
    peak_memory_gb: float = 0.0
    scores: list[dict[str, float]] = field(default_factory=list)  # each dev evaluation

    @property
    def best(self) -> dict[str, float]:
        """The earliest of the best evaluations."""
        return max(self.scores, key=lambda scores: scores["conll"])


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def check_usable(self, resume: bool) -> None:
        """Refuse to write over another run or model."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError("is a file; --out needs a folder", self.path)
        if (self.path / RECORD_FILE).exists():
            if not resume:
                raise InputError("holds a run; add --resume, or choose another folder", self.path)
        elif any((self.path / name).exists() for name in (SETTINGS_FILE, WEIGHTS_FILE)):
            raise InputError("holds a model; choose another folder", self.path)

    def check_same_run(self, config: Config, data: Mapping[str, Any]) -> None:
        """Refuse to resume with other settings or data, which would not be the same run."""
        path = self.path / RECORD_FILE
        if not path.exists():
            return
        record = self._record()
        before = Config().updated(record["settings"], path).flat()
        if changed := [key for key, value in config.flat().items() if before[key] != value]:
            was = ", ".join(f"{key} was {before[key]!r}" for key in changed)
            raise InputError(f"cannot resume with other settings: {was}", path)
        if changed := [key for key, value in data.items() if record["data"].get(key) != value]:
            raise InputError(f"cannot resume: the {changed[0]} data has changed", path)

    def start(self, config: Config, data: Mapping[str, Any], device: str, processes: int) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        for leftover in self.path.glob(".*.partial"):  # of a run that was killed mid-write
            leftover.unlink()
        if not (self.path / RECORD_FILE).exists():
            versions = {"rgat-coref": __version__, "python": platform.python_version()}
            record = {
                "format_version": FORMAT_VERSION,
                "settings": config.flat(),
                "data": dict(data),
                "versions": versions | {name: version(name) for name in LIBRARIES},
                "device": device,
                "processes": processes,
            }
            self._write_record(record)

    def save(self, progress: Progress, state: Mapping[str, Tensor]) -> None:
        """One file, replaced whole, holds all that resuming needs."""
        about = {"format_version": FORMAT_VERSION, "progress": asdict(progress)}
        write_tensors(self.path / CHECKPOINT_FILE, state, {"run": json.dumps(about)})
        self.note(progress)

    def note(self, progress: Progress) -> None:
        self._write_record(self._record() | {"progress": asdict(progress)})

    def load(self) -> tuple[Progress, dict[str, Tensor]] | None:
        path = self.path / CHECKPOINT_FILE
        if not path.exists():
            return None
        state, metadata = read_tensors(path)
        about = json.loads(metadata.get("run", "{}"))
        check_version(about.get("format_version"), FORMAT_VERSION, path)
        return Progress(**about["progress"]), state

    def _record(self) -> dict[str, Any]:
        path = self.path / RECORD_FILE
        try:
            record = dict(json.loads(path.read_text("utf-8")))
        except (ValueError, TypeError) as error:
            raise InputError(f"is damaged: {error}", path) from None
        check_version(record.get("format_version"), FORMAT_VERSION, path)
        return record

    def _write_record(self, record: Mapping[str, Any]) -> None:
        write_text(self.path / RECORD_FILE, json.dumps(record, indent=2) + "\n")
