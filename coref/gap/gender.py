"""Rewording rows so that a system cannot lean on gender. Trees and names stay as they are."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from coref.document import Document
from coref.gap.parsed import ParsedRow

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
    return _reworded(row, lambda word, _: NEUTRAL_PRONOUN if word in PRONOUNS else word)


def with_genders_swapped(row: ParsedRow) -> ParsedRow:
    def swapped(word: str, index: int) -> str:
        tag = row.syntax.tags[index]
        if word == "her":
            return "his" if tag == "PRP$" else "him"
        if word == "his":
            return "her" if tag == "PRP$" else "hers"
        in_name = tag.startswith("NNP") and word.rstrip(".") not in _TITLES
        return word if in_name else _OPPOSITES.get(word, word)

    return _reworded(row, swapped)


def _reworded(row: ParsedRow, change: Callable[[str, int], str]) -> ParsedRow:
    """``change`` maps a word, in lower case, and its index to the word that replaces it."""
    old, words = row.document, []
    for index, word in enumerate(old.words):
        new = change(word.lower(), index)
        words.append(word if new == word.lower() else new.title() if word[0].isupper() else new)
    spaces = [left.end < right.start for left, right in pairwise(old.word_chars)]
    sentences = (words[start:end] for start, end in old.sentences)
    document = Document.from_words(old.id, sentences, spaces=spaces, syntax=old.syntax)
    return replace(row, document=document)
