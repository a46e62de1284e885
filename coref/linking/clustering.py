"""From links between mentions to clusters."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from coref.document import Span

FADING = 0.9


class Link(NamedTuple):
    """Two word spans that corefer, and how sure that is, from 0 to 1."""

    anaphor: Span
    antecedent: Span
    strength: float


class Choices(NamedTuple):
    """A span's distribution over antecedents, without its negligible tail."""

    none: float
    antecedents: tuple[tuple[Span, float], ...]  # the likeliest first


@dataclass
class Links:
    """What the network decided about one document."""

    links: list[Link] = field(default_factory=list)
    mention_scores: dict[Span, float] = field(default_factory=dict)  # of every kept span
    choices: dict[Span, Choices] = field(default_factory=dict)  # of spans that may have a link
    vectors: list[Any] = field(default_factory=list)  # each window's words', if they are kept


class Identity(Protocol):
    """Something known about who a mention is, which can rule a link out."""

    def excludes(self, other: "Identity") -> bool: ...


@dataclass
class Traits:
    """What a mention is, and what nothing in its cluster may be."""

    has: set[Hashable] = field(default_factory=set)
    refuses: set[Hashable] = field(default_factory=set)

    def clash(self, other: "Traits") -> bool:
        return not (self.has.isdisjoint(other.refuses) and self.refuses.isdisjoint(other.has))


Neighbours = dict[Span, list[tuple[Span, float]]]
_NO_TRAITS = Traits()


class Forest:
    """Trees of mentions, none of which holds exclusive identities or clashing traits."""

    def __init__(self, identities: Mapping[Span, Identity], traits: Mapping[Span, Traits]) -> None:
        self.neighbours: Neighbours = {}
        self._parents: dict[Span, Span] = {}
        self._identities = {span: {identity} for span, identity in identities.items()}
        self._own = traits
        self._traits = {span: Traits({*t.has}, {*t.refuses}) for span, t in traits.items()}

    def grow(self, links: Iterable[Link]) -> list[Link]:
        """Add links from the strongest down, and return those refused.

        So where a chain of links leads from one person to another, its weakest link is the one
        that breaks. With nothing to refuse, the trees are the links' connected components.
        """
        return [link for link in sorted(links, key=lambda k: -k.strength) if not self.add(link)]

    def add(self, link: Link) -> bool:
        """Join two spans' trees, if they may be one."""
        one, other = self.root(link.anaphor), self.root(link.antecedent)
        if one == other:
            return True
        ones, others = self._identities.get(one, set()), self._identities.get(other, set())
        if any(a.excludes(b) or b.excludes(a) for a in ones for b in others):
            return False
        if self._traits.get(one, _NO_TRAITS).clash(self._traits.get(other, _NO_TRAITS)):
            return False
        self._parents[one] = other
        if ones:
            self._identities[other] = others | self._identities.pop(one)
        if one in self._traits:
            both = (self._traits.pop(one), self._traits.get(other) or Traits())
            fewer, more = sorted(both, key=lambda traits: len(traits.has) + len(traits.refuses))
            more.has |= fewer.has
            more.refuses |= fewer.refuses
            self._traits[other] = more
        self.neighbours.setdefault(link.anaphor, []).append((link.antecedent, link.strength))
        self.neighbours.setdefault(link.antecedent, []).append((link.anaphor, link.strength))
        return True

    def admits(self, span: Span, other: Span) -> bool:
        """Whether the span's own traits would let it into the other's tree."""
        own = self._own.get(span)
        return own is None or not own.clash(self._traits.get(self.root(other), _NO_TRAITS))

    def root(self, span: Span) -> Span:
        parents = self._parents
        while span in parents:
            parents[span] = parents.get(parents[span], parents[span])
            span = parents[span]
        return span


def walk(neighbours: Neighbours, start: Span) -> list[Link]:
    """A tree's links outwards from ``start``: each antecedent is reached before its anaphor."""
    steps = [Link(span, start, strength) for span, strength in neighbours.get(start, ())]
    for here, before, _ in steps:  # the list grows as it is read
        steps += [Link(span, here, sure) for span, sure in neighbours[here] if span != before]
    return steps


def support(neighbours: Neighbours, start: Span) -> dict[Span, float]:
    """How much of its tree each span holds on to: the sum, over the tree, of the products of
    the strengths on the way. Every link also fades by ``FADING``, so near spans count more."""
    steps = walk(neighbours, start)
    held = dict.fromkeys([start, *(step.anaphor for step in steps)], 1.0)
    for span, before, strength in reversed(steps):  # what lies beyond each span
        held[before] += FADING * strength * held[span]
    for span, before, strength in steps:  # and then what lies behind it
        share = FADING * strength
        held[span] += share * (held[before] - share * held[span])
    return held


def components(neighbours: Neighbours, lone: Iterable[Span] = ()) -> list[list[Span]]:
    """The trees, and any of ``lone`` that is in none, all in order of position."""
    seen: set[Span] = set()
    clusters = []
    for span in sorted({*neighbours, *lone}):
        if span not in seen:
            clusters.append(sorted([span, *(link.anaphor for link in walk(neighbours, span))]))
            seen.update(clusters[-1])
    return clusters
