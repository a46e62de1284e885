"""Phrases that are fit to paste, but that the words around them show to be less than a name."""

from coref.document import Document, Span
from coref.text.english.common import common_words
from coref.text.english.phrases import Kind, Phrase
from coref.text.english.words import is_capitalised, opens_sentence, relation, spelling, tag

_ANYBODY = ("boy", "girl", "lady", "man", "woman")
_LONGEST_HONOUR = 4
_IN_A_NAME = ("compound", "flat")


def is_headline(document: Document, description: Phrase) -> bool:
    """Whether a description may have lost its article, as in "Parents sue school"."""
    first = description.core.start
    return is_capitalised(document.words[first]) and tag(document, first)[:2] == "NN"


def lacks_article(document: Document, name: Phrase) -> bool:
    """As the "Englishman" of "a young Englishman" does."""
    start, end = name.core
    before = start - 1 - (tag(document, start - 1) in ("JJ", "VBN"))
    return end - start == 1 and spelling(document, before) in ("a", "an", "the")


def is_tail(document: Document, name: Phrase) -> bool:
    """As the "Holdings" of "Norvik Holdings" is."""
    start, end = name.core
    if end - start > 1 or tag(document, start - 1)[:3] != "NNP":
        return False
    gap = document.text[document.word_chars[start - 1].end : document.word_chars[start].start]
    if spelling(document, start) in common_words():
        return "\n" not in gap or not opens_sentence(document, start)
    return relation(document, start - 1) in _IN_A_NAME and not opens_sentence(document, start)


def names_nobody(document: Document, name: Phrase) -> bool:
    """As a headline's "Woman" does, and the honour in "Ada Quill, OBE"."""
    start, end = name.core
    word = document.words[start]
    follows = spelling(document, start - 1) == "," and tag(document, start - 2) == "NNP"
    honour = follows and word.isupper() and len(word) <= _LONGEST_HONOUR
    return end - start == 1 and (honour or word.lower() in _ANYBODY)


def is_part_of_a_list(document: Document, name: Phrase, pronoun: Span) -> bool:
    """After "the men and the woman", a "they" is seldom the men alone."""
    if _is_cut_from_a_list(document, name):
        return True
    if not document.syntax or spelling(document, name.words.end) != "and":
        return False
    last = document.syntax.heads[name.words.end]
    listed = document.syntax.heads[last] == name.head and tag(document, last).startswith("NN")
    return listed and last < pronoun.start


def _is_cut_from_a_list(document: Document, name: Phrase) -> bool:
    """As "Ada" is from the mention "Ada, Tom, Eve", whatever the parse says."""
    rest = {document.words[word] for word in range(*name.words) if word not in range(*name.core)}
    joins = rest & {",", "and"}
    alone = name.kind is Kind.NAME and not name.coordinated
    return alone and bool(joins) and all(map(is_capitalised, rest - joins))
