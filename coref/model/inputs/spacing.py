"""The spaces between words as a writer would put them, which is how encoders learnt to read."""

from itertools import pairwise

from coref.document import Document
from coref.text.spelling import plain_spelling

_CLOSING = {*".,;:!?%)]}", "...", "…", "'s", "'m", "'d", "'ll", "'re", "'ve", "n't"}
_OPENING = set("([{$£€")
_JOINING = {"-", "--", "—"}
_OPENING_QUOTES, _CLOSING_QUOTES = ("“", "‘", "``", "`"), ("”", "’", "''")


def spacing(document: Document) -> list[tuple[bool, bool]]:
    """For each word, whether a space comes before it, and whether a paragraph ends after it.

    A text with a space between every two words was rebuilt from tokens, so rules decide.
    """
    text = document.text
    gaps = [text[before.end : word.start] for before, word in pairwise(document.word_chars)]
    spaced = _detokenised(document.words) if all(gaps) else [True, *map(bool, gaps)]
    breaks = [max(gap.count("\n"), gap.count("\r")) > 1 for gap in gaps]
    return list(zip(spaced, [*breaks, False], strict=False))


def _detokenised(words: tuple[str, ...]) -> list[bool]:
    spaced, binds, previous = [], False, ""
    quoted = dict.fromkeys("\"'", False)
    for word in words:
        opens, closes = word in _OPENING_QUOTES, word in _CLOSING_QUOTES
        if word in quoted:  # a straight mark looks the same both ways
            owns = word == "'" and previous.endswith("s")
            closes = quoted[word] or owns
            opens = quoted[word] = not closes
        closes = closes or word in _JOINING or plain_spelling(word).lower() in _CLOSING
        spaced.append(not (binds or closes))
        binds, previous = opens or word in _OPENING or word in _JOINING, word
    return spaced
