"""The names on offer for each mention: from guesses, from clusters, or from who is speaking."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coref.document import Document, Span
from coref.result.edits import Guess
from coref.result.entity import Found
from coref.result.resolution import Cluster
from coref.rewriting.pronouns import Pronouns
from coref.text.english.lexicon import FIRST_PERSON, SECOND_PERSON
from coref.text.english.naming import speaker_of
from coref.text.english.phrases import Kind, mention_kind
from coref.text.english.words import is_pronoun, spelling

# That "you" means the other of two speakers, and not people in general. It is not fitted.
ADDRESSED = 0.8


class Choice(NamedTuple):
    """The name at these characters or, if one is given, the speaker's."""

    name: Span
    probability: float
    speaker: str | None = None
    others: tuple[Span, ...] = ()  # the names of a group's other members


Choices = dict[Span, list[Choice]]  # by mention, the preferred first


def from_guesses(
    document: Document, guesses: Sequence[Guess], pronouns: Pronouns, least: float
) -> Choices:
    """A speaker's own name comes first, unless it is a mere label and ``least`` finds better."""
    choices: Choices = defaultdict(list)
    for mention, name, probability, others in guesses:
        choices[mention].append(Choice(name, probability, others=others))
    for mention, choice in _spoken(document, pronouns):
        label = choice.speaker or ""
        anonymous = len(label) == 1 or any(map(str.isdigit, label))
        named = [
            other
            for other in choices[mention]
            if other.probability >= least and mention_kind(document, other.name) is Kind.NAME
        ]
        choices[mention] = [*(named if anonymous else ()), choice]
    return dict(choices)


def from_quotations(document: Document, found: Found, least: float) -> Choices:
    """Each "I" in a quotation whose speaker is likely enough, and has a proper name."""
    choices: Choices = {}
    for quotation in found.quotations:
        if quotation.speaker is None or quotation.probability < least:
            continue
        speaker = found.entities[quotation.speaker]
        first, stop = (
            bisect_left(speaker.mentions, (n,)) for n in (quotation.start, quotation.end)
        )
        for span in speaker.mentions[first:stop] if speaker.aliases else ():
            if document.text[slice(*span)].lower() in FIRST_PERSON:
                choices[span] = [Choice(span, quotation.probability, speaker.name)]
    return choices


def from_clusters(document: Document, clusters: Sequence[Cluster]) -> Choices:
    """Each mention is offered its cluster's name. The surer link wins a shared span."""
    choices: Choices = {}
    for cluster in clusters:
        spans = [Span(mention.start, mention.end) for mention in cluster]
        name = spans[cluster.naming]
        unnamed = mention_kind(document, name) is Kind.PRONOUN
        speaker = speaker_of(document, spans) if unnamed else None
        for span, mention in zip(spans, cluster, strict=True):
            if span not in choices or choices[span][0].probability <= mention.probability:
                choices[span] = [Choice(name, mention.probability, speaker)]
    if document.turns and document.char_mentions is None:
        for word, span in zip(document.words, document.word_chars, strict=True):
            if word.lower() in FIRST_PERSON and span not in choices:
                choices[span] = [Choice(span, 1.0, speaker_of(document, [span]))]
    return choices


def _spoken(document: Document, pronouns: Pronouns) -> Iterator[tuple[Span, Choice]]:
    """Each known speaker's "I" and, between two speakers, "you". These need no link."""
    speakers = {turn.speaker for turn in document.turns}
    given = None if document.char_mentions is None else set(document.char_mentions)
    for word, span in enumerate(document.word_chars if speakers else ()):
        form, speaker = spelling(document, word), document.speakers[word]
        if form not in FIRST_PERSON and not (form in SECOND_PERSON and len(speakers) == 2):
            continue
        if not speaker or not is_pronoun(document, word) or pronouns.is_quoted(word):
            continue
        if form in SECOND_PERSON:
            [speaker] = speakers - {speaker}
        if any(map(str.isalnum, speaker)) and (given is None or span in given):
            probability = 1.0 if form in FIRST_PERSON else ADDRESSED
            yield span, Choice(span, probability, " ".join(speaker.split()))
