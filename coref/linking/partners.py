"""Links for given mentions that are each known to corefer with another.

A mention chooses its antecedent alone, so it cannot know whether a later one will choose it. Each
that ends with no link at all is therefore favoured a little more, as an anaphor and as an
antecedent, and all choose again. The favours are the constraint's Lagrange multipliers.
"""

from collections.abc import Iterator, Mapping

from coref.document import Span
from coref.linking.clustering import Link, Links

ROUNDS, STEP = 20, 1.5  # beyond these, a link is too unlikely to be worth making


def with_partners(found: Links) -> list[Link]:
    """The likeliest links, near enough, among those that leave no mention alone."""
    favours = dict.fromkeys(found.mention_scores, 1.0)
    links = found.links
    for _ in range(ROUNDS):
        if not (lone := favours.keys() - {span for link in links for span in link[:2]}):
            break
        for span in lone:
            favours[span] *= STEP
        links = list(_best(found, favours))
    unchanged = {link[:2]: link for link in found.links}  # whose strength counts a whole entity
    return [unchanged.get(link[:2], link) for link in links]


def _best(found: Links, favours: Mapping[Span, float]) -> Iterator[Link]:
    for span, (none, antecedents) in found.choices.items():
        best, chance = max(antecedents, key=lambda option: option[1] * favours[option[0]])
        if chance * favours[best] * favours[span] > none:
            yield Link(span, best, chance)
