"""The forms of a proper name, and whether a phrase is fit to be pasted as one."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from coref.document import Document
from coref.text.english import lexicon
from coref.text.english.cores import SHORT_WORDS
from coref.text.english.lexicon import folded, word_set
from coref.text.english.phrases import Kind, Phrase
from coref.text.english.titles import HE_TITLES, RANKS, SHE_TITLES
from coref.text.english.words import (
    is_capitalised,
    opens_sentence,
    relation,
    sentence_of,
    spelling,
    tag,
)

LONGEST_NAME = 2 * SHORT_WORDS  # in words

ADJECTIVE = re.compile(r"(?:an|ish|ese|ch|ic|iss|al|ous|ive|ern|i)$")
_DEGREES = word_set("so too how very not")
_QUOTES = word_set("\" “ ” ` `` ' '' ‘")
_PAIRS = ("()", "[]", "{}", "“”", "<>")
_HYPHENATED = re.compile(r"-[^\W\d]")
_SLASHED = re.compile(r"\w/")
_WORD = re.compile(r"\w[\w'’-]*")


class Form(NamedTuple):
    """What tells one proper name from another."""

    parts: frozenset[str]  # its capitalised words, without titles and ranks
    title: str  # "he", "she" or ""

    def fits(self, other: Form) -> bool:
        """Whether one could be a shorter form of the other."""
        if self.title and other.title and self.title != other.title:
            return False
        return self.parts <= other.parts or other.parts <= self.parts


def form_of(name: str) -> Form:
    words = [folded(word) for word in _WORD.findall(name) if is_capitalised(word)]
    words = [word.removesuffix("'s") for word in words if word not in lexicon.ARTICLES]
    first = words[0] if words else ""
    title = "he" if first in HE_TITLES else "she" if first in SHE_TITLES else ""
    return Form(frozenset(words) - RANKS or frozenset(words or [folded(name)]), title)


def can_name(document: Document, phrase: Phrase) -> bool:
    """Whether a phrase's short name is one that a person could have written in its place."""
    if phrase.kind not in (Kind.NAME, Kind.NOUN) or len(range(*phrase.core)) > LONGEST_NAME:
        return False
    text = document.text[slice(*document.char_span(phrase.core))]
    if any(text.count(pair[0]) != text.count(pair[1]) for pair in _PAIRS) or text.count('"') % 2:
        return False
    faults = (
        _is_fragment,
        _repeats_itself,
        _is_adjective,
        _is_quantified,
        _is_in_headline,
        _is_role,
    )
    return not any(fault(document, phrase) for fault in faults)


def _is_fragment(document: Document, phrase: Phrase) -> bool:
    """Cut short, as in "Great" of "Great Britain" and "the suit of woolly"."""
    last, words = phrase.core.end - 1, document.words
    initial = last == phrase.core.start and len(words[last].rstrip(".")) == 1
    if words[last] in "([{#*|/\\:;,=" or initial or words[last - 1 : last + 1] == ("&", "amp"):
        return True
    first_char = document.word_chars[phrase.core.start].start
    if _SLASHED.fullmatch(document.text, max(0, first_char - 2), first_char):
        return True  # "Gt cells" of "Gt/Gt cells"
    if _HYPHENATED.match(document.text, document.word_chars[last].end):
        return True  # "brother" of "brother-in-law"
    if phrase.kind is Kind.NOUN:
        if last == phrase.head and _only_modifies(document, last):
            return True
        first, after = spelling(document, phrase.core.start), spelling(document, last + 1)
        if spelling(document, last) in lexicon.AMOUNTS and after == "of":
            return True  # "a tiny number"
        if first in ("these", "those") and tag(document, last) in ("NN", "JJ") and after == ",":
            return True  # "these wild" of "these wild, hairy men"
        numbered = last + 1 < phrase.words.end and tag(document, last + 1) == "CD"
        unfinished = tag(document, last) in ("JJ", "JJS", "DT", "IN", "CC", "RB", "WDT")
        return (last > phrase.head and (numbered or unfinished)) or (
            unfinished and spelling(document, last - 1) in ("most", "more", "very")
        )
    last += spelling(document, last + 1) == "'s"  # "Tom" of "Tom's Midnight Garden"
    goes_on = tag(document, last + 1).startswith("NNP") and is_capitalised(words[last + 1])
    if not goes_on or last + 1 == sentence_of(document, last).end:
        return False
    return document.text[document.word_chars[last].end : document.word_chars[last + 1].start] == " "


def _only_modifies(document: Document, word: int) -> bool:
    """As "centre" does in "the centre phone number", and "tall" in "a tall, thin man"."""
    if tag(document, word) in ("JJ", "JJR"):
        listed = tag(document, word + 1) in (",", "CC") and tag(document, word + 2)[:2] == "JJ"
        return listed or relation(document, word) == "amod"
    negated = spelling(document, word + 2) == "n't"  # the "ca" of "can't" may be tagged a noun
    noun = tag(document, word + 1) in ("NN", "NNS") and not negated
    return noun and relation(document, word) == "compound"


def _repeats_itself(document: Document, phrase: Phrase) -> bool:
    """As in a false start, or where a heading runs into its text: "Ada Quill Ada Quill"."""
    words = [word for word in range(*phrase.core) if document.words[word][0].isalpha()]
    if any(document.words[word] in ("uh", "um") for word in words):
        return True
    if any(spelling(document, a) == spelling(document, b) for a, b in pairwise(words)):
        return True
    nouns = [spelling(document, word) for word in words if tag(document, word).startswith("NN")]
    return not phrase.coordinated and len(set(nouns)) < len(nouns)


def _is_quantified(document: Document, phrase: Phrase) -> bool:
    """Repeated, "not all senators" or "how many men" would not be the same people."""
    before = [spelling(document, word) for word in range(phrase.core.start, phrase.head)]
    quantified = len(before) > 1 and before[1] in ("all", "many", "few", "every")
    return quantified and before[0] in _DEGREES


def _is_adjective(document: Document, phrase: Phrase) -> bool:
    """A lone "French" or "Victorian", which only a capital makes look like a name."""
    word = phrase.head
    if len(range(*phrase.core)) > 1 or not ADJECTIVE.search(spelling(document, word)):
        return False
    before_noun = tag(document, word + 1) in ("NN", "NNS") and relation(document, word) == "amod"
    return before_noun or (tag(document, word) == "JJ" and relation(document, word) != "nsubj")


def _is_in_headline(document: Document, phrase: Phrase) -> bool:
    """As "This Man" is, which only a headline's capitals make look like a name."""
    points = spelling(document, phrase.core.start) in lexicon.DEMONSTRATIVES
    return points and phrase.kind is Kind.NAME and is_capitalised(document.words[phrase.core.start])


def _is_role(document: Document, phrase: Phrase) -> bool:
    """As "Hero of the story" is, which only its place in the sentence makes look like a name."""
    start, end = phrase.core
    words = document.words[start:end]
    lower = words[1:2] == ("of",) and not any(map(is_capitalised, words[1:]))
    return phrase.kind is Kind.NAME and lower and opens_sentence(document, start)


def is_quoted_name(document: Document, phrase: Phrase) -> bool:
    """As "The Rival" is, whose capital is its own."""
    marks = {spelling(document, phrase.core.start - 1), spelling(document, phrase.core.end)}
    return phrase.kind is Kind.NAME and marks <= _QUOTES
