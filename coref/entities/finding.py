"""The steps from a document's clusters and word vectors to its entities."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from coref.document import Document, Span
from coref.entities.groups import gathered
from coref.entities.guessing import group_guesses
from coref.entities.heads import Heads
from coref.entities.joining import joined
from coref.entities.names import split_name
from coref.entities.speakers import attributed
from coref.entities.tagging import tagged, uses_of
from coref.entities.things import Thing
from coref.result.edits import Guess
from coref.result.entity import Entity, Found, Quotation
from coref.text.english.naming import cluster_name, naming_mention
from coref.text.english.words import one_line

# A description may run on, so only the first few mentions are asked for one.
NAMING_MENTIONS = 20


class Findings(NamedTuple):
    found: Found
    guesses: list[Guess]  # for resolved text


@torch.no_grad()
def things_in(
    document: Document, probabilities: Sequence[Sequence[float]], vectors: Tensor, heads: Heads
) -> tuple[list[Thing], np.ndarray]:
    """The typed things, as yet without members or speech, and each word's types."""
    names, types = tagged(document, vectors, heads.words)
    return joined(document, uses_of(document, probabilities, names), types), types


@torch.no_grad()
def find(
    document: Document, probabilities: Sequence[Sequence[float]], vectors: Tensor, heads: Heads
) -> Findings:
    """``probabilities`` are those of the clusters' mentions, and ``vectors`` is [words, width]."""
    things, types = things_in(document, probabilities, vectors, heads)
    said = attributed(document, things, vectors, types, heads.speakers)
    memberships = gathered(document, things, vectors, types, heads.groups)
    guesses = list(group_guesses(document, memberships))
    return Findings(entities_of(document, things, said), guesses)


def entities_of(
    document: Document, things: Iterable[Thing], said: Iterable[tuple[Span, Thing | None, float]]
) -> Found:
    """``said`` has each quotation's characters, its speaker and the probability."""
    kept = sorted((thing for thing in things if thing.uses), key=lambda t: t.uses[0].chars)
    numbers = {thing: number for number, thing in enumerate(kept)}
    quotations = []
    for chars, thing, chance in said:
        speaker = thing if thing is None or thing.uses else thing.became
        number = numbers.get(speaker) if speaker else None
        quotations.append(Quotation(*chars, number, 0.0 if number is None else round(chance, 4)))
    aliases = {thing: _aliases(document, thing) for thing in kept}
    names: dict[Thing, str] = {}
    for thing in sorted(kept, key=lambda thing: bool(thing.members)):
        names[thing] = _name(document, thing, aliases[thing], names)
    entities = (
        Entity(
            names[thing],
            thing.type,
            tuple(aliases[thing]),
            tuple(dict.fromkeys(use.chars for use in thing.uses)),
            tuple(sorted(numbers[member] for member in thing.members)),
        )
        for thing in kept
    )
    return Found(tuple(entities), tuple(quotations))


def _name(document: Document, thing: Thing, aliases: Counter[str], names: dict[Thing, str]) -> str:
    """Its fullest usual name, else its members' names, else its best description."""
    if aliases:

        def merit(alias: str) -> tuple[bool, ...]:
            name = split_name(alias, thing.type == "person")
            plain = not name.title or bool(name.group)
            first = (
                alias == next(iter(aliases)) and thing.type != "person"
            )  # before any term for it
            return len(name.parts) > 1, not alias.isupper(), plain, first

        return max(aliases, key=lambda alias: (merit(alias), aliases[alias]))
    if thing.members:
        *others, last = (names[member] for member in thing.members)
        return f"{', '.join(others)} and {last}"
    mentions = [use.chars for use in thing.uses[:NAMING_MENTIONS]]
    return cluster_name(document, mentions, naming_mention(document, mentions))


def _aliases(document: Document, thing: Thing) -> Counter[str]:
    names = dict.fromkeys(use.name for use in thing.uses if use.name)
    return Counter(one_line(document.text[slice(*document.char_span(name))]) for name in names)
