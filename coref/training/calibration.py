"""Fitting a model's probabilities on labelled documents, and its threshold for resolved text."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from coref.document import Clusters, Document, Span
from coref.errors import CorefWarning
from coref.linking.decoding import Decoded
from coref.linking.guessing import Candidate, preferences
from coref.scoring.pronouns import THIRD_PERSON, is_description, is_name_for, labelled_forms
from coref.settings.calibration import (
    NAME_PREFIX,
    NAME_PRIOR,
    UNCALIBRATED,
    Evidence,
    NameEvidence,
    name_weights,
)
from coref.settings.model_folder import ModelSettings
from coref.text.english.words import one_line

FEWEST_EXAMPLES = 200
PENALTY = 10.0
NAME_PENALTY = 20.0
RARE_PENALTY = 1.0  # descriptions are few, and must not be judged by the pronouns' record
FOLDS = 5
# Cross-validated precision must pass this by one standard error.
WANTED_PRECISION = 0.91
LOWEST_THRESHOLD, HIGHEST_THRESHOLD = 50, 90  # in hundredths

Example = tuple[Evidence, bool]
Pair = tuple[Document, Decoded]  # gold, and the prediction for the same text


class NameExample(NamedTuple):
    candidate: Candidate
    right: bool
    weight: float


def calibrated(
    settings: ModelSettings,
    pairs: Iterable[Pair],
    *,
    also: Iterable[Pair] = (),
    precision: float = WANTED_PRECISION,
    quiet: bool = False,
) -> ModelSettings:
    """The settings with a calibration and a ``rewrite_threshold`` fitted on ``pairs``.

    ``also`` adds to the weights for names alone, so its labels may be of another scheme.
    What has too little data stays as it was, with a warning unless ``quiet``.
    """
    pairs = [pair for pair in pairs if not pair[0].partial]
    links = fit_calibration(row for pair in pairs for row in examples(*pair))
    own = [name_examples(*pair) for pair in pairs]
    others = [name_examples(*pair) for pair in also if not pair[0].partial]
    config, names = settings.config, name_weights(settings.calibration)
    kept = [] if links else ["mentions' probabilities"]
    if (
        sum(not row.candidate.evidence.description for rows in own for row in rows)
        < FEWEST_EXAMPLES
    ):
        kept.append("resolved text")
    else:
        names = fit_names([*own, *others])
        threshold = choose_threshold(own, others, precision)
        config = replace(config, predict=replace(config.predict, rewrite_threshold=threshold))
    if kept and not quiet:
        outcome = "the old calibration stays" if settings.calibration else "there is no calibration"
        message = f"too little dev data to calibrate {' or '.join(kept)}, so {outcome}"
        warnings.warn(message, CorefWarning, stacklevel=2)
    links = links or {k: w for k, w in settings.calibration.items() if k in Evidence._fields}
    return replace(settings, config=config, calibration=links | prefixed(names))


def prefixed(names: Mapping[str, float]) -> dict[str, float]:
    return {NAME_PREFIX + key: weight for key, weight in names.items()}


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
    """The weights for ``Mention.probability``, or none if there is too little to fit them on."""
    rows: Sequence[Example] = list(labelled)
    if len(rows) < FEWEST_EXAMPLES:
        return {}
    # A cluster's links tend to be right or wrong together, so a large one counts for less.
    weighted = [(e, right, float(np.exp(-e.cluster_size / 2))) for e, right in rows]
    return _fit(weighted, Evidence._fields, UNCALIBRATED, PENALTY)


def gold_names(gold: Document) -> dict[int, list[tuple[int, list[str]]]]:
    """For each character at which gold mentions start, their ends and their clusters' names."""
    found = defaultdict(list)
    for cluster in gold.char_clusters or ():
        phrases = {" ".join(gold.text[start:end].split()) for start, end in cluster}
        names = sorted(filter(is_description, phrases))
        for start, end in cluster:
            found[start].append((end, names))
    return found


def is_right(known: Mapping[int, list[tuple[int, list[str]]]], chars: Span, name: str) -> bool:
    """Whether the shortest gold mention that starts with these characters may be so named."""
    holding = [mention for mention in known.get(chars.start, ()) if mention[0] >= chars.end]
    return bool(holding) and any(is_name_for(name, phrase) for phrase in min(holding)[1])


def name_examples(gold: Document, decoded: Decoded) -> list[NameExample]:
    """Each name on offer that the document's labels can judge, as the pronoun report would."""
    document, phrases = decoded.document, decoded.linked.phrases
    known, forms = gold_names(gold), labelled_forms(gold)
    judged = []
    for candidate in decoded.candidates:
        chars = document.char_span(phrases[candidate.mention].core)
        evidence = candidate.evidence
        described = evidence.described_person or (evidence.description and forms == THIRD_PERSON)
        if described or document.text[slice(*chars)].lower() in forms:
            name = one_line(document.text[slice(*document.char_span(phrases[candidate.name].core))])
            judged.append((candidate, is_right(known, chars, name), name))
    # The pronouns that are offered one name tend to be right or wrong together.
    offers = Counter(name for _, _, name in judged)
    return [NameExample(c, right, offers[name] ** -0.5) for c, right, name in judged]


def fit_names(documents: Iterable[Sequence[NameExample]]) -> dict[str, float]:
    rows = [(row.candidate.evidence, row.right, row.weight) for rows in documents for row in rows]
    fields = NameEvidence._fields
    penalties = [RARE_PENALTY if name.startswith("descri") else NAME_PENALTY for name in fields]
    return _fit(rows, fields, NAME_PRIOR, np.array(penalties))


def outside(documents: Sequence[list[NameExample]], fold: int) -> list[list[NameExample]]:
    return [rows for number, rows in enumerate(documents) if number % FOLDS != fold]


def choose_threshold(
    own: Sequence[list[NameExample]], others: Sequence[list[NameExample]], precision: float
) -> float:
    """The lowest threshold at which ``own``'s pronouns are replaced precisely enough.

    Each document's probabilities come from weights that were fitted without it.
    """
    offers: list[list[tuple[float, bool]]] = []  # for each pronoun, the preferred first
    for fold in range(FOLDS):
        weights = fit_names([*outside(own, fold), *others])
        for rows in own[fold::FOLDS]:
            judged = {c: right for c, right, *_ in rows if not c.evidence.description}
            offers += ([(p, judged[c]) for c, p in row] for row in preferences(judged, weights))
    for step in range(LOWEST_THRESHOLD, HIGHEST_THRESHOLD):
        taken = (next((right for p, right in row if p >= step / 100), None) for row in offers)
        verdicts = [right for right in taken if right is not None]
        spare = (precision * (1 - precision) / max(1, len(verdicts))) ** 0.5
        if verdicts and sum(verdicts) / len(verdicts) >= precision + spare:
            return step / 100
    return HIGHEST_THRESHOLD / 100


def _fit(
    rows: Sequence[tuple[Sequence[float], bool, float]],
    features: Sequence[str],
    prior_weights: Mapping[str, float],
    penalty: float | np.ndarray,
) -> dict[str, float]:
    """Logistic regression on (inputs, outcome, importance) rows, drawn towards a prior."""
    if not rows:
        return dict(prior_weights)
    inputs, right, counts = (
        np.array(column, dtype=np.float64) for column in zip(*rows, strict=True)
    )
    counts /= counts.mean()
    prior = np.array([prior_weights.get(name, 0.0) for name in features])

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, offset = inputs @ weights, weights - prior
        loss = counts @ (np.logaddexp(0, logits) - right * logits) + (penalty * offset) @ offset / 2
        return loss, inputs.T @ (counts * (expit(logits) - right)) + penalty * offset

    weights = minimize(objective, prior, jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 5) for name, weight in zip(features, weights, strict=True)}
