"""Word vectors, from a file in GloVe's format or from a spaCy pipeline."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from coref.errors import InputError
from coref.gap.published.gender import PAIRS
from coref.io.reading import UnreadableLine, open_text
from coref.text.spelling import plain_spelling

Vectors = NDArray[np.float32]


class WordVectors:
    """The vectors of just the given words; a word without one gets zeros."""

    def __init__(self, source: str, words: Iterable[str], neutral: bool = False) -> None:
        """``neutral`` projects the gender direction out of every vector."""
        gendered = [word for pair in PAIRS for word in pair]
        spellings = {word: plain_spelling(word) for word in sorted({*words, *gendered})}
        wanted = {form for spelt in spellings.values() for form in (spelt, spelt.lower())}
        found = (_read_file if Path(source).is_file() else _read_pipeline)(source, wanted)
        if not found:
            raise InputError("has no vector for any word of these texts", source)
        zeros = np.zeros_like(next(iter(found.values())))
        self._rows = {word: row for row, word in enumerate(spellings)}
        self.table: Vectors = np.stack(
            [found.get(spelt, found.get(spelt.lower(), zeros)) for spelt in spellings.values()]
        )
        # Every text asks for these words, so they tell whether two sources are the same.
        sample = self.table[self.rows(gendered)]
        self.digest = hashlib.sha256(sample.astype("<f4").tobytes()).hexdigest()[:16]
        if neutral:
            direction = _gender_direction(sample.reshape(len(PAIRS), 2, -1), source)
            self.table -= np.outer(self.table @ direction, direction)

    def rows(self, words: Sequence[str]) -> list[int]:
        return [self._rows[word] for word in words]


def _gender_direction(pairs: Vectors, source: str) -> Vectors:
    """The unit vector along which the two words of each pair, [pairs, 2, width], differ most."""
    lengths = np.linalg.norm(pairs, axis=2, keepdims=True)
    known = lengths.all(axis=(1, 2))
    if not known.any():
        raise InputError("has no pair of words like he and she to show gender's direction", source)
    units = pairs[known] / lengths[known]
    return np.linalg.svd(units[:, 0] - units[:, 1], full_matrices=False)[2][0]


def _read_file(path: str, wanted: set[str]) -> dict[str, Vectors]:
    """Lines of a word and its numbers. word2vec's text format adds a first line of two counts."""
    found: dict[str, Vectors] = {}
    width = 0
    with open_text(path) as source:
        for number, line in source.lines():
            if isinstance(line, UnreadableLine):  # published files have a few; no text needs them
                continue
            cells = line.split(None, 1)
            if not cells or (width and cells[0] not in wanted):
                continue
            word, *numbers = line.split()
            if not width and len(numbers) == 1 and (word + numbers[0]).isdigit():
                continue
            width = width or len(numbers)
            if len(numbers) > width and not _is_number(numbers[0]):  # a phrase, such as ". . ."
                continue
            if not width or len(numbers) != width or not all(map(_is_number, numbers)):
                count = width or "its"
                raise InputError(f"expected a word and {count} numbers, as in GloVe", path, number)
            if word in wanted:
                found.setdefault(word, np.array(numbers, dtype=np.float32))
    return found


def _is_number(text: str) -> bool:
    try:
        return abs(float(text)) < 1e30
    except ValueError:
        return False


def _read_pipeline(name: str, wanted: set[str]) -> dict[str, Vectors]:
    import spacy

    try:
        vocab = spacy.load(name).vocab
    except (OSError, ValueError):
        cause = "is neither a file of word vectors nor a spaCy pipeline; name one with --vectors"
        raise InputError(cause, name) from None
    return {word: np.asarray(vocab.get_vector(word)) for word in wanted if vocab.has_vector(word)}
