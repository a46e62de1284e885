"""How one name is related to another, and under which terms a name is looked up."""

from collections.abc import Sequence
from enum import IntEnum

from coref.entities.names import MINOR_WORDS, Name, respelt

MOST_PARTS = 6  # of one name, under which it is filed


class Match(IntEnum):
    """From the weakest to the strongest."""

    NONE = 0
    OVERLAP = 1  # Betty Ford Clinic, Betty Ford Center
    INSIDE = 2  # Ford, Betty Ford Center
    START = 3  # Harvard, Harvard University
    END = 4  # Lohan, Lindsay Lohan
    ACRONYM = 5
    WORD = 6  # the same single word
    VARIANT = 7  # Fred LaRue, Frederick C. LaRue
    SAME = 8


def match(one: Name, other: Name, people: bool) -> Match:
    if len(one.parts) > len(other.parts):
        one, other = other, one
    short, long = one.parts, other.parts
    if "".join(short) == "".join(long):
        return Match.SAME if len(long) > 1 else Match.WORD
    shared = set(short).intersection(long) - MINOR_WORDS
    if not shared:
        return Match.ACRONYM if not people and one.abbreviates(other) else Match.NONE
    if people and one.varies(other):
        return Match.VARIANT
    if len(short) == len(long) == len(shared) + 1 and all(map(respelt, short, long)):
        return Match.VARIANT
    if len(short) < len(long) and one.within(other):
        ends = Match.END if short[-1] == long[-1] else Match.INSIDE
        return Match.START if short == long[: len(short)] else ends
    if people or 2 * len(shared) < len({*short, *long} - MINOR_WORDS):
        return Match.NONE
    return Match.OVERLAP


def filed_under(names: Sequence[Name], kind: str) -> set[str]:
    """A thing's terms. Parts are filed by type, since between types only whole names match."""
    terms = {term for name in _telling(names, kind) for term in _whole_terms(name, kind)}
    if names and len(names[0].parts) == 1:
        terms.add(f"{kind}={names[0].parts[0]}")
    for name in names:
        if len(name.parts) > 1 or (kind == "person" and name is not names[0]):
            terms.update(f"{kind} {part}" for part in _main_parts(name))
        if kind != "person":
            terms.update(f".{acronym}" for acronym in name.acronyms)
    return terms


def sought_under(names: Sequence[Name], kind: str) -> tuple[list[str], list[str]]:
    """The terms of these names' matches, best first; and those that help only if they are rare."""
    terms = [term for name in _telling(names, kind) for term in _whole_terms(name, kind)]
    if kind != "person":
        terms += [f".{name.parts[0]}" for name in names if name.capitals]
        terms += [acronym for name in names for acronym in sorted(name.acronyms)]
    parts = _main_parts(names[0])
    longer = [f"{kind} {part}" for part in parts]
    if len(names[0].parts) == 1:
        return terms + longer, []
    words = [name.parts[0] for name in names if len(name.parts) == 1]
    return terms + [f"{kind}={part}" for part in parts + words], [] if kind == "person" else longer


def _telling(names: Sequence[Name], kind: str) -> Sequence[Name]:
    """Without the surname of a person who has a full name, which would find all who bear it."""
    if kind == "person" and names and len(names[0].parts) > 1:
        return [name for name in names if len(name.parts) > 1]
    return names


def _whole_terms(name: Name, kind: str) -> list[str]:
    """The whole name, and a person's surname after each initial."""
    given = name.parts[:-1][:MOST_PARTS] if kind == "person" else ()
    return ["".join(name.parts), *(f"{part[:1]}. {name.parts[-1]}" for part in given)]


def _main_parts(name: Name) -> list[str]:
    parts = [part for part in name.parts if len(part) > 1 and part not in MINOR_WORDS]
    return parts[: MOST_PARTS - 1] + parts[MOST_PARTS - 1 :][-1:]
