"""A model's clusters and word vectors for a corpus, worked out once and kept."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

import coref
from coref.batch.digests import model_digest
from coref.document import Document
from coref.entities.finding import find
from coref.entities.heads import Heads, read_heads
from coref.io.tensors import read_tensors, write_tensors
from coref.io.writing import write_text
from coref.result.edits import Guess
from coref.result.resolution import Resolution
from coref.settings.locating import model_folder
from coref.settings.model_folder import ModelSettings
from experiments.corpora import Corpora


class Reading(NamedTuple):
    result: Resolution
    vectors: Tensor  # [words, width]

    def findings(self, heads: Heads) -> tuple[Resolution, list[Guess]]:
        """The result with its entities, and the guesses that they add."""
        result = self.result
        found, guesses = find(result.document, result.probabilities, self.vectors, heads)
        return result.with_entities(*found), guesses

    def with_entities(self, heads: Heads) -> Resolution:
        return self.findings(heads)[0]


@dataclass
class Encoded:
    model: str
    corpora: Corpora

    @cached_property
    def folder(self) -> Path:
        return model_folder(self.model)

    @cached_property
    def heads(self) -> Heads:
        return read_heads(self.folder)

    def corpus(self, name: str, split: str) -> list[Reading]:
        """One of the training corpora, from its own words and sentences."""
        return self.texts(f"{name}-{split}", lambda: self.corpora.read(name, split))

    def texts(self, name: str, documents: Callable[[], Iterable[Document]]) -> list[Reading]:
        """``documents`` is called only if nothing is kept under this name."""
        key = f"{self.folder.name}-{model_digest({'model': self.model})[:10]}"
        lines = self.corpora.work / "entities" / key / f"{name}.jsonl"
        if not lines.exists():
            self._encode(documents(), lines)
        vectors = read_tensors(lines.with_suffix(".safetensors"))[0]
        with lines.open(encoding="utf-8") as file:
            return [Reading(Resolution.from_json(x), vectors[str(n)]) for n, x in enumerate(file)]

    def _encode(self, documents: Iterable[Document], lines: Path) -> None:
        results: list[str] = []
        settings, vectors = ModelSettings.read(self.folder), {}
        threshold = settings.config.predict.rewrite_threshold
        for decoded in self._resolver.decoded(documents, keep_vectors=True):
            vectors[str(len(results))] = torch.cat(list(decoded.vectors))
            results.append(decoded.resolution(settings.calibration, threshold).to_json() + "\n")
        lines.parent.mkdir(parents=True, exist_ok=True)
        write_tensors(lines.with_suffix(".safetensors"), vectors)
        write_text(lines, "".join(results))

    @cached_property
    def _resolver(self) -> coref.Resolver:
        return coref.load(self.model, device="cpu")
