"""From the network's links to a document's clusters, with the evidence for each mention."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from coref.document import Document, Span
from coref.linking.clustering import Identity, Links, components, forest, support
from coref.linking.confidence import gather_evidence, probability
from coref.linking.recurring_names import name_links
from coref.linking.speakers import speaker_links
from coref.result.resolution import Resolution
from coref.settings.calibration import Evidence
from coref.settings.config import PredictConfig
from coref.text.english.naming import firmest_use


@dataclass(frozen=True)
class Decoded:
    """Predicted clusters, before calibration."""

    document: Document  # with the predicted clusters
    naming: list[int]  # each cluster's naming mention
    evidence: list[list[Evidence | None]]  # for each mention; None for the naming one

    def resolution(self, calibration: Mapping[str, float], threshold: float) -> Resolution:
        probabilities = [
            [1.0 if evidence is None else probability(evidence, calibration) for evidence in row]
            for row in self.evidence
        ]
        return Resolution(self.document, probabilities, threshold, naming=self.naming)


def decode(document: Document, found: Links, config: PredictConfig) -> Decoded:
    links = list(found.links)
    identities: dict[Span, Identity] = {}
    if config.speaker_rules:
        implied, identities = speaker_links(document, found.mention_scores)
        links = implied + links
    if len(document.words) > config.window_words:
        implied, names = name_links(document, found)
        links, identities = implied + links, names | identities
    neighbours = forest(links, identities)

    # Given mentions come back with their own offsets, whether or not they fit the words.
    given: dict[Span, list[Span]] = defaultdict(list)
    for chars in sorted(set(document.char_mentions or ())):
        if words := document.word_span(chars):
            given[words].append(chars)
    lone = list(given)
    if config.singletons:
        lone += [span for span, score in found.mention_scores.items() if score > 0]

    clusters, naming, evidence = [], [], []
    for cluster in components(neighbours, lone):
        members = sorted(
            (chars, words)
            for words in cluster
            for chars in given[words] or [document.char_span(words)]
        )
        clusters.append(tuple(chars for chars, _ in members))
        held = support(neighbours, cluster[0])
        naming.append(firmest_use(document, clusters[-1], [held[words] for _, words in members]))
        name = members[naming[-1]][1]
        paths = gather_evidence(document, cluster, name, neighbours, found.mention_scores)
        evidence.append([paths.get(words) for _, words in members])
    return Decoded(replace(document, char_clusters=tuple(clusters)), naming, evidence)
