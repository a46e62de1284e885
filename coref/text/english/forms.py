"""The forms of a proper name, and whether a phrase is fit to be pasted as one."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from coref.document import Document, Span
from coref.text.english import lexicon
from coref.text.english.common import common_words
from coref.text.english.cores import SHORT_WORDS
from coref.text.english.lexicon import folded, word_set
from coref.text.english.phrases import Kind, Phrase, analyse
from coref.text.english.titles import HE_TITLES, RANKS, SHE_TITLES
from coref.text.english.words import BREAKS, is_capitalised, opens_sentence, relation, sentence_of, spelling, tag

LONGEST_NAME = 2 * SHORT_WORDS  # in words

_ADJECTIVE = re.compile(r"(?:an|ish|ese|ch|ic|iss|al|ous|ive|ern|i)$")
_DEGREES = word_set("so too how very not")
_PLACING = word_set("along back down out over together up")  # "his girl back on Earth"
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
    """The phrase, with its core fitted to what is pasted: "a guy named Mario" gives "Mario"."""
    if phrase.kind not in (Kind.NAME, Kind.NOUN):
        return _noun_within(document, phrase, person)
    if phrase.coordinated:
        return _without_gloss(document, phrase, person)
    phrase = _cut(document, phrase, person)
    start, end = phrase.core
    if start == phrase.words.start and _has_lost_a_word(document, phrase, person):
        return replace(phrase, core=Span(start - 1, end))
    return phrase


def _noun_within(document: Document, phrase: Phrase, person: bool) -> Phrase:
    """Of "all of our plans", and of "the tools built into cars" when it is parsed as a clause."""
    start, end = phrase.words
    first = spelling(document, start)
    if first in ("all", "both") and spelling(document, start + 1) == "of" and start + 2 < end:
        start += 2
    elif first == "the" and tag(document, phrase.head) in ("VBD", "VBN"):
        end = phrase.head
    else:
        return phrase
    inner = analyse(document, document.char_span((start, end)), person)
    if inner and inner.kind is Kind.NOUN and tag(document, inner.head) in ("NN", "NNS"):
        return replace(as_name(document, inner, person), words=phrase.words)
    return phrase


def _without_gloss(document: Document, phrase: Phrase, person: bool) -> Phrase:
    """As the parse has it, "dill, or Anethum" is a list."""
    start, end = phrase.core
    mark = next((word for word in range(phrase.head, end) if document.words[word] in BREAKS), end)
    if mark < end and spelling(document, mark + 1) == "or":
        before = analyse(document, document.char_span((start, mark)), person)
        return replace(before, words=phrase.words) if before else phrase
    return phrase


def _has_lost_a_word(document: Document, phrase: Phrase, person: bool) -> bool:
    """As the mentions in "the [Invisible Man]" and "Vasily [Egorovich Raev]" have."""
    words, (start, end) = document.words, phrase.core
    before = spelling(document, start - 1)
    if before == "the":
        goes_on = tag(document, end).startswith(("NN", "JJ", "HYPH", "CC", "VBG", "VBN", "CD"))
        return not goes_on and relation(document, phrase.head) != "compound"
    if not (person and phrase.kind is Kind.NAME and before.isalpha() and words[start - 1].istitle()):
        return False
    if document.text[document.word_chars[start - 1].end : document.word_chars[start].start] != " ":
        return False
    joined = relation(document, start) == "flat" or (start == 1 and end - start > 1)
    common = before in RANKS or before in common_words() or _ADJECTIVE.search(before)
    return joined and tag(document, start - 1) == "NNP" and not common


def _cut(document: Document, phrase: Phrase, person: bool) -> Phrase:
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
        placing = form in _PLACING or (form == "as" and tag(document, word + 1) == "DT")
        placing = placing and word == phrase.head + 1 and document.words[word].islower()
        if stressing or placing or (person and form == "'s") or clause:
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
    return not any(fault(document, phrase) for fault in (*faults, _is_role))


def _is_fragment(document: Document, phrase: Phrase) -> bool:
    """Cut short, as in "Great" of "Great Britain" and "the suit of woolly"."""
    last, words = phrase.core.end - 1, document.words
    initial = last == phrase.core.start and len(words[last].rstrip(".")) == 1
    if words[last] in "([{#*|/\\:;,=" or initial or words[last - 1 : last + 1] == ("&", "amp"):
        return True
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
    if len(range(*phrase.core)) > 1 or not _ADJECTIVE.search(spelling(document, word)):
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
