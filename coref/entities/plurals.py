"""The mentions that may stand for several things which the text has named apart."""

from collections.abc import Iterator

from coref.document import Document, Span
from coref.entities.things import Use
from coref.text.english.lexicon import PRONOUNS, word_set
from coref.text.english.words import is_pronoun, relation, spelling, tag

COUNTS = {"two": 2, "both": 2, "couple": 2, "pair": 2, "duo": 2, "three": 3, "trio": 3}
_COLLECTIVES = word_set("couple pair duo trio")


def plurals(document: Document) -> Iterator[Use]:
    """Such as "they", "our", "the couple", "both" and "the two companies", in order."""
    for word in range(len(document.words)):
        form = spelling(document, word)
        words = None
        if form in COUNTS:
            words = _counted(document, word)
        elif is_pronoun(document, word) and PRONOUNS[form].family in ("they", "we"):
            words = Span(word, word + 1)
        if words:
            yield Use(document.char_span(words), words, words.end - 1)


def _counted(document: Document, word: int) -> Span | None:
    form, after = spelling(document, word), spelling(document, word + 1)
    definite = spelling(document, word - 1) in ("the", "these")
    if after == "of" or (form == "both") == definite:
        return None
    if form == "both" and (
        relation(document, word) not in ("det", "nsubj", "obj") or after == "the"
    ):
        return None
    start = word - definite
    for end in range(word + 1, word + 4) if form not in _COLLECTIVES else ():
        if tag(document, end) in ("NNS", "NNPS"):
            return Span(start, end + 1)
        if tag(document, end) not in ("JJ", "NN", "NNP"):
            break
    alone = relation(document, word) not in ("nummod", "det", "compound")
    return Span(start, word + 1) if alone else None
