"""Where each proper name starts and ends, from the tagger's marks and how names are written."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from coref.document import Document, Span
from coref.entities.capitals import without_common_words
from coref.entities.definitions import CLOSERS, LONGEST_TERM, OPENERS, defined_term, term_after
from coref.entities.heads import INSIDE, OUTSIDE
from coref.entities.names import DIVISIONS, LEGAL_FORMS, MINOR_WORDS, NUMERAL
from coref.text.english.lexicon import MONTHS, word_set
from coref.text.english.titles import TITLES
from coref.text.english.words import (
    PARTICLES,
    is_capitalised,
    is_pronoun,
    opens_sentence,
    relation,
    sentence_of,
    spelling,
    tag,
)

_BEGINS_A_CLAUSE = ("VBZ", "VBD", "VBP", "MD")
_IN_A_PERSON = PARTICLES | {"-"}
_IN_ANY_NAME = _IN_A_PERSON | {"of", "the", "for", "&", "'s", "’s"}
_IN_A_TITLE = _IN_ANY_NAME | MINOR_WORDS | word_set("or by with from n't 'm 're 'll :")
_MONTHS = MONTHS | {month[:3] for month in MONTHS} | {"sept"}
# Alone, each of these is said to anybody.
_ADDRESS = word_set(
    "sir miss mister madam ma'am missus monsieur mademoiselle esquire mr mrs mr. mrs."
)
LONGEST_TITLE = 8


def name_spans(document: Document, places: Sequence[int], people: np.ndarray) -> list[Span]:
    """In order. Each word has the tagger's place for it, and whether it is likely a person's."""
    names = _with_titles(list(_names(document, places, people)), _quoted_titles(document))
    names = list(without_common_words(document, list(_whole(document, names))))
    spans = sorted([*names, *_terms(document, names)])
    return [n for n in spans if n.end - n.start > 1 or spelling(document, n.start) not in _ADDRESS]


def _names(document: Document, places: Sequence[int], people: np.ndarray) -> Iterator[Span]:
    words = document.words
    for sentence in document.sentences:
        word = free = sentence.start
        while word < sentence.end:
            if places[word] == OUTSIDE and not _is_division(document, word, places, people):
                word += 1
                continue
            start, word = _beginning(document, word, free, places, people), word + 1
            while word < sentence.end and (more := _more(document, word, places, people)):
                word = min(word + more, sentence.end)
            run = _without_office(document, range(start, word), people)
            firm = [w for w in run if words[w][0].isalnum() and words[w] not in MINOR_WORDS]
            if any(is_capitalised(words[w]) and not is_pronoun(document, w) for w in firm):
                name = _numbered(document, Span(firm[0], firm[-1] + 1), free, people[firm[-1]])
                yield name
                free = name.end


def _numbered(document: Document, name: Span, free: int, person: bool) -> Span:
    """With the number that tells it from its like: "Henry VIII", "Apollo 11", "2002 Olympics"."""
    (start, end), syntax = name, document.syntax
    goes_on = end < sentence_of(document, start).end  # or a heading's number may follow
    if goes_on and NUMERAL.fullmatch(spelling(document, end)) and document.words[end].isupper():
        return Span(start, end + (not is_pronoun(document, end)))
    if person or not syntax or spelling(document, end - 1).rstrip(".") in _MONTHS:
        return name

    def belongs(word: int, pattern: str) -> bool:
        is_number = re.fullmatch(pattern, spelling(document, word))
        return bool(is_number) and start <= syntax.heads[word] < end

    dated = start > free and belongs(start - 1, r"1\d{3}|20\d\d")
    return Span(start - dated, end + belongs(end, r"\d{1,4}"))


def _is_title_case(words: Sequence[str]) -> bool:
    """Unlike what is shouted, and "Ada and I"."""
    ends = is_capitalised(words[0]) and is_capitalised(words[-1]) and not words[-1].isupper()
    return ends and all(is_capitalised(w) or w.isdigit() or w in _IN_A_TITLE for w in words)


def _quoted_titles(document: Document) -> Iterator[Span]:
    """As in: she sang "Two Doors Down". Speech has its punctuation inside the marks."""
    words = document.words
    for start in (n + 1 for n, word in enumerate(words) if word in OPENERS):
        inside = words[start : start + LONGEST_TITLE + 1]
        size = next((n for n, word in enumerate(inside) if word in CLOSERS), 0)
        if size > 1 and _is_title_case(inside[:size]):
            yield Span(start, start + size)


def _with_titles(names: Sequence[Span], quoted: Iterable[Span]) -> list[Span]:
    """A title takes the place of the names in it, unless it is a nickname within one."""
    at = {word: name for name in names for word in range(*name)}
    titles = [t for t in quoted if t.start - 1 not in at and t.end not in at]
    inner = {at.get(word) for title in titles for word in range(*title)}
    return sorted([*titles, *(name for name in names if name not in inner)])


def _beginning(
    document: Document, word: int, free: int, places: Sequence[int], people: np.ndarray
) -> int:
    """Where the name starts whose first mark is at this word. Those before ``free`` are taken."""
    words, start = document.words, word
    joiners = _IN_A_PERSON if people[word] else _IN_ANY_NAME
    continues = places[word] == INSIDE
    while continues and start > max(free, word - 2) and words[start - 1] in joiners:
        start -= 1
    first = word
    while start > free and is_capitalised(words[start - 1]) and _may_begin(document, start - 1):
        first = start = start - 1
    has_article = first > free and spelling(document, first - 1) == "the"  # "the Asian Games"
    return first if continues or (has_article and not people[word]) else word


def _without_office(document: Document, run: range, people: np.ndarray) -> range:
    """The name in "Governor of Ohio" is Ohio's. "Duke of Kent" is a person's own."""
    for word in run[1:-1]:
        is_office = TITLES.get(spelling(document, word - 1)) == "" and people[word - 1]
        if is_office and document.words[word] == "of":
            return range(word + 1, run.stop)
    return run


def _may_begin(document: Document, word: int) -> bool:
    if is_pronoun(document, word) or spelling(document, word) in MINOR_WORDS:
        return False
    return not opens_sentence(document, word) or tag(document, word)[:2] in ("NN", "JJ")


def _is_division(document: Document, word: int, places: Sequence[int], people: np.ndarray) -> bool:
    """As the "Western" of "Western Ukraine" is."""
    if spelling(document, word) not in DIVISIONS or not document.words[word].istitle():
        return False
    named = word + 1 < len(places) and places[word + 1] != OUTSIDE and not people[word + 1]
    return named and not opens_sentence(document, word)


def _more(document: Document, word: int, places: Sequence[int], people: np.ndarray) -> int:
    """How many words, from this one on, belong to the name that has come as far as it."""
    words = document.words[word : word + 4]
    capitals = [
        is_capitalised(text) and not is_pronoun(document, word + i) for i, text in enumerate(words)
    ]
    capitals += [False] * 4
    if people[word - 1] and len(words) == 4 and capitals[1] and capitals[3] and people[word + 3]:
        quoted = words[0] in OPENERS and words[2] in CLOSERS
        if quoted or (words[0], words[2]) == ("(", ")"):
            return 4  # James "Jimmy" Frise
    if words[0] == "," and capitals[1] and words[1].lower().rstrip(".") in LEGAL_FORMS:
        return 2
    after_a_thing = is_capitalised(document.words[word - 1]) and not people[word - 1]
    if after_a_thing and capitals[0] and capitals[1] and people[word : word + 2].all():
        return 0  # "the envoy to the United States Ada Quill"
    particles = next((i for i, text in enumerate(words) if text not in PARTICLES), 0)
    if particles and capitals[particles]:
        return particles + 1
    hyphen = words[0] == "-" and capitals[1]
    hyphen = hyphen and (_is_unspaced(document, word + 1) or places[word + 1] == INSIDE)
    couple = people[word - 1] and people[word + 1 : word + 2].any()  # but "Norvik & Kestrel"
    if hyphen or (words[0] == "&" and capitals[1] and (not couple or places[word + 1] == INSIDE)):
        return 2
    return int(_goes_on(document, word, places[word], people))


def _goes_on(document: Document, word: int, place: int, people: np.ndarray) -> bool:
    """Two names side by side are mostly one, unless they are as in "told Ann Tom had left"."""
    if place == INSIDE or not is_capitalised(document.words[word]):
        return place == INSIDE
    if spelling(document, word).rstrip(".") in LEGAL_FORMS:
        return True
    if people[word - 1] and _is_surname(document, word):
        return True
    if place == OUTSIDE:
        return tag(document, word).startswith("NN") and not people[word - 1]
    titled = spelling(document, word - 1).rstrip(".") in TITLES
    return titled or (not people[word] and is_capitalised(document.words[word - 1]))


def _is_surname(document: Document, word: int) -> bool:
    """Whether the parser joins it to the name before, and it is not the next clause's subject."""
    if not document.syntax or relation(document, word) != "flat":
        return False
    is_object = relation(document, document.syntax.heads[word]) in ("obj", "iobj")
    return not (is_object and tag(document, word + 1) in _BEGINS_A_CLAUSE)


def _whole(document: Document, names: Sequence[Span]) -> Iterator[Span]:
    """A name that was found in pieces is whole if it is found whole elsewhere."""
    words, done = document.words, 0
    known = {words[start:end] for start, end in names}
    for start, end in names:
        longer = (e for e in range(start + LONGEST_TERM, end, -1) if words[start:e] in known)
        if start >= done:
            yield Span(start, done := min(len(words), next(longer, end)))


def _is_unspaced(document: Document, word: int) -> bool:
    return document.word_chars[word - 1].end == document.word_chars[word].start


def _terms(document: Document, names: Sequence[Span]) -> Iterator[Span]:
    """Further uses of defined terms, and of the single words that are names elsewhere."""
    words, taken = document.words, bytearray(len(document.words))
    for start, end in names:
        taken[start:end] = b"\1" * (end - start)
    defined = (defined_term(document, i) for i, word in enumerate(words) if word == "(")
    known = {words[slice(*span)] for span in defined if span}
    known |= {words[a:b] for a, b in names if b - a == 1 and not opens_sentence(document, a)}
    lone = [i for i, word in enumerate(words) if is_capitalised(word) and not taken[i]]
    inner = Counter(
        words[i] for i in lone if _stands_alone(document, i) and not opens_sentence(document, i)
    )
    known |= {(w,) for w, count in inner.items() if count > 2}
    # The parser takes an acronym such as "WHO" or "ACT" for the word that it spells.
    terms = (words[slice(*span)] for name in names if (span := term_after(document, name)))
    acronyms = {term[0] for term in terms if term[0].isupper()}
    for start in lone:
        for end in range(min(len(words), start + LONGEST_TERM), start, -1):
            if words[start:end] in known and not any(taken[start:end]):
                if end - start > 1 or _stands_alone(document, start, words[start] in acronyms):
                    taken[start:end] = b"\1" * (end - start)
                    yield Span(start, end)
                break


def _stands_alone(document: Document, word: int, is_noun: bool = False) -> bool:
    """A noun that is not one capital among others, as in a heading."""
    beside = [i for i in (word - 1, word + 1) if 0 <= i < len(document.words)]
    capitals = [i for i in beside if is_capitalised(document.words[i]) and tag(document, i) != "DT"]
    return (is_noun or tag(document, word).startswith("NN")) and not capitals
