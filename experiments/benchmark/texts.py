"""The raw texts that are timed. A word is whatever stands between white space."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from coref.document import Document
from coref.errors import InputError
from coref.formats import input_files
from coref.io.reading import read_text


def count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


def sentence_pairs(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        for first, second in zip(document.sentences[::2], document.sentences[1::2], strict=False):
            start, end = document.char_span((first.start, second.end))
            yield document.text[start:end]


def deal(texts: Iterable[str], words: int, rounds: int, option: str) -> list[list[str]]:
    """Whole texts, at least ``words`` words a round. No repeats, which would favour caches."""
    waiting = list(texts)
    total = count_words(waiting)
    Random(0).shuffle(waiting)
    dealt: list[list[str]] = [[] for _ in range(rounds)]
    for hand in dealt:
        while count_words(hand) < words:
            if not waiting:
                cause = f"the corpus has {total:,} words, too few for {rounds} rounds of {words:,}"
                raise InputError(f"{cause}; lower {option} or --rounds")
            hand.append(waiting.pop())
    return dealt


def read_novels(path: Path) -> dict[str, str]:
    """The text of a file, or of each file in a folder, by name."""
    novels = {}
    for file in input_files([path]):
        novels[file.stem] = read_text(file)
        if not novels[file.stem].strip():
            raise InputError("has no words; give novels as plain text", file)
    return novels


def book(novels: Sequence[str], words: int) -> str:
    """The first ``words`` words of the novels, one after another and over again if need be."""
    text = "".join(f"{novel}\n\n" for novel in novels) * (words // count_words(novels) + 1)
    last = next(islice(re.finditer(r"\S+", text), words - 1, None))
    return text[: last.end()]
