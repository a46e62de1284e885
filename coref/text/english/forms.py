"""The forms of a proper name, and whether a phrase is fit to be pasted as one."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from coref.document import Document, Span
from coref.text.english import lexicon
from coref.text.english.cores import SHORT_WORDS
from coref.text.english.lexicon import folded, word_set
from coref.text.english.phrases import Kind, Phrase, analyse
from coref.text.english.titles import HE_TITLES, RANKS, SHE_TITLES
from coref.text.english.words import is_capitalised, relation, sentence_of, spelling, tag

LONGEST_NAME = 2 * SHORT_WORDS  # in words

_ADJECTIVE = re.compile(r"(?:an|ish|ese|ch|ic|iss|al|ous|ive|ern|i)$")
_DEGREES = word_set("nearly almost so too how very not")
_PAIRS = ("()", "[]", "{}", "“”", "<>")
_HYPHENATED = re.compile(r"-[^\W\d]")
_CUT_OFF = re.compile(r"[^\W\d]- \Z")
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


def as_name(document: Document, phrase: Phrase, person: bool) -> Phrase:
    """The phrase, with its core cut to what is pasted: "a guy named Mario" gives "Mario"."""
    if phrase.kind not in (Kind.NAME, Kind.NOUN) or phrase.coordinated:
        return phrase
    start, end = phrase.core
    for word in reversed(range(start, end - 1)):
        if _is_cut_off(document, word):  # "the pa- the painter"
            again = analyse(document, document.char_span((word + 1, phrase.words.end)), person)
            if again:  # whose tags the false start may have spoilt
                kind = phrase.kind if again.kind is Kind.OTHER else again.kind
                return replace(again, kind=kind, words=phrase.words)
    if phrase.kind is Kind.NOUN and spelling(document, phrase.head + 1) in ("named", "called"):
        start = end = phrase.head + 2
        while end < phrase.words.end and tag(document, end).startswith("NNP"):
            end += 1
        named = replace(phrase, kind=Kind.NAME, head=end - 1, core=Span(start, end))
        return named if end > start else phrase
    for word in range(start + 1, phrase.head):
        if _opens_aside(document, word):  # the parse took a word in it as head
            before = analyse(document, document.char_span((start, word)), person)
            return replace(before, words=phrase.words) if before else phrase
    for word in range(phrase.head + 1, end):
        form = spelling(document, word)
        clause = form in lexicon.ARTICLES and tag(document, word - 1).startswith("NN")
        clause = clause and not person  # "Peter the Great", but "the bill the House passed"
        stressing = form.endswith(("self", "selves")) or document.words[word] == "alone"
        if stressing or (person and form == "'s") or clause:
            return replace(phrase, core=Span(start, word))
    return phrase


def _is_cut_off(document: Document, word: int) -> bool:
    """As a transcript marks a false start. In "pre- and post-war", the word is only shortened."""
    if not document.words[word].endswith("-"):
        return False
    start, end = document.word_chars[word]
    goes_on = spelling(document, word + 1) in (*lexicon.CONJUNCTIONS, "to", ",")
    broken = _CUT_OFF.search(document.text[max(0, start - 1) : end + 1])
    return bool(broken) and not goes_on and document.text[end + 1 : end + 2] != "\n"


def _opens_aside(document: Document, word: int) -> bool:
    """As "who" does, and the comma in "Tom, her brother"."""
    if (form := spelling(document, word)) != ",":
        return form in ("which", "who")
    named = is_capitalised(document.words[word - 1]) and tag(document, word - 1)[:2] != "RB"
    return named and tag(document, word + 1) in ("DT", "PRP$")


def can_name(document: Document, phrase: Phrase) -> bool:
    """Whether a phrase's short name is one that a person could have written in its place."""
    if phrase.kind not in (Kind.NAME, Kind.NOUN) or len(range(*phrase.core)) > LONGEST_NAME:
        return False
    text = document.text[slice(*document.char_span(phrase.core))]
    if any(text.count(pair[0]) != text.count(pair[1]) for pair in _PAIRS) or text.count('"') % 2:
        return False
    faults = (_is_fragment, _repeats_itself, _is_adjective, _is_quantified, _is_in_headline)
    return not any(fault(document, phrase) for fault in faults)


def _is_fragment(document: Document, phrase: Phrase) -> bool:
    """Cut short, as in "Great" of "Great Britain" and "the suit of woolly"."""
    last, words = phrase.core.end - 1, document.words
    if words[last] in "([{#*|/\\:;,=" or (last == phrase.core.start and len(words[last]) == 1):
        return True
    if _HYPHENATED.match(document.text, document.word_chars[last].end):
        return True  # "brother" of "brother-in-law"
    if phrase.kind is Kind.NOUN:
        if last == phrase.head and _only_modifies(document, last):
            return True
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
    if tag(document, word) == "JJ":
        return relation(document, word) == "amod"
    noun = tag(document, word + 1) in ("NN", "NNS") and spelling(document, word + 2) != "n't"
    return noun and relation(document, word) == "compound"


def _repeats_itself(document: Document, phrase: Phrase) -> bool:
    """As in a false start, or where a heading runs into its text: "Ada Quill Ada Quill"."""
    words = [word for word in range(*phrase.core) if document.words[word][0].isalpha()]
    if any(spelling(document, a) == spelling(document, b) for a, b in pairwise(words)):
        return True
    nouns = [spelling(document, word) for word in words if tag(document, word).startswith("NN")]
    return not phrase.coordinated and len(set(nouns)) < len(nouns)


def _is_quantified(document: Document, phrase: Phrase) -> bool:
    """Repeated, "nearly all senators" or "so many men" would not be the same people."""
    before = [spelling(document, word) for word in range(phrase.core.start, phrase.head)]
    return before[:1] == ["all"] or (
        len(before) > 1 and before[1] in ("all", "many", "few", "every") and before[0] in _DEGREES
    )


def _is_adjective(document: Document, phrase: Phrase) -> bool:
    """A lone "French" or "Victorian", which only a capital makes look like a name."""
    word = phrase.head
    if len(range(*phrase.core)) > 1 or not _ADJECTIVE.search(spelling(document, word)):
        return False
    before_noun = tag(document, word + 1) in ("NN", "NNS") and relation(document, word) == "amod"
    return before_noun or (tag(document, word) == "JJ" and relation(document, word) != "nsubj")


def _is_in_headline(document: Document, phrase: Phrase) -> bool:
    """As "This Man" is, which only a headline's capitals make look like a name."""
    points = spelling(document, phrase.core.start) in lexicon.DEMONSTRATIVES
    return points and phrase.kind is Kind.NAME and is_capitalised(document.words[phrase.core.start])
