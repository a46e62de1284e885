"""One thing for each name, however many clusters and forms it has.

Names decide who is who, since over a long text some links are bound to be wrong. A cluster's
other mentions then follow the name that comes before them in it.
"""

from __future__ import annotations

import math
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from coref.document import Document, Span
from coref.entities.definitions import renamed_subject, stated_aliases
from coref.entities.names import Name, split_name
from coref.entities.things import Thing, Use, family, gender, type_chances, type_of
from coref.result.entity import TYPES, EntityType
from coref.text.english.quotations import quoted

BEINGS = [TYPES.index("person"), TYPES.index("animal")]
SURE = 0.9  # of a use's type, for one spelling to be both a person's and something else's
SAME_CLUSTER = 3.0  # against the logarithms of a rival's uses and distance
ALIAS = 0.7  # the least probability of a link that makes two unlike names one thing's
MOST_RIVALS = 50
IN_SIGHT = 300  # words, within which the links would join a short name to its full one


@dataclass(eq=False)
class _Form:
    """The uses of one spelling."""

    name: Name
    being: bool
    uses: list[Use]
    type: EntityType
    gender: str


@dataclass(eq=False)
class _Bearer:
    """Something that has a name."""

    forms: list[_Form] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)  # in order
    clusters: set[int | None] = field(default_factory=set)
    merged: _Bearer | None = None

    def add(self, form: _Form, uses: Iterable[Use]) -> None:
        if form not in self.forms:
            self.forms.append(form)
        for use in uses:
            insort(self.uses, use, key=_place)
            self.clusters.add(use.cluster)

    def shares_cluster(self, uses: Iterable[Use]) -> bool:
        return any(use.cluster is not None and use.cluster in self.clusters for use in uses)

    def is_told_from(self, uses: Iterable[Use]) -> bool:
        """Of uses that share no cluster with it: whether the links had both in sight, in two."""
        for use in uses:
            before = self.uses[max(0, bisect_left(self.uses, use.chars, key=_place) - 1)]
            if None not in (use.cluster, before.cluster) and use.head - before.head < IN_SIGHT:
                return True
        return False

    def excludes(self, form: _Form) -> bool:
        return any(
            form.name.excludes(own.name) or {form.gender, own.gender} == {"he", "she"}
            for own in self.forms
        )

    def root(self) -> _Bearer:
        bearer = self
        while bearer.merged:
            bearer = bearer.merged
        return bearer


def joined(document: Document, uses: Sequence[Use], types: np.ndarray) -> list[Thing]:
    """``uses`` are in order, and ``types`` is [words, types]."""
    clusters: dict[int, list[Use]] = defaultdict(list)
    for use in uses:
        if use.cluster is not None:
            clusters[use.cluster].append(use)
    followers: dict[Use, list[Use]] = {use: [] for use in uses if use.name}
    nameless = []
    for cluster in clusters.values():
        leader = next((use for use in cluster if use.name), None)
        if leader is None:
            nameless.append(cluster)
            continue
        for use in cluster:
            if use.name:
                leader = use
            else:
                followers[leader].append(use)
    bearers = _bearers(_forms(document, followers, types))
    of = {use: bearer for bearer in bearers for use in bearer.uses}
    _merge_stated(document, of, followers)
    _merge_linked(of, clusters.values())
    lists = [
        [mention for use in bearer.uses for mention in (use, *followers[use])]
        for bearer in bearers
        if not bearer.merged
    ]
    return [
        Thing(sorted(some, key=_place), type_of(document, some, types))
        for some in _with_one_narrator(document, [*lists, *nameless])
    ]


def _forms(document: Document, followers: dict[Use, list[Use]], types: np.ndarray) -> list[_Form]:
    """The fullest first, so that a shorter one finds what it is short for."""
    spellings = defaultdict(list)
    for use in followers:
        assert use.name
        spellings[document.text[slice(*document.char_span(use.name))]].append(use)
    beings = {
        text: [type_chances(document, [use, *followers[use]], types)[BEINGS].sum() for use in uses]
        for text, uses in spellings.items()
    }
    known = {part for text in beings if np.mean(beings[text]) > 0.5 for part in text.split()}
    grouped = defaultdict(list)
    for text, uses in spellings.items():
        chances, least = beings[text], 1 - SURE if text in known else 0.5
        mixed, mean = max(chances) > SURE and min(chances) < 1 - SURE, np.mean(chances)
        for use, chance in zip(uses, chances, strict=True):
            being = bool((chance if mixed else mean) > least)
            grouped[split_name(text, being), being].append(use)
    forms = []
    for (name, being), uses in grouped.items():
        stated = {"": "", "man": "he"}.get(name.group, "she")
        called = gender(document, (pronoun for use in uses for pronoun in followers[use]))
        forms.append(_Form(name, being, uses, type_of(document, uses, types), stated or called))
    return sorted(forms, key=lambda f: (-len(f.name.parts), not f.name.group, -len(f.uses)))


def _bearers(forms: Sequence[_Form]) -> list[_Bearer]:
    bearers: list[_Bearer] = []
    index: dict[str, list[_Bearer]] = defaultdict(list)  # by each part and acronym of a name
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
            bearers.append(bearer := _Bearer())
            bearer.add(form, form.uses)
            for key in {*form.name.parts, *form.name.acronyms}:
                index[key].append(bearer)
        elif len(fitting) == 1 or form.name.group or not form.being:
            best = max(fitting, key=lambda b: sum(b.shares_cluster([u]) for u in form.uses))
            best.add(form, form.uses)
        else:
            for use in sorted(form.uses, key=_place):
                max(fitting, key=lambda bearer: _claim(bearer, use)).add(form, [use])
    return bearers


def _fits(form: _Form, bearer: _Bearer, two_women: bool) -> bool:
    """Whether a form may be short for a bearer's fullest name."""
    name, full = form.name, bearer.forms[0]
    if form.being != full.being:
        return False
    if form.being:
        reordered = sorted(name.parts) == sorted(full.name.parts)  # "Mori Ogai", "Ogai Mori"
        if not (reordered or name.within(full.name)) or bearer.excludes(form):
            return False
        if name.group in ("wife", "miss") and not any(f.name.group for f in bearer.forms):
            return bearer.shares_cluster(form.uses) or (full.gender == "she" and not two_women)
        return True
    if name.parts == full.name.parts or name.abbreviates(full.name):
        return True
    # A name that comes before its longer form, as "Sony" before "Sony Music", is not short for it.
    if not name.within(full.name) or min(map(_place, form.uses)) < bearer.uses[0].chars:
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
    return alike and at_an_end and not bearer.is_told_from(form.uses)


def _claim(bearer: _Bearer, use: Use) -> float:
    """How well a bearer suits one use of a name that several have."""
    after = bisect_left(bearer.uses, use.chars, key=_place)
    distance = abs(use.head - bearer.uses[max(0, after - 1)].head) * (1 if after else 10)
    shared = SAME_CLUSTER * bearer.shares_cluster([use])
    return shared + math.log(len(bearer.uses)) - math.log1p(distance)


def _merge_stated(
    document: Document, of: Mapping[Use, _Bearer], followers: Mapping[Use, list[Use]]
) -> None:
    """Join unlike names where the text gives one thing both."""
    by_name = {use.name: bearer for use, bearer in of.items() if use.name}
    for one, other in stated_aliases(document, sorted(by_name)):
        _merge(by_name[one].root(), by_name[other].root())
    at = {mention.head: of[use] for use in of for mention in (*followers[use], use)}
    for name, bearer in by_name.items():
        subject = renamed_subject(document, name)
        if subject in at and at[subject].forms[0].type == bearer.forms[0].type:
            _merge(at[subject].root(), bearer.root())


def _merge_linked(of: Mapping[Use, _Bearer], clusters: Iterable[Sequence[Use]]) -> None:
    """Join unlike names where sure links keep them together."""
    votes: dict[tuple[_Bearer, _Bearer], set[Use]] = defaultdict(set)
    for cluster in clusters:
        for pair in pairwise(use for use in cluster if use.name):
            if of[pair[0]] is not of[pair[1]] and min(use.probability for use in pair) >= ALIAS:
                rare, common = sorted(pair, key=lambda use: len(of[use].uses))
                votes[of[rare], of[common]].add(rare)
    for (rarer, commoner), linked in votes.items():
        rarer, commoner = rarer.root(), commoner.root()
        agree = rarer.forms[0].type == commoner.forms[0].type
        clash = any(commoner.excludes(form) for form in rarer.forms)
        ours, theirs = rarer.forms[0].name, commoner.forms[0].name
        if all(b.forms[0].being and len(b.forms[0].name.parts) > 1 for b in (rarer, commoner)):
            clash |= not (ours.varies(theirs) or theirs.varies(ours))
        else:
            clash |= (
                ours.rivals(theirs) or ours.is_named_after(theirs) or theirs.is_named_after(ours)
            )
        if agree and not clash and 2 * len(linked) >= len(rarer.uses):
            _merge(commoner, rarer)


def _merge(kept: _Bearer, other: _Bearer) -> None:
    if kept is not other:
        other.merged = kept
        kept.forms += other.forms
        kept.add(other.forms[0], other.uses)


def _with_one_narrator(document: Document, lists: Sequence[list[Use]]) -> Iterator[list[Use]]:
    """Outside quotations, every "I" of one voice is one person."""
    in_quotes = quoted(document.text)
    voices: dict[str | None, list[Use]] = defaultdict(list)
    for uses in lists:
        own = [u for u in uses if family(document, u) == "i" and not in_quotes[u.chars.start]]
        speakers = {document.speakers[use.head] for use in own}
        if len(speakers) == 1 and 2 * len(own) >= len(uses) and not any(u.name for u in uses):
            voices[speakers.pop()] += uses
        else:
            yield uses
    yield from voices.values()


def _place(use: Use) -> Span:
    return use.chars
