"""From the network's links to a document's clusters, with the evidence for each mention."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf
from typing import Any

from coref.document import Document, Span
from coref.linking.clustering import Choices, Forest, Identity, Link, Links, components, support
from coref.linking.confidence import gather_evidence, probability
from coref.linking.grammar import disjoint_pairs, family_of, one_for_each_head, traits_of
from coref.linking.guessing import THIRD_PERSON, Candidate, Linked, candidates, guesses
from coref.linking.recurring_names import name_links
from coref.linking.speakers import speaker_links
from coref.result.edits import WORDING, Guess
from coref.result.resolution import Resolution
from coref.settings.calibration import Evidence, name_weights
from coref.settings.config import PredictConfig
from coref.text.english.naming import firmest_use, is_person
from coref.text.english.pasting import as_name
from coref.text.english.phrases import Kind, Phrase, analyse

# Where the network favoured an impossible antecedent, its runners-up are not to be trusted
# outright. This share of what it gave to the impossible goes to having none.
LINGERING_DOUBT = 0.1


@dataclass(frozen=True)
class Decoded:
    """Predicted clusters, before calibration."""

    document: Document  # with the predicted clusters
    naming: list[int]  # each cluster's naming mention
    evidence: list[list[Evidence | None]]  # for each mention; None for the naming one
    linked: Linked
    mention_scores: Mapping[Span, float]  # this and the vectors are as in Links
    vectors: Sequence[Any]

    @cached_property
    def candidates(self) -> list[Candidate]:
        return candidates(self.linked)

    def resolution(self, calibration: Mapping[str, float], threshold: float) -> Resolution:
        """Without weights for names, a mention's one guess is its cluster's name."""
        probabilities = [
            [1.0 if evidence is None else probability(evidence, calibration) for evidence in row]
            for row in self.evidence
        ]
        kept = replace(self, evidence=[], mention_scores={}, vectors=())  # with the result
        offer = _Once(partial(kept._guesses, probabilities, name_weights(calibration)))
        result = Resolution(
            self.document, probabilities, threshold, naming=self.naming, guesses=offer
        )
        result.wording = WORDING
        return result

    def _guesses(
        self, probabilities: Sequence[Sequence[float]], weights: Mapping[str, float]
    ) -> list[Guess]:
        offered = list(self._cluster_guesses(probabilities, speech_only=bool(weights)))
        if weights:
            offered += guesses(self.document, self.candidates, weights)
        return sorted(offered, key=lambda guess: guess.mention)

    def _cluster_guesses(
        self, probabilities: Sequence[Sequence[float]], speech_only: bool
    ) -> Iterator[Guess]:
        """``speech_only`` keeps "I", "you" and "we", on which no weights for names are fitted."""
        document, linked = self.document, self.linked
        clusters = document.char_clusters or ()
        for cluster, naming, row in zip(clusters, self.naming, probabilities, strict=True):
            for chars, chance in zip(cluster, row, strict=True):
                span = document.word_span(chars)
                if span is None or span not in linked.phrases or chars == cluster[naming]:
                    continue
                name, phrase = linked.cluster(span), linked.phrases[span]
                family = family_of(document, phrase)
                spoken = family is not None and family not in THIRD_PERSON
                wanted = spoken if speech_only else family or phrase.kind is Kind.NOUN
                bound = any(linked.cluster(other) == name for other in linked.apart.get(span, ()))
                if wanted and not bound and not linked.clash(span, name):
                    yield Guess(chars, cluster[naming], chance)


@dataclass
class _Once:
    """Lets go of all that the guesses are made from, once they are made."""

    state: Callable[[], list[Guess]] | list[Guess]

    def __call__(self) -> list[Guess]:
        if callable(state := self.state):
            state = self.state = state()
        return state


def decode(document: Document, found: Links, config: PredictConfig) -> Decoded:
    links = list(found.links)
    identities: dict[Span, Identity] = {}
    if config.speaker_rules:
        implied, identities = speaker_links(document, found.mention_scores)
        links = implied + links
    if len(document.words) > min(config.window_words, config.name_rule_words or inf):
        implied, names = name_links(document, found)
        links, identities = implied + links, names | identities
    phrases = _analysed(document, _in_play(links, found))
    apart = disjoint_pairs(document, phrases)
    traits = traits_of(document, phrases, found.links, apart)
    trees = Forest(identities, traits if config.grammar_rules else {})
    refused = set(trees.grow(links))
    for link in found.links if config.grammar_rules else ():
        if link in refused and link.anaphor in found.choices:
            _link_otherwise(link.anaphor, found.choices[link.anaphor], trees)

    # Given mentions come back with their own offsets, whether or not they fit the words.
    given: dict[Span, list[Span]] = defaultdict(list)
    for chars in sorted(set(document.char_mentions or ())):
        if words := document.word_span(chars):
            given[words].append(chars)
    lone = list(given)
    if config.singletons:
        cut = config.singleton_cut
        lone += [span for span, score in found.mention_scores.items() if score > cut]

    readings = [(cluster, cluster) for cluster in components(trees.neighbours, lone)]
    if config.grammar_rules and not given:
        scores = found.mention_scores
        readings = sorted((one_for_each_head(document, c, scores), c) for c, _ in readings)

    alone, clusters, naming, evidence = set(lone), [], [], []
    named_by: dict[Span, Span] = {}
    for kept, cluster in readings:
        if len(kept) < 2 and kept[0] not in alone:
            continue
        members = sorted(
            (chars, words)
            for words in kept
            for chars in given[words] or [document.char_span(words)]
        )
        clusters.append(tuple(chars for chars, _ in members))
        held = support(trees.neighbours, cluster[0])
        naming.append(firmest_use(document, clusters[-1], [held[words] for _, words in members]))
        name = members[naming[-1]][1]
        paths = gather_evidence(document, cluster, name, trees.neighbours, found.mention_scores)
        evidence.append([paths.get(words) for _, words in members])
        named_by |= dict.fromkeys(cluster, name)
        if is_person(document, clusters[-1]):
            phrases |= _analysed(document, cluster, person=True)
    choices = {span: _admitted(span, row, trees) for span, row in found.choices.items()}
    linked = Linked(document, phrases, choices, named_by, traits, apart)
    document = replace(document, char_clusters=tuple(clusters))
    return Decoded(document, naming, evidence, linked, found.mention_scores, found.vectors)


def _in_play(links: Iterable[Link], found: Links) -> list[Span]:
    """The spans that have a link, or some chance of one."""
    spans = {span for link in links for span in link[:2]} | found.choices.keys()
    return sorted(spans | {span for row in found.choices.values() for span, _ in row.antecedents})


def _analysed(
    document: Document, spans: Iterable[Span], person: bool = False
) -> dict[Span, Phrase]:
    analysed = ((span, analyse(document, document.char_span(span), person)) for span in spans)
    return {span: as_name(document, phrase, person) for span, phrase in analysed if phrase}


def _link_otherwise(anaphor: Span, choices: Choices, trees: Forest) -> None:
    """Give a span whose link was refused the best other antecedent that beats having none."""
    for antecedent, chance in choices.antecedents:
        tree = trees.root(antecedent)
        strength = sum(share for span, share in choices.antecedents if trees.root(span) == tree)
        if chance <= choices.none or trees.add(Link(anaphor, antecedent, strength)):
            return


def _admitted(span: Span, choices: Choices, trees: Forest) -> Choices:
    """A span's distribution, without the antecedents that grammar rules out."""
    kept = [(other, chance) for other, chance in choices.antecedents if trees.admits(span, other)]
    if len(kept) == len(choices.antecedents):
        return choices
    remaining = sum(chance for _, chance in kept)
    none = choices.none + LINGERING_DOUBT * max(0.0, 1 - choices.none - remaining)
    total = none + remaining
    return Choices(none / total, tuple((other, chance / total) for other, chance in kept))
