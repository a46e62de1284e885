"""What corpora mean by their spellings, their document names and their silences."""

import re
from itertools import pairwise
from typing import Any

from coref.document import Clusters, Document, Span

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


def sentences_around_mentions(document: Document) -> tuple[Span, ...]:
    """The same, joined wherever a mention runs on: readers close all brackets in a sentence."""
    mentions = (span for cluster in document.clusters or () for span in cluster)
    inside = {word for start, end in mentions for word in range(start + 1, end)}
    starts = [start for start, _ in sentences_of(document) if start not in inside]
    return tuple(Span(*pair) for pair in pairwise([*starts, len(document.word_chars)]))


def respell_clusters(record: dict[str, Any], text: str, clusters: Clusters) -> None:
    """Keep true the key under which fastcoref spells out the mentions of ``clusters``."""
    if "clusters_strings" in record:
        record["clusters_strings"] = [[text[a:b] for a, b in cluster] for cluster in clusters]
