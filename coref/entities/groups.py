"""Groups: plurals such as "they" and "the two companies", with the things that they consist of."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from coref.document import Document
from coref.entities.members import (
    MEMBER_FEATURES,
    PAIR_FEATURES,
    PLURAL_FEATURES,
    Case,
    Cases,
    subsets,
)
from coref.entities.things import Thing, Use, type_of

SIZE = 24
HIDDEN = 48
FADING = 0.95  # each later pronoun is a little less sure than the last
LEAST = 0.25  # the probability of the best members, for a group to be made


class GroupHead(nn.Module):
    """Scores having no members against each set of two or three."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.read = nn.Sequential(nn.LayerNorm(width), nn.Dropout(0.4), nn.Linear(width, 2 * SIZE))
        self.none = _scorer(SIZE + PLURAL_FEATURES, 2)
        self.member = _scorer(2 * SIZE + PLURAL_FEATURES + MEMBER_FEATURES, 1)
        self.pair = _scorer(SIZE + PAIR_FEATURES, 1)

    def forward(self, case: Case, vectors: Tensor) -> Tensor:
        """Log probabilities of no members, and then of each of ``subsets``: [1 + subsets]."""
        read = self.read(vectors[[case.plural.head, *(use.head for use in case.options)]].float())
        plural, options = read[0, :SIZE].tanh(), read[1:, SIZE:].tanh()
        _, pairs, holds, holds_pair = subsets(len(options))
        about = case.plural_features.expand(len(options), -1)
        members = self.member(
            torch.cat([options, options * plural, about, case.member_features], 1)
        )
        alike = options[pairs[:, 0]] * options[pairs[:, 1]]
        together = self.pair(torch.cat([alike, case.pair_features], dim=1))
        none, three = self.none(torch.cat([plural, case.plural_features]))
        scores = (holds @ members + holds_pair @ together)[:, 0] + three * (holds.sum(dim=1) - 2)
        return torch.cat([none[None], scores]).log_softmax(dim=0)


def _scorer(width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, outputs))


class Membership(NamedTuple):
    """The chance that a plural stands for just these things."""

    plural: Use
    members: list[tuple[Use, Thing]]  # each one's mention near the plural
    probability: float


def gathered(
    document: Document, things: list[Thing], vectors: Tensor, types: np.ndarray, head: GroupHead
) -> list[Membership]:
    """Give groups their members. ``things`` gains the groups, and members mentioned only once."""
    cases = Cases(document, things, types)
    groups: dict[frozenset[Thing], Thing] = {}
    memberships: list[Membership] = []
    taken: dict[Thing, set[Use]] = defaultdict(set)

    def thing_of(use: Use) -> Thing:
        if use.head not in cases.at:
            things.append(Thing([use], type_of(document, [use], types)))
            cases.at[use.head] = use, things[-1]
        return cases.at[use.head][1]

    def group_of(uses: Sequence[Use]) -> Thing | None:
        members = list(dict.fromkeys(map(thing_of, sorted(uses, key=lambda use: use.head))))
        if len(members) > 1 and (key := frozenset(members)) not in groups:
            things.append(groups.setdefault(key, Thing([], members[0].type, members)))
        return groups.get(frozenset(members))

    for thing, conjuncts in list(cases.lists()):
        if group := group_of(conjuncts):
            group.uses += thing.uses
            thing.uses, thing.became = [], group
    for case in cases:
        chances = head(case, vectors).exp()
        best = int(chances[1:].argmax())
        if (chance := float(chances[1 + best])) < LEAST:
            continue
        chosen = [case.options[i] for i in subsets(len(case.options))[0][best]]
        if group := group_of(chosen):
            group.uses += case.chain
            if case.thing:
                taken[case.thing].update(case.chain)
                case.thing.became = group
            members = [(use, thing_of(use)) for use in sorted(chosen, key=lambda use: use.head)]
            memberships += (
                Membership(use, members, chance * FADING**steps)
                for steps, use in enumerate(case.chain)
            )
    for thing, uses in taken.items():
        thing.uses = [use for use in thing.uses if use not in uses]
    for group in groups.values():
        group.uses.sort(key=lambda use: use.chars)
        if not all(member.uses for member in group.members):  # one has turned out to be a group
            group.members = []
    return memberships
