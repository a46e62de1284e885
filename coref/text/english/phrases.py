"""What kind of phrase a mention is.

The parse is a guide that is sometimes wrong, so spelling and punctuation can overrule it. A
document without a parse is judged on those alone.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from coref.document import Document, Span
from coref.text.english import lexicon
from coref.text.english.cores import (
    core_end,
    name_in_apposition,
    name_start,
    trimmed,
)
from coref.text.english.heads import head_of, last_conjunct
from coref.text.english.lexicon import folded
from coref.text.english.words import (
    PARTICLES,
    is_capitalised,
    is_possessive_mark,
    is_pronoun,
    one_line,
    opens_sentence,
    relation,
    tag,
)

_NO_NOUNS = lexicon.DETERMINERS | lexicon.PRO_FORMS
_NOUN_ENDINGS = ("tion", "sion", "ment", "ness", "ity", "ing", "ism", "ogy", "ance", "ence")


class Kind(StrEnum):
    PRONOUN = "pronoun"
    NAME = "name"
    NOUN = "noun"
    VERB = "verb"
    OTHER = "other"


@dataclass(frozen=True)
class Phrase:
    """A mention's grammar. Positions are word indices."""

    kind: Kind
    words: Span  # without a final possessive mark
    head: int
    core: Span  # the words of its short name
    coordinated: bool = False


def mention_kind(document: Document, span: Span) -> Kind:
    """What kind of phrase the mention at these characters is."""
    phrase = analyse(document, span)
    return phrase.kind if phrase else Kind.OTHER


def short_name(document: Document, span: Span, person: bool = False) -> str:
    """A mention on one line, without its asides, clauses and possessive mark."""
    phrase = analyse(document, span, person)
    start, end = document.char_span(phrase.core) if phrase else span
    return one_line(document.text[max(start, span[0]) : min(end, span[1])])


def analyse(document: Document, span: Span, person: bool = False) -> Phrase | None:
    """The grammar of the mention at these characters; None if it holds no word.

    ``person`` says that it is called "he" or "she". A capital then makes it a name, whatever
    the tagger made of an unfamiliar word at the start of a sentence.
    """
    found = document.word_span(span)
    if found is None:
        return None
    start, end = found
    if end - start == 1 and is_pronoun(document, start):  # half of all mentions
        return Phrase(Kind.PRONOUN, found, start, found)
    if end - start > 1 and is_possessive_mark(document, start, end - 1):
        end -= 1
    words = Span(start, end)
    head = head_of(document, words)
    kind = _kind(document, words, head, person)
    if kind not in (Kind.NAME, Kind.NOUN):
        return Phrase(kind, words, head, words)
    if (last := last_conjunct(document, words, head)) is not None:
        core = Span(start, core_end(document, Span(start, end), last))
        return Phrase(kind, words, head, trimmed(document, core, head), coordinated=True)
    if kind is Kind.NOUN and (name := name_in_apposition(document, words, head)) is not None:
        kind, head, start = Kind.NAME, name.end - 1, name.start
    if kind is Kind.NAME:
        start = name_start(document, start, head)
    core = Span(start, core_end(document, Span(start, end), head))
    return Phrase(kind, words, head, trimmed(document, core, head))


def _kind(document: Document, words: Span, head: int, person: bool) -> Kind:
    text, head_tag = document.words[head], tag(document, head)
    alone = words.end - words.start == 1
    first = folded(document.words[words.start])
    if is_pronoun(document, head) or (alone and first in lexicon.PRO_FORMS):
        return Kind.PRONOUN
    if not any(map(str.isalpha, text)) or folded(text) in _NO_NOUNS:
        return Kind.NOUN if head_tag == "CD" and not alone else Kind.OTHER
    if folded(text) in lexicon.QUANTIFIERS:
        return Kind.OTHER
    capitalised = is_capitalised(text)
    if person and capitalised:
        return Kind.NAME
    if head_tag.startswith("NNP") or (text in PARTICLES and _is_between_capitals(document, head)):
        return Kind.NAME if capitalised or alone or text in PARTICLES else Kind.NOUN
    if capitalised and not opens_sentence(document, head) and head_tag[:2] in ("", "NN"):
        return Kind.NAME
    if not head_tag:
        # A lone word in lower case may be a verb.
        return Kind.NOUN if not alone else Kind.NAME if capitalised else Kind.OTHER
    determined = head > words.start and (
        first in lexicon.ARTICLES or tag(document, words.start) == "PRP$"
    )
    if alone and capitalised and head_tag == "NN" and not text.endswith(_NOUN_ENDINGS):
        return Kind.NAME  # with no article, an unknown singular is more often a name than not
    if head_tag.startswith("NN"):
        # A bare singular that acts as a predicate is a verb with the wrong tag.
        if alone and not capitalised and _has_subject_or_object(document, head):
            return Kind.VERB
        return Kind.NOUN
    if head_tag.startswith("VB") or head_tag == "MD":
        return Kind.NOUN if determined and head == words.start + 1 == words.end - 1 else Kind.VERB
    return Kind.NOUN if determined else Kind.OTHER


def _is_between_capitals(document: Document, word: int) -> bool:
    around = document.words[max(0, word - 1) : word + 2 : 2]
    return len(around) == 2 and all(map(is_capitalised, around))


def _has_subject_or_object(document: Document, word: int) -> bool:
    assert document.syntax
    heads = document.syntax.heads
    near = range(max(0, word - 8), min(len(heads), word + 8))
    relations = {relation(document, i) for i in near if heads[i] == word}
    return bool(relations & {"nsubj", "obj", "dobj", "aux"}) and "cop" not in relations
