"""The things met so far, and the choice of a key for each entity of the next document."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import islice

from coref.entities.across.evidence import Evidence, Weights, bundled_weights, evidence
from coref.entities.across.spelling import filed_under, sought_under
from coref.entities.across.things import Thing, context_of
from coref.result.entity import Entity

# A term lists its earliest things, among which the well-known ones tend to be, and its latest.
# Neither depends on when an alias was learnt, so a table is enough to restore the lists.
EARLIEST, LATEST = 3, 5
MOST_CANDIDATES = 24
NEGLIGIBLE = 0.01  # odds


class Index:
    def __init__(self, things: Iterable[Thing] = (), weights: Weights | None = None) -> None:
        """``things`` are an earlier run's."""
        self.weights = weights or bundled_weights()
        self.things: list[Thing] = []
        self._rows: dict[str, int] = {}  # by key
        self._filed: dict[str, tuple[int, ...]] = {}  # by term
        self._copies: Counter[str] = Counter()  # of each document in this run
        for thing in things:
            self.add(thing)
        self._counted = {source for thing in self.things for source in thing.sources}

    def link(self, id: str, text: str, entities: Sequence[Entity]) -> list[tuple[str, float]]:
        """Each entity's key and its probability. No two of one document share a key."""
        source = self._fingerprint(id, text, entities)
        things = self.describe(text, entities)
        for position, thing in enumerate(things):
            thing.key = "e" + _digest(f"{source} {position}")
        chosen = self._choose(things)
        rows = []
        for thing, (row, _) in zip(things, chosen, strict=True):
            if row is None:
                row = self.add(thing)
            elif source not in self._counted:
                self.join(row, thing)
            rows.append(row)
        linked = [self.things[row] for row in rows]
        if linked and source not in self._counted:
            min(linked, key=lambda thing: len(thing.sources)).sources += (source,)
        return [(thing.key, round(p, 4)) for thing, (_, p) in zip(linked, chosen, strict=True)]

    def describe(self, text: str, entities: Sequence[Entity]) -> list[Thing]:
        context = context_of(text, entities, self.weights.everyday)
        return [Thing.of(entity, text, context) for entity in entities]

    def candidates(self, thing: Thing) -> Iterator[tuple[int, Evidence]]:
        """The rows that share part of a name with it and could be it, each with the evidence."""
        terms, parts = sought_under(thing.names, thing.type)
        terms += [part for part in parts if len(self._filed.get(part, ())) < EARLIEST + LATEST]
        rows = dict.fromkeys(row for term in terms for row in self._filed.get(term, ()))
        for row in islice(rows, MOST_CANDIDATES):
            if found := evidence(thing, self.things[row]):
                yield row, found

    def add(self, thing: Thing) -> int:
        row = self._rows[thing.key] = len(self.things)
        self.things.append(thing)
        self._file(row)
        return row

    def join(self, row: int, thing: Thing) -> None:
        known = self.things[row]
        before = known.names
        known.absorb(thing)
        if known.names is not before:
            self._file(row)

    def _choose(self, things: Sequence[Thing]) -> list[tuple[int | None, float]]:
        """Each thing's row, or None for a new one, and the chance that this is right."""
        # An entity that founded a key in an earlier run has it again.
        chosen = [(self._rows.get(thing.key), 1.0) for thing in things]
        taken = {row for row, _ in chosen}
        offers = [
            (probability, position, row)
            for position, thing in enumerate(things)
            if thing.aliases and chosen[position][0] is None
            for row, probability in self._offers(thing)
        ]
        for probability, position, row in sorted(offers, key=lambda offer: -offer[0]):
            if chosen[position][0] is not None or row in taken:
                continue
            if probability >= self.weights.threshold:
                chosen[position] = (row, probability)
                taken.add(row)
            else:
                chosen[position] = (None, min(chosen[position][1], 1 - probability))
        return chosen

    def _offers(self, thing: Thing) -> Iterator[tuple[int, float]]:
        """The likeliest row, and those that may be the same thing as it.

        The others are its rivals: "Clinton" is in doubt where there are a Bill and a Hillary.
        """
        odds = {row: self.weights.odds(found) for row, found in self.candidates(thing)}
        if not (odds := {row: value for row, value in odds.items() if value > NEGLIGIBLE}):
            return
        best = max(odds, key=odds.__getitem__)
        leader = self.things[best]
        rivals = {r for r in odds if r != best and not evidence(leader, self.things[r])}
        against = 1 + sum(odds[row] for row in sorted(rivals))
        yield from ((row, odds[row] / (odds[row] + against)) for row in odds if row not in rivals)

    def _file(self, row: int) -> None:
        thing = self.things[row]
        for term in filed_under(thing.names, thing.type):
            if row not in (filed := self._filed.get(term, ())):
                rows = sorted((*filed, row))
                del rows[EARLIEST:-LATEST]
                self._filed[term] = tuple(rows)

    def _fingerprint(self, id: str, text: str, entities: Sequence[Entity]) -> str:
        """The same in every run, so that a document is counted once, however often it is linked."""
        content = _digest(json.dumps([id, text, [(e.name, e.mentions) for e in entities]]))
        self._copies[content] += 1
        return "d" + _digest(f"{content} {self._copies[content]}")


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()
