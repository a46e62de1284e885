"""Calibrate a model's probabilities on dev data, and choose its threshold for resolved text.

python -m experiments.confidence DEV... --model fast [--plot reliability.png] [--write]

Documents are resolved from raw text. Every figure is cross-validated: a document's
probabilities come from a calibration that was fitted without it.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

from coref.cli.loading import add_loading_options, load_resolver
from coref.document import Document, Span
from coref.formats import read_documents
from coref.io.exits import guarded
from coref.linking.confidence import probability
from coref.linking.decoding import Decoded
from coref.result.edits import Edit
from coref.result.resolution import Resolution
from coref.scoring import ScoreOptions, score_documents
from coref.settings.locating import model_folder
from coref.settings.model_folder import ModelSettings
from coref.text.english.phrases import analyse, short_name
from coref.training.calibration import examples, fit_calibration
from coref.training.corpus import require_labels

FOLDS = 5
BINS = 10
WANTED_PRECISION = 0.9
SHOWN_THRESHOLDS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9)


class Outcomes(NamedTuple):
    """Predictions with their probabilities, and whether each was right."""

    probabilities: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[tuple[float, bool]]) -> "Outcomes":
        return cls(np.array([p for p, _ in rows]), np.array([r for _, r in rows], dtype=bool))

    def above(self, threshold: float) -> np.ndarray:
        return self.right[self.probabilities >= threshold]

    def bins(self) -> list[tuple[float, float, int]]:
        """Mean probability, share right and size of each filled bin of equal width."""
        index = np.minimum((self.probabilities * BINS).astype(int), BINS - 1)
        masks = (index == number for number in np.unique(index))
        return [(self.probabilities[m].mean(), self.right[m].mean(), m.sum()) for m in masks]

    def calibration_error(self) -> float:
        return sum(abs(said - seen) * size for said, seen, size in self.bins()) / len(self.right)

    def auroc(self) -> float:
        right, wrong = self.probabilities[self.right], self.probabilities[~self.right]
        return float(mannwhitneyu(right, wrong).statistic / (len(right) * len(wrong)))

    def threshold_for(self, precision: float) -> float:
        """The lowest threshold, in hundredths, that reaches a precision; else 1."""
        kept = ((step / 100, self.above(step / 100)) for step in range(100))
        return next((at for at, right in kept if len(right) and right.mean() >= precision), 1.0)


def replacements(result: Resolution) -> list[Edit]:
    return [edit for edit in result.rewrite(min_probability=0).edits if edit.kind == "mention"]


def is_right(edit: Edit, key: Document) -> bool:
    """Whether the pronoun's gold cluster holds the name that was pasted.

    That is a mention with the naming mention's head word or its short name. Whether gold ends
    the mention at "Ada Quill" or at "Ada Quill, 42" makes no difference to the text.
    """

    def head(span: tuple[int, int]) -> int | None:
        phrase = analyse(key, Span(*span))
        return phrase.head if phrase else None

    name = short_name(key, Span(*edit.naming_mention)).lower()
    return any(
        head(span) == head(edit.naming_mention) or short_name(key, span).lower() == name
        for cluster in key.char_clusters or ()
        if edit.mention in cluster
        for span in cluster
    )


def cross_validate(pairs: Sequence[tuple[Document, Decoded]]) -> tuple[Outcomes, Outcomes]:
    """The outcomes of every link to a name, and of every replacement of a pronoun."""
    links, edits = [], []
    for fold in range(FOLDS):
        others = (pair for index, pair in enumerate(pairs) if index % FOLDS != fold)
        calibration = fit_calibration(row for pair in others for row in examples(*pair))
        for gold, decoded in pairs[fold::FOLDS]:
            links += [(probability(e, calibration), right) for e, right in examples(gold, decoded)]
            key = replace(decoded.document, char_clusters=gold.char_clusters)
            made = replacements(decoded.resolution(calibration, 0))
            edits += [(edit.probability, is_right(edit, key)) for edit in made]
    return Outcomes.of(links), Outcomes.of(edits)


def table(links: Outcomes, edits: Outcomes, possible: int, chosen: float) -> str:
    rows = [
        "| Threshold | Link precision | Links kept | Replacement precision | Coverage |",
        "|--:|--:|--:|--:|--:|",
    ]
    for at in sorted({*SHOWN_THRESHOLDS, chosen}):
        kept, made = links.above(at), edits.above(at)
        shares = (
            kept.sum() / max(1, len(kept)),
            len(kept) / len(links.right),
            made.sum() / max(1, len(made)),
            made.sum() / possible,
        )
        label = f"{at:.2f}" + " (default)" * (at == chosen)
        rows.append(f"| {label} | {' | '.join(f'{100 * share:.1f}' for share in shares)} |")
    return "\n".join(rows)


def plot(links: Outcomes, title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    said, seen, sizes = zip(*links.bins(), strict=True)
    figure = Figure(figsize=(4.2, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], "--", color="grey")
    axes.plot(said, seen, "o-")
    for x, y, size in zip(said, seen, sizes, strict=True):
        axes.annotate(str(size), (x, y), (4, -11), textcoords="offset points", fontsize=8)
    axes.set(xlabel="Stated probability (labels: mentions)", ylabel="Share right", title=title)
    figure.savefig(path, dpi=110)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", nargs="+", metavar="DEV", help="labelled files or folders")
    parser.add_argument("--plot", type=Path, help="draw the reliability plot here")
    parser.add_argument("--write", action="store_true", help="update the model's settings file")
    add_loading_options(parser)
    args = parser.parse_args(argv)

    gold = require_labels(read_documents(args.dev), args.dev)
    decoded = list(load_resolver(args).decoded(Document(key.id, key.text) for key in gold))
    pairs = list(zip(gold, decoded, strict=True))
    links, edits = cross_validate(pairs)
    ideal = (replace(found.document, char_clusters=key.char_clusters) for key, found in pairs)
    possible = sum(len(replacements(Resolution(document))) for document in ideal)
    threshold = edits.threshold_for(WANTED_PRECISION)

    report = score_documents(gold, [d.document for d in decoded], ScoreOptions(match="characters"))
    print(f"CoNLL F1 from raw text: {report.conll:.2f}")
    print(
        f"{len(links.right)} links: ECE {links.calibration_error():.3f}, AUROC {links.auroc():.3f}"
    )
    print(f"{len(edits.right)} replacements; gold clusters would give {possible}\n")
    print(table(links, edits, possible, threshold))
    folder = model_folder(args.model)
    if args.plot:
        plot(links, folder.name, args.plot)
    if args.write:
        settings = ModelSettings.read(folder)
        replace(
            settings,
            config=settings.config.updated({"rewrite_threshold": threshold}, folder),
            calibration=fit_calibration(row for pair in pairs for row in examples(*pair)),
        ).write(folder)


if __name__ == "__main__":
    raise SystemExit(guarded(main))
