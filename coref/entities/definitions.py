"""Where a text says that one name is another's: defined terms, acronyms and "known as"."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from coref.document import Document, Span
from coref.text.english.words import is_capitalised, sentence_of

OPENERS, CLOSERS = ('"', "“", "``", "'", "‘"), ('"', "”", "''", "'", "’")
LONGEST_TERM = 6
DESCRIBING_WORDS = 12  # between a party's name and its defined term
_MARKS = r"""[\s"“”'‘’`]*"""
_CALLED = (
    r"(?:(?:known|referred to|abbreviated|styli[sz]ed|written|shortened)(?: \w+ly)?(?: as| to)?"
    r"|called|spel(?:led|t)|nicknamed|formerly|officially|originally|alias|aka|n[ée]e|born"
    r"|or simply)"
)
# What stands between a name and its alias.
_INTRODUCES = re.compile(
    rf"{_MARKS}(?:\([^()]*\)\s*)?[,(;]\s*(?:[^(),]*;\s*)?(?:[a-z]+ ){{0,3}}{_CALLED}"
    rf"(?: the)?{_MARKS}|{_MARKS}\(\s*[A-Z][a-z]+\s*:{_MARKS}"
)
_ANOTHER = re.compile(rf"{_MARKS}(?:,|,?\s*or)(?: the)?{_MARKS}")


def defined_term(document: Document, word: int) -> Span | None:
    """The term that a bracket at this word defines, as in ``(the "Customer")`` or ``(WHO)``."""
    words = document.words[word : word + 2 * LONGEST_TERM]
    if words[:1] != ("(",) or ")" not in words:
        return None
    end = words.index(")")
    if end == 2 and words[1].isupper() and len(words[1]) > 1:
        return Span(word + 1, word + 2)
    opening = next((i for i in range(end - 2) if words[i] in OPENERS), None)
    if opening and words[end - 1] in CLOSERS and is_capitalised(words[end - 2]):
        return Span(word + opening + 1, word + end - 1)
    return None


def stated_aliases(document: Document, names: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    """Pairs of ``names``, which are in order, that the text gives to one thing."""
    known, aliased = set(names), None
    for name, following in zip_longest(names, names[1:]):
        if (term := _term_after(document, name)) in known and term:
            yield name, term
        if following is None or following.start >= sentence_of(document, name.start).end:
            continue
        gap = document.char_span(name).end, document.char_span(following).start
        listed = aliased == name and _ANOTHER.fullmatch(document.text, *gap)
        if listed or _INTRODUCES.fullmatch(document.text, *gap):
            yield name, (aliased := following)


def _term_after(document: Document, name: Span) -> Span | None:
    """Perhaps after "Ltd." or a description, as in ``Norvik, a bank (the "Lender")``."""
    words = document.words
    for word in range(name.end, min(len(words), name.end + DESCRIBING_WORDS)):
        if term := defined_term(document, word):
            adjacent = word - name.end < 2
            described = words[name.end] == "," and words[term.start - 1] != "("
            return term if adjacent or described else None
    return None
