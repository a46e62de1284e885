"""Each plural's possible members, and what the text says for and against them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from coref.document import Document
from coref.entities.plurals import COUNTS, plurals
from coref.entities.things import Thing, Use, family, lone_use
from coref.result.entity import TYPES
from coref.text.english.phrases import analyse
from coref.text.english.quotations import quoted
from coref.text.english.words import is_pronoun, relation, sentence_of, spelling, tag

BEFORE, AFTER = 70, 14  # words around a plural in which its members are sought
MOST_OPTIONS = 8
CHAIN_WORDS = 40  # a pronoun this soon after a linked one has the same members
PLURAL_FEATURES, MEMBER_FEATURES, PAIR_FEATURES = 14, 24, 12
_ROLES = ("nsubj", "obj", "obl", "conj", "nmod")
_AGENTS = [TYPES.index(name) for name in ("person", "organization", "animal")]


class Case(NamedTuple):
    plural: Use
    thing: Thing | None  # which the links have put it in
    chain: list[Use]  # the plural, and the pronouns that follow it
    options: list[Use]  # the nearest mention of each single thing, the nearest first
    plural_features: Tensor
    member_features: Tensor  # [options, MEMBER_FEATURES]
    pair_features: Tensor  # [pairs, PAIR_FEATURES]


@cache
def subsets(count: int) -> tuple[list[tuple[int, ...]], Tensor, Tensor, Tensor]:
    """The twos and threes among options; the twos, [pairs, 2]; and what each set holds of the
    options, [sets, options], and of the pairs, [sets, pairs]."""
    pairs = list(combinations(range(count), 2))
    sets: list[tuple[int, ...]] = [*pairs, *combinations(range(count), 3)]
    holds = [[float(option in some) for option in range(count)] for some in sets]
    shares = [[({*pair} <= {*some}) / math.comb(len(some), 2) for pair in pairs] for some in sets]
    with torch.inference_mode(False):
        return sets, torch.tensor(pairs), torch.tensor(holds), torch.tensor(shares)


class Cases:
    """A document's plurals that have at least two possible members."""

    def __init__(self, document: Document, things: Sequence[Thing], types: np.ndarray) -> None:
        assert document.syntax
        self._document, self._things, self._types = document, list(things), types
        self._heads, self._quoted = document.syntax.heads, quoted(document.text)
        self._agents = types[:, _AGENTS].sum(axis=1)
        self._listed: dict[Use, list[int]] = {}  # the heads of a mention such as "A and B"
        self.at: dict[int, tuple[Use, Thing]] = {}  # by its head, each other mention
        for thing in things:
            for use in thing.uses:
                if conjuncts := self._conjuncts(use):
                    self._listed[use] = conjuncts
                else:
                    self.at[use.head] = use, thing
        self._in_names = {w for u, _ in self.at.values() for w in range(*u.name or (0,))}

    def lists(self) -> Iterator[tuple[Thing, list[Use]]]:
        """The things that have no name but a list, with its items."""
        for thing in self._things:
            listed = next((use for use in thing.uses if use in self._listed), None)
            if listed and not any(use.name for use in thing.uses):
                yield thing, [self._use(head) for head in self._listed[listed]]

    def __iter__(self) -> Iterator[Case]:
        document = self._document
        chains: list[tuple[Thing | None, list[Use]]] = []
        latest: dict[Thing | None, list[Use]] = {}
        for plural in plurals(document):
            use, thing = self.at.get(plural.head, (plural, None))
            chain = latest.get(thing, []) if thing and family(document, use) else []
            if chain and use.head - chain[-1].head < CHAIN_WORDS:
                chain.append(use)
            else:
                chains.append((thing, chain := [use]))
                latest[thing] = chain
        for thing, chain in chains:
            if (thing is None or thing.uses) and len(near := self._options(chain[0])) > 1:
                yield self._case(thing, chain, near)

    def _conjuncts(self, use: Use) -> list[int]:
        document = self._document
        if use.name or not any(tag(document, word) == "CC" for word in range(*use.words)):
            return []
        phrase = analyse(document, use.chars)
        if not phrase or not phrase.coordinated or "or" in document.words[slice(*use.words)]:
            return []
        heads = [use.head]
        for word in range(use.head + 1, use.words.end):
            if relation(document, word) == "conj" and self._heads[word] in heads:
                heads.append(word)
        return heads if len(heads) > 1 else [use.head, phrase.core.end - 1]

    def _use(self, head: int) -> Use:
        return self.at[head][0] if head in self.at else lone_use(self._document, head)

    def _options(self, plural: Use) -> list[list[Use]]:
        """Each single thing's mentions near a plural, the nearest first."""
        document, start = self._document, plural.words.start
        stop = min(sentence_of(document, start).end + 4, plural.head + AFTER, len(document.words))
        words = [*range(start - 1, max(-1, start - BEFORE), -1), *range(plural.words.end, stop)]
        near: dict[object, list[Use]] = {}
        for word in words:
            if self._is_single(word) and (word < start or self._agents[word] > 0.5):
                key = self.at[word][1] if word in self.at else word
                near.setdefault(key, []).append(self._use(word))

        def remoteness(uses: list[Use]) -> float:
            head = uses[0].head
            distance = start - head if head < start else 20 + head - start
            return float(distance / (0.2 + self._agents[head] + 0.3 * bool(uses[0].name)))

        kept = sorted(near.values(), key=remoteness)[:MOST_OPTIONS]
        return [uses for uses in near.values() if uses in kept]

    def _is_single(self, word: int) -> bool:
        document = self._document
        if is_pronoun(document, word):
            return family(document, self._use(word)) not in ("they", "we", "it")
        if word in self.at:
            return bool(self.at[word][0].name) or tag(document, word) == "NN"
        role = relation(document, word)
        concrete = self._agents[word] > 0.3 or role in ("nsubj", "conj")
        lone = word not in self._in_names and role in _ROLES
        return tag(document, word) == "NN" and concrete and lone

    def _case(self, thing: Thing | None, chain: list[Use], near: list[list[Use]]) -> Case:
        plural = chain[0]
        members = [self._member(plural, thing, uses, rank) for rank, uses in enumerate(near)]
        pairs = [self._pair(one, other) for one, other in combinations(near, 2)]
        features = (self._plural(plural, thing, near), members, pairs)
        tensors = (torch.tensor(rows, dtype=torch.float32) for rows in features)
        return Case(plural, thing, chain, [uses[0] for uses in near], *tensors)

    def _plural(self, plural: Use, thing: Thing | None, near: list[list[Use]]) -> list[float]:
        document, start = self._document, plural.words.start
        before = range(start - 1, max(-1, start - BEFORE), -1)
        many = [word for word in before if tag(document, word) in ("NNS", "NNPS")]
        linked = [w for w in before if thing and w in self.at and self.at[w][1] is thing]
        count = max(COUNTS.get(spelling(document, word), 0) for word in range(*plural.words))
        return [
            family(document, plural) == "we",
            count == 2,
            count == 3,
            relation(document, plural.head) == "nsubj",
            self._quoted[plural.chars.start],
            self._agents[plural.head],
            1 / math.sqrt(start - many[0]) if many else 0,
            max((self._agents[word] for word in many), default=0),
            plural.probability * any(word in many for word in linked),
            any(word in many for word in linked),
            any(is_pronoun(document, word) for word in linked),
            any(self.at[word][0].name for word in linked),
            thing is None,
            sum(self._agents[uses[0].head] > 0.5 for uses in near) / 4,
        ]

    def _member(self, plural: Use, thing: Thing | None, uses: list[Use], rank: int) -> list[float]:
        document, use = self._document, uses[0]
        roles = {relation(document, other.head) for other in uses}
        families = {family(document, other) for other in uses}
        return [
            math.log1p(abs(plural.head - use.head)) / 3,
            use.head > plural.head,
            rank / 4,
            sentence_of(document, use.head) == sentence_of(document, plural.head),
            self._heads[use.head] in (plural.head, self._heads[plural.head]),
            self._quoted[use.chars.start] != self._quoted[plural.chars.start],
            *self._types[use.head, :3],
            self._agents[use.head],
            any(other.name for other in uses),
            math.log(len(uses)),
            use.head not in self.at,
            use.head in self.at and self.at[use.head][1] is thing,
            "i" in families,
            "you" in families,
            bool(families & {"he", "she"}),
            *(role in roles for role in _ROLES),
            any(spelling(document, other.words.start - 1) == "with" for other in uses),
            any(spelling(document, other.words.start - 1) in ("by", "of") for other in uses),
        ]

    def _pair(self, ones: list[Use], others: list[Use]) -> list[float]:
        document, heads = self._document, self._heads
        both = [(one.head, other.head) for one in ones[:3] for other in others[:3]]
        ties = {
            relation(document, b) for pair in both for a, b in (pair, pair[::-1]) if heads[b] == a
        }
        forms = [{family(document, use) for use in uses} - {""} for uses in (ones, others)]
        return [
            float(self._types[ones[0].head] @ self._types[others[0].head]),
            math.log1p(min(abs(a - b) for a, b in both)) / 3,
            any(sentence_of(document, a) == sentence_of(document, b) for a, b in both),
            any(heads[a] == heads[b] for a, b in both),
            "conj" in ties,
            "nmod" in ties,
            bool(ties & {"appos", "nsubj", "compound", "flat"}),
            bool(forms[0] & forms[1]),
            bool(forms[0] and forms[1]),
            forms[0] | forms[1] == {"i", "you"},
            bool(ones[0].name) == bool(others[0].name),
            spelling(document, ones[0].head) == spelling(document, others[0].head),
        ]
