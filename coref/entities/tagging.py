"""A document's proper names and its words' types, and the mentions that they make."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from coref.document import Document, Span
from coref.entities.extents import name_spans
from coref.entities.heads import OUTSIDE, WordHead
from coref.entities.things import Use
from coref.result.entity import TYPES
from coref.text.english.phrases import Kind, analyse
from coref.text.english.words import is_capitalised, tag

BLOCK_WORDS = 4096


def word_shapes(document: Document) -> Tensor:
    """Three bits a word: a capital, the parser's proper noun, and the start of a sentence."""
    starts = {sentence.start for sentence in document.sentences}
    return torch.tensor(
        [
            is_capitalised(word) + 2 * tag(document, i).startswith("NNP") + 4 * (i in starts)
            for i, word in enumerate(document.words)
        ]
    )


def tagged(document: Document, vectors: Tensor, head: WordHead) -> tuple[list[Span], np.ndarray]:
    """The names, in order, and each word's distribution over types, [words, types]."""
    shapes, places, types = word_shapes(document), [], []
    for start in range(0, len(shapes), BLOCK_WORDS):
        around = slice(max(0, start - 1), start + BLOCK_WORDS + 1)
        own = slice(start - around.start, start - around.start + BLOCK_WORDS)
        place, kind = head(vectors[around], shapes[around])
        chances = place[own].softmax(dim=1)
        inside = 1 + chances[:, 1:].argmax(dim=1)
        places += torch.where(chances[:, OUTSIDE] > 0.5, OUTSIDE, inside).tolist()
        types.append(kind[own].softmax(dim=1).numpy())
    joined = np.concatenate(types)
    return name_spans(document, places, joined[:, TYPES.index("person")] > 0.5), joined


def uses_of(
    document: Document, probabilities: Sequence[Sequence[float]], names: Sequence[Span]
) -> list[Use]:
    """The clusters' mentions and the names that are in none, in order."""
    at = {word: name for name in names for word in range(*name)}
    uses, lone = [], set(names)
    for number, cluster in enumerate(document.char_clusters or ()):
        for chars, probability in zip(cluster, probabilities[number], strict=True):
            if (phrase := analyse(document, chars)) is None:
                continue
            words, name = phrase.words, at.get(phrase.head)
            if name and phrase.coordinated and name.end < phrase.core.end:
                name = None  # "Noor and Felix" is not Noor
            elif name and (name.start < words.start - 1 or name.end > words.end):
                inner = phrase.kind is Kind.NAME and name.end > words.end  # "Hull" in "Hull Fair"
                name = phrase.core if inner else name if phrase.kind is Kind.NAME else None
            if name:
                lone.discard(name)
            uses.append(Use(chars, words, phrase.head, name, number, probability))
    for name in lone:
        phrase = analyse(document, chars := document.char_span(name))
        uses.append(Use(chars, name, phrase.head if phrase else name.start, name))
    return sorted(uses, key=lambda use: use.chars)
