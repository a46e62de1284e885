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
from coref.text.english.words import is_capitalised, relation, spelling, tag

LONGEST_NAME = 2 * SHORT_WORDS  # in words

# The titles that say which pronoun their bearer takes.
HE_TITLES = word_set("mr mister sir lord monsieur uncle")
SHE_TITLES = word_set("mrs ms miss lady madame madam mme mademoiselle dame aunt")
RANKS = (lexicon.TITLES | HE_TITLES | SHE_TITLES) | word_set(
    """admiral agent ambassador archbishop baron baroness bishop brother capt captain cardinal
    chairman chairwoman chancellor chef chief coach col colonel commander commissioner
    congressman congresswoman constable corporal councillor count countess cousin dean deputy
    detective director doctor don duchess duke earl elder emperor empress father gen general gov
    governor grandfather grandma grandmother grandpa imam inspector judge justice king lieutenant
    little lt major marquis marshal master mayor minister mother nurse officer old pastor pope
    premier president prime prince princess principal private queen rabbi rep representative rev
    reverend saint secretary sen senator sergeant sgt sheikh sheriff sister speaker squire sultan
    tsar vice widow young"""
)
_ADJECTIVE = re.compile(r"(?:an|ish|ese|ch|ic|iss|al|ous|ive|ern|i)$")
_PAIRS = ("()", "[]", "{}", "“”", "<>")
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
    if any(text.count(a) != text.count(b) for a, b in _PAIRS) or text.count('"') % 2:
        return False
    words = [folded(word) for word in document.words[slice(*phrase.core)]]
    if not any(map(str.isalpha, words[-1])) and words[-1] in "([{#*|/\\:;,=":
        return False
    return not (_repeats_itself(document, phrase) or _is_adjective(document, phrase))


def _repeats_itself(document: Document, phrase: Phrase) -> bool:
    """As where a heading runs into its first sentence: "Ada Quill Ada Quill"."""
    words = [word for word in document.words[slice(*phrase.core)] if word[0].isalpha()]
    capitalised = [folded(word) for word in words if len(word) > 2 and is_capitalised(word)]
    if not phrase.coordinated and len(set(capitalised)) < len(capitalised):
        return True
    return any(folded(one) == folded(other) for one, other in pairwise(words))


def _is_adjective(document: Document, phrase: Phrase) -> bool:
    """A lone "French" or "Victorian", which only a capital makes look like a name."""
    word = phrase.head
    if len(range(*phrase.core)) > 1 or not _ADJECTIVE.search(spelling(document, word)):
        return False
    before_noun = tag(document, word + 1) in ("NN", "NNS") and relation(document, word) == "amod"
    return before_noun or (tag(document, word) == "JJ" and relation(document, word) != "nsubj")
