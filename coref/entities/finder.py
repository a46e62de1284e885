"""Finding a result's entities when they are asked for, from the word vectors that it keeps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from coref.document import Span
from coref.entities.finding import Findings, find
from coref.entities.heads import Heads, read_heads
from coref.result.edits import Guess
from coref.result.entity import Found
from coref.result.resolution import Resolution
from coref.settings.model_folder import ENTITIES_FILE
from coref.text.english.lexicon import PRONOUNS

_THEY = {form for form, pronoun in PRONOUNS.items() if pronoun.family == "they"}


class HeadsFile:
    """A model folder's heads, read when they are first needed."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.exists = folder, (folder / ENTITIES_FILE).exists()

    @cached_property
    def heads(self) -> Heads:
        return read_heads(self._folder)


class EntityFinder:
    def __init__(self, file: HeadsFile, result: Resolution, vectors: Sequence[Tensor]) -> None:
        """``vectors`` are each window's, [words, width]."""
        self._file, self._vectors = file, vectors
        self._document, self._probabilities = result.document, result.probabilities
        self._guesses, self._threshold = result.own_guesses or (), result.threshold

    @property
    def is_able(self) -> bool:
        return self._file.exists

    def found(self) -> Found:
        return self._findings.found

    def guesses(self) -> Sequence[Guess]:
        unnamed = self._unnamed if self._file.exists else None
        return (
            [guess for guess in self._findings.guesses if guess.mention in unnamed]
            if unnamed
            else ()
        )

    @cached_property
    def _unnamed(self) -> set[Span]:
        """Each "they" for which the links have no sure name."""
        words = zip(self._document.words, self._document.word_chars, strict=True)
        named = {guess.mention for guess in self._guesses if guess.probability >= self._threshold}
        return {chars for word, chars in words if word.lower() in _THEY} - named

    @cached_property
    def _findings(self) -> Findings:
        heads = self._file.heads
        if not self._vectors:
            return Findings(Found(()), [])
        return find(self._document, self._probabilities, torch.cat(list(self._vectors)), heads)
