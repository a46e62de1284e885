"""A description as a person would repeat it: with its article, and no longer than it need be."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from coref.document import Document, Span
from coref.rewriting.entities import Entities
from coref.text.english import lexicon
from coref.text.english.common import common_words
from coref.text.english.forms import is_quoted_name
from coref.text.english.lexicon import folded, word_set
from coref.text.english.phrases import Kind, Phrase
from coref.text.english.words import (
    is_capitalised,
    is_pronoun,
    one_line,
    opens_sentence,
    spelling,
    tag,
)

BRIEF_WORDS = 3  # a description this short is repeated whole
NEAR_WORDS = 300
_OWNERS = {"mine": "my", "ours": "our", "yours": "your"}
_OF_MINE = re.compile(r"(?:the|this|that) (.+) of (mine|ours|yours)")
# "The mayor of Hull's job" reads well, but in "the son of a farmer's hat" the farmer owns it.
_OPENINGS = [*sorted(lexicon.PREPOSITIONS - {"of"}), "of (?:an?|such|some|any|no)"]
_MODIFIER = re.compile(rf" (?:{'|'.join(_OPENINGS)}) .*")
_ANY_MODIFIER = re.compile(rf" (?:{'|'.join(sorted(lexicon.PREPOSITIONS))}) .*")
_KIN = word_set(
    """son sons daughter daughters child children wife wives widow husband father mother parents
    brother brothers sister sisters nephew niece friend friends heir heirs"""
)
_SHORT_OWNER = re.compile(r"(?:\S+ ){1,2}of \S+")
_COUNTED = re.compile(rf"the (?:{'|'.join(sorted(lexicon.COUNTS))}|bunch) of ([a-z]+)")
_POINTING = word_set("My Our Your This That These Those")
_DEFINITE = lexicon.DEMONSTRATIVES | {"the"}
_ANYBODY = word_set("man men woman women boy boys girl girls person people")
_VAGUE = word_set("one ones thing things kind sort part")
_BEFORE_A_NAME = re.compile(r"the (?P<words>(?:[a-z][a-z-]*,? )+)(?P<name>[A-Z]\S* [A-Z].*)")
_EPITHETS = word_set(
    """beautiful beloved celebrated controversial elegant famed famous historic huge iconic imposing
    impressive infamous influential legendary magnificent majestic massive mighty notorious
    picturesque popular powerful prestigious renowned scenic spectacular splendid vast venerable"""
)
TELL_APART = word_set(
    "elder eldest fake false first future new older other real second third younger youngest"
)


def without_epithets(name: str, person: bool) -> str:
    """Gives "the Hull Hotel" for "the historic Hull Hotel", but keeps "the old Hull Hotel"."""
    if not (match := _BEFORE_A_NAME.fullmatch(name)):
        return name
    words = set(match["words"].replace(",", "").split())
    if person:
        return name if words & TELL_APART else match["name"]
    return f"the {match['name']}" if words <= _EPITHETS else name


class Descriptions:
    """The descriptions of one document."""

    def __init__(self, document: Document, entities: Entities) -> None:
        self._document, self._entities = document, entities

    def briefest(self, text: str, phrase: Phrase, span: Span) -> str:
        """Gives "the rock" for "the big white rock", if the text does and has no other rock."""
        words = text.split()
        if len(words) <= BRIEF_WORDS or words[0] != "the" or any(map(is_capitalised, words)):
            return text
        uses = self._uses[spelling(self._document, phrase.head)]
        if uses.keys() != {self._entities.number(span)}:
            return text
        [own] = uses.values()
        shorter = (use for use in own if use.startswith("the ") and {*use.split()} < {*words})
        return min([text, *shorter], key=len)

    def without_adjectives(self, text: str, phrase: Phrase, span: Span) -> str:
        """Gives "the bird" for "the plump little red bird", if no other bird is near."""
        document, words = self._document, text.split()
        start, head = phrase.core.start, phrase.head
        if len(words) <= BRIEF_WORDS or words[0] not in _DEFINITE:
            return text
        if any(map(is_capitalised, words)) or is_pronoun(document, start):
            return text
        first = head
        while first - 1 > start and tag(document, first - 1) == "NN":  # "the bank clerk"
            first -= 1
        if spelling(document, head) in _ANYBODY and first - 1 > start:
            first -= 1  # "the young man"
        tags = {tag(document, word) for word in range(start + 1, first)}
        noun = one_line(document.text[slice(*document.char_span((first, head + 1)))])
        if not tags & {"JJ", "VBN"} or tags & {"CD", "POS"} or not text.endswith(f" {noun}"):
            return text
        if spelling(document, head) in _VAGUE or self._has_rival(head, span):
            return text
        return f"{words[0]} {noun}"

    def _has_rival(self, head: int, span: Span) -> bool:
        """Whether this noun, outside the span's cluster, is near and stands for a certain thing."""
        document, noun = self._document, spelling(self._document, head)
        own = self._heads[self._entities.number(span)] | {head}
        return any(
            spelling(document, word) == noun and spelling(document, word - 1) not in ("a", "an")
            for word in range(head - NEAR_WORDS, head + NEAR_WORDS)
            if word not in own
        )

    def in_mid_sentence(self, text: str, phrase: Phrase) -> str:
        """A phrase without what only its first place called for."""
        document, start = self._document, phrase.core.start
        first, _, rest = text.partition(" ")
        if first.lower() in lexicon.COUNTS and rest.startswith("of "):
            return f"the {first.lower()} {rest}"  # as "some people" become "the people"
        if first.lower() == "both" and (phrase.coordinated or " and " in rest) and rest:
            return rest
        if owned := _OF_MINE.fullmatch(text):
            return f"{_OWNERS[owned[2]]} {owned[1]}"
        if first in ("a", "an") and rest.startswith(('"', "“")):
            return f"the {rest}"
        opens = first == "The" and not spelling(document, start - 1).isalpha()  # after a dateline
        opens = opens and not is_quoted_name(document, phrase)
        points = first in _POINTING and rest[:1].islower()
        first_in_line = opens_sentence(document, start) or tag(document, start - 1) == "CD"
        plain = rest.islower() or (rest[:1].islower() and tag(document, start) != "NNP")
        common = phrase.kind is Kind.NOUN and plain and first_in_line and first.istitle()
        common = common and (first.lower() in self._words or first.lower() in common_words())
        return f"{first.lower()} {rest}" if opens or points or common else text

    def as_owner(self, text: str, phrase: Phrase, revised: bool) -> str:
        """A description that can take "'s", as "the patients with rare diseases" cannot."""
        document = self._document
        if revised and (counted := _COUNTED.fullmatch(text)):
            return f"the {counted[1]}"
        head = re.search(rf"\b{re.escape(document.words[phrase.head])}\b", text, re.IGNORECASE)
        # "The sons of the miller's dog" and "the wife of Tom's dog" belong to someone else.
        # So may "the treasury of the league's gold", but not "the rest of the crew's".
        noun = spelling(document, phrase.head)
        short = noun in lexicon.AMOUNTS or _SHORT_OWNER.fullmatch(_MODIFIER.sub("", text))
        loose = revised and not short
        pattern = _ANY_MODIFIER if noun in _KIN or loose else _MODIFIER
        if modifier := pattern.search(text, head.end() if head else 0):
            text = text[: modifier.start()]
            # A word may go with the preposition, as in "such as" and "responsible for".
            for word in reversed(range(phrase.head + 1, phrase.core.end)):
                if not tag(document, word).startswith(("NN", "CD")):
                    text = text.removesuffix(f" {document.words[word]}")
        return re.sub('["“”]', "", text) if text.endswith(('"', "”")) else text

    @cached_property
    def _uses(self) -> dict[str, dict[int | None, list[str]]]:
        """By head noun and then by cluster, the descriptions in lower case."""
        document = self._document
        uses: dict[str, dict[int | None, list[str]]] = defaultdict(lambda: defaultdict(list))
        for span in self._entities.mentions():
            if (phrase := self._entities.phrase(span)) and phrase.kind is Kind.NOUN:
                text = folded(one_line(document.text[slice(*document.char_span(phrase.core))]))
                uses[spelling(document, phrase.head)][self._entities.number(span)].append(text)
        return uses

    @cached_property
    def _heads(self) -> dict[int | None, set[int]]:
        """By cluster, its mentions' head words."""
        heads: dict[int | None, set[int]] = defaultdict(set)
        for span in self._entities.mentions():
            if phrase := self._entities.phrase(span):
                heads[self._entities.number(span)].add(phrase.head)
        return heads

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self._document.words)
