"""Which mention names a cluster."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from coref.document import Document, Span
from coref.text.english import lexicon
from coref.text.english.cores import (
    SHORT_WORDS,
)
from coref.text.english.lexicon import folded
from coref.text.english.phrases import (
    Kind,
    Phrase,
    analyse,
    mention_kind,
    short_name,
)
from coref.text.english.words import (
    is_capitalised,
    is_pronoun,
    is_title,
)

# How much more support a later use of a name needs, to stand for the cluster.
FIRMER = 1.1


def naming_mention(document: Document, cluster: Sequence[Span]) -> int:
    """The index of the best proper name, else of the best noun phrase, else 0."""
    person = is_person(document, cluster)
    analysed = enumerate(analyse(document, span, person) for span in cluster)
    phrases = [(i, phrase) for i, phrase in analysed if phrase]
    if names := [(i, phrase) for i, phrase in phrases if phrase.kind is Kind.NAME]:
        return _best_name(document, names)
    nouns = [(i, phrase) for i, phrase in phrases if phrase.kind is Kind.NOUN]
    return min(nouns, key=lambda noun: _vagueness(document, noun[1]))[0] if nouns else 0


def firmest_use(document: Document, cluster: Sequence[Span], support: Sequence[float]) -> int:
    """The index of the use of the cluster's name that has the most ``support``.

    A cluster's first mention is often its least certain, and every other mention's probability
    is that of coreferring with this one. In a cluster of pronouns, any of them will do.
    """
    best = naming_mention(document, cluster)
    rivals = [i for i in range(len(cluster)) if support[i] > FIRMER * support[best]]
    if not rivals:
        return best
    person = is_person(document, cluster)

    def name(index: int) -> str:
        pronoun = mention_kind(document, cluster[index]) is Kind.PRONOUN
        return "" if pronoun else short_name(document, cluster[index], person)

    wanted = name(best)
    by_support = sorted(rivals, key=lambda index: -support[index])
    return next((index for index in by_support if name(index) == wanted), best)


def is_person(document: Document, cluster: Sequence[Span]) -> bool:
    """Whether a cluster holds a "he" or a "she", in any case."""
    return bool(pronoun_families(document, cluster) & {"he", "she"})


def pronoun_families(document: Document, cluster: Sequence[Span]) -> set[str]:
    """The subject forms of a cluster's pronouns."""
    texts = (document.text[start:end].lower() for start, end in cluster)
    return {lexicon.PRONOUNS[text].family for text in texts if text in lexicon.PRONOUNS}


def cluster_name(document: Document, cluster: Sequence[Span], naming: int) -> str:
    """The short name of the naming mention or, if that is a pronoun, of who says "I"."""
    if mention_kind(document, cluster[naming]) is Kind.PRONOUN:
        return speaker_of(document, cluster) or short_name(document, cluster[naming])
    return short_name(document, cluster[naming], is_person(document, cluster))


def speaker_of(document: Document, cluster: Sequence[Span]) -> str | None:
    """The known speaker who says every "I", "me" and "my" of a cluster."""
    speakers = set()
    for start, end in cluster if document.turns else ():
        pronoun = lexicon.PRONOUNS.get(folded(document.text[start:end]))
        if pronoun and pronoun.family == "i" and (words := document.word_span((start, end))):
            speakers.add(document.speakers[words.start])
    speaker = speakers.pop() if len(speakers) == 1 else None
    return " ".join(speaker.split()) if speaker and any(map(str.isalnum, speaker)) else None


def _best_name(document: Document, names: list[tuple[int, Phrase]]) -> int:
    """The commonest full form of the name that the cluster uses most."""
    parts = {
        i: [
            folded(word)
            for word in document.words[slice(*phrase.core)]
            if is_capitalised(word) and not is_title(word) and folded(word) != "the"
        ]
        for i, phrase in names
    }
    uses = Counter(part for name in parts.values() for part in set(name))
    forms = Counter(document.words[slice(*phrase.core)] for _, phrase in names)

    def fault(name: tuple[int, Phrase]) -> tuple[int, ...]:
        i, phrase = name
        words = document.words[slice(*phrase.core)]
        return (
            *_vagueness(document, phrase)[:2],
            -max((uses[part] for part in parts[i]), default=0),
            len(words) > SHORT_WORDS,
            all(word.isupper() for word in words),
            len(parts[i]) < 2 or len(parts[i]) < len(words) - 2,
            -forms[words],
        )

    return min(names, key=fault)[0]


def _vagueness(document: Document, phrase: Phrase) -> tuple[bool, bool, bool]:
    """What keeps a phrase from standing alone, worst first."""
    first = folded(document.words[phrase.core.start])
    return (
        any(is_pronoun(document, word) for word in range(*phrase.core)),
        first in lexicon.QUANTIFIERS or first == "all",
        phrase.core.end - phrase.core.start > 2 * SHORT_WORDS,
    )
