"""Copies of labelled documents in which people have the other gender, and names to match."""

from collections.abc import Sequence
from random import Random

from coref.document import Document
from coref.gap.published.gender import opposite_word, reworded

PRONOUNS = ({"he", "him", "his"}, {"she", "her", "hers"})
TITLES = {"Mr", "Mrs", "Ms", "Miss", "Dr", "Sir", "Lady", "Lord", "King", "Queen", "President"}


def first_names(document: Document) -> dict[str, int]:
    """The first words of full names that are called only "he" (0) or only "she" (1)."""
    assert document.syntax is not None
    words, tags, found = document.words, document.syntax.tags, {}
    for cluster in document.clusters or ():
        said = {words[start].lower() for start, end in cluster if end - start == 1}
        genders = [gender for gender, pronouns in enumerate(PRONOUNS) if said & pronouns]
        for start, end in cluster if len(genders) == 1 else ():
            name = words[start]
            if tags[start:end] == ("NNP", "NNP") and name.isalpha() and name not in TITLES:
                found[name] = genders[0]
    return found


def swapped(documents: Sequence[Document]) -> list[Document]:
    """A first name gives way to one that these documents use for the other gender."""
    names = [first_names(document) for document in documents]
    pools = [sorted({n for some in names for n, g in some.items() if g != own}) for own in (0, 1)]
    copies = []
    for document, own in zip(documents, names, strict=True):
        assert document.syntax is not None
        chance, new = Random(document.text), dict[str, str]()
        for name, gender in own.items():
            taken = {*document.words, *new.values()}  # two people must not come to share a name
            new[name] = chance.choice([n for n in pools[gender] if n not in taken] or [name])
        tagged = zip(document.words, document.syntax.tags, strict=True)
        copies.append(reworded(document, [new.get(w) or opposite_word(w, t) for w, t in tagged]))
    return copies
