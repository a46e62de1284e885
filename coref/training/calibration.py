"""Fitting the logistic model of coref.linking.confidence on labelled documents."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from coref.document import Clusters, Document, Span
from coref.linking.decoding import Decoded
from coref.settings.calibration import FEATURES, UNCALIBRATED, Evidence

FEWEST_EXAMPLES = 200
PENALTY = 10.0
Example = tuple[Evidence, bool]


def entity_numbers(clusters: Clusters | None) -> dict[Span, int]:
    return {span: number for number, cluster in enumerate(clusters or ()) for span in cluster}


def examples(gold: Document, decoded: Decoded) -> Iterator[Example]:
    """Each predicted mention's evidence, and whether gold has it in its name's cluster."""
    entities = entity_numbers(gold.char_clusters)
    clusters = decoded.document.char_clusters or ()
    for cluster, naming, row in zip(clusters, decoded.naming, decoded.evidence, strict=True):
        named = entities.get(cluster[naming])
        for span, evidence in zip(cluster, row, strict=True):
            if evidence is not None:
                yield evidence, named is not None and entities.get(span) == named


def fit_calibration(labelled: Iterable[Example]) -> dict[str, float]:
    """The model's weights, or none if there is too little to fit them on."""
    rows: Sequence[Example] = list(labelled)
    if len(rows) < FEWEST_EXAMPLES:
        return {}
    inputs = np.array([evidence for evidence, _ in rows], dtype=np.float64)
    right = np.array([right for _, right in rows], dtype=np.float64)
    # A cluster's links tend to be right or wrong together, so a large one counts for less.
    counts = np.exp(-inputs[:, FEATURES.index("cluster_size")] / 2)
    counts /= counts.mean()
    prior = np.array([UNCALIBRATED.get(name, 0.0) for name in FEATURES])

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, offset = inputs @ weights, weights - prior
        loss = counts @ (np.logaddexp(0, logits) - right * logits) + PENALTY * offset @ offset / 2
        return loss, inputs.T @ (counts * (expit(logits) - right)) + PENALTY * offset

    weights = minimize(objective, prior, jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 5) for name, weight in zip(FEATURES, weights, strict=True)}
