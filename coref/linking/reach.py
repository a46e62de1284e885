"""The chance that a mention's chain of antecedents reaches each name, computed exactly.

If every span draws its antecedent independently, the chance that span i's chain passes through a
use of a name is R[i] = Σ_k P[i, k] · (1 if k is such a use, else R[k]). A proper name ends a
chain, so rival names share the probability out, and a book's early errors are not carried on.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from coref.document import Span
from coref.linking.clustering import Choices

# Each span keeps this many of its likeliest ends, which makes memory linear in the text.
MOST_ENDS = 12
NEGLIGIBLE = 0.003
HALVING_WORDS = 200  # this far back, an antecedent of a pronoun has half its weight


class Label(NamedTuple):
    """What a span would be pasted as. All the uses of a name have one label."""

    key: Hashable
    proper: bool


Reach = dict[Label | Span, float]  # a span stands for a chain that stops there, unnamed


def favouring_near(pronoun: Span, choices: Choices) -> Choices:
    """The same chance of a link, moved towards the nearer antecedents.

    A long text has many an earlier "he", each of which takes a little of every later one. Along
    a chain those losses would mount up, and a book would get fewer edits than its chapters.
    """
    weighed = [
        (other, chance / (1 + ((pronoun.start - other.start) / HALVING_WORDS) ** 2))
        for other, chance in choices.antecedents
    ]
    if not (total := sum(weight for _, weight in weighed)):
        return choices
    scale = sum(chance for _, chance in choices.antecedents) / total
    weighed.sort(key=itemgetter(1), reverse=True)
    return Choices(choices.none, tuple((other, weight * scale) for other, weight in weighed))


def reach(choices: Mapping[Span, Choices], labels: Mapping[Span, Label]) -> dict[Span, Reach]:
    """Where the chain of each span that has ``choices`` leads, its own label apart."""
    reached: dict[Span, Reach] = {}
    for span in sorted(choices):
        ends: Reach = defaultdict(float, {span: choices[span].none})
        for antecedent, chance in choices[span].antecedents:
            label = labels.get(antecedent)
            if label:
                ends[label] += chance
            if not (label and label.proper):
                for end, onward in reached.get(antecedent, {antecedent: 1.0}).items():
                    if end != label:
                        ends[end] += chance * onward
        kept = nlargest(MOST_ENDS, ends.items(), key=itemgetter(1))
        reached[span] = {end: chance for end, chance in kept if chance >= NEGLIGIBLE}
    return reached


def with_later_names(
    reached: Mapping[Span, Reach], labels: Mapping[Span, Label]
) -> dict[Span, dict[Label, float]]:
    """The chance of each label, counting a name that comes later: "Before she signed, Maud ...".

    Such a name's own chain stops where the pronoun's does.
    """
    claims: dict[Span, dict[Label, float]] = defaultdict(dict)
    for span, label in labels.items():
        for end, chance in reached.get(span, {}).items():
            if isinstance(end, Span) and end != span:
                claims[end][label] = max(chance, claims[end].get(label, 0.0))
    for end, claim in claims.items():
        claims[end] = dict(nlargest(MOST_ENDS, claim.items(), key=itemgetter(1)))
    named = {}
    for span in sorted({*reached, *claims}):
        chances: dict[Label, float] = defaultdict(float)
        for end, chance in reached.get(span, {span: 1.0}).items():
            if isinstance(end, Label):
                chances[end] += chance
            else:
                for label, claimed in claims.get(end, {}).items():
                    chances[label] += chance * claimed
        named[span] = {label: min(1.0, chance) for label, chance in chances.items()}
    return named
