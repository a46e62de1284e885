"""One thing for each name, however many clusters and forms it has.

Names decide who is who, since over a long text some links are bound to be wrong. A cluster's
other mentions then follow the name that comes before them in it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from coref.document import Document
from coref.entities.bearers import Bearer, Form, bearers_of, merge, place
from coref.entities.definitions import renamed_subject, stated_aliases
from coref.entities.names import split_name
from coref.entities.things import Thing, Use, family, gender, type_chances, type_of
from coref.result.entity import TYPES
from coref.text.english.quotations import quoted

BEINGS = [TYPES.index("person"), TYPES.index("animal")]
SURE = 0.9  # of a use's type, for one spelling to be both a person's and something else's
ALIAS = 0.7  # the least probability of a link that makes two unlike names one thing's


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
    bearers = bearers_of(_forms(document, followers, types))
    of = {use: bearer for bearer in bearers for use in bearer.uses}
    _merge_stated(document, of, followers)
    _merge_linked(of, clusters.values())
    lists = [
        [mention for use in bearer.uses for mention in (use, *followers[use])]
        for bearer in bearers
        if not bearer.merged
    ]
    return [
        Thing(sorted(some, key=place), type_of(document, some, types))
        for some in _with_one_narrator(document, [*lists, *nameless])
    ]


def _forms(document: Document, followers: dict[Use, list[Use]], types: np.ndarray) -> list[Form]:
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
        forms.append(Form(name, being, uses, type_of(document, uses, types), stated or called))
    return sorted(forms, key=lambda f: (-len(f.name.parts), not f.name.group, -len(f.uses)))


def _merge_stated(
    document: Document, of: Mapping[Use, Bearer], followers: Mapping[Use, list[Use]]
) -> None:
    """Join unlike names where the text gives one thing both."""
    by_name = {use.name: bearer for use, bearer in of.items() if use.name}
    for one, other in stated_aliases(document, sorted(by_name)):
        merge(by_name[one].root(), by_name[other].root())
    at = {mention.head: of[use] for use in of for mention in (*followers[use], use)}
    for name, bearer in by_name.items():
        subject = renamed_subject(document, name)
        if subject in at and at[subject].forms[0].type == bearer.forms[0].type:
            merge(at[subject].root(), bearer.root())


def _merge_linked(of: Mapping[Use, Bearer], clusters: Iterable[Sequence[Use]]) -> None:
    """Join unlike names where sure links keep them together."""
    votes: dict[tuple[Bearer, Bearer], set[Use]] = defaultdict(set)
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
            merge(commoner, rarer)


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
