"""Where a text says that one name is another's: defined terms, acronyms and "known as"."""

import re
from collections import Counter, defaultdict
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
_HOW = r"(?:(?:also|often|now|then|later|sometimes|better|best|more|which is|\w+ly) ){0,3}"
# What stands between a name and its alias. The second kind is as in "(Spanish: ...)".
_INTRODUCES = re.compile(
    rf"{_MARKS}(?:\([^()]*\)\s*)?[,(;]\s*(?:[^(),]*;\s*)?{_HOW}{_CALLED}(?: the)?{_MARKS}"
    rf"|{_MARKS}\(\s*(?:[A-Z][a-z]+(?:ish|an|ese|ch|ic|ew)|Latin|Greek|Hindi)\s*:{_MARKS}"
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
    defined: dict[tuple[str, ...], list[tuple[Span, Span]]] = defaultdict(list)
    for name in names:
        if (term := term_after(document, name)) and term in known:
            defined[document.words[slice(*term)]].append((name, term))
    for pairs in defined.values():  # a term that several have, such as "Party", is a role
        if len({document.words[slice(*name)] for name, _ in pairs}) == 1:
            yield pairs[0]
    for name, following in zip_longest(names, names[1:]):
        if following is None or following.start >= sentence_of(document, name.start).end:
            continue
        gap = document.char_span(name).end, document.char_span(following).start
        listed = aliased == name and _ANOTHER.fullmatch(document.text, *gap)
        if listed or _INTRODUCES.fullmatch(document.text, *gap):
            yield name, (aliased := following)


def term_after(document: Document, name: Span) -> Span | None:
    """Perhaps after "Ltd." or a description, as in ``Norvik, a bank (the "Lender")``."""
    words = document.words
    for word in range(name.end, min(len(words), name.end + DESCRIBING_WORDS)):
        if term := defined_term(document, word):
            adjacent = word - name.end < 2
            if words[term.start - 1] == "(":  # its letters are the name's, unlike "Ann Lee (USA)"
                letters = Counter(filter(str.isalpha, words[term.start]))
                spelt = Counter("".join(words[slice(*name)]).upper())
                initial = any(word[0] in letters for word in words[slice(*name)])
                return term if adjacent and initial and letters <= spelt else None
            return term if adjacent or words[name.end] == "," else None
    return None
