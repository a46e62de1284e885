"""How a name is spelt where it replaces a mention: its article, capitals and possessive."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from coref.document import Document
from coref.text.english import lexicon
from coref.text.english.forms import is_quoted_name
from coref.text.english.lexicon import folded
from coref.text.english.phrases import Kind, Phrase
from coref.text.english.words import opens_sentence, spelling, tag

# Once introduced, "a parent" is "the parent" and "several parents" are "the parents".
_INDEFINITE = re.compile(
    r"(?:(?:a (?:lot|couple|number)|lots|plenty) of(?! (?:the|these|those)\b)"
    r"|an?|some|several|many|one)(?: (?!of\b|an?\b|the\b|hundred|thousand|million|\W))",
    re.IGNORECASE,
)
_WHOLE_KIND = re.compile(
    r"(?:nearly |almost )?(?:all|each|every) (?:(?=(th(?:e|is|at|ese|ose)|my|y?our)\b)|(?!of ))",
    re.I,
)
_ROUGHLY = re.compile(r"(?:about|approximately|around|roughly|almost|nearly) ", re.IGNORECASE)
# A heading or a list gives these without their article. An owner's name takes its place.
_BODIES = "Act|Agency|Association|Board|Commission|Committee|Council|Department|Ministry|Party"
_TAKES_ARTICLE = re.compile(
    rf"(?!(?:The|This|That|My|Our|Your|His|Her|Its|Their) )(?=[A-Z])(?:[A-Z][\w-]* )*"
    rf"(?:(?<= )(?:{_BODIES})|(?:{_BODIES}|Battle|Government|Republic|Treaty|University) of .+)"
    r"|U\.?[KNS]\.?|U\.?S\.?A\.?|EU|United (?:Kingdom|Nations|States)|Netherlands|Philippines"
)
_SHORT_PAIR = re.compile(r"(?:[^\s,]+ ){1,2}(?:and|&) (?!(?:his|her|its|their) )\S+(?: \S+)?")
_PLAIN_PLURAL = re.compile(r".* [a-z-]+(?<![isu'’])s")
_LONGEST_OWNER = 5  # words, if it has an "of"
_ADDRESS = re.compile(r"\S*(?:@|://)\w|www\.")
_MEASURES = lexicon.word_set("lot couple number plenty")
_FEW = lexicon.word_set("two three four")
_PEOPLES = lexicon.word_set(
    "british chinese dutch english french irish japanese portuguese spanish swiss vietnamese welsh"
)
_NATIONALITY = re.compile(r"(?:an|ish|ese|ch|i|ic|iss|ek|ine)$")


@dataclass(frozen=True)
class Name:
    """What stands in for a cluster's mentions, as it is spelt in mid-sentence."""

    text: str
    plural: bool = False
    proper: bool = True
    coordinated: bool = False
    ends_in_plural: bool = False  # true also of "the House of Representatives"
    voice: int | None = None  # the word "my", "our" or "your", if the text keeps one
    owner: str | None = None  # what goes before "'s", for a description
    may_own: bool = True

    def as_owner(self) -> Name:
        if not self.owner or self.owner == self.text:
            return self
        return replace(self, text=self.owner, ends_in_plural=False)


class Wording:
    """Spelling that follows the habits of one document."""

    def __init__(self, document: Document, revised: bool) -> None:
        self.document, self.revised = document, revised
        self.apostrophe = "’" if document.text.count("’") > document.text.count("'") else "'"

    def possessive(self, name: Name) -> str:
        if folded(name.text).endswith(("'s", "s'")):
            return name.text
        bare = name.text.endswith("s") and (
            name.ends_in_plural or (name.plural and not name.coordinated)
        )
        bare = bare or (self.revised and bool(_PLAIN_PLURAL.fullmatch(name.text)))
        return name.text + self.apostrophe + ("" if bare else "s")

    def in_place_of(self, word: int, text: str) -> str:
        """The text with the capitals of the word that it replaces."""
        original = self.document.words[word]
        if _ADDRESS.match(text):
            return text
        if len(original) > 1 and original.isupper():
            return text.upper()
        capital = opens_sentence(self.document, word) if original == "I" else original[0].isupper()
        # "iPhone" and "eBay" keep their spelling even at the start of a sentence.
        return text[0].upper() + text[1:] if capital and not text[1:2].isupper() else text

    def definite(self, phrase: Phrase, text: str) -> str | None:
        """A short name as it would be repeated; None if it picks out nothing in particular."""
        first = phrase.core.start
        word = folded(self.document.words[first])
        if self._loses_its_capital(phrase):
            text = text[0].lower() + text[1:]
        common = text[0].islower() or phrase.kind is Kind.NOUN  # unlike "All Saints"
        if self.revised and common and (whole := _WHOLE_KIND.match(text)):
            return ("" if whole[1] or self._is_owned(phrase) else "the ") + text[whole.end() :]
        if phrase.kind is Kind.NAME and word not in ("a", "an"):
            return f"the {text}" if self.revised and _TAKES_ARTICLE.fullmatch(text) else text
        if self.revised and (rough := _ROUGHLY.match(text)):
            counted = tag(self.document, first + len(rough[0].split())) == "CD"
            return "the " + text[rough.end() :] if counted else text
        if text[0].islower() and (indefinite := _INDEFINITE.match(text)):
            return "the " + text[indefinite.end() :]
        if word == "another":
            return "the other" + text[len(word) :]
        if word in lexicon.QUANTIFIERS and word != "other":
            return None
        counted = tag(self.document, first) == "CD" and tag(self.document, phrase.head) == "NNS"
        return "the " + text if counted and first < phrase.head else text

    def _is_owned(self, phrase: Phrase) -> bool:
        before = range(phrase.core.start, phrase.head)
        return any(tag(self.document, word) in ("POS", "PRP$") for word in before)

    def with_article(self, phrase: Phrase, text: str) -> str:
        """A person's description, which had no article as a call or a title: "poor fellow"."""
        tags = [tag(self.document, word) for word in range(*phrase.core)]
        bare = tags[0] in ("JJ", "NN") and text[0].islower() and text[:4] != "the "
        return f"the {text}" if bare and "CD" not in tags and not self._is_owned(phrase) else text

    def is_plural(self, phrase: Phrase, called_they: bool = False) -> bool:
        words = self.document.words
        first, head = folded(words[phrase.core.start]), folded(words[phrase.head])
        head_tag = tag(self.document, phrase.head)
        if phrase.coordinated or first in ("these", "those", "both"):
            return True
        if head in _MEASURES and phrase.head + 1 < phrase.core.end:
            return tag(self.document, phrase.core.end - 1) in ("NNS", "NNPS")
        if head_tag == "CD":
            return head not in ("one", "1") and phrase.head == phrase.core.start
        if first in ("a", "an", "this", "that", "one", "another"):
            return head_tag == "NNS"  # "a few men", "one hundred men"
        looks_plural = head.endswith("s") and not head.endswith(("ss", "us", "is"))
        if looks_plural and (called_they or head_tag == "VBZ"):  # the tagger's slip for NNS
            return True
        if first == "the" and phrase.head == phrase.core.start + 1 and head in _PEOPLES:
            return called_they
        if phrase.kind is Kind.NAME:
            plural = head_tag in ("NNPS", "NNS") or (head == "police" and called_they)
            return plural or (first == "the" and looks_plural)
        if head_tag == "JJ":  # "the poor", but also "the latter"
            return called_they or not self.revised
        return head_tag in ("NNS", "NNPS") or head in ("people", "police")

    def may_own(self, phrase: Phrase, name: Name) -> bool:
        """Whether a name reads well before "'s". "The French" and a long list do not."""
        if not self.revised:
            return True
        if phrase.coordinated:
            return bool(_SHORT_PAIR.fullmatch(name.text))
        owner = name.as_owner().text
        if not name.proper and " of " in owner and len(owner.split()) > _LONGEST_OWNER:
            return False
        head = folded(self.document.words[phrase.head])
        no_noun = tag(self.document, phrase.head) in ("JJ", "CD") or head in _PEOPLES | _FEW
        return not (
            (name.plural or head in _FEW)
            and no_noun
            and name.text.lower().endswith(head)
            and head[-1] != "s"
        )

    def _loses_its_capital(self, phrase: Phrase) -> bool:
        document, first = self.document, phrase.core.start
        if self.revised and phrase.kind is Kind.NOUN and spelling(document, first) in ("a", "an"):
            return True
        quoted = is_quoted_name(document, phrase)
        return self._has_sentence_capital(first) and not (self.revised and quoted)

    def _has_sentence_capital(self, word: int) -> bool:
        """Whether a word has a capital only because it opens a sentence.

        "tejaswini" would be worse than a stray capital, so a tag alone seldom decides.
        """
        text, word_tag = self.document.words[word], tag(self.document, word)
        lower = text.lower()
        if (
            text in ("The", "A", "An")
            and "".join(self.document.words[word + 1 : word + 2]).islower()
        ):
            return True
        if text != text.capitalize() or text == "I" or not opens_sentence(self.document, word):
            return False
        if lower in lexicon.DETERMINERS | lexicon.QUANTIFIERS or lower in lexicon.PRONOUNS:
            return True
        if word_tag.startswith("NNP"):  # as the "Police" of "Police said" may be
            alone = not "".join(self.document.words[word + 1 : word + 2]).istitle()
            common = lower in self._inner_words and text not in self._inner_words
            return self.revised and alone and (common or lower == "police")
        if lower in self._inner_words or word_tag in ("CD", "VBG", "VBN"):
            return True
        if text in self._inner_words:
            return False
        return word_tag in ("NNS", "JJ") and not _NATIONALITY.search(lower.removesuffix("s"))

    @cached_property
    def _inner_words(self) -> set[str]:
        """The spellings found in mid-sentence."""
        words = self.document.words
        return {word for i, word in enumerate(words) if i and words[i - 1][-1:].islower()}
