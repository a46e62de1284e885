"""What corpora mean by their spellings, their document names and their silences."""

import re

from coref.document import Document, Span

# Written for a word that its file leaves empty, since every word needs a character.
NO_WORD = "_"

ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "-LAB-": "<",
    "-RAB-": ">",
    "/.": ".",
    "/?": "?",
    "/-": "-",
    "": NO_WORD,
}

_GENRE = re.compile(r"(bc|bn|mz|nw|pt|tc|wb)(?:/|_\d+$|$)|(?:GUM|GENTLE)_([a-z]+)_")


def genre_of(name: str) -> str | None:
    """The genre in an OntoNotes or GUM document name."""
    found = _GENRE.match(name)
    return found[1] or found[2] if found else None


def sentences_of(document: Document) -> tuple[Span, ...]:
    """The sentences to write. Words that were never divided into sentences make one."""
    count = len(document.word_chars)
    return document.sentences or ((Span(0, count),) if count else ())
