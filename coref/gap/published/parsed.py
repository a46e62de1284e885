"""A GAP row with its dependency parse, and its three spans as words."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from coref.document import Document, Span, Syntax
from coref.gap.rows import GapExample
from coref.model.inputs.graph import Indices, depths
from coref.text.english.words import sentence_of
from coref.text.parse import Parser

PRONOUN = 2  # the targets are A, B and the pronoun, in that order


@dataclass(frozen=True)
class ParsedRow:
    document: Document
    targets: tuple[Span, ...]

    @property
    def syntax(self) -> Syntax:
        assert self.document.syntax is not None
        return self.document.syntax

    @cached_property
    def tree(self) -> Indices:
        """Each word's head."""
        return np.asarray(self.syntax.heads, dtype=np.int64)

    @cached_property
    def depths(self) -> list[int]:
        return depths(self.tree).tolist()

    @cached_property
    def nodes(self) -> list[int]:
        """Each target's own highest word."""
        return [min(range(*span), key=self.depths.__getitem__) for span in self.targets]

    @cached_property
    def governors(self) -> list[int]:
        """The word that each target depends on."""
        return [self.syntax.heads[node] for node in self.nodes]

    def sentence(self, target: int) -> Span:
        return sentence_of(self.document, self.nodes[target])

    def sentence_number(self, target: int) -> int:
        return self.document.sentences.index(self.sentence(target))

    def word_distance(self, name: int) -> int:
        """The number of words between a name and the pronoun."""
        span, pronoun = self.targets[name], self.targets[PRONOUN]
        return max(0, span.start - pronoun.end, pronoun.start - span.end)

    def tree_distance(self, name: int) -> int:
        """The edges from a name to the pronoun, with each sentence's root joined to the next."""
        one, other = (self._path_to_root(self.nodes[target]) for target in (name, PRONOUN))
        if one[-1] == other[-1]:
            return len(set(one) ^ set(other))
        apart = abs(self.sentence_number(name) - self.sentence_number(PRONOUN))
        return len(one) + len(other) - 2 + apart

    def role(self, target: int) -> str:
        """``subject``, ``object`` or ``other``, in either common scheme of labels."""
        label = self.syntax.labels[self.nodes[target]]
        if label.startswith("nsubj"):
            return "subject"
        return "object" if label in ("obj", "dobj") else "other"

    def _path_to_root(self, word: int) -> list[int]:
        path = [word]
        for _ in range(self.depths[word]):
            path.append(self.syntax.heads[path[-1]])
        return path


class RowParser:
    """Parses each row once, however many systems read it."""

    def __init__(self, name: str | Path | None = None) -> None:
        self.parser = Parser(name)
        self._parsed: dict[GapExample, ParsedRow] = {}

    def __call__(self, example: GapExample) -> ParsedRow:
        if example not in self._parsed:
            [document] = self.parser.parse([example.document().unlabelled()])
            targets = tuple(filter(None, map(document.word_span, example.targets)))
            self._parsed[example] = ParsedRow(document, targets)
        return self._parsed[example]
