"""Rewording rows so that a system cannot lean on gender. Trees and names stay as they are."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from coref.document import Document
from coref.gap.published.parsed import ParsedRow

NEUTRAL_PRONOUN = "ze"
PRONOUNS = ("he", "him", "his", "himself", "she", "her", "hers", "herself")

# Words that differ in gender and little else.
_PAIRS = """
    he/she himself/herself man/woman men/women boy/girl boys/girls male/female father/mother
    fathers/mothers son/daughter sons/daughters brother/sister brothers/sisters husband/wife
    husbands/wives uncle/aunt nephew/niece grandfather/grandmother grandson/granddaughter
    boyfriend/girlfriend widower/widow king/queen prince/princess actor/actress
    chairman/chairwoman mr/mrs mr./mrs.
"""
PAIRS = [pair.split("/") for pair in _PAIRS.split()]
_OPPOSITES = {word: other for pair in PAIRS for word, other in (pair, pair[::-1])}
_OPPOSITES |= {"him": "her", "hers": "his", "ms": "mr", "ms.": "mr."}
_TITLES = ("mr", "mrs", "ms")


def with_neutral_pronouns(row: ParsedRow) -> ParsedRow:
    words = row.document.words
    neutral = [_cased_as(w, NEUTRAL_PRONOUN) if w.lower() in PRONOUNS else w for w in words]
    return replace(row, document=reworded(row.document, neutral))


def with_genders_swapped(row: ParsedRow) -> ParsedRow:
    words = list(map(opposite_word, row.document.words, row.syntax.tags))
    return replace(row, document=reworded(row.document, words))


def opposite_word(word: str, tag: str) -> str:
    """The word for the other gender, if there is one and this is not part of a name."""
    plain = word.lower()
    if plain == "her":
        return _cased_as(word, "his" if tag == "PRP$" else "him")
    if plain == "his":
        return _cased_as(word, "her" if tag == "PRP$" else "hers")
    in_name = tag.startswith("NNP") and plain.rstrip(".") not in _TITLES
    return word if in_name or plain not in _OPPOSITES else _cased_as(word, _OPPOSITES[plain])


def reworded(old: Document, words: Sequence[str]) -> Document:
    """The document with other words in the same places, and its trees, speakers and clusters."""
    return Document.from_words(
        old.id,
        (words[start:end] for start, end in old.sentences),
        speakers=old.speakers,
        spaces=[left.end < right.start for left, right in pairwise(old.word_chars)],
        clusters=old.clusters,
        syntax=old.syntax,
        genre=old.genre,
        scheme=old.scheme,
    )


def _cased_as(word: str, new: str) -> str:
    return new.title() if word[0].isupper() else new
