"""Which of a document's names are short for which, and so have one bearer."""

from __future__ import annotations

import math
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from coref.document import Span
from coref.entities.names import Name
from coref.entities.things import Use
from coref.result.entity import EntityType

SAME_CLUSTER = 3.0  # against the logarithms of a rival's uses and distance
MOST_RIVALS = 50
IN_SIGHT = 300  # words, within which the links can be trusted to join one thing's names


@dataclass(eq=False)
class Form:
    """The uses of one spelling."""

    name: Name
    being: bool
    uses: list[Use]
    type: EntityType
    gender: str


@dataclass(eq=False)
class Bearer:
    """Something that has a name."""

    forms: list[Form] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)  # in order
    clusters: set[int | None] = field(default_factory=set)
    merged: Bearer | None = None

    def add(self, form: Form, uses: Iterable[Use]) -> None:
        if form not in self.forms:
            self.forms.append(form)
        for use in uses:
            insort(self.uses, use, key=place)
            self.clusters.add(use.cluster)

    def shares_cluster(self, uses: Iterable[Use]) -> bool:
        return any(use.cluster is not None and use.cluster in self.clusters for use in uses)

    def links_in_sight(self, uses: Iterable[Use]) -> set[bool]:
        """Whether they are linked to it, wherever one is near it and both are in clusters.

        A shared cluster says less in a book, where one may hold a whole family.
        """
        verdicts = set()
        for use in uses:
            at = bisect_left(self.uses, use.chars, key=place)
            for own in self.uses[max(0, at - 1) : at + 1]:
                if None not in (own.cluster, use.cluster) and abs(own.head - use.head) < IN_SIGHT:
                    verdicts.add(own.cluster == use.cluster)
        return verdicts

    def excludes(self, form: Form) -> bool:
        return any(
            form.name.excludes(own.name) or {form.gender, own.gender} == {"he", "she"}
            for own in self.forms
        )

    def root(self) -> Bearer:
        bearer = self
        while bearer.merged:
            bearer = bearer.merged
        return bearer


def bearers_of(forms: Sequence[Form]) -> list[Bearer]:
    bearers: list[Bearer] = []
    index: dict[str, list[Bearer]] = defaultdict(list)  # by each part and acronym of a name
    women = Counter(f.name.parts for f in forms if f.name.group in ("wife", "miss"))
    for form in forms:
        parts = [part for part in form.name.parts if len(part) > 1] or form.name.parts
        near = min((index[part] for part in parts), key=len)[:MOST_RIVALS]
        fitting = [b for b in near if _fits(form, b, women[form.name.parts] > 1)]
        if len(form.name.parts) == 1 and not form.name.title and form.gender != "she":
            # A bare surname is seldom a "Mrs." or a "Miss" while anyone else has it.
            fitting = [
                b for b in fitting if b.forms[0].name.group not in ("wife", "miss")
            ] or fitting
        if not fitting:
            bearers.append(bearer := Bearer())
            bearer.add(form, form.uses)
            for key in {*form.name.parts, *form.name.acronyms}:
                index[key].append(bearer)
        elif len(fitting) == 1 or form.name.group or not form.being:
            best = max(fitting, key=lambda b: sum(b.shares_cluster([u]) for u in form.uses))
            best.add(form, form.uses)
        else:
            for use in sorted(form.uses, key=place):
                max(fitting, key=lambda bearer: _claim(bearer, use)).add(form, [use])
    return bearers


def _fits(form: Form, bearer: Bearer, two_women: bool) -> bool:
    """Whether a form may be short for a bearer's fullest name."""
    name, full = form.name, bearer.forms[0]
    if form.being != full.being:
        return False
    if form.being:
        reordered = sorted(name.parts) == sorted(full.name.parts)  # "Mori Ogai", "Ogai Mori"
        if not (reordered or name.within(full.name)) or bearer.excludes(form):
            return False
        if name.group in ("wife", "miss") and not any(f.name.group for f in bearer.forms):
            if full.gender == "she":
                return not two_women or bearer.shares_cluster(form.uses)
            return True in bearer.links_in_sight(form.uses)
        return True
    if name.parts == full.name.parts or name.abbreviates(full.name):
        return True
    # A name that comes before its longer form, as "Sony" before "Sony Music", is not short for it.
    if not name.within(full.name) or min(map(place, form.uses)) < bearer.uses[0].chars:
        return False
    if full.name.is_named_after(name):
        return False
    if any(
        f.name.within(full.name) and {*f.name.parts}.isdisjoint(name.parts) for f in bearer.forms
    ):
        return False  # "Avalon" is short for "Toyota Avalon", so "Toyota" is not
    if bearer.shares_cluster(form.uses):
        return True
    size = len(name.parts)
    at_an_end = name.parts in (full.name.parts[:size], full.name.parts[-size:])
    alike = form.type == full.type and form.type not in ("place", "time")
    alike &= name.numbers == full.name.numbers
    return alike and at_an_end and False not in bearer.links_in_sight(form.uses)


def _claim(bearer: Bearer, use: Use) -> float:
    """How well a bearer suits one use of a name that several have."""
    after = bisect_left(bearer.uses, use.chars, key=place)
    distance = abs(use.head - bearer.uses[max(0, after - 1)].head) * (1 if after else 10)
    shared = SAME_CLUSTER * bearer.shares_cluster([use])
    return shared + math.log(len(bearer.uses)) - math.log1p(distance)


def merge(kept: Bearer, other: Bearer) -> None:
    if kept is not other:
        other.merged = kept
        kept.forms += other.forms
        kept.add(other.forms[0], other.uses)


def place(use: Use) -> Span:
    return use.chars
