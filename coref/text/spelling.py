"""One spelling for words that differ only in typography."""

import unicodedata

_QUOTES = str.maketrans("‘’“”", "''\"\"")


def plain_spelling(word: str) -> str:
    """The word as the models see it: composed, with straight quotes and nothing invisible."""
    if word.isascii() and word.isprintable():
        return '"' if word in ("``", "''") else word
    visible = "".join(c for c in word if unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    return unicodedata.normalize("NFC", visible).translate(_QUOTES)
