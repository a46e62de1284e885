"""Calibrate a model on dev data, and choose its threshold for resolved text.

python -m experiments.confidence DEV... [--also OTHER...] --model fast [--write]

Documents are resolved from raw text. Every figure is cross-validated: a document's
probabilities, and the default threshold that it meets, were fitted without it.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

from coref.cli.loading import add_loading_options, load_resolver
from coref.document import Document, Span
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.linking.confidence import probability
from coref.result.resolution import Resolution
from coref.scoring.pronouns import PronounKey, PronounScore, labelled_forms
from coref.settings.locating import model_folder
from coref.settings.model_folder import ModelSettings
from coref.training import calibration
from coref.training.calibration import (
    FOLDS,
    Pair,
    examples,
    fit_calibration,
    name_examples,
    outside,
)
from coref.training.corpus import require_labels

BINS = 10
SHOWN_THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9)
DEV, DEFAULT = "dev", "held-out threshold"


class Outcomes(NamedTuple):
    """Predictions with their probabilities, and whether each was right."""

    probabilities: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[tuple[float, bool]]) -> "Outcomes":
        return cls(np.array([p for p, _ in rows]), np.array([r for _, r in rows], dtype=bool))

    def bins(self) -> list[tuple[float, float, int]]:
        """Mean probability, share right and size of each filled bin of equal width."""
        index = np.minimum((self.probabilities * BINS).astype(int), BINS - 1)
        masks = (index == number for number in np.unique(index))
        return [(self.probabilities[m].mean(), self.right[m].mean(), m.sum()) for m in masks]

    def calibration_error(self) -> float:
        return sum(abs(said - seen) * size / len(self.right) for said, seen, size in self.bins())

    def auroc(self) -> float:
        right, wrong = self.probabilities[self.right], self.probabilities[~self.right]
        if not (len(right) and len(wrong)):
            return 0.5  # there is nothing to rank
        return float(mannwhitneyu(right, wrong).statistic / (len(right) * len(wrong)))

    def to_json(self) -> dict[str, float]:
        figures = {"error": self.calibration_error(), "auroc": self.auroc()}
        return {"count": len(self.right)} | {k: round(float(v), 3) for k, v in figures.items()}


def link_outcomes(pairs: Sequence[Pair]) -> Outcomes:
    rows = []
    for fold in range(FOLDS):
        others = (pair for index, pair in enumerate(pairs) if index % FOLDS != fold)
        weights = fit_calibration(row for pair in others for row in examples(*pair))
        held_out = (row for pair in pairs[fold::FOLDS] for row in examples(*pair))
        rows += [(probability(evidence, weights), right) for evidence, right in held_out]
    return Outcomes.of(rows)


def held_out_results(
    corpora: Mapping[str, Sequence[Pair]], precision: float
) -> dict[str, list[tuple[Document, Resolution]]]:
    """Each document's result under the weights and the threshold of the other folds."""
    rows = {name: [name_examples(*pair) for pair in pairs] for name, pairs in corpora.items()}
    results: dict[str, list[tuple[Document, Resolution]]] = {name: [] for name in corpora}
    for fold in range(FOLDS):
        own = outside(rows[DEV], fold)
        others = [one for name in corpora if name != DEV for one in outside(rows[name], fold)]
        weights = calibration.prefixed(calibration.fit_names([*own, *others]))
        threshold = calibration.choose_threshold(own, others, precision)
        for name, pairs in corpora.items():
            results[name] += [(g, d.resolution(weights, threshold)) for g, d in pairs[fold::FOLDS]]
    return results


def pronoun_score(results: Sequence[tuple[Document, Resolution]], at: float | None) -> PronounScore:
    total = PronounScore()
    for gold, result in results:
        edits = result.rewrite(min_probability=at).edits
        key = PronounKey(gold, labelled_forms(gold))
        total += key.score((edit.start, edit.end, edit.replacement) for edit in edits)
    return total


def noun_score(results: Sequence[tuple[Document, Resolution]]) -> dict[str, int]:
    """How many descriptions ``noun_phrases`` replaces, and how many of them rightly."""
    verdicts = []
    for gold, result in results:
        known, pronouns = calibration.gold_names(gold), {e.start for e in result.rewrite().edits}
        for edit in result.rewrite(noun_phrases=True).edits:
            described = edit.kind == "mention" and " " in edit.original.replace(" '", "'")
            if described and edit.start not in pronouns:
                # Gold may leave out the possessive mark that the edit takes in.
                chars = Span(edit.start, edit.start + len(edit.original.rstrip("'’s ")))
                verdicts.append(calibration.is_right(known, chars, edit.replacement))
    return {"right": sum(verdicts), "made": len(verdicts)}


def name_outcomes(results: Sequence[tuple[Document, Resolution]]) -> Outcomes:
    rows = []
    for gold, result in results:
        edits = {edit.start: edit for edit in result.rewrite(min_probability=0.2).edits}
        made = ((edit.start, edit.end, edit.replacement) for edit in edits.values())
        verdicts = PronounKey(gold, labelled_forms(gold)).verdicts(made)
        rows += [(edits[start].probability, right) for start, right in verdicts]
    return Outcomes.of(rows)


def measure(
    corpora: Mapping[str, Sequence[Pair]], precision: float, chosen: float
) -> dict[str, Any]:
    results = held_out_results(corpora, precision)
    thresholds = {DEFAULT: None} | {str(at): at for at in sorted({*SHOWN_THRESHOLDS, chosen})}
    return {
        "threshold": chosen,
        "links": link_outcomes(corpora[DEV]).to_json(),
        "names": name_outcomes(results[DEV]).to_json(),
        "noun_phrases": {name: noun_score(some) for name, some in results.items()},
        "pronouns": {
            name: {label: pronoun_score(some, at).to_json() for label, at in thresholds.items()}
            for name, some in results.items()
        },
    }


def table(figures: Mapping[str, Any]) -> str:
    lines = [
        f"{figures[kind]['count']} {kind}: ECE {figures[kind]['error']:.3f}, "
        f"AUROC {figures[kind]['auroc']:.3f}"
        for kind in ("links", "names")
    ]
    labels = [*figures["pronouns"][DEV], "noun phrases right"]
    lines += [f"threshold: {figures['threshold']:.2f}", ""]
    lines += [f"| Precision / coverage | {' | '.join(labels)} |", "|---|" + "--:|" * len(labels)]
    for name, scores in figures["pronouns"].items():
        cells = (f"{score['precision']:.1f} / {score['coverage']:.1f}" for score in scores.values())
        nouns = "{right} of {made}".format(**figures["noun_phrases"][name])
        lines.append(f"| {name} | {' | '.join(cells)} | {nouns} |")
    return "\n".join(lines)


def plot(links: Outcomes, title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    bins = links.bins()
    figure = Figure(figsize=(4.2, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], "--", color="grey")
    axes.plot([said for said, _, _ in bins], [seen for _, seen, _ in bins], "o-")
    for x, y, size in bins:
        axes.annotate(str(size), (x, y), (4, -11), textcoords="offset points", fontsize=8)
    axes.set(xlabel="Stated probability (labels: mentions)", ylabel="Share right", title=title)
    figure.savefig(path, dpi=110)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", nargs="+", metavar="DEV", help="labelled files or folders")
    parser.add_argument(
        "--also",
        nargs="+",
        action="extend",
        default=[],
        metavar="OTHER",
        help="corpora that add to the weights for names, but do not choose the threshold",
    )
    parser.add_argument(
        "--wanted",
        type=float,
        default=calibration.WANTED_PRECISION,
        help="the precision on DEV to pass by one standard error (default: %(default)s)",
    )
    parser.add_argument("--plot", type=Path, help="draw the reliability plot here")
    parser.add_argument("--write", action="store_true", help="update the model's settings file")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_loading_options(parser)
    args = parser.parse_args(argv)
    if not 0 < args.wanted < 1:
        parser.error("--wanted is a share, between 0 and 1")

    sources = {DEV: args.dev} | {path: [path] for path in args.also}
    gold = {name: require_labels(read_documents(paths), paths) for name, paths in sources.items()}
    resolver = load_resolver(args)
    corpora = {
        name: list(zip(keys, resolver.decoded(Document(k.id, k.text) for k in keys), strict=True))
        for name, keys in gold.items()
    }
    folder = model_folder(args.model)
    also = [pair for name, pairs in corpora.items() if name != DEV for pair in pairs]
    settings = calibration.calibrated(
        ModelSettings.read(folder), corpora[DEV], also=also, precision=args.wanted
    )
    if args.write:
        settings.write(folder)
    figures = measure(corpora, args.wanted, settings.config.predict.rewrite_threshold)
    print(json.dumps(figures) if args.json else table(figures))
    if args.plot:
        plot(link_outcomes(corpora[DEV]), folder.name, args.plot)


if __name__ == "__main__":
    raise SystemExit(guarded(main))
