"""The probability that a mention corefers with the mention that names its cluster.

The network gives a probability for each link. A mention may be many links from its cluster's
name, and the network is over-confident, so a logistic model, fitted on dev data, turns the
evidence along that path into one calibrated probability.
"""

import math
from collections.abc import Mapping, Sequence

from coref.document import Document, Span
from coref.linking.clustering import Neighbours, walk
from coref.settings.calibration import UNCALIBRATED, Evidence, NameEvidence
from coref.text.english import lexicon
from coref.text.english.phrases import Kind, mention_kind

SUREST = 0.999
SCORE_LIMIT = 6.0


def gather_evidence(
    document: Document,
    cluster: Sequence[Span],
    name: Span,
    neighbours: Neighbours,
    mention_scores: Mapping[Span, float],
) -> dict[Span, Evidence]:
    """The evidence for each of a cluster's word spans but its ``name``."""

    def score(span: Span) -> float:
        return max(-SCORE_LIMIT, min(SCORE_LIMIT, mention_scores.get(span, 0.0)))

    def text(span: Span) -> str:
        return " ".join(document.words[slice(*span)]).lower()

    def family(span: Span) -> str | None:
        pronoun = lexicon.PRONOUNS.get(text(span))
        return pronoun.family if pronoun else None

    name_family, name_text = family(name), text(name)
    name_uses = sum(text(span) == name_text for span in cluster)
    name_kind = mention_kind(document, document.char_span(name))
    paths = {name: (1.0, 0.0, 0)}  # weakest strength, Σ log strength, length
    evidence = {}
    for span, before, strength in walk(neighbours, name):
        strength = max(1 - SUREST, min(SUREST, strength))
        weakest, total, length = paths[before]
        paths[span] = min(weakest, strength), total + math.log(strength), length + 1
        weakest, total, length = paths[span]
        kind, own = mention_kind(document, document.char_span(span)), family(span)
        distance = math.log1p(min(abs(span.start - name.start), 1000))
        evidence[span] = Evidence(
            bias=1.0,
            last_link=math.log(strength / (1 - strength)),
            weakest_link=math.log(weakest / (1 - weakest)),
            path_doubt=math.log1p(-total),
            path_length=math.log(min(length, 30)),
            mention_score=score(span),
            name_score=score(name),
            # These two stop where dev documents do, so that a book is not an extrapolation.
            cluster_size=math.log(min(len(cluster), 100)),
            distance=distance,
            pronoun_distance=distance * (kind is Kind.PRONOUN),
            same_text=text(span) == name_text,
            pronoun=kind is Kind.PRONOUN,
            proper=kind is Kind.NAME,
            named_by_pronoun=name_kind is Kind.PRONOUN,
            named_by_proper=name_kind is Kind.NAME,
            named_by_indefinite=document.words[name.start].lower() in ("a", "an"),
            name_uses=math.log(min(name_uses, 50)),
            same_pronoun=bool(name_family and own == name_family),
            other_pronoun=bool(name_family and own and own != name_family),
            speaking=own in ("i", "you", "we") and name_kind is not Kind.PRONOUN,
            plural=own == "they",
        )
    return evidence


def probability(evidence: Evidence, calibration: Mapping[str, float]) -> float:
    weights = {name: weight for name, weight in calibration.items() if name in Evidence._fields}
    return logistic(evidence, weights or UNCALIBRATED)


def logistic(evidence: Evidence | NameEvidence, weights: Mapping[str, float]) -> float:
    logit = sum(weight * getattr(evidence, name) for name, weight in weights.items())
    return min(SUREST, 0.5 + 0.5 * math.tanh(logit / 2))  # only the name itself is certain
