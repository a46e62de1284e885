"""Which documents each step of a run reads. It depends on nothing but the seed and the data."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from coref.document import Document
from coref.errors import InputError
from coref.settings.config import TrainConfig

# Short documents go through the encoder together, up to about this many words.
PACK_WORDS = 400


class Reading(NamedTuple):
    """One reading of a document, with the seed of its crop and its dropout."""

    document: Document
    seed: str


class Step(NamedTuple):
    packs: list[list[Reading]]  # each is encoded at once, by one process
    divisor: float  # of the summed loss

    def dealt(self, processes: int) -> list[list[list[Reading]]]:
        """Each process's packs, with about equal words, since all wait for the slowest."""
        hands: list[list[int]] = [[] for _ in range(processes)]
        sizes = [sum(len(reading.document.words) for reading in pack) for pack in self.packs]
        for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
            min(hands, key=lambda hand: sum(sizes[held] for held in hand)).append(index)
        return [[self.packs[index] for index in sorted(hand)] for hand in hands]


def epoch_steps(documents: Sequence[Document], options: TrainConfig) -> int:
    """The steps that read as much as the documents hold."""
    if options.words_per_step:
        words, steps = sum(len(d.words) for d in documents), _by_words(documents, options)
        for number, step in enumerate(steps, 1):
            words -= sum(len(reading.document.words) for pack in step.packs for reading in pack)
            if words <= 0:
                return number
    return math.ceil(len(documents) / options.documents_per_step)


def steps(documents: Sequence[Document], options: TrainConfig) -> Iterator[Step]:
    """A run's steps, without end."""
    return (_by_words if options.words_per_step else _by_documents)(documents, options)


def _by_documents(documents: Sequence[Document], options: TrainConfig) -> Iterator[Step]:
    size = options.documents_per_step
    for epoch in count():
        order = _shuffled(documents, f"{options.seed} {epoch}")
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            yield Step([[reading] for reading in batch], len(batch))


def _by_words(documents: Sequence[Document], options: TrainConfig) -> Iterator[Step]:
    """Each file is a corpus, whose share of the words goes with the square root of its size."""
    files = defaultdict(list)
    for document in documents:
        files[document.source and document.source.path].append(document)
    weights = options.corpus_weights or (1.0,) * len(files)
    if len(weights) != len(files) or not all(weights):
        raise InputError(f"corpus_weights needs a number above 0 for each of {len(files)} files")
    sizes = [sum(len(d.words) for d in corpus) for corpus in files.values()]
    shares = [weight * math.sqrt(size) for weight, size in zip(weights, sizes, strict=True)]
    streams = [_endless(c, f"{options.seed} {n}") for n, c in enumerate(files.values())]
    read = [0.0] * len(files)  # words, over the corpus's share
    while True:
        packs: list[list[Reading]] = []
        words = packed = 0
        while words < options.words_per_step:
            behind = read.index(min(read))
            reading = next(streams[behind])
            length = len(reading.document.words)
            read[behind] += length / shares[behind]
            if not packs or packed + length > PACK_WORDS:
                packs.append([])
                packed = 0
            packs[-1].append(reading)
            words, packed = words + length, packed + length
        yield Step(packs, 1.0)


def _endless(documents: Sequence[Document], seed: str) -> Iterator[Reading]:
    for epoch in count():
        yield from _shuffled(documents, f"{seed} {epoch}")


def _shuffled(documents: Sequence[Document], seed: str) -> list[Reading]:
    order = list(range(len(documents)))
    Random(seed).shuffle(order)
    return [Reading(documents[index], f"{seed} {index}") for index in order]
