"""What corpora mean by their spellings and document names."""

import re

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
