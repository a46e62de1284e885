"""Read unlabelled prose, and cut it into sentences without the cost of a parse."""

import re
from collections.abc import Iterator
from pathlib import Path

from coref.document import Document, Span
from coref.formats import input_files, read_documents

# Not after an initial or a short capitalised word such as "Mr.": a missed break does no harm.
_BREAK = re.compile(
    r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})(?<!\bProf)(?<!\bCapt)(?<!\bvs)"
    r"([.!?][\"”’)]?)\s+(?=[\"“‘]?[A-Z])"
)
_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?!\s*\n))*")


def read_prose(path: Path) -> Iterator[Document]:
    return iter(read_documents(input_files([path])))


def paragraphs(text: str) -> Iterator[list[Span]]:
    """Each paragraph's sentences, as characters."""
    for paragraph in _PARAGRAPH.finditer(text):
        start, end = paragraph.start(), paragraph.start() + len(paragraph[0].rstrip())
        sentences = []
        for found in _BREAK.finditer(text, start, end):
            sentences.append(Span(start, found.end(1)))
            start = found.end()
        yield [*sentences, Span(start, end)]
