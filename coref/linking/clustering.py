"""From links between mentions to clusters."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from coref.document import Span

FADING = 0.9


class Link(NamedTuple):
    """Two word spans that corefer, and how sure that is, from 0 to 1."""

    anaphor: Span
    antecedent: Span
    strength: float


@dataclass
class Links:
    """What the network decided about one document."""

    links: list[Link] = field(default_factory=list)
    mention_scores: dict[Span, float] = field(default_factory=dict)  # of every kept span


class Identity(Protocol):
    """Something known about who a mention is, which can rule a link out."""

    def excludes(self, other: "Identity") -> bool: ...


Neighbours = dict[Span, list[tuple[Span, float]]]


def forest(links: Iterable[Link], identities: Mapping[Span, Identity]) -> Neighbours:
    """Accept links from the strongest down, except one that would join exclusive identities.

    So where a chain of links leads from one person to another, its weakest link is the one
    that breaks. Without identities, the trees are the links' connected components.
    """
    parents: dict[Span, Span] = {}
    known = {span: {identity} for span, identity in identities.items()}
    neighbours: Neighbours = defaultdict(list)

    def root(span: Span) -> Span:
        while span in parents:
            parents[span] = parents.get(parents[span], parents[span])
            span = parents[span]
        return span

    for anaphor, antecedent, strength in sorted(links, key=lambda link: -link.strength):
        one, other = root(anaphor), root(antecedent)
        ones, others = known.get(one, set()), known.get(other, set())
        if one == other or any(a.excludes(b) or b.excludes(a) for a in ones for b in others):
            continue
        parents[one] = other
        if ones:
            known[other] = others | known.pop(one)
        neighbours[anaphor].append((antecedent, strength))
        neighbours[antecedent].append((anaphor, strength))
    return dict(neighbours)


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
