"""An entity while it is being put together. Positions are words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from coref.document import Document, Span
from coref.result.entity import TYPES, EntityType
from coref.text.english.lexicon import PRONOUNS
from coref.text.english.words import is_pronoun, relation, sentence_of, spelling

# A pronoun says less of a type than a name or a description does, and there are many.
PRONOUN_WEIGHT = 0.25
_MODIFIERS = {"det", "amod", "compound", "nummod", "nmod", "case", "advmod", "flat"}


@dataclass(eq=False)
class Use:
    """One mention."""

    chars: Span
    words: Span
    head: int
    name: Span | None = None  # the proper name in it
    cluster: int | None = None
    probability: float = 1.0  # that it belongs to that cluster


@dataclass(eq=False)
class Thing:
    uses: list[Use] = field(default_factory=list)
    type: EntityType = "abstract"
    members: list[Thing] = field(default_factory=list)
    became: Thing | None = None  # the group that has taken its mentions


def lone_use(document: Document, head: int) -> Use:
    """The mention of a noun that is in no thing, with the modifiers before it."""
    assert document.syntax
    heads, first, start = document.syntax.heads, sentence_of(document, head).start, head
    while start > first and start <= heads[start - 1] <= head:
        outer_case = heads[start - 1] == head and relation(document, start - 1) == "case"
        if outer_case or relation(document, start - 1) not in _MODIFIERS:
            break
        start -= 1
    if start - 2 >= first and document.syntax.tags[start - 1] == "POS":  # "the king's" son
        start = start - 2 - (start - 2 > first and relation(document, start - 3) == "det")
    words = Span(start, head + 1)
    return Use(document.char_span(words), words, head)


def family(document: Document, use: Use) -> str:
    """A pronoun's subject form, or "" for any other mention."""
    alone = use.words.end - use.words.start == 1 and is_pronoun(document, use.head)
    return PRONOUNS[spelling(document, use.head)].family if alone else ""


def gender(document: Document, uses: Iterable[Use]) -> str:
    """Whichever of "he" and "she" the text clearly prefers for these mentions, or ""."""
    counts = Counter(family(document, use) for use in uses)
    he, she = counts["he"], counts["she"]
    return "he" if he > 2 * she else "she" if she > 2 * he else ""


def type_chances(document: Document, uses: Iterable[Use], types: np.ndarray) -> np.ndarray:
    """The mentions' mean distribution over types, from each word's, [words, types]."""
    rows, weights = [], []
    for use in uses:
        rows.append(types[slice(*use.name)].mean(axis=0) if use.name else types[use.head])
        weights.append(PRONOUN_WEIGHT if family(document, use) else 1.0)
    return np.asarray(np.average(rows, axis=0, weights=weights))


def type_of(document: Document, uses: Iterable[Use], types: np.ndarray) -> EntityType:
    return TYPES[int(type_chances(document, uses, types).argmax())]
