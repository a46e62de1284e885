"""What groups offer to resolved text: a name for each member, and the chance that all are right."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from coref.document import Document
from coref.entities.groups import Membership
from coref.entities.things import Thing, Use, family
from coref.result.edits import Guess
from coref.text.english.words import is_possessor

# The head is surer than it should be. This power was chosen on the model-labelled dev cases.
CAUTION = 3
MOST_MENTIONS = 50  # between a pronoun and the name that it takes


def group_guesses(document: Document, memberships: Iterable[Membership]) -> Iterator[Guess]:
    for plural, members, probability in memberships:
        if family(document, plural) != "they":
            continue
        names = []
        for near, thing in members:
            if name := _name(document, near, thing):
                names.append(name.chars)
                probability *= 1.0 if name is near else near.probability
        if len(names) == len(members):
            yield Guess(plural.chars, names[0], round(probability**CAUTION, 4), tuple(names[1:]))


def _name(document: Document, near: Use, thing: Thing) -> Use | None:
    """The mention itself or, for a pronoun, the last proper name or description before it."""
    if not family(document, near):
        owns = is_possessor(document, near.head)
        return None if owns else near  # in "a letter to Jo's care", Jo need not be there
    if family(document, near) in ("i", "you"):
        return None
    before = bisect_left(thing.uses, near.chars, key=lambda use: use.chars)
    earlier = thing.uses[max(0, before - MOST_MENTIONS) : before][::-1]
    described = (use for use in earlier if not family(document, use))
    return next((use for use in earlier if use.name), None) or next(described, None)
