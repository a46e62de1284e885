"""A document's proper names and its words' types, and the mentions that they make."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from coref.document import Document, Span
from coref.entities.definitions import LONGEST_TERM, defined_term
from coref.entities.heads import INSIDE, OUTSIDE, WordHead
from coref.entities.names import LEGAL_FORMS, MINOR_WORDS, TITLES
from coref.entities.things import Use
from coref.result.entity import TYPES
from coref.text.english.phrases import Kind, analyse
from coref.text.english.words import is_capitalised, is_pronoun, opens_sentence, spelling, tag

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
    names = list(_names(document, places, joined[:, TYPES.index("person")] > 0.5))
    names = list(_whole(document, names))
    return sorted([*names, *_terms(document, names)]), joined


def _names(document: Document, places: Sequence[int], people: np.ndarray) -> Iterator[Span]:
    """``people`` says of each word whether it is likely a person's."""
    words = document.words
    for sentence in document.sentences:
        runs: list[list[int]] = []
        for word in range(*sentence):
            gap = word - runs[-1][-1] - 1 if runs else -1
            linked = gap == 1 and words[word - 1] in ("-", "&") and is_capitalised(words[word])
            if gap == 0 and _goes_on(document, word, places[word], people):
                runs[-1].append(word)
            elif linked and (_is_unspaced(document, word) or places[word] == INSIDE):
                runs[-1] += [word - 1, word]
            elif places[word] != OUTSIDE:
                runs.append([word])
        for run in runs:
            firm = [w for w in run if words[w][0].isalnum() and words[w] not in MINOR_WORDS]
            if any(is_capitalised(words[w]) and not is_pronoun(document, w) for w in firm):
                yield Span(firm[0], firm[-1] + 1)


def _goes_on(document: Document, word: int, place: int, people: np.ndarray) -> bool:
    """Two names side by side are mostly one, unless they are as in "told Ann Tom had left"."""
    if place == INSIDE or not is_capitalised(document.words[word]):
        return place == INSIDE
    if spelling(document, word).rstrip(".") in LEGAL_FORMS:
        return True
    if place == OUTSIDE:
        return tag(document, word).startswith("NNP") and not people[word - 1]
    titled = spelling(document, word - 1).rstrip(".") in TITLES
    return titled or (not people[word] and is_capitalised(document.words[word - 1]))


def _whole(document: Document, names: Sequence[Span]) -> Iterator[Span]:
    """A name that was found in pieces is whole if it is found whole elsewhere."""
    words, done = document.words, 0
    known = {words[start:end] for start, end in names}
    for start, end in names:
        longer = (e for e in range(start + LONGEST_TERM, end, -1) if words[start:e] in known)
        if start >= done:
            yield Span(start, done := min(len(words), next(longer, end)))


def _is_unspaced(document: Document, word: int) -> bool:
    return document.word_chars[word - 1].end == document.word_chars[word].start


def _terms(document: Document, names: Sequence[Span]) -> Iterator[Span]:
    """Further uses of defined terms, and of the single words that are names elsewhere."""
    words, taken = document.words, bytearray(len(document.words))
    for start, end in names:
        taken[start:end] = b"\1" * (end - start)
    defined = (defined_term(document, i) for i, word in enumerate(words) if word == "(")
    known = {words[slice(*span)] for span in defined if span}
    known |= {words[a:b] for a, b in names if b - a == 1 and not opens_sentence(document, a)}
    lone = [i for i, word in enumerate(words) if is_capitalised(word) and not taken[i]]
    inner = Counter(
        words[i] for i in lone if _stands_alone(document, i) and not opens_sentence(document, i)
    )
    known |= {(word,) for word, count in inner.items() if count > 2}
    for start in lone:
        for end in range(min(len(words), start + LONGEST_TERM), start, -1):
            if words[start:end] in known and not any(taken[start:end]):
                if end - start > 1 or _stands_alone(document, start):
                    taken[start:end] = b"\1" * (end - start)
                    yield Span(start, end)
                break


def _stands_alone(document: Document, word: int) -> bool:
    """A noun that is not one capital among others, as in a heading."""
    beside = [i for i in (word - 1, word + 1) if 0 <= i < len(document.words)]
    capitals = [i for i in beside if is_capitalised(document.words[i]) and tag(document, i) != "DT"]
    return tag(document, word).startswith("NN") and not capitals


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
