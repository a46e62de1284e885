"""A training run's folder: its record, its checkpoint and the best model so far."""

import json
import os
import platform
import shutil
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from torch import Tensor

from coref import __version__
from coref.errors import CorefWarning, InputError
from coref.io.tensors import read_tensors, write_tensors
from coref.io.versions import check_version, read_record
from coref.io.writing import write_text
from coref.model.encoder.files import pinned
from coref.settings.config import Config
from coref.settings.model_folder import SETTINGS_FILE, WEIGHTS_FILE

FORMAT_VERSION = 1
RECORD_FILE = "run.json"
LOCK_FILE = ".lock"
CHECKPOINT_FILE = "checkpoint.safetensors"
LIBRARIES = ("torch", "transformers", "tokenizers", "peft", "spacy", "numpy", "scipy")


def merit(scores: Mapping[str, float]) -> float:
    """What chooses the best evaluation: the mean of its measures, or in 0.1.0's runs CoNLL F1."""
    return scores.get("mean", scores["conll"])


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
        return max(self.scores, key=merit)

    @property
    def measure(self) -> str:
        """The name of what ``merit`` gives."""
        names = [name for name in self.best if "F1" in name] or ["CoNLL F1"]
        return names[0] if len(names) == 1 else "mean F1"

    @property
    def merits(self) -> tuple[float, float]:
        """Of the first evaluation and of the best."""
        return merit(self.scores[0]), merit(self.best)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock when its process ends, in any way."""
        self._check_folder()
        new = not self.path.exists()
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / LOCK_FILE)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            cause = "another run is writing to it; wait for that one, or choose another folder"
            raise InputError(cause, self.path) from None
        except OSError as error:  # some cluster file systems have no locks
            cause = f"cannot be locked ({error.strerror}), so start no other run into it"
            warnings.warn(f"{self.path}: {cause}", CorefWarning, stacklevel=3)
        try:
            yield
        finally:
            with suppress(OSError):  # of a run that never began, nothing is left
                if new and os.listdir(self.path) == [LOCK_FILE]:
                    shutil.rmtree(self.path)
            lock.release()

    def with_commits(self, config: Config) -> Config:
        """The settings with the encoder's and tokenizer's commits, in place of branches.

        To a resumed run, ``main`` means what the run recorded, wherever the branch is now.
        """
        before = self._record()["settings"] if (self.path / RECORD_FILE).exists() else {}
        recorded = {
            f"{key}_revision": before.get(f"{key}_revision", "main")
            for key in ("encoder", "tokenizer")
            if before.get(key) == getattr(config.model, key)
            and getattr(config.model, f"{key}_revision") in ("main", before.get(f"{key}_revision"))
        }
        config = config.updated(recorded, self.path / RECORD_FILE)
        return replace(config, model=replace(pinned(config.model), **recorded))

    def check_usable(self, resume: bool) -> None:
        """Refuse to write over another run or model."""
        self._check_folder()
        if (self.path / RECORD_FILE).exists():
            if not resume:
                raise InputError("holds a run; add --resume, or choose another folder", self.path)
        elif any((self.path / name).exists() for name in (SETTINGS_FILE, WEIGHTS_FILE)):
            raise InputError("holds a model; choose another folder", self.path)

    def has_weights(self) -> bool:
        return any((self.path / name).exists() for name in (CHECKPOINT_FILE, WEIGHTS_FILE))

    def forget(self) -> None:
        (self.path / RECORD_FILE).unlink(missing_ok=True)

    def check_same_run(self, settings: Mapping[str, Any], data: Mapping[str, Any]) -> None:
        """Refuse to resume with other settings or data, which would not be the same run."""
        path = self.path / RECORD_FILE
        if not path.exists():
            return
        record = self._record()
        # A setting that is newer than the run had its default. As JSON, tuples equal lists.
        before, now = json.loads(json.dumps([Config().flat() | record["settings"], settings]))
        now.pop("rewrite_threshold", None)  # the run itself fits it, and it changes no step
        if changed := [key for key, value in now.items() if before.get(key) != value]:
            was = ", ".join(f"{key} was {before.get(key)!r}" for key in changed)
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
        self.warn_of_other_device(device)

    def warn_of_other_device(self, device: str) -> None:
        """A GAP classifier's run of 0.1.0 recorded no device."""
        record = self._record() if (self.path / RECORD_FILE).exists() else {}
        if (before := str(record.get("device", device))).split(":")[0] != device.split(":")[0]:
            cause = f"was begun on {before} and resumes on {device}"
            effect = "its weights will differ from an unbroken run's"
            warnings.warn(f"{self.path} {cause}, so {effect}", CorefWarning, stacklevel=2)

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

    def _check_folder(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError("is a file; --out needs a folder", self.path)

    def _record(self) -> dict[str, Any]:
        kinds = {"settings": dict, "data": dict}
        return read_record(self.path / RECORD_FILE, FORMAT_VERSION, kinds)

    def _write_record(self, record: Mapping[str, Any]) -> None:
        write_text(self.path / RECORD_FILE, json.dumps(record, indent=2) + "\n")
