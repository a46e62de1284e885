"""Finding a result's entities when they are asked for, from the word vectors that it keeps."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from coref.document import Span
from coref.entities.finding import Findings, find
from coref.entities.heads import Heads
from coref.result.edits import Guess
from coref.result.entity import Found
from coref.result.resolution import Resolution
from coref.settings.model_folder import without_entities
from coref.text.english.lexicon import PRONOUNS

_THEY = {form for form, pronoun in PRONOUNS.items() if pronoun.family == "they"}


class EntityFinder:
    """For one result. A model folder without heads has None for them."""

    def __init__(
        self, folder: Path, heads: Heads | None, result: Resolution, vectors: Sequence[Tensor]
    ) -> None:
        """``vectors`` are each window's, [words, width]."""
        self._folder, self._heads, self.is_able = folder, heads, heads is not None
        self._result = copy(result)  # which has no finder, so that the two make no cycle
        self._state: Sequence[Tensor] | Findings = vectors  # one attribute, for threads' sake

    def found(self) -> Found:
        return self._findings().found

    def guesses(self) -> Sequence[Guess]:
        if not (self.is_able and self._unnamed):
            return ()
        return [guess for guess in self._findings().guesses if guess.mention in self._unnamed]

    @cached_property
    def _unnamed(self) -> set[Span]:
        """Each "they" for which the links have no sure name."""
        document, threshold = self._result.document, self._result.threshold
        words = zip(document.words, document.word_chars, strict=True)
        named = {g.mention for g in self._result.own_guesses or () if g.probability >= threshold}
        unnamed = {chars for word, chars in words if word.lower() in _THEY} - named
        return unnamed if document.char_mentions is None else unnamed & {*document.char_mentions}

    def _findings(self) -> Findings:
        if self._heads is None:
            raise without_entities(self._folder)
        if isinstance(state := self._state, Findings):
            return state
        findings = Findings(Found(()), [])
        if state:
            vectors = torch.cat(list(state))
            findings = find(self._result.document, self._result.probabilities, vectors, self._heads)
        self._state = findings
        return findings
