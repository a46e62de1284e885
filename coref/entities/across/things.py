"""What is known of a thing, from one document or from all that mention it."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from coref.entities.names import MINOR_WORDS, Name, split_name
from coref.result.entity import Entity
from coref.text.english.common import common_words
from coref.text.english.lexicon import PRONOUNS
from coref.text.english.titles import RANKS

# These bound the work of one comparison, and the memory of one key.
MOST_ALIASES = 32
MOST_CONTEXTS = 3
CONTEXT_WORDS = 32
LONGEST_NAME = 200  # characters that are compared

_WORD = re.compile(r"\b[^\W\d_]{4,24}\b")


@dataclass(slots=True)
class Thing:
    key: str
    name: str
    type: str
    aliases: tuple[str, ...]
    documents: int
    mentions: int
    pronoun: str  # "he", "she" or ""
    contexts: tuple[str, ...]  # of its first document and its latest ones
    sources: tuple[str, ...] = ()  # documents' fingerprints, each of which one key holds

    @classmethod
    def of(cls, entity: Entity, text: str, context: str) -> "Thing":
        """An entity, as yet without a key."""
        aliases = tuple(dict.fromkeys(filter(str.strip, entity.aliases)))[:MOST_ALIASES]
        pronoun = _pronoun(entity, text) if aliases and entity.type == "person" else ""
        contexts = (context,) if aliases and context else ()
        mentions = len(entity.mentions)
        return cls("", entity.name, entity.type, aliases, 1, mentions, pronoun, contexts)

    @property
    def names(self) -> tuple[Name, ...]:
        """Its distinct names, the main one first. A person's main name is the full one."""
        return _names(self.name, self.type, self.aliases)

    def absorb(self, other: "Thing") -> None:
        """Add what one more document says of it."""
        own, theirs = _split(self.name, self.type), _split(other.name, other.type)
        if self.type == other.type == "person" and len(own.parts) == 1 < len(theirs.parts):
            self.name = other.name if own.within(theirs) else self.name
        if len(self.aliases) < MOST_ALIASES:
            self.aliases = tuple(dict.fromkeys(self.aliases + other.aliases))[:MOST_ALIASES]
        self.documents += other.documents
        self.mentions += other.mentions
        self.pronoun = self.pronoun or other.pronoun
        contexts = tuple(dict.fromkeys(self.contexts + other.contexts))
        self.contexts = contexts[:1] + contexts[1:][1 - MOST_CONTEXTS :]


def context_of(text: str, entities: Sequence[Entity], everyday: Container[str]) -> str:
    """The words that best tell what a document is about. Those of names count twice."""
    counts = Counter(_WORD.findall(text.lower()))
    for word in {w for e in entities for alias in e.aliases for w in _WORD.findall(alias.lower())}:
        counts[word] *= 2
    telling = [word for word, _ in counts.most_common() if word not in everyday]
    return " ".join(telling[:CONTEXT_WORDS])


def is_generic(name: Name) -> bool:
    """Whether it is made of common words and titles, as "the Court" and "Mr. President" are."""
    return _generic_words().issuperset(name.parts)


@lru_cache(maxsize=1 << 16)
def _names(name: str, kind: str, aliases: tuple[str, ...]) -> tuple[Name, ...]:
    names = [_split(alias, kind) for alias in aliases]
    if len(names) < 2:
        return tuple(names)
    main = names[aliases.index(name) if name in aliases else 0]
    if kind == "person" and len(main.parts) == 1:
        main = next((n for n in names if len(n.parts) > 1 and main.within(n)), main)
    telling = (n for n in names if len(n.parts) > 1 or not is_generic(n))
    return tuple(dict.fromkeys([main, *telling]))


def _split(alias: str, kind: str) -> Name:
    return split_name(alias[:LONGEST_NAME], kind == "person")


@cache
def _generic_words() -> frozenset[str]:
    return common_words().union(RANKS, MINOR_WORDS)


def _pronoun(entity: Entity, text: str) -> str:
    words = (text[start:end].lower() for start, end in entity.mentions if end - start < 8)
    families = [PRONOUNS[word].family for word in words if word in PRONOUNS]
    he, she = families.count("he"), families.count("she")
    return "he" if he > 2 * she else "she" if she > 2 * he else ""
