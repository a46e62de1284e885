"""Putting a name in the place of a description such as "the painter"."""

from coref.rewriting.pronouns import Changes, Pronouns
from coref.rewriting.wording import Name
from coref.text.english import lexicon
from coref.text.english.lexicon import PRONOUNS, folded
from coref.text.english.phrases import Phrase
from coref.text.english.words import relation, spelling, tag


def noun_changes(phrase: Phrase, name: Name, source: Phrase, pronouns: Pronouns) -> Changes | None:
    """Replace a definite description, up to any aside, by a name that says more."""
    document, (first, stop) = pronouns.document, phrase.core
    opening, owner = spelling(document, first), PRONOUNS.get(spelling(document, first))
    if not (opening == "the" or opening in lexicon.DEMONSTRATIVES or owner):
        return None
    if owner and owner.person < 3 and pronouns.is_quoted(first):
        return None
    describes = relation(document, phrase.head) in ("appos", "vocative", "attr")
    if describes or pronouns.verbs.dependents(phrase.head, {"appos", "cop"}):
        return None
    if phrase.coordinated or pronouns.wording.is_plural(phrase) != name.plural:
        return None
    if stop < phrase.words.end and spelling(document, stop) not in (
        ",",
        "(",
        "who",
        "which",
        "whose",
    ):
        return None  # "the fact that ...", "the man standing there"
    text = name.text
    if not name.proper:
        definite = text.startswith("the ") or "'" in folded(text)
        same_noun = spelling(document, source.head) == spelling(document, phrase.head)
        longer = len(text.split()) > stop - first or (owner and not text.startswith("the "))
        if not definite or (same_noun and not longer):
            return None
    if spelling(document, stop) in lexicon.POSSESSIVE_MARKS and tag(document, stop) == "POS":
        text, stop = pronouns.wording.possessive(name), stop + 1
    chars = document.char_span((first, stop))
    if folded(text).split() == folded(document.text[chars.start : chars.end]).split():
        return None
    return {chars: pronouns.wording.in_place_of(first, text)}
