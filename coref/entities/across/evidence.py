"""The evidence that two things are one, and the logistic model that weighs it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, product

from coref.entities.across.spelling import Match, match
from coref.entities.across.things import CONTEXT_WORDS, Thing, is_generic
from coref.entities.names import DIVISIONS, MINOR_WORDS, Name
from coref.io.versions import read_record
from coref.settings.config import ASSETS
from coref.text.english.lexicon import MONTHS, word_set
from coref.text.english.titles import RANKS

WEIGHTS = ASSETS / "across.json"
WEIGHTS_VERSION = 1
MOST_PAIRS = 256  # of names, for two things
Evidence = dict[str, float]

_KINDS = word_set(
    """university college institute foundation association group party club team magazine news
    newspaper agency department center centre museum hotel church city town village state republic
    kingdom province island islands river sea ocean mount mountains lake awards festival"""
)
# Each of these names another day or month in each story, as a bare title does another person.
_RECURRING = MONTHS | word_set("monday tuesday wednesday thursday friday saturday sunday")
SAME_STORY = 0.5  # the least shared context
_PRONOUNS = {"man": "he", "wife": "she", "miss": "she", "woman": "she"}


@dataclass(frozen=True)
class Weights:
    weights: Mapping[str, float]
    threshold: float  # the least probability at which an entity takes a known key
    everyday: frozenset[str]  # words that say nothing of a document's subject

    def odds(self, evidence: Evidence) -> float:
        return math.exp(sum([self.weights.get(name, 0) * x for name, x in evidence.items() if x]))


@cache
def bundled_weights() -> Weights:
    kinds = {"weights": dict, "threshold": float, "everyday": str}
    record = read_record(WEIGHTS, WEIGHTS_VERSION, kinds)
    return Weights(record["weights"], record["threshold"], word_set(record["everyday"]))


def evidence(new: Thing, known: Thing) -> Evidence | None:
    """The features of a pair, or None if the two cannot be one."""
    names, theirs, people = new.names, known.names, new.type == known.type == "person"
    if new.type != known.type and not _may_match_whole(names, theirs):
        return None
    main = match(names[0], theirs[0], people)
    best, pair = main, (names[0], theirs[0])
    # Bill and Hillary Clinton may both be "Clinton", which says nothing.
    in_full = people and not main and len(names[0].parts) > 1 and len(theirs[0].parts) > 1
    if main is not Match.SAME and len(names) + len(theirs) > 2:
        for one, other in islice(product(names, theirs), 1, MOST_PAIRS):
            if in_full and (len(one.parts) == 1 or len(other.parts) == 1):
                continue
            if (found := match(one, other, people)) > best:
                best, pair = found, (one, other)
    if best < (Match.VARIANT if in_full else Match.OVERLAP):
        return None
    if _two_people(new, known) if people else best < Match.SAME and Name.is_numbered_apart(*pair):
        return None

    short, long = sorted((pair[0].parts, pair[1].parts), key=len)
    extra = set(long).symmetric_difference(short) - MINOR_WORDS if best <= Match.END else set()
    types = {new.type, known.type}
    generic = is_generic(pair[0]) or is_generic(pair[1])
    telling = main >= (Match.VARIANT if people else Match.WORD) and not generic
    context = _shared_context(new, known, long)
    recurs = RANKS.issuperset(long) if people else "time" in types and _RECURRING.issuperset(short)
    if recurs and context < SAME_STORY:
        return None
    return {
        f"{best.name.lower()}{', people' if people else ''}": 1,
        "bias": 1,
        "main names agree": main >= Match.ACRONYM,
        "main names differ": not main,
        "common words": generic,
        "one common word": generic and len(short) == 1,
        "one telling name": telling,
        "one full name": telling and people and main is Match.SAME,
        "capitals": best is Match.WORD and pair[0].capitals and pair[1].capitals,
        "part of several words": bool(extra) and len(short) > 1,
        "adds its kind": bool(extra) and extra <= _KINDS and len(types) == 1,
        "adds where it is": best is Match.START and long[len(short)] in ("in", "at"),
        "adds what it is of": best is Match.END and "of" in long and not extra <= _KINDS,
        "a place's whole name": main >= Match.WORD and types == {"place"},
        "a body's short name": best in (Match.START, Match.END) and types == {"organization"},
        "adds a division": bool(extra & DIVISIONS) and not people,
        "adds to a place": bool(extra) and "place" in types,
        "types differ": len(types) > 1,
        "a person and a thing": len(types) > 1 and "person" in types,
        "a place and a body": types == {"place", "organization"},
        "context": context,
        "context, people": context * people,
        "context, part of a name": context * bool(extra),
        "close context": context**3,
        "documents": math.log(min(max(known.documents, 1), 20)),
    }


def _may_match_whole(names: Sequence[Name], theirs: Sequence[Name]) -> bool:
    wholes = {"".join(name.parts) for name in names}
    same = any("".join(name.parts) in wholes for name in theirs)
    return same or names[0].abbreviates(theirs[0]) or theirs[0].abbreviates(names[0])


def _two_people(one: Thing, other: Thing) -> bool:
    own, theirs = (t.pronoun or _PRONOUNS.get(t.names[0].group) for t in (one, other))
    return bool(own and theirs and own != theirs) or one.names[0].excludes(other.names[0])


def _shared_context(new: Thing, known: Thing, name: Sequence[str]) -> float:
    """From 0 to 1. The name itself is in both contexts, so it is left out."""
    words = set(new.contexts[0].split() if new.contexts else ()).difference(name)
    shared = max((len(words.intersection(c.split())) for c in known.contexts), default=0)
    return math.log1p(shared) / math.log1p(CONTEXT_WORDS)
