"""The names that might replace a pronoun or description, and the chance that each is right."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from coref.document import Document, Span
from coref.linking.clustering import Choices, Traits
from coref.linking.confidence import logistic
from coref.linking.grammar import family_of, name_form
from coref.linking.partial_names import (
    is_headline,
    is_part_of_a_list,
    is_tail,
    lacks_article,
    names_nobody,
)
from coref.linking.reach import Label, favouring_near, reach, with_later_names
from coref.result.edits import Guess
from coref.settings.calibration import NameEvidence
from coref.text.english import lexicon
from coref.text.english.common import common_words
from coref.text.english.cores import SHORT_WORDS
from coref.text.english.forms import Form, can_name
from coref.text.english.phrases import Kind, Phrase
from coref.text.english.words import (
    is_capitalised,
    is_pronoun,
    opens_sentence,
    relation,
    sentence_of,
    spelling,
    tag,
)

THIRD_PERSON = ("he", "she", "it", "they")
MOST_NAMES = 3  # that are weighed for one mention, besides its cluster's own
LEAST_REACH = 0.05
LEAST_RUNNER_UP = 0.3  # a mention's best guess is stored however unlikely it is
NEAR_USES = 8
SUREST = 0.995
# What a name is worth beside a likelier one: "Ada" says more than "the painter", while the
# sentence's own description and the cluster's own name keep the text consistent.
PROPER_WORTH, NEAR_WORTH, OWN_WORTH = 0.12, 0.06, 0.03
_NAMES_NOBODY = lexicon.QUANTIFIERS - {"some", "several", "many", "other", "each", "every"}


@dataclass(frozen=True)
class Linked:
    """What decoding knows of a document's word spans."""

    document: Document
    phrases: Mapping[Span, Phrase]
    choices: Mapping[Span, Choices]
    naming: Mapping[Span, Span]  # each clustered span -> the one that names its cluster
    traits: Mapping[Span, Traits]
    apart: Mapping[Span, Sequence[Span]]  # each span -> those of its clause that it cannot be

    def cluster(self, span: Span) -> Span:
        return self.naming.get(span, span)

    def clash(self, one: Span, other: Span) -> bool:
        traits = self.traits
        return one in traits and other in traits and traits[one].clash(traits[other])


class Candidate(NamedTuple):
    """A name on offer. ``mention`` and ``name`` are word spans."""

    mention: Span
    name: Span
    worth: float  # is added to its probability, to choose among those that are likely enough
    evidence: NameEvidence


def candidates(linked: Linked) -> list[Candidate]:
    """For each clustered third-person pronoun and definite description, in order of position."""
    weigher = _Weigher(linked)
    return [found for span in sorted(linked.naming) for found in weigher.candidates(span)]


def guesses(
    document: Document, offered: Iterable[Candidate], weights: Mapping[str, float]
) -> Iterator[Guess]:
    """Each mention's guesses, the preferred first."""
    for weighed in preferences(offered, weights):
        least = min(LEAST_RUNNER_UP, max(chance for _, chance in weighed))
        for candidate, chance in weighed:
            if chance >= least:
                mention, name = map(document.char_span, (candidate.mention, candidate.name))
                yield Guess(mention, name, round(chance, 4))


def preferences(
    offered: Iterable[Candidate], weights: Mapping[str, float]
) -> Iterator[list[tuple[Candidate, float]]]:
    """Each mention's candidates with their probabilities, the preferred first."""
    for _, group in groupby(offered, key=lambda candidate: candidate.mention):
        weighed = ((candidate, logistic(candidate.evidence, weights)) for candidate in group)
        yield sorted(weighed, key=lambda pair: -pair[0].worth - pair[1])


class _Weigher:
    def __init__(self, linked: Linked) -> None:
        self.linked, self.document = linked, linked.document
        phrases = sorted(linked.phrases.items(), key=lambda item: item[0])
        self.families = {span: family_of(self.document, phrase) for span, phrase in phrases}
        self.labels = {span: label for span, phrase in phrases if (label := self._label(phrase))}
        self.uses: dict[Label, list[Span]] = defaultdict(list)
        for span, label in self.labels.items():
            self.uses[label].append(span)
        self.choices = {
            span: favouring_near(span, row) if self.families.get(span) in THIRD_PERSON else row
            for span, row in linked.choices.items()
        }
        self.reached = with_later_names(reach(self.choices, self.labels), self.labels)
        # How often each name is expected to be called "he", "she" and so on.
        self.called: dict[Label, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for span, family in self.families.items():
            for label, chance in self.reached.get(span, {}).items() if family else ():
                self.called[label][family or ""] += chance

    def candidates(self, span: Span) -> Iterator[Candidate]:
        phrase, family = self.linked.phrases.get(span), self.families.get(span)
        if phrase is None or not (family in THIRD_PERSON or self._is_definite(phrase)):
            return
        own, chances = self.labels.get(self.linked.cluster(span)), self.reached.get(span, {})
        likely = [label for label, chance in chances.items() if chance >= LEAST_REACH]
        likely = sorted(likely, key=lambda label: -chances[label])[:MOST_NAMES]
        taken: dict[Label, Span] = {}
        for label in [*likely, *filter(None, [own])]:
            name = self._use(span, label)
            if not any(_same(label, other) for other in taken) and self._may_be(span, name):
                taken[label] = name
        # In "the firm said that Norvik would pay", a reader would see two companies.
        opening = sentence_of(self.document, span.start).start
        here = {label for label, name in taken.items() if opening <= name.start < span.start}
        named = {label for label in taken if label.proper}
        better = here if here and family and not here & named else named
        for label, name in taken.items():
            worth = (label in better) * (PROPER_WORTH if label.proper else NEAR_WORTH)
            worth += OWN_WORTH * bool(own and _same(label, own))
            yield Candidate(span, name, worth, self._evidence(span, name))

    def _label(self, phrase: Phrase) -> Label | None:
        if not can_name(self.document, phrase):
            return None
        if form := name_form(self.document, phrase):
            return Label(form, proper=True)
        words = [spelling(self.document, word) for word in range(*phrase.core)]
        if words[0] in _NAMES_NOBODY:
            return None
        return Label(tuple(words[words[0] in lexicon.DETERMINERS :]), proper=False)

    def _is_definite(self, phrase: Phrase) -> bool:
        first = spelling(self.document, phrase.core.start)
        definite = first == "the" or first in lexicon.DEMONSTRATIVES or first in lexicon.PRONOUNS
        return phrase.kind is Kind.NOUN and definite

    def _use(self, span: Span, label: Label) -> Span:
        """The use of a name that stands for it: the nearest before, in the span's cluster."""
        uses, cluster = self.uses[label], self.linked.cluster
        at = bisect_left(uses, span)
        near = uses[max(0, at - NEAR_USES) : at + NEAR_USES]
        return min(
            near,
            key=lambda use: (
                cluster(use) != cluster(span),
                use not in self.linked.naming,
                not label.proper and is_headline(self.document, self.linked.phrases[use]),
                use > span,
                abs(use.end - span.start),
            ),
        )

    def _may_be(self, span: Span, name: Span) -> bool:
        label, family = self.labels[name], self.families[span]
        if self.linked.clash(span, name) or not (family or self._says_more(span, name)):
            return False
        source = self.linked.phrases[name]
        bare = source.core.start == source.head and spelling(self.document, source.head) != "one"
        if family in ("he", "she") and not label.proper and bare:
            return False  # "madam" only addresses someone, and "member of the club" is a role
        if label.proper and self._only_looks_proper(name, family):
            return False
        if family == "they" and is_part_of_a_list(self.document, source, span):
            return False
        # Of two mentions that must differ, only the likelier may have the name.
        chance = self._chance(span, label)
        return all(self._chance(other, label) < chance for other in self.linked.apart.get(span, ()))

    def _only_looks_proper(self, name: Span, family: str | None) -> bool:
        document, source = self.document, self.linked.phrases[name]
        return (
            self._is_common(name)
            or (family is not None and lacks_article(document, source))
            or (family in ("he", "she", None) and names_nobody(document, source))
            or (family not in ("he", "she") and is_tail(document, source))
        )

    def _is_common(self, name: Span) -> bool:
        """As the "Man" of "Man jailed" is, whom the story goes on to call "a man"."""
        start, end = self.linked.phrases[name].core
        lone = end - start == 1 and opens_sentence(self.document, start)
        return lone and (self.linked.cluster(name), spelling(self.document, start)) in self.nouns

    @cached_property
    def nouns(self) -> set[tuple[Span, str]]:
        """Each cluster, with each noun that follows "a" or "an" in one of its mentions."""
        return {
            (self.linked.cluster(span), spelling(self.document, phrase.head))
            for span, phrase in self.linked.phrases.items()
            if spelling(self.document, phrase.core.start) in ("a", "an")
        }

    def _says_more(self, span: Span, name: Span) -> bool:
        """Whether a description is a bare one, like "the firm", and the name a true one."""
        document, phrases = self.document, self.linked.phrases
        phrase, source = phrases[span], phrases[name]
        words = document.words[phrase.core.start + 1 : phrase.core.end]
        bare = phrase.head == phrase.core.end - 1 and not any(map(is_capitalised, words))
        bare = bare and "same" not in words
        form = self.labels[name].key
        if not bare or not isinstance(form, Form) or tag(document, phrase.head) != "NN":
            return False
        if len(range(*source.core)) > SHORT_WORDS:
            return False  # a writer says "the court" so as not to repeat such a name
        # A heading's "Fund" is only "the fund" again.
        word = document.words[source.head]
        shouted = word.isupper() and (len(word) > 5 or word.lower() in common_words())
        proper = tag(document, source.head).startswith("NNP") and not shouted
        owned = is_pronoun(document, source.core.start)
        # "The world" is not the World Health Organisation, as "the party" is the Labour Party.
        noun = spelling(document, phrase.head)
        modifies = noun in form.parts and noun != spelling(document, source.head)
        return proper and not (owned or modifies or form.parts <= self.lower_case)

    @cached_property
    def lower_case(self) -> set[str]:
        return set(filter(str.islower, self.document.words))

    def _chance(self, span: Span, label: Label) -> float:
        if span in self.labels and _same(label, self.labels[span]):
            return 1.0
        return sum(p for other, p in self.reached.get(span, {}).items() if _same(label, other))

    def _evidence(self, span: Span, name: Span) -> NameEvidence:
        document, cluster = self.document, self.linked.cluster
        label, family, source = self.labels[name], self.families[span], self.linked.phrases[name]
        chances, chance = self.reached.get(span, {}), self._chance(span, label)
        # Another name in the same cluster is an alias, and a chain may pass a description.
        peers = {other: p for other, p in chances.items() if other.proper >= label.proper}
        aliases = {other for other in peers if cluster(self._use(span, other)) == cluster(name)}
        rivals = (p for other, p in peers.items() if not (other in aliases or _same(label, other)))
        named = sum(p for other, p in peers.items() if other.proper and other in aliases)
        none, antecedents = self.choices.get(span, Choices(1.0, ()))
        called: Counter[str] = Counter()
        for other in chances:
            if _same(label, other):
                called.update(self.called[other])
        agreeing = max(0.0, called[family] - chance) if family else 0.0  # the other pronouns
        differing = called.total() - called[family] if family else 0.0
        plural = source.coordinated or tag(document, source.head) in ("NNS", "NNPS")
        person = called["he"] + called["she"] > 0.5
        # This and `uses` stop where dev documents do, so that a book is not an extrapolation.
        distance = math.log1p(min(abs(span.start - name.end), 500))
        return NameEvidence(
            bias=1.0,
            reach=_log_odds(chance),
            margin=chance - max(rivals, default=0.0),
            link=_log_odds(sum(p for other, p in antecedents if cluster(other) == cluster(name))),
            unlinked=_log_odds(none),
            alias=min(1.0, named),
            same_cluster=cluster(name) == cluster(span),
            agreeing=math.log1p(min(agreeing, 30)),
            differing=differing / (1 + agreeing + differing),
            other_number=family is not None and plural != (family == "they"),
            distance=distance,
            uses=math.log(min(len(self.uses[label]), 30)),
            proper=label.proper,
            doubtfully_proper=label.proper and not tag(document, source.head).startswith("NNP"),
            owned=is_pronoun(document, source.core.start),
            coordinated=source.coordinated,
            role=family in ("he", "she") and not label.proper,
            subject=relation(document, source.head) == "nsubj",
            it=family == "it",
            they=family == "they",
            description=family is None,
            described_person=family is None and person,
            described_far=distance * (family is None and not person),
        )


def _same(one: Label, other: Label) -> bool:
    if isinstance(one.key, Form) and isinstance(other.key, Form):
        return one.key.fits(other.key)
    return one == other


def _log_odds(probability: float) -> float:
    probability = max(1 - SUREST, min(SUREST, probability))
    return math.log(probability / (1 - probability))
