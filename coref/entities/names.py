"""A proper name's parts, and what spelling alone says of two names."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from coref.text.english.lexicon import word_set
from coref.text.english.titles import TITLES

_GENERATIONS = {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr"} | {
    numeral: numeral for numeral in word_set("ii iii iv vi vii viii ix xi xii xiii xiv xv xvi")
}
LEGAL_FORMS = word_set(
    "inc incorporated corp corporation co company ltd limited llc llp plc gmbh ag sa nv"
)
_POLITIES = word_set("kingdom city town commonwealth principality")
# These may be another thing than what they are of, as the Republic of China is.
_STATES = word_set("republic state province county duchy borough village municipality island")
_ALSO_NAMES = word_set("king young bishop major sultan marshal ensign saint st")
MINOR_WORDS = word_set("the of and for in on at de a an to")
DIVISIONS = word_set(
    "north south east west northern southern eastern western central new old upper lower"
)
_COUNTRIES = {
    form: tuple(full.split())
    for full, forms in {
        "united states": ("us", "usa", "america", "united states of america"),
        "united kingdom": ("uk", "britain", "great britain"),
    }.items()
    for form in forms
}
NUMERAL = re.compile(r"(?=.)x{0,3}(?:i[xv]|v?i{0,3})")
_WORD = re.compile(r"\w+(?:'\w+)*")
_DOTTED = re.compile(r"\b(?:[A-Z]\. ?){1,}[A-Z]\b\.?")


@dataclass(frozen=True)
class Name:
    """In lower case, without accents or punctuation."""

    parts: tuple[str, ...]
    title: str = ""  # a person's last one
    suffix: str = ""  # a generation, such as "jr"
    capitals: bool = False  # written as one word in capitals, as an acronym is

    @property
    def group(self) -> str:
        """The title's: "man", "wife", "miss", "woman", or "" if it tells nothing."""
        return TITLES.get(self.title, "")

    @cached_property
    def acronyms(self) -> frozenset[str]:
        """Its initials, with and without those of "of" and the like."""
        major = [part for part in self.parts if part not in MINOR_WORDS]
        forms = ("".join(part[0] for part in parts) for parts in (major, self.parts))
        return frozenset(form for form in forms if len(form) > 1)

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset(part for part in self.parts if part.isdigit() or NUMERAL.fullmatch(part))

    def abbreviates(self, other: Name) -> bool:
        return self.capitals and self.parts[0] in other.acronyms

    def within(self, other: Name) -> bool:
        """Whether the other has all its parts, in order. An initial stands for a part."""
        rest = iter(other.parts)
        fits = all(any(_same_part(part, theirs) for theirs in rest) for part in self.parts)
        return fits and any(len(part) > 1 and part in other.parts for part in self.parts)

    def varies(self, other: Name) -> bool:
        """Whether it may be that person's full name again: "Fred LaRue", "Frederick C. LaRue"."""
        if len(self.parts) < 2 or self.parts[-1] != other.parts[-1]:
            return False
        given = iter(other.parts[:-1])
        return all(any(_same_given(part, theirs) for theirs in given) for part in self.parts[:-1])

    def rivals(self, other: Name) -> bool:
        """Whether they are as alike as "Steve Jobs" and "Steve Wozniak", and as different."""
        ours, theirs = ({*name.parts} - MINOR_WORDS for name in (self, other))
        return bool(ours & theirs and ours - theirs and theirs - ours)

    def is_named_after(self, other: Name) -> bool:
        """As "South Sudan" is after "Sudan", and "Gulf of Tonkin" after "Tonkin"."""
        size = len(other.parts)
        if len(self.parts) <= size or self.parts[-size:] != other.parts:
            return False
        if any(self.parts[:-size] == (state, "of") for state in _STATES):
            return False  # the links decide
        return self.parts[-size - 1] in DIVISIONS | MINOR_WORDS

    def is_numbered_apart(self, other: Name) -> bool:
        """As "Apollo 11" and "Apollo 13" are, or "World War I" and "World War II"."""
        return bool(self.numbers and other.numbers and self.numbers != other.numbers)

    def excludes(self, other: Name) -> bool:
        """As "Mr." does "Mrs.", "Jr." does "Sr.", and one number does another."""
        if self.is_numbered_apart(other):
            return True
        if self.suffix and other.suffix and self.suffix != other.suffix:
            return True
        groups = {self.group, other.group} - {""}
        return len(groups) == 2 and ("man" in groups or "woman" not in groups)


@lru_cache(maxsize=1 << 16)
def split_name(text: str, person: bool) -> Name:
    """A person's name loses its titles, and any other its "the" and its legal form."""
    if not person:
        text = _DOTTED.sub(lambda letters: re.sub(r"[. ]", "", letters[0]) + " ", text)
    plain = unicodedata.normalize("NFKD", text.replace("’", "'").replace("&", " and "))
    words = _WORD.findall("".join(c for c in plain if not unicodedata.combining(c))) or [text]
    parts = [word.casefold().removesuffix("'s") or word for word in words]
    if len(parts) > 1 and parts[0] == "the":
        parts, words = parts[1:], words[1:]
    if not person:
        while len(parts) > 1 and parts[-1] in LEGAL_FORMS | {"and"}:
            parts.pop()
        if len(parts) > 2 and parts[0] in _POLITIES and parts[1] == "of":
            parts, words = parts[2:], words[2:]
        if country := _COUNTRIES.get(" ".join(parts)):
            return Name(country)
        return Name(tuple(parts), capitals=len(parts) == 1 and words[0].isupper())
    title = suffix = ""
    if len(parts) > 1 and parts[-1] in ("esq", "esquire"):
        parts.pop()
    if len(parts) > 1 and parts[-1] in _GENERATIONS:
        suffix = _GENERATIONS[parts.pop()]
    # What comes before a title is part of it: "British Prime Minister Tony Blair".
    titles = [i for i, part in enumerate(parts[:-1]) if part in TITLES and parts[i + 1] != "of"]
    titles = [i for i in titles if not i or parts[i] not in _ALSO_NAMES]
    if titles:
        telling = [i for i in titles if TITLES[parts[i]]] or titles
        title, parts = parts[telling[-1]], parts[titles[-1] + 1 :]
    return Name(tuple(parts), title, suffix)


def _same_part(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    initial = len(short) == 1 and short.isalpha() and long not in _GENERATIONS
    return one == other or (initial and long.startswith(short))


def _same_given(one: str, other: str) -> bool:
    """An initial or a short form stands for a given name, though "Paul" is not "Paula"."""
    short, long = sorted((one, other), key=len)
    if long.startswith(short):
        return len(short) == 1 or long[len(short) :] not in ("a", "e", "ia", "ina", "ine")
    return respelt(one, other)


@lru_cache(maxsize=1 << 14)
def respelt(one: str, other: str) -> bool:
    if one == other:
        return True
    if one[:2] != other[:2] or not (one + other).isalpha():
        return False
    feminine = one.endswith("a") != other.endswith("a")
    if feminine or len(set(one) ^ set(other)) > 3:  # which spares most pairs the slow test
        return False
    return SequenceMatcher(None, one, other).ratio() >= 0.8
