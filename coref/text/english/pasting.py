"""Which words of a mention are pasted as its name, where the span or the parse has slipped."""

from __future__ import annotations

import re
from dataclasses import replace

from coref.document import Document, Span
from coref.text.english import lexicon
from coref.text.english.common import common_words
from coref.text.english.forms import ADJECTIVE
from coref.text.english.lexicon import word_set
from coref.text.english.phrases import Kind, Phrase, analyse
from coref.text.english.titles import RANKS
from coref.text.english.words import BREAKS, is_capitalised, relation, spelling, tag

_PLACING = word_set("along back down out over together up")  # "his girl back on Earth"
_CUT_OFF = re.compile(r"[^\W\d]- \Z")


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
    if not (
        person and phrase.kind is Kind.NAME and before.isalpha() and words[start - 1].istitle()
    ):
        return False
    if document.text[document.word_chars[start - 1].end : document.word_chars[start].start] != " ":
        return False
    joined = relation(document, start) == "flat" or (start == 1 and end - start > 1)
    common = before in RANKS or before in common_words() or ADJECTIVE.search(before)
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
    rest = document.words[phrase.head + 1 : end]
    if person and phrase.kind is Kind.NOUN and len(rest) > 1 and all(map(str.istitle, rest)):
        # "Leading party figure Ada Quill", whatever the tags.
        return replace(phrase, kind=Kind.NAME, head=end - 1, core=Span(phrase.head + 1, end))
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
    if (form := spelling(document, word)) in ("-", "–", "—"):
        start, end = document.word_chars[word]
        spaced = document.text[start - 1 : end + 1] == f" {form} "
        return spaced and tag(document, word - 2) == tag(document, word - 1) == "NNP"
    if form != ",":
        return form in ("which", "who")
    named = is_capitalised(document.words[word - 1]) and tag(document, word - 1)[:2] != "RB"
    return named and tag(document, word + 1) in ("DT", "PRP$")
